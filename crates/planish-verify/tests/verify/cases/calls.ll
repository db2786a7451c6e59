declare void @g()
declare i8 @h(ptr)
declare void @variadic(...)

;; error: `speculatable` only if
define void @f() { call void @g() speculatable  ret void }
;; error: `nonnull` does not apply
define void @f() { call void (...) @variadic(i8 nonnull 0)  ret void }
;; error: fixed parameter
define void @f() { call void (...) @variadic(ptr sret(i8) null)  ret void }
;; error: `elementtype`
define void @f() { call i8 @h(ptr elementtype(i8) null)  ret void }
;; error: cannot be used in a call
define void @f() { call spir_kernel void @g()  ret void }
;; error: indirect call cannot return
define void @f(ptr %p) { call token %p()  ret void }
;; error: must be marked so
define void @f() { %a = alloca i8  call i8 @h(ptr inalloca(i8) %a)  ret void }
;; error: `swifterror` alloca or parameter
define void @f(ptr %p) { call i8 @h(ptr swifterror %p)  ret void }
;; error: only one "deopt" bundle
define void @f() { call void @g() ["deopt"(), "deopt"()]  ret void }
;; error: one i32 constant
define void @f(ptr %p) { call void %p() ["kcfi"(i64 0)]  ret void }
;; error: direct call cannot have
define void @f() { call void @g() ["ptrauth"(i32 0, i64 0)]  ret void }
;; error: one catchpad or cleanuppad
define void @f() { call void @g() ["funclet"(token none)]  ret void }
;; valid
declare ptr @make()
declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr)
define void @f() { call ptr @make() ["clang.arc.attachedcall"(ptr @llvm.objc.retainAutoreleasedReturnValue)]  ret void }
;; valid
define i8 @f(ptr %p) { %r = musttail call i8 @h(ptr %p)  ret i8 %r }
;; error: must be returned
define i8 @f(ptr %p) { %r = musttail call i8 @h(ptr %p)  ret i8 0 }
;; error: followed by `ret`
define void @f() { musttail call void @g()  unreachable }
;; error: its caller's parameters
define void @f(i8) { musttail call void @g()  ret void }
;; error: the way its caller takes it
define i8 @f(ptr byval(i8) %p) { %r = musttail call i8 @h(ptr %p)  ret i8 %r }
;; error: `musttail` excludes
define tailcc void @f(i8 inreg) { musttail call tailcc void @g()  ret void }
;; valid
define void @f(ptr %p) { call {i8, i8} asm "", "=&r,=*m,={ax},0,~{memory}"(ptr elementtype(i8) %p, i8 0)  ret void }
;; error: exactly if its constraint is indirect
define void @f(ptr %p) { call void asm "", "=*m"(ptr %p)  ret void }
;; error: one label constraint for each
define void @f() { callbr void asm "", ""() to label %a [label %a]  a: ret void }
;; error: `callbr` needs inline assembly
define void @f() { callbr void @g() to label %a []  a: ret void }
