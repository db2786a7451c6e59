; passes: instcombine
target datalayout = "E-i64:64-n8:16:32:64"

define i16 @the_first_bytes_are_the_highest(ptr %p, i64 %x) {
  store i64 %x, ptr %p
  %first = load i16, ptr %p
  ret i16 %first
}
