; flags: -passes=loop-vectorize -pass-remarks=loop-vectorize -pass-remarks-missed=loop-vectorize -disable-output
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @print(i64)

define void @distance_1(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %out, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %later = add nuw nsw i64 %i, 1
  %out.at = getelementptr inbounds i32, ptr %out, i64 %later
  store i32 %y, ptr %out.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @distance_4(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %out, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %later = add nuw nsw i64 %i, 4
  %out.at = getelementptr inbounds i32, ptr %out, i64 %later
  store i32 %y, ptr %out.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define float @ordered_sum(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %x.at = getelementptr inbounds float, ptr %in, i64 %i
  %x = load float, ptr %x.at
  %more = fadd float %sum, %x
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret float %more
}

define float @reassociated_sum(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %x.at = getelementptr inbounds float, ptr %in, i64 %i
  %x = load float, ptr %x.at
  %more = fadd reassoc float %sum, %x
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret float %more
}

define float @forced_sum(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %x.at = getelementptr inbounds float, ptr %in, i64 %i
  %x = load float, ptr %x.at
  %more = fadd float %sum, %x
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !0
exit:
  ret float %more
}

define void @forbidden(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %out.at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %y, ptr %out.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !2
exit:
  ret void
}

define void @given_width(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %out.at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %y, ptr %out.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !4
exit:
  ret void
}

define void @calls(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @print(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @volatile(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load volatile i32, ptr %x.at
  %out.at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %x, ptr %out.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @scatter(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i64, ptr %in, i64 %i
  %x = load i64, ptr %x.at
  %y.at = getelementptr inbounds i64, ptr %out, i64 %x
  %y = load i64, ptr %y.at
  %z = add i64 %y, 1
  store i64 %z, ptr %y.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @divides(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i64, ptr %in, i64 %i
  %x = load i64, ptr %x.at
  %y = udiv i64 %n, %x
  %out.at = getelementptr inbounds i64, ptr %out, i64 %i
  store i64 %y, ptr %out.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @without_masked_stores(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds float, ptr %in, i64 %i
  %x = load float, ptr %x.at
  %positive = fcmp ogt float %x, 0.0
  br i1 %positive, label %then, label %join
then:
  %old.at = getelementptr inbounds float, ptr %out, i64 %i
  %old = load float, ptr %old.at
  %y = fadd float %old, %x
  store float %y, ptr %old.at
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @small_with_remainder(ptr noalias %out, ptr noalias %in, i64 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %out.at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %y, ptr %out.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @small_without_remainder(ptr noalias %out, ptr noalias %in, i64 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %out.at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %y, ptr %out.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @smallest(ptr noalias %out, ptr noalias %in, i64 %n) minsize optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %out.at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %y, ptr %out.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; This has no remark, since it has no vector registers.
define void @no_implicit_floats(ptr noalias %out, ptr noalias %in, i64 %n) noimplicitfloat {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %out.at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %y, ptr %out.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A function that is optimised for size gets no checks, so these two show whether the scope is trusted.
define void @lasting_scope(ptr %out, ptr %in, i64 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at, !alias.scope !10
  %out.at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %x, ptr %out.at, !noalias !10
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @scope_of_one_iteration(ptr %out, ptr %in, i64 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !10)
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at, !alias.scope !10
  %out.at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %x, ptr %out.at, !noalias !10
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @promised_parallel(ptr %out, ptr %in, i64 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at, !llvm.access.group !9
  %y = add i32 %x, 1
  %out.at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %y, ptr %out.at, !llvm.access.group !9
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop, !llvm.loop !7
exit:
  ret void
}

define void @avx2(ptr noalias %out, ptr noalias %in, i64 %n) "target-features"="+avx2" optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %out.at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %y, ptr %out.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @avx512_preferring_256(ptr noalias %out, ptr noalias %in, i64 %n) "target-cpu"="x86-64-v4" optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %out.at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %y, ptr %out.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @avx512(ptr noalias %out, ptr noalias %in, i64 %n) "target-cpu"="x86-64-v4" "prefer-vector-width"="512" optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %out.at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %y, ptr %out.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A search reads ahead, so all of its memory must be there.
define i64 @search_within_bounds(ptr dereferenceable(256) %in) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %again ]
  %at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %at
  %found = icmp eq i8 %x, 0
  br i1 %found, label %exit, label %again
again:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 256
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %i
}

; One byte is missing.
define i64 @search_beyond_bounds(ptr dereferenceable(255) %in) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %again ]
  %at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %at
  %found = icmp eq i8 %x, 0
  br i1 %found, label %exit, label %again
again:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 256
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %i
}

; Each row is one vector load as straight-line code, and across iterations every element would be loaded alone.
define i32 @rows(ptr %in, i64 %stride, i64 %n) "target-features"="+avx2" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %row = phi ptr [ %in, %entry ], [ %next.row, %loop ]
  %sum0 = phi i32 [ 0, %entry ], [ %sum8, %loop ]
  %at0 = getelementptr inbounds i8, ptr %row, i64 0
  %byte0 = load i8, ptr %at0
  %wide0 = zext i8 %byte0 to i32
  %square0 = mul i32 %wide0, %wide0
  %sum1 = add i32 %sum0, %square0
  %at1 = getelementptr inbounds i8, ptr %row, i64 1
  %byte1 = load i8, ptr %at1
  %wide1 = zext i8 %byte1 to i32
  %square1 = mul i32 %wide1, %wide1
  %sum2 = add i32 %sum1, %square1
  %at2 = getelementptr inbounds i8, ptr %row, i64 2
  %byte2 = load i8, ptr %at2
  %wide2 = zext i8 %byte2 to i32
  %square2 = mul i32 %wide2, %wide2
  %sum3 = add i32 %sum2, %square2
  %at3 = getelementptr inbounds i8, ptr %row, i64 3
  %byte3 = load i8, ptr %at3
  %wide3 = zext i8 %byte3 to i32
  %square3 = mul i32 %wide3, %wide3
  %sum4 = add i32 %sum3, %square3
  %at4 = getelementptr inbounds i8, ptr %row, i64 4
  %byte4 = load i8, ptr %at4
  %wide4 = zext i8 %byte4 to i32
  %square4 = mul i32 %wide4, %wide4
  %sum5 = add i32 %sum4, %square4
  %at5 = getelementptr inbounds i8, ptr %row, i64 5
  %byte5 = load i8, ptr %at5
  %wide5 = zext i8 %byte5 to i32
  %square5 = mul i32 %wide5, %wide5
  %sum6 = add i32 %sum5, %square5
  %at6 = getelementptr inbounds i8, ptr %row, i64 6
  %byte6 = load i8, ptr %at6
  %wide6 = zext i8 %byte6 to i32
  %square6 = mul i32 %wide6, %wide6
  %sum7 = add i32 %sum6, %square6
  %at7 = getelementptr inbounds i8, ptr %row, i64 7
  %byte7 = load i8, ptr %at7
  %wide7 = zext i8 %byte7 to i32
  %square7 = mul i32 %wide7, %wide7
  %sum8 = add i32 %sum7, %square7
  %next.row = getelementptr inbounds i8, ptr %row, i64 %stride
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %sum8
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.vectorize.enable", i1 false}
!4 = distinct !{!4, !5, !6}
!5 = !{!"llvm.loop.vectorize.width", i32 8}
!6 = !{!"llvm.loop.interleave.count", i32 4}
!7 = distinct !{!7, !8}
!8 = !{!"llvm.loop.parallel_accesses", !9}
!9 = distinct !{}
!10 = !{!11}
!11 = distinct !{!11, !12}
!12 = distinct !{!12}
