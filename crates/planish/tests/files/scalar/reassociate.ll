; passes: reassociate
declare void @use(...)

define void @cancelling_and_repeated_terms(i32 %a, i32 %b, i32 %c) {
  %1 = add i32 %a, 3
  %2 = sub i32 %1, %b
  %3 = add i32 %2, %c
  %4 = sub i32 %3, %a
  %5 = sub i32 %4, 1
  %6 = xor i32 %a, %b
  %7 = xor i32 %6, %c
  %8 = xor i32 %7, %a
  %9 = add i32 %a, %b
  %10 = add i32 %9, %a
  %11 = add i32 %10, %a
  call void (...) @use(i32 %5, i32 %8, i32 %11)
  ret void
}

define void @the_same_terms(i32 %a, i32 %b, i32 %c) {
  %1 = add nsw i32 %a, %b
  %2 = add nsw i32 %1, %c
  %3 = add i32 %c, %b
  %4 = add i32 %3, %a
  %5 = mul nsw i32 %a, %b
  %6 = mul nsw i32 %5, %c
  call void (...) @use(i32 %2, i32 %4, i32 %6)
  ret void
}

define void @invariants_first(i32 %a, i32 %b, ptr %p) {
entry:
  br label %loop
loop:
  %x = load volatile i32, ptr %p
  %0 = sub i32 %x, %a
  %1 = add i32 %0, %b
  %2 = add i32 %1, 1
  call void (...) @use(i32 %2)
  br label %loop
}

define void @floats_only_where_allowed(float %a, float %b) {
  %1 = fadd float %a, %b
  %2 = fsub float %1, %a
  %3 = fadd reassoc nsz float %a, %b
  %4 = fsub reassoc nsz float %3, %a
  %5 = fadd fast float %a, %b
  %6 = fsub fast float %5, %a
  %7 = fmul fast float %a, 2.0
  %8 = fmul fast float %7, 4.0
  call void (...) @use(float %2, float %4, float %6, float %8)
  ret void
}
