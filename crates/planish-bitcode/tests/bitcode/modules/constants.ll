target datalayout = "e-p:64:64-p1:32:32-i64:64"

%opaque = type opaque
%0 = type <{ i8, %"with space" }>
%"with space" = type { ptr addrspace(1), {} }

@declared = external global %opaque
@integers = global { i1, i7, i64, i65, i128, i300, i300 } { i1 true, i7 -64, i64 -9223372036854775808, i65 -1, i128 18446744073709551616, i300 -2, i300 0 }
@floats = global { half, bfloat, float, double } { half 0xH7C01, bfloat 0xR8000, float 0x7FF8000020000000, double 0.1 }
@long_floats = global { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000003C90000000000000 }
@strings = global { [3 x i8], [2 x i8], [0 x i8] } { [3 x i8] c"hi\00", [2 x i8] c"\FF\00", [0 x i8] zeroinitializer }
@data = global { [2 x i16], [2 x double], <2 x i8>, [2 x i7] } { [2 x i16] [i16 -1, i16 0], [2 x double] [double 1.0, double -0.0], <2 x i8> <i8 1, i8 2>, [2 x i7] [i7 1, i7 2] }
@splats = global { <4 x i32>, <2 x i1>, <2 x ptr> } { <4 x i32> splat (i32 5), <2 x i1> splat (i1 true), <2 x ptr> <ptr @data, ptr @data> }
@holes = global { [2 x i32], i8, %0 } { [2 x i32] [i32 undef, i32 poison], i8 undef, %0 poison }
@cycle = global ptr @cycle
@difference = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @data to i64), i64 ptrtoaddr (ptr @cycle to i64)) to i32)
@inside = global ptr getelementptr inbounds inrange(-4, 8) (i8, ptr @data, i64 4)
@far = global ptr addrspace(1) getelementptr nuw inrange(0, 2) (i8, ptr addrspace(1) addrspacecast (ptr @data to ptr addrspace(1)), i32 1)
@lane = global i32 extractelement (<2 x i32> bitcast (i64 ptrtoint (ptr @data to i64) to <2 x i32>), i32 1)
@signed = global ptr ptrauth (ptr @data, i32 1, i64 2, ptr @signed)
@deactivated = global ptr ptrauth (ptr @data, i32 1, i64 2, ptr null, ptr @cycle)
@functions = global [2 x ptr] [ptr dso_local_equivalent @use, ptr no_cfi @use]

declare void @take(target("spirv.Image", float, 1, 2), <vscale x 2 x ptr>)

define void @use() {
  call void @take(target("spirv.Image", float, 1, 2) poison, <vscale x 2 x ptr> splat (ptr @data))
  call void asm sideeffect alignstack inteldialect unwind "nop", "~{memory}"()
  ret void
}
