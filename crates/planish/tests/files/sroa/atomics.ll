; passes: sroa
target datalayout = "e-i64:64-n8:16:32:64"

; The piece starts 4 bytes in, so the accesses at 8 bytes no longer have their alignment.
define i64 @in_a_less_aligned_piece(i64 %x, i64 %y) {
  %slot = alloca [16 x i8], align 8
  %early = getelementptr i8, ptr %slot, i64 4
  %late = getelementptr i8, ptr %slot, i64 8
  store volatile i64 %x, ptr %early, align 4
  store atomic i64 %y, ptr %late seq_cst, align 8
  %z = load atomic volatile i64, ptr %late seq_cst, align 8
  ret i64 %z
}
