; passes: instcombine
target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

declare double @sqrt(double)
declare double @floor(double)

define double @identities(double %x) {
  %a = fmul double 1.0, %x
  %b = fsub double %a, 0.0
  %c = fdiv double %b, 4.0
  ret double %c
}

define double @signed_zeros_and_nans_stay(double %x) {
  %a = fadd double %x, 0.0
  %b = fmul double %a, 0.0
  %c = fdiv double %b, 3.0
  ret double %c
}

define double @unless_flags_allow(double %x) {
  %a = fadd nsz double %x, 0.0
  %b = fdiv arcp double %a, 5.0
  ret double %b
}

define float @narrowed(float %x) {
  %wide = fpext float %x to double
  %sum = fadd double %wide, 0.5
  %result = fptrunc double %sum to float
  ret float %result
}

define float @not_with_an_inexact_constant(float %x) {
  %wide = fpext float %x to double
  %sum = fadd double %wide, 0.1
  %result = fptrunc double %sum to float
  ret float %result
}

define i1 @negated_comparison(double %x, double %y) {
  %less = fcmp olt double %x, %y
  %not = xor i1 %less, true
  ret i1 %not
}

define double @library(double %x) {
  %three = call double @sqrt(double 9.0)
  %error = call double @sqrt(double -1.0)
  %whole = call double @floor(double %x)
  %product = fmul double %whole, %three
  ret double %product
}

define double @strict() strictfp {
  %root = call double @sqrt(double 2.0) strictfp
  ret double %root
}

define <2 x double> @lanes_return(<2 x double> %v) {
  %bits = bitcast <2 x double> %v to <4 x i32>
  %back = bitcast <4 x i32> %bits to <2 x double>
  %swapped = shufflevector <2 x double> %back, <2 x double> %back, <2 x i32> <i32 1, i32 0>
  %first = extractelement <2 x double> %swapped, i32 1
  %second = extractelement <2 x double> %swapped, i32 0
  %half = insertelement <2 x double> poison, double %first, i32 0
  %whole = insertelement <2 x double> %half, double %second, i32 1
  ret <2 x double> %whole
}

define <3 x float> @broadcast(float %x) {
  %a = insertelement <3 x float> poison, float %x, i32 2
  %b = insertelement <3 x float> %a, float %x, i32 0
  %c = insertelement <3 x float> %b, float %x, i32 1
  ret <3 x float> %c
}

define <2 x i1> @nothing_equals_nan(<2 x double> %x) {
  %equal = fcmp oeq <2 x double> %x, splat (double 0x7FF8000000000000)
  ret <2 x i1> %equal
}

define i1 @nothing_exceeds_infinity(float %x) {
  %exceeds = fcmp ogt float %x, 0x7FF0000000000000
  ret i1 %exceeds
}

define i1 @nan_is_not_at_most_infinity(float %x) {
  %at.most = fcmp ole float %x, 0x7FF0000000000000
  ret i1 %at.most
}
