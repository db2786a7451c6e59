; passes: nvvm-to-generic
target triple = "nvptx64-nvidia-cuda"

define float @keeps_subnormals(float %x, double %y, i32 %n) {
  %fused = call float @llvm.nvvm.fma.rn.f(float %x, float %x, float 1.0)
  %other_rounding = call float @llvm.nvvm.fma.rz.f(float %x, float %x, float 1.0)
  %flushing = call float @llvm.nvvm.floor.ftz.f(float %x)
  %exact_root = call float @llvm.nvvm.sqrt.rn.f(float %x)
  %root = call double @llvm.nvvm.sqrt.rn.d(double %y)
  %converted = call float @llvm.nvvm.ui2f.rn(i32 %n)
  ret float %fused
}

define float @flushes(float %x) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %flushing = call float @llvm.nvvm.floor.ftz.f(float %x)
  %not_flushing = call float @llvm.nvvm.floor.f(float %flushing)
  ret float %not_flushing
}
