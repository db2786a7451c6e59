; passes: function-attrs

define i8 @small(i1 noundef %c, i32 %x) {
entry:
  br i1 %c, label %two, label %bit
two:
  ret i8 2
bit:
  %is_zero = icmp eq i32 %x, 0
  %wide = zext i1 %is_zero to i8
  ret i8 %wide
}

define ptr @itself(ptr noundef %p) {
  ret ptr %p
}

define i32 @either(i1 %c, i32 %a, i32 %b) {
entry:
  br i1 %c, label %first, label %second
first:
  ret i32 %a
second:
  ret i32 %b
}

; The stated range may make the result poison.
define range(i32 0, 4) i32 @stated(i32 noundef %x) {
  %y = xor i32 %x, 1
  ret i32 %y
}
