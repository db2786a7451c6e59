; passes: lower-expect
define i32 @hints(i64 %x, i32 %y, i1 %c) {
entry:
  %rarely = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %is_set = icmp ne i64 %rarely, 0
  br i1 %is_set, label %one, label %pick
pick:
  %mostly = call i32 @llvm.expect.i32(i32 %y, i32 7)
  switch i32 %mostly, label %two [ i32 3, label %one  i32 7, label %two ]
one:
  ret i32 1
two:
  %often = call i1 @llvm.expect.with.probability.i1(i1 %c, i1 true, double 0.75)
  %result = select i1 %often, i32 2, i32 3
  ret i32 %result
}
