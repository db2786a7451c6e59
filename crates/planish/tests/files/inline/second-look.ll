; passes: inline,globaldce
target triple = "x86_64-unknown-linux-gnu"

declare ptr @find(i32)

define internal i32 @needs_avx2(i32 %x) "target-features"="+avx2" {
  %y = mul i32 %x, 3
  ret i32 %y
}

define internal i32 @generic(i32 %x) alwaysinline {
  %y = call i32 @needs_avx2(i32 %x)
  ret i32 %y
}

; The call that @generic could not inline may be inlined here.
define i32 @has_avx2(i32 %x) "target-features"="+avx2" {
  %y = call i32 @generic(i32 %x)
  ret i32 %y
}

define i32 @lacks_avx2(i32 %x) {
  %y = call i32 @generic(i32 %x)
  ret i32 %y
}

define internal ptr @forward(i32 %key) {
  %found = call ptr @find(i32 %key)
  ret ptr %found
}

; What the call promises of its result goes to the call that gives it.
define ptr @promise(i32 %key) {
  %found = call nonnull dereferenceable(8) ptr @forward(i32 %key)
  ret ptr %found
}
