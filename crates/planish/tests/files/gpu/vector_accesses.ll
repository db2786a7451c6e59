; passes: load-store-vectorizer

define void @barrier() convergent {
  fence seq_cst
  ret void
}

define void @reversed(ptr noalias %to, ptr noalias %from) {
  %from.3 = getelementptr i32, ptr %from, i64 3
  %d = load i32, ptr %from.3
  store i32 %d, ptr %to, align 8
  %from.2 = getelementptr i32, ptr %from, i64 2
  %c = load float, ptr %from.2
  %to.1 = getelementptr i32, ptr %to, i64 1
  store float %c, ptr %to.1
  %from.1 = getelementptr i32, ptr %from, i64 1
  %b = load i32, ptr %from.1
  %to.2 = getelementptr i32, ptr %to, i64 2
  store i32 %b, ptr %to.2
  %a = load i32, ptr %from, align 16
  %to.3 = getelementptr i32, ptr %to, i64 3
  store i32 %a, ptr %to.3
  ret void
}

; The second load may read what the first store wrote. Once it has risen, that store must not sink past it.
define i32 @crossing(ptr align 8 %p, ptr align 8 %q) {
  %p.1 = getelementptr i32, ptr %p, i64 1
  %q.1 = getelementptr i32, ptr %q, i64 1
  store i32 7, ptr %p, !noalias !0
  %a = load i32, ptr %q, !alias.scope !0
  store i32 8, ptr %p.1, !noalias !3
  %b = load i32, ptr %q.1, !alias.scope !3
  ret i32 %b
}

define void @kept_apart(ptr align 16 %p, ptr %may_alias, ptr %unaligned) {
  %p.1 = getelementptr i32, ptr %p, i64 1
  %a = load i32, ptr %p
  store i32 0, ptr %may_alias
  %b = load i32, ptr %p.1
  store i32 %b, ptr %p
  call void @barrier()
  store i32 %a, ptr %p.1
  %unaligned.1 = getelementptr i32, ptr %unaligned, i64 1
  %c = load i32, ptr %unaligned
  %d = load i32, ptr %unaligned.1
  %e = load volatile i32, ptr %p
  %f = load volatile i32, ptr %p.1
  ret void
}

define i32 @main() {
  %from = alloca [4 x i32], align 16
  %to = alloca [4 x i32], align 16
  %halves = alloca [2 x i16], align 2
  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr %from
  call void @reversed(ptr %to, ptr %from)
  %halves.1 = getelementptr i16, ptr %halves, i64 1
  store i16 4, ptr %halves
  store i16 0, ptr %halves.1
  %expected = load i32, ptr %halves, align 2
  %first = load i32, ptr %to
  %difference = sub i32 %first, %expected
  ret i32 %difference
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
!3 = !{!4}
!4 = distinct !{!4, !2}
