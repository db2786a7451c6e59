@tile = internal addrspace(3) global [64 x float] undef, align 16
@dynamic = external addrspace(3) global [0 x i32]
@scale = addrspace(4) constant float 2.0
@managed = addrspace(1) global i32 0
@packed = global <{ i8, ptr addrspace(1) }> <{ i8 1, ptr addrspace(1) @managed }>

define ptx_kernel void @accesses(ptr addrspace(1) align 16 %in, ptr %out, i32 %i) "nvvm.maxntid"="128,2" "nvvm.minctasm"="2" {
  %field = getelementptr [8 x float], ptr addrspace(1) %in, i32 %i, i32 4
  %four = load <4 x float>, ptr addrspace(1) %field, align 16, !invariant.load !{}
  store <4 x float> %four, ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 32), align 8
  %k = load float, ptr addrspace(4) @scale
  store volatile float %k, ptr addrspace(3) @dynamic
  %bytes = load <16 x i8>, ptr addrspace(1) %in, align 16
  store <16 x i8> %bytes, ptr %out, align 16
  ret void
}

define ptx_kernel void @by_value(ptr byval([4 x i32]) align 4 %read, ptr byval(i64) align 8 "nvvm.grid_constant" %lent, i32 %i) {
  %at = getelementptr i32, ptr %read, i32 %i
  %x = load i32, ptr %at
  %printed = call i32 @vprintf(ptr %lent, ptr null)
  store i32 %x, ptr addrspace(1) @managed
  ret void
}

define void @ordered(ptr %p, ptr addrspace(3) %q, i128 %wide) {
  %a = load atomic i32, ptr %p syncscope("device") acquire, align 4
  store atomic i32 %a, ptr addrspace(3) %q syncscope("block") seq_cst, align 4
  %b = atomicrmw fadd ptr %p, <2 x bfloat> splat (bfloat 1.0) syncscope("cluster") monotonic
  %c = cmpxchg ptr %p, i128 %wide, i128 1 release monotonic
  fence syncscope("device") release
  fence syncscope("singlethread") seq_cst
  ret void
}

declare i32 @vprintf(ptr, ptr)

!nvvm.annotations = !{!0}
!0 = !{ptr addrspace(1) @managed, !"managed", i32 1}
