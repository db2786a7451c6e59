; passes: inline
; Only @baseline and @narrower may be inlined.
target triple = "x86_64-pc-linux-gnu"
declare i32 @setjmp(ptr) returns_twice
declare void @llvm.va_start.p0(ptr)

define weak void @interposable() { ret void }
define void @marked() noinline { ret void }
define void @wider() "target-features"="+avx512f" { ret void }
define void @baseline() "target-cpu"="x86-64" "target-features"="+sse,+sse2" { ret void }
define void @narrower() "target-features"="+sse4.1" { ret void }
define void @null_is_memory() null_pointer_is_valid { ret void }
define void @strict() strictfp { ret void }
define void @jumps(ptr %p) {
  call i32 @setjmp(ptr %p)
  ret void
}
define void @variadic(ptr %list, ...) {
  call void @llvm.va_start.p0(ptr %list)
  ret void
}
define void @recursive() {
  call void @recursive()
  ret void
}

define void @caller(ptr %p) "target-features"="+avx2" {
  call void @interposable()
  call void @marked()
  call void @wider()
  call void @baseline()
  call void @narrower()
  call void @null_is_memory()
  call void @strict()
  call void @jumps(ptr %p)
  call void (ptr, ...) @variadic(ptr %p, i32 1)
  call void @recursive()
  ret void
}
