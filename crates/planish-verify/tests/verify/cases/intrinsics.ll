declare void @g()

;; error: its parameter 1 has the wrong type
declare i8 @llvm.smax.i8(i8, i16)
define void @f() { call i8 @llvm.smax.i8(i8 0, i16 0)  ret void }
;; error: the type that it is declared with
declare i8 @llvm.ctpop.i8(i8)
define void @f() { call i8 @llvm.ctpop.i8()  ret void }
;; error: must be an integer or floating-point constant
define void @f(i1 %c) { call i8 @llvm.abs(i8 0, i1 %c)  ret void }
;; error: outside its `range`
declare void @llvm.mine(i8 immarg range(i8 -1, 3))
define void @f() { call void @llvm.mine(i8 3)  ret void }
;; error: cannot be the callee of `invoke`
define void @f() personality ptr @g {
  invoke void @llvm.trap() to label %a unwind label %b  a: ret void  b: landingpad i8 cleanup  ret void
}
;; error: an alloca or poison
define void @f(ptr %p) { call void @llvm.lifetime.start.p0(ptr %p)  ret void }
;; error: even number of bytes
define void @f() { call i24 @llvm.bswap(i24 0)  ret void }
;; error: argument 2 must be from 0 to 7
define void @f() { call i8 @llvm.smul.fix(i8 0, i8 0, i32 8)  ret void }
;; error: width of its index
define void @f() { call ptr @llvm.ptrmask(ptr null, i32 0)  ret void }
;; error: thread-local global
define void @f() { call ptr @llvm.threadlocal.address(ptr @g)  ret void }
;; error: only a variadic function
define void @f(ptr %p) { call void @llvm.va_start(ptr %p)  ret void }
;; error: aligned to the size of an element
define void @f(ptr %p) { call void @llvm.memset.element.unordered.atomic(ptr align 2 %p, i8 0, i32 8, i32 4)  ret void }
;; valid
define void @f(ptr %p) { call void @llvm.assume(i1 true) ["align"(ptr %p, i32 8), "nonnull"(ptr %p), "cold"()]  ret void }
;; error: name of an attribute
define void @f() { call void @llvm.assume(i1 true) ["mine"()]  ret void }
;; error: a pointer and one or two integers
define void @f(ptr %p) { call void @llvm.assume(i1 true) ["align"(ptr %p)]  ret void }
;; error: must lie within the vector
define void @f() { call <2 x i8> @llvm.vector.extract(<4 x i8> poison, i64 4)  ret void }
;; error: shape stated
define void @f() { call <4 x i8> @llvm.matrix.transpose(<4 x i8> poison, i32 2, i32 3)  ret void }
;; error: to a wider one
define void @f() { call <2 x i8> @llvm.vp.zext(<2 x i8> poison, <2 x i1> poison, i32 2)  ret void }
;; error: must be a rounding mode
define void @f() strictfp {
  call float @llvm.experimental.constrained.sqrt(float 0.0, metadata !"up", metadata !"fpexcept.strict") strictfp
  ret void
}
;; error: must name a predicate
define void @f() strictfp {
  call i1 @llvm.experimental.constrained.fcmp(float 0.0, float 0.0, metadata !"slt", metadata !"fpexcept.strict") strictfp
  ret void
}
;; error: no alloca with this index
define void @parent() { %a = alloca i8  call void (...) @llvm.localescape(ptr %a)  ret void }
define void @f() { call ptr @llvm.localrecover(ptr @parent, ptr null, i32 1)  ret void }
declare void @llvm.localescape(...)
;; error: needs a "deopt" bundle
declare void @llvm.experimental.guard(i1, ...)
define void @f() { call void (i1, ...) @llvm.experimental.guard(i1 true)  ret void }
;; error: sets up only 1
define void @f() {
  %t = call token @llvm.call.preallocated.setup(i32 1)
  call ptr @llvm.call.preallocated.arg(token %t, i32 1) preallocated(i8)
  ret void
}
;; error: with a `gc`
define void @f() { %a = alloca ptr  call void @llvm.gcroot(ptr %a, ptr null)  ret void }
;; error: selects no live value
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
define void @f(ptr addrspace(1) %p) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
    i64 0, i32 0, ptr elementtype(void ()) @g, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %p)]
  call ptr addrspace(1) @llvm.experimental.gc.relocate(token %t, i32 0, i32 1)
  ret void
}
;; error: needs `elementtype`
declare i64 @llvm.aarch64.ldxr.p0(ptr)
define void @f() { call i64 @llvm.aarch64.ldxr.p0(ptr null)  ret void }
;; error: it reduces integers
define void @f() { call float @llvm.vector.reduce.add(<2 x float> poison)  ret void }
