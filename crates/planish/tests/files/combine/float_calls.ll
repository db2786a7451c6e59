; passes: instcombine
target triple = "x86_64-unknown-linux-gnu"

declare double @sqrt(double)
declare double @pow(double, double)

define double @fifth_power(double %x) {
  %power = call double @llvm.powi(double %x, i32 5)
  ret double %power
}

define <2 x float> @inverse_square(<2 x float> %x) {
  %power = call ninf <2 x float> @llvm.powi(<2 x float> %x, i32 -2)
  ret <2 x float> %power
}

define double @large_power_stays(double %x) {
  %power = call double @llvm.powi(double %x, i32 -2147483648)
  ret double %power
}

define double @exact_cube_stays(double %x) {
  %power = call double @llvm.pow(double %x, double 3.0)
  ret double %power
}

define double @approximate_powers(double %x) {
  %cube = call afn double @llvm.pow(double %x, double 3.0)
  %half = call fast double @llvm.pow(double %cube, double -1.5)
  %signed = call afn double @llvm.pow(double %half, double 0.5)
  ret double %signed
}

define double @powers_of_two(double %x) {
  %first = call double @llvm.pow(double 2.0, double %x)
  %second = call double @pow(double 2.0, double %first)
  ret double %second
}

define float @rounding_in_the_narrow_type(float %x) {
  %wide = fpext float %x to double
  %size = call double @llvm.fabs(double %wide)
  %whole = call double @llvm.floor(double %size)
  %again = call double @llvm.ceil(double %whole)
  %least = call double @llvm.minnum(double %again, double 4.0)
  %inexact = call double @llvm.maxnum(double %least, double 0.1)
  %narrow = fptrunc double %inexact to float
  ret float %narrow
}

; `llc` would make this call itself.
define float @truncf(float %x) {
  %wide = fpext float %x to double
  %whole = call double @llvm.trunc(double %wide)
  %narrow = fptrunc double %whole to float
  ret float %narrow
}

define float @root_of_a_float(float %x) {
  %wide = fpext float %x to double
  %root = call double @sqrt(double %wide)
  %narrow = fptrunc double %root to float
  ret float %narrow
}

define double @wide_root_stays(float %x) {
  %wide = fpext float %x to double
  %root = call double @llvm.sqrt(double %wide)
  ret double %root
}

define void @classes(double %x, ptr %out) {
  %is.nan = call i1 @llvm.is.fpclass(double %x, i32 3)
  store volatile i1 %is.nan, ptr %out
  %is.finite = call i1 @llvm.is.fpclass(double %x, i32 504)
  store volatile i1 %is.finite, ptr %out
  %is.not.infinite = call i1 @llvm.is.fpclass(double %x, i32 507)
  store volatile i1 %is.not.infinite, ptr %out
  %is.normal = call i1 @llvm.is.fpclass(double %x, i32 264)
  store volatile i1 %is.normal, ptr %out
  ret void
}
