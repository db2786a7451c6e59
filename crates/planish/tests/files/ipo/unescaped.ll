; passes: mark-unescaped,gvn,forget-unescaped

@private = internal global i32 0
@copied = internal global i32 0
@lent = internal global i32 0
@stored = internal global i32 0
@visible = global i32 0

define void @leak(ptr %place) {
  store ptr @stored, ptr %place
  call void @llvm.memcpy(ptr @copied, ptr %place, i64 4, i1 false)
  %x = call i32 @reload(ptr captures(none) @lent)
  ret void
}

; Only @private and @copied are sure to keep their values.
define i32 @reload(ptr %p) {
  store i32 1, ptr @private
  store i32 2, ptr @copied
  store i32 4, ptr @lent
  store i32 8, ptr @stored
  store i32 16, ptr @visible
  store i32 0, ptr %p
  %a = load i32, ptr @private
  %b = load i32, ptr @copied
  %c = load i32, ptr @lent
  %d = load i32, ptr @stored
  %e = load i32, ptr @visible
  %s1 = add i32 %a, %b
  %s2 = add i32 %s1, %c
  %s3 = add i32 %s2, %d
  %s4 = add i32 %s3, %e
  ret i32 %s4
}

; A call may still change it by name.
define i32 @across_call(ptr %p) {
  store i32 5, ptr @private
  call void @leak(ptr %p)
  %x = load i32, ptr @private
  ret i32 %x
}
