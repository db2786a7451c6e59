; passes: loop-vectorize,instcombine,simplifycfg
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; The pointers may be too close. Equal ones are fine.
define void @checked(ptr %out, ptr %in, i64 %n) {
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

; Sixteen bits hold the sum, and a second vector loop takes most of the remainder.
define void @average(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %y.at = getelementptr inbounds i8, ptr %out, i64 %i
  %y = load i8, ptr %y.at
  %wide.x = zext i8 %x to i32
  %wide.y = zext i8 %y to i32
  %sum = add i32 %wide.x, %wide.y
  %half = lshr i32 %sum, 1
  %z = trunc i32 %half to i8
  store i8 %z, ptr %y.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The choice moves off the chain of additions, which loses its `nsw`.
define i32 @conditional_sum(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 5, %entry ], [ %more, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %positive = icmp sgt i32 %x, 0
  %added = add nsw i32 %sum, %x
  %more = select i1 %positive, i32 %added, i32 %sum
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}

; Nothing is read after the last even element.
define void @even_elements(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %twice = shl nuw nsw i64 %i, 1
  %x.at = getelementptr inbounds i32, ptr %in, i64 %twice
  %x = load i32, ptr %x.at
  %out.at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %x, ptr %out.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @masked(ptr noalias %out, ptr noalias %in, i64 %n) "target-features"="+avx2" {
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
  %y = fdiv float %old, %x
  store float %y, ptr %old.at
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
