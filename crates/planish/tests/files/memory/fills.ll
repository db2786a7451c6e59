; passes: merge-fills

define void @neighbours_in_any_order(ptr %p) {
  %at8 = getelementptr i8, ptr %p, i64 8
  %at16 = getelementptr i8, ptr %p, i64 16
  %at32 = getelementptr i8, ptr %p, i64 32
  store ptr null, ptr %at16, align 8
  store i64 0, ptr %p, align 8
  store i64 0, ptr %at32, align 8
  store double 0.0, ptr %at8, align 8
  ret void
}

define i64 @kept_apart(ptr %p, ptr %q) {
  %at8 = getelementptr i8, ptr %p, i64 8
  %at16 = getelementptr i8, ptr %p, i64 16
  %at24 = getelementptr i8, ptr %p, i64 24
  store i64 -1, ptr %p
  %v = load i64, ptr %q
  store i64 -1, ptr %at8
  store i64 0, ptr %at16
  store volatile i64 0, ptr %at24
  ret i64 %v
}

; This may be part of `memset` itself.
define void @freestanding(ptr %p) "no-builtins" {
  store i8 0, ptr %p
  %a = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %a
  %b = getelementptr i8, ptr %p, i64 2
  store i8 0, ptr %b
  %c = getelementptr i8, ptr %p, i64 3
  store i8 0, ptr %c
  ret void
}
