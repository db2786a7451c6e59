declare i32 @llvm.nvvm.atomic.load.inc.32.p1(ptr addrspace(1), i32)
declare i32 @llvm.nvvm.atomic.load.add.f64.p0(ptr, double)
declare i64 @llvm.amdgcn.atomic.dec.i64.p0(ptr, i64, i32 immarg, i32 immarg, i1 immarg)
declare float @llvm.amdgcn.global.atomic.fadd.f32.p1.f32(ptr addrspace(1), float)
declare <2 x i16> @llvm.amdgcn.ds.fadd.v2bf16(ptr addrspace(3), <2 x i16>)
declare float @llvm.amdgcn.ds.fmax.f32(ptr addrspace(3), double, i32, i32, i1)

define double @nvidia(ptr addrspace(1) %counter, ptr %sum) {
  %ticket = call i32 @llvm.nvvm.atomic.load.inc.32.p1(ptr addrspace(1) %counter, i32 99)
  %term = uitofp i32 %ticket to double
  %not_as_declared = call double @llvm.nvvm.atomic.load.add.f64.p0(ptr %sum, double %term)
  ret double %not_as_declared
}

define <2 x i16> @amd(ptr %flat, ptr addrspace(1) %global, ptr addrspace(3) %local, <2 x i16> %pair, i32 %n, i1 %b) {
  %acquiring = call i64 @llvm.amdgcn.atomic.dec.i64.p0(ptr %flat, i64 5, i32 4, i32 1, i1 false)
  %not_constant = call i64 @llvm.amdgcn.atomic.dec.i64.p0(ptr %flat, i64 %acquiring, i32 %n, i32 %n, i1 %b)
  %sum = call float @llvm.amdgcn.global.atomic.fadd.f32.p1.f32(ptr addrspace(1) %global, float 1.0)
  %senseless = call float @llvm.amdgcn.ds.fmax.f32(ptr addrspace(3) %local, double 1.0, i32 0, i32 0, i1 false)
  %old = call <2 x i16> @llvm.amdgcn.ds.fadd.v2bf16(ptr addrspace(3) %local, <2 x i16> %pair)
  ret <2 x i16> %old
}
