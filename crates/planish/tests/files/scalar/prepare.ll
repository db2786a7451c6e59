; passes: infer-alignment, div-rem-pairs, drop-unnecessary-assumes
declare void @llvm.assume(i1)

define i32 @last_touches(ptr align 16 %p, i64 %i, i32 %d, i1 %c) {
entry:
  %element = getelementptr [2 x i32], ptr %p, i64 %i
  %x = load i32, ptr %element, align 1
  %is_positive = icmp sgt i32 %x, 0
  call void @llvm.assume(i1 %is_positive)
  %quotient = udiv i32 %x, %d
  br i1 %c, label %more, label %end
more:
  %rest = urem i32 %x, %d
  %signed = srem i32 %x, %d
  %sum = add i32 %rest, %signed
  ret i32 %sum
end:
  ret i32 %quotient
}
