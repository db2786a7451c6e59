; passes: instcombine
target datalayout = "e-p:32:32-n8:16:32"
target triple = "i686-unknown-linux-gnu"

@line = constant [4 x i8] c"hi\0A\00"
declare i32 @printf(ptr, ...)

; A new call of `puts` would pass its argument on the stack.
define void @greet() {
  call i32 (ptr, ...) @printf(ptr @line)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"NumRegisterParameters", i32 3}
