; passes: gvn,gvn

; If the pointers are equal, the result is 0. Without the store of the integer, it would seem to be 5.
define i64 @same_bits_as_another_type(ptr %p, ptr %q) {
  store i64 5, ptr %q, !tbaa !4
  store double 0.0, ptr %p, !tbaa !3
  store i64 0, ptr %p, !tbaa !4
  %v = load i64, ptr %q, !tbaa !4
  ret i64 %v
}

define void @same_bits_as_the_same_type(ptr %p) {
  store i64 0, ptr %p, !tbaa !4
  store i64 0, ptr %p, !tbaa !4
  ret void
}

!0 = !{!"root"}
!1 = !{!"double", !0, i64 0}
!2 = !{!"long", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
