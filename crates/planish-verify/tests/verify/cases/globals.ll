; Globals, and metadata of the whole module.

;; error: must start as zero
@v = common global i8 1
;; error: only an array variable
@v = appending global i8 1
;; error: declaration cannot be in a comdat
$c = comdat any
@v = available_externally global i8 1, comdat($c)
;; error: cannot be defined here
@v = dllimport global i8 1
;; error: scalable vector
@v = external global { i8, [2 x <vscale x 1 x i8>] }
;; error: must be defined in this module
@v = external global i8
@a = alias i8, getelementptr (i8, ptr @v, i64 1)
;; error: cycle of aliases
@a = alias i8, ptr @b
@b = alias i8, ptr @a
;; error: interposable alias
@v = global i8 0
@a = weak alias i8, ptr @v
@b = alias i8, ptr @a
;; error: resolver must be a function
@v = global i8 0
@i = ifunc void (), ptr @v
;; valid
define ptr @resolve() { ret ptr null }
@a = alias ptr (), ptr @resolve
@i = ifunc void (), ptr @a
@llvm.used = appending global [1 x ptr] [ptr @a]
@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @resolve, ptr null}]
;; error: is no variable, function or alias
@llvm.used = appending global [1 x ptr] zeroinitializer
;; error: { i32, ptr, ptr }
@llvm.global_dtors = appending global [0 x {i64, ptr, ptr}] zeroinitializer
;; error: special variable
@llvm.global_ctors = appending global [0 x {i32, ptr, ptr}] zeroinitializer
@v = global ptr @llvm.global_ctors
;; error: its address cannot be taken
declare void @llvm.trap()
@v = global [1 x ptr] [ptr @llvm.trap]
;; error: cannot be defined
define void @llvm.mine() { ret void }
;; error: cannot name the entry block
@v = global ptr blockaddress(@f, %e)
define void @f() { e: ret void }
;; error: only an intrinsic can take or return
declare token @f()
;; error: a kernel must return void
declare spir_kernel i8 @f()
;; error: cannot be variadic
declare fastcc void @f(...)
;; error: address space 5
target triple = "amdgcn-amd-amdhsa"
define void @f() { alloca i8, addrspace(0)  ret void }
;; error: cannot be private
target triple = "x86_64-pc-windows-msvc"
$v = comdat any
@v = private global i8 0, comdat
;; error: cannot refer to itself
@v = global i8 0, !associated !{ptr @v}
;; valid
@v = external global i8, !absolute_symbol !{i64 -1, i64 -1}
;; error: a declaration cannot have it
declare !prof !{!"function_entry_count", i64 1} void @f()
;; error: one i32
declare !kcfi_type !{i64 1} void @f()
;; error: must hold one string
!llvm.ident = !{!0}
!0 = !{i8 1}
;; error: is repeated
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"key", i32 1}
!1 = !{i32 2, !"key", i32 1}
;; error: its behaviour
!llvm.module.flags = !{!0}
!0 = !{i32 9, !"key", i32 1}
;; error: requires another value
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"key", i32 1}
!1 = !{i32 3, !"rule", !{!"key", i32 2}}
;; error: not negative
!llvm.module.flags = !{!0}
!0 = !{i32 8, !"key", i32 -1}
