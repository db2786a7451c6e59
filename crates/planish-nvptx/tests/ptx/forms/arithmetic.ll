; Only a product and a sum that both allow it are fused.
define float @fusion(float %a, float %b, float %c) {
  %loose = fmul contract float %a, %b
  %fused = fsub contract float %c, %loose
  %strict = fmul float %fused, %b
  %apart = fadd contract float %strict, 1.0
  ret float %apart
}

define <2 x half> @pairs(<2 x half> %a, <2 x half> %b) {
  %sum = fadd <2 x half> %a, %b
  %least = call <2 x half> @llvm.minnum(<2 x half> %sum, <2 x half> splat (half 1.0))
  ret <2 x half> %least
}

define bfloat @brain(bfloat %a, i64 %n) {
  %b = sitofp i64 %n to bfloat
  %product = fmul bfloat %a, %b
  ret bfloat %product
}

define float @rough(float %a) "denormal-fp-math-f32"="preserve-sign" {
  %inverse = fdiv afn float 1.0, %a
  %r = call afn float @llvm.exp.f32(float %inverse)
  ret float %r
}

define i64 @high_half(i64 %a, i64 %b) {
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %product = mul i128 %x, %y
  %high = lshr i128 %product, 64
  %r = trunc i128 %high to i64
  ret i64 %r
}
