; passes: inferattrs,function-attrs
; Facts flow from the C library through callees to callers, but never out of a body that the linker may replace.
@saved = global ptr null
declare i64 @strlen(ptr)
declare ptr @malloc(i64)
declare i32 @free(i32)

define i64 @length(ptr %text) {
  %length = call i64 @strlen(ptr %text)
  ret i64 %length
}

define void @measure(ptr %out, ptr %text) {
  %length = call i64 @length(ptr %text)
  store i64 %length, ptr %out
  ret void
}

define void @keep(ptr %p) {
  store ptr %p, ptr @saved
  ret void
}

define ptr @allocate() {
  %block = call ptr @malloc(i64 8)
  ret ptr %block
}

define ptr @allocate_and_keep() {
  %block = call ptr @malloc(i64 8)
  call void @keep(ptr %block)
  ret ptr %block
}

define linkonce_odr i32 @replaceable() {
  ret i32 1
}

define i32 @calls_replaceable() {
  %result = call i32 @replaceable()
  ret i32 %result
}

define void @spins() {
entry:
  br label %loop
loop:
  br label %loop
}

define void @recurses_into_global(ptr %p, i1 %again) {
  store i8 0, ptr %p
  br i1 %again, label %recurse, label %done
recurse:
  call void @recurses_into_global(ptr @saved, i1 false)
  br label %done
done:
  ret void
}
