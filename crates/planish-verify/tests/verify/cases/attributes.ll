%opaque = type opaque

;; error: `nonnull` does not apply
declare void @f(i8 nonnull)
;; error: `zeroext` does not apply
declare zeroext <2 x i8> @f()
;; error: `nofpclass` does not apply
declare void @f({float, double} nofpclass(nan))
;; error: must have the value's width
declare void @f(i16 range(i8 0, 4))
;; valid
declare nofpclass(nan) {float, float} @f(<2 x ptr> align 8, <2 x i8> range(i8 0, 4))
declare void @g(ptr, ptr sret(%opaque) inreg)
;; error: `byval` and `byref` exclude each other
declare void @f(ptr byval(i8) byref(i8))
;; error: `readnone` and `writeonly` exclude each other
declare void @f(ptr readnone writeonly)
;; error: must be sized
declare void @f(ptr byval(%opaque))
;; error: smaller than 4 GiB
declare void @f(ptr byref([4294967296 x i8]))
;; error: only one parameter can be `returned`
declare i8 @f(i8 returned, i8 returned)
;; error: must have the type of the result
declare i8 @f(i16 returned)
;; error: first or second
declare void @f(i8, i8, ptr sret(i8))
;; error: `inalloca` must come last
declare void @f(ptr inalloca(i8), i8)
;; error: only an intrinsic can have `immarg`
declare void @f(i8 immarg)
;; error: `writable` parameter
declare void @f(ptr writable) memory(read)
;; error: `optnone` needs `noinline`
declare void @f() optnone
;; error: `noinline` and `alwaysinline`
declare void @f() noinline alwaysinline
;; error: `unnamed_addr`
declare void @f() jumptable
;; error: `allocsize` must name integer parameters
declare ptr @f(i64, ptr) allocsize(0, 1)
;; error: exactly one of alloc
declare ptr @f() allockind("alloc,free")
;; error: `vscale_range`
declare void @f() vscale_range(4, 2)
;; error: not a valid value of "frame-pointer"
declare void @f() "frame-pointer"="some"
;; error: not a valid value of "target-features"
declare void @f() "target-features"="+a,b"
;; error: true or false
declare void @f() "no-jump-tables"="1"
;; error: exclude each other
declare void @f() "aarch64_in_za" "aarch64_out_za"
;; error: zeroing allocator
declare ptr @f() allockind("alloc") "alloc-variant-zeroed"="f"
;; valid
declare float @f(float, ptr) "vector-function-abi-variant"="_ZGV_LLVM_N4vl8_f(wide)" "denormal-fp-math"="ieee,dynamic"
;; error: vector variant
declare float @f(float) "vector-function-abi-variant"="_ZGV_LLVM_N4vv_f(wide)"
;; valid
declare i32 @llvm.amdgcn.readfirstlane.i32(i32 nonnull)
