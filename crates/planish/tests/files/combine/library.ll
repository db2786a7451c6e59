; passes: instcombine
target datalayout = "e-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"

@line = constant [7 x i8] c"hello\0A\00"
@word = constant [4 x i8] c"aba\00"
@one = constant [2 x i8] c"b\00"
@string_line = constant [4 x i8] c"%s\0A\00"
@string = constant [3 x i8] c"%s\00"
@percent = constant [4 x i8] c"%%\0A\00"

declare i32 @printf(ptr, ...)
declare i32 @fprintf(ptr, ptr, ...)
declare i32 @snprintf(ptr, i64, ptr, ...)
declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
declare ptr @stpcpy(ptr, ptr)
declare ptr @strcat(ptr, ptr)
declare ptr @strchr(ptr, i32)
declare ptr @strrchr(ptr, i32)
declare ptr @strstr(ptr, ptr)
declare i64 @strlen(ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @isdigit(i32)
declare i32 @ffs(i32)
declare void @use(...)

define i32 @output(ptr %file, ptr %s) {
  call i32 (ptr, ...) @printf(ptr @line)
  call i32 (ptr, ...) @printf(ptr @one)
  call i32 (ptr, ...) @printf(ptr @string_line, ptr %s)
  call i32 (ptr, ...) @printf(ptr @percent)
  call i32 (ptr, ptr, ...) @fprintf(ptr %file, ptr @word)
  call i32 (ptr, ptr, ...) @fprintf(ptr %file, ptr @string, ptr %s)
  call i32 (ptr, i64, ptr, ...) @snprintf(ptr %s, i64 7, ptr @line)
  call i32 (ptr, i64, ptr, ...) @snprintf(ptr %s, i64 6, ptr @line)
  %counted = call i32 (ptr, ...) @printf(ptr @line)
  ret i32 %counted
}

define void @freestanding() "no-builtins" {
  call i32 (ptr, ...) @printf(ptr @line)
  ret void
}

define void @only_checks_that_cannot_fail_go(ptr %to, ptr %from, i64 %n) {
  call ptr @__memcpy_chk(ptr %to, ptr %from, i64 %n, i64 -1)
  call ptr @__memcpy_chk(ptr %to, ptr %from, i64 24, i64 24)
  call ptr @__memcpy_chk(ptr %to, ptr %from, i64 25, i64 24)
  call ptr @__memcpy_chk(ptr %to, ptr %from, i64 %n, i64 24)
  ret void
}

define void @strings(ptr %s, i32 %c) {
  %end = call ptr @stpcpy(ptr %s, ptr @line)
  call ptr @strcat(ptr %s, ptr @line)
  %last = call ptr @strrchr(ptr @word, i32 97)
  %found = call ptr @strstr(ptr %s, ptr @one)
  %member = call ptr @strchr(ptr @one, i32 %c)
  %is_member = icmp ne ptr %member, null
  %length = call i64 @strlen(ptr %s)
  %is_empty = icmp eq i64 %length, 0
  %digit = call i32 @isdigit(i32 %c)
  %bit = call i32 @ffs(i32 %c)
  call void (...) @use(ptr %end, ptr %last, ptr %found, i1 %is_member, i1 %is_empty, i32 %digit, i32 %bit)
  ret void
}

define void @comparisons(ptr %a, ptr %b, i64 %n) {
  %word = call i32 @memcmp(ptr %a, ptr %b, i64 4)
  %same_word = icmp eq i32 %word, 0
  %all = call i32 @memcmp(ptr %a, ptr %b, i64 %n)
  %same = icmp eq i32 %all, 0
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 8)
  %is_before = icmp slt i32 %order, 0
  call void (...) @use(i1 %same_word, i1 %same, i1 %is_before)
  ret void
}
