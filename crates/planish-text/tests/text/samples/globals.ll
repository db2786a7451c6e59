source_filename = "globals.c"
target datalayout = "e-p1:32:32"

module asm "\09.globl marker"
module asm "marker:"

%0 = type { i8, %"a pair" }
%"a pair" = type <{ i16, [2 x float] }>
%hidden = type opaque
%empty = type {}

$group = comdat largest
$own = comdat any

@0 = private unnamed_addr constant [6 x i8] c"a\22\\\0A\FF\00", align 1
@"odd name" = internal thread_local(initialexec) global %0 { i8 -1, %"a pair" <{ i16 7, [2 x float] [float 1.5, float 0x3FB99999A0000000] }> }
@own = weak_odr hidden global %empty zeroinitializer, section ".own", partition "p", comdat, align 4096, !note !0
@member = linkonce dso_local local_unnamed_addr addrspace(1) externally_initialized global i32 undef, code_model "large", no_sanitize_address, comdat($group) #0
@outside = external dllimport global %hidden
@maybe = extern_weak protected global i8
@wide = global { i1, i65, i128, i200, i200 } { i1 true, i65 -3, i128 170141183460469231731687303715884105727, i200 -1, i200 u0x100000000000000000000000000000000F }
@floats = global { half, bfloat, double, x86_fp80, fp128, ppc_fp128, float } { half -2.0, bfloat 0xR3F80, double 1.0e-300, x86_fp80 0xK4000C000000000000000, fp128 0xL00000000000000014000000000000000, ppc_fp128 0xM3FF00000000000000000000000000002, float 0x7FF4000000000000 }
@vectors = global { <2 x i8>, <4 x i32>, <2 x ptr> } { <2 x i8> <i8 1, i8 poison>, <4 x i32> splat (i32 9), <2 x ptr> <ptr @0, ptr null> }
@table = constant [3 x ptr] [ptr getelementptr inbounds inrange(-8, 16) ([3 x ptr], ptr @table, i64 0, i64 1), ptr addrspacecast (ptr addrspace(1) @member to ptr), ptr no_cfi @callee]
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr dso_local_equivalent @callee to i64), i64 ptrtoaddr (ptr @distance to i64)) to i32)
@signed = global [2 x ptr] [ptr ptrauth (ptr @callee, i32 0), ptr ptrauth (ptr @callee, i32 2, i64 0, ptr @signed)]

@second = alias i8, getelementptr (i8, ptr @0, i64 1)
@far = weak alias i32, ptr addrspace(1) @member, partition "p"
@picked = ifunc void (), ptr @resolver

declare void @callee()

define internal ptr @resolver() unnamed_addr section ".text.r" align 32 gc "shadow-stack" prefix i32 7 prologue i8 -112 {
  ret ptr @callee
}

declare !note !0 x86_vectorcallcc noundef range(i8 -3, 100) i8 @parameters(ptr noalias byval(%0) align 8 initializes((0, 4), (8, 12)), ptr captures(address_is_null, ret: address, provenance) dereferenceable_or_null(4) "key"="value", ptr captures(none), float nofpclass(nan ninf), target("spirv.Image", void, 1, 2))

declare cc200 ptr @allocate(i64, i64, ...) allockind("alloc,zeroed") allocsize(0,1) alignstack(16) memory(read, argmem: none, errnomem: write) uwtable(sync) vscale_range(1,4)

declare riscv_vls_cc(256) void @vector_call() memory(argmem: readwrite) uwtable

attributes #0 = { "bss-section"="b" "flag" }

!named = !{!0, !1}
!\31st = !{}

!0 = !{!"text", i32 1, null, ptr @own, !{!{}}}
!1 = distinct !{!1, !0}
