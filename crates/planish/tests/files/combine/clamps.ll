; passes: instcombine

; The test is that of the scaled value against zero.
define i8 @at_the_limit(i16 %narrow) {
  %x = sext i16 %narrow to i32
  %is_low = icmp slt i32 %x, -8
  %rounded = add nsw i32 %x, 8
  %scaled = lshr i32 %rounded, 4
  %limited = call i32 @llvm.smin.i32(i32 %scaled, i32 255)
  %byte = trunc i32 %limited to i8
  %clamped = select i1 %is_low, i8 0, i8 %byte
  ret i8 %clamped
}

; An 8 gives 0 and not 1, so this is no maximum.
define i8 @above_the_limit(i16 %narrow) {
  %x = sext i16 %narrow to i32
  %is_low = icmp slt i32 %x, 9
  %rounded = add nsw i32 %x, 8
  %scaled = lshr i32 %rounded, 4
  %limited = call i32 @llvm.smin.i32(i32 %scaled, i32 255)
  %byte = trunc i32 %limited to i8
  %clamped = select i1 %is_low, i8 0, i8 %byte
  ret i8 %clamped
}

; A -9 gives 255.
define i8 @below_the_limit(i16 %narrow) {
  %x = sext i16 %narrow to i32
  %is_low = icmp slt i32 %x, -9
  %rounded = add nsw i32 %x, 8
  %scaled = lshr i32 %rounded, 4
  %limited = call i32 @llvm.smin.i32(i32 %scaled, i32 255)
  %byte = trunc i32 %limited to i8
  %clamped = select i1 %is_low, i8 0, i8 %byte
  ret i8 %clamped
}

; The conversion stays after the minimum.
define i32 @float_minimum(float %x) {
  %is_high = fcmp ogt float %x, 255.0
  %limited = select i1 %is_high, float 255.0, float %x
  %int = fptosi float %limited to i32
  ret i32 %int
}

; A negative %x is clamped, so its extension may no longer be `nneg`.
define i64 @hidden_extension(i32 %x, ptr %p) {
  %is_large = icmp ugt i32 %x, 1007
  %wide = zext nneg i32 %x to i64
  store i64 %wide, ptr %p
  %shifted = lshr i64 %wide, 4
  %clamped = select i1 %is_large, i64 62, i64 %shifted
  ret i64 %clamped
}
