; passes: early-cse
; A function returns 1 if the write in the middle cannot touch what was stored first.

define i32 @apart_types_and_fields(ptr %p, ptr %q, ptr %r) {
  store i32 1, ptr %p, !tbaa !6
  store float 2.0, ptr %q, !tbaa !9
  store i32 3, ptr %r, !tbaa !7
  %v = load i32, ptr %p, !tbaa !6
  ret i32 %v
}

define i32 @may_be_that_field(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !6
  store i32 2, ptr %q, !tbaa !8
  %v = load i32, ptr %p, !tbaa !6
  ret i32 %v
}

define i32 @may_be_that_field_of_an_inner_struct(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !7
  store i32 2, ptr %q, !tbaa !11
  %v = load i32, ptr %p, !tbaa !7
  ret i32 %v
}

define i32 @may_be_its_bytes(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !6
  store i8 2, ptr %q, !tbaa !10
  %v = load i32, ptr %p, !tbaa !6
  ret i32 %v
}

define i32 @apart_scopes(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q, !noalias !{!21}
  %v = load i32, ptr %p, !alias.scope !{!21}
  ret i32 %v
}

define i32 @may_be_in_the_other_scope(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q, !noalias !{!21}
  %v = load i32, ptr %p, !alias.scope !{!21, !22}
  ret i32 %v
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!5 = !{!"outer", !3, i64 0, !4, i64 4}
!6 = !{!4, !2, i64 0}
!7 = !{!4, !2, i64 4}
!8 = !{!2, !2, i64 0}
!9 = !{!3, !3, i64 0}
!10 = !{!1, !1, i64 0}
!11 = !{!5, !2, i64 8}
!20 = distinct !{!20}
!21 = distinct !{!21, !20}
!22 = distinct !{!22, !20}
