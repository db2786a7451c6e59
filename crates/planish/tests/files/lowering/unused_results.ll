; passes: dce
declare i32 @pure(i32) nounwind willreturn memory(none)
declare i32 @may_loop(i32) nounwind memory(none)

define void @chain(i32 %x) {
  %a = udiv i32 1, %x
  %b = call i32 @pure(i32 %a)
  %kept = call i32 @may_loop(i32 %x)
  call void @llvm.assume(i1 true)
  ret void
}
