@texture = addrspace(1) global i64 0

define void @old(ptr %p, i64 %wide, i16 %bits, ptr byval(i32) %settings) {
  %global = call ptr addrspace(1) @llvm.nvvm.ptr.gen.to.global.p1.p0(ptr %p)
  %a = call i32 @llvm.nvvm.ldg.global.i.i32.p1(ptr addrspace(1) %global, i32 8)
  %turned = call i64 @llvm.nvvm.rotate.right.b64(i64 %wide, i32 %a)
  %swapped = call i64 @llvm.nvvm.swap.lo.hi.b64(i64 %turned)
  %b = call i32 @llvm.nvvm.clz.ll(i64 %swapped)
  %c = call i32 @llvm.nvvm.max.ui(i32 %a, i32 %b)
  %x = call float @llvm.nvvm.h2f(i16 %bits)
  %y = call float @llvm.nvvm.ex2.approx.ftz.f(float %x)
  call void @llvm.nvvm.barrier0()
  %all = call i32 @llvm.nvvm.barrier0.and(i32 %c)
  store i32 %all, ptr %p
  ret void
}

!nvvm.annotations = !{!0, !1, !2}
!0 = !{ptr @old, !"kernel", i32 1, !"maxntidz", i32 4, !"unknown", i32 7, !"maxntidx", i32 64}
!1 = !{ptr @old, !"grid_constant", !{i32 4}, !"align", i32 u0x40010, !"minctasm", i32 2}
!2 = !{ptr addrspace(1) @texture, !"texture", i32 1}
