; passes: asan<no-use-after-scope;use-after-return=never>

; One look at three granules serves both fields.
define i64 @fields(ptr %p) sanitize_address memory(argmem: read) {
  %first = load i64, ptr %p, align 8
  %place = getelementptr i8, ptr %p, i64 16
  %third = load i64, ptr %place, align 8
  ret i64 %third
}

declare void @may_exit() nofree nosync

; The second load may never run, so it is checked in its own place.
define void @parted(ptr %p) sanitize_address {
  %first = load i64, ptr %p, align 8
  call void @may_exit()
  %place = getelementptr i8, ptr %p, i64 8
  %second = load i64, ptr %place, align 8
  ret void
}

; A short copy stays inline while the shadow is clear.
define void @copy(ptr %to, ptr %from) sanitize_address {
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr align 8 %from, i64 16, i1 false)
  ret void
}
