; passes: instcombine
target triple = "riscv64-unknown-linux-gnu"

@character = constant [3 x i8] c"%c\00"
@word = constant [3 x i8] c"ab\00"
declare signext i32 @printf(ptr, ...)
declare signext i32 @fprintf(ptr, ptr, ...)
declare signext i32 @snprintf(ptr, i64, ptr, ...)

define void @characters(ptr %file, i32 %c) {
  call signext i32 (ptr, ...) @printf(ptr @character, i32 signext %c)
  call signext i32 (ptr, ptr, ...) @fprintf(ptr %file, ptr @character, i32 signext %c)
  ret void
}

define i32 @more_room_than_an_int_counts(ptr %target) {
  %count = call signext i32 (ptr, i64, ptr, ...) @snprintf(ptr %target, i64 -1, ptr @word)
  ret i32 %count
}
