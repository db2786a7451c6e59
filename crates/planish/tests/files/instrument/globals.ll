; passes: sancov-module<trace-loads>,asan
; The first three are padded. The others may not be: another definition may win, or their neighbours matter.

@exported = global [10 x i32] zeroinitializer
@0 = private unnamed_addr constant [3 x i8] c"ab\00"
@late = internal global i8 1, sanitize_address_dyninit
@replaceable = weak global i32 0
@per_thread = thread_local global i32 0
@listed = global i32 1, section "entries"
@aligned = global i32 0, align 64

; No runtime may be shown this pointer.
define ptr @error_slot(ptr swifterror %slot) sanitize_address {
  %error = load ptr, ptr %slot
  ret ptr %error
}
