; passes: slp-vectorizer,dce
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @may_throw() memory(none)

; Operands are swapped to match, and only shared flags stay.
define void @scale(ptr noalias %out, ptr %in, double %by) {
  %x0.at = getelementptr inbounds double, ptr %in, i64 0
  %x0 = load double, ptr %x0.at
  %y0 = fmul nnan double %x0, %by
  %out0 = getelementptr inbounds double, ptr %out, i64 0
  store double %y0, ptr %out0
  %x1.at = getelementptr inbounds double, ptr %in, i64 1
  %x1 = load double, ptr %x1.at
  %y1 = fmul double %by, %x1
  %out1 = getelementptr inbounds double, ptr %out, i64 1
  store double %y1, ptr %out1
  ret void
}

; The first store may change what the second load reads.
define void @may_overlap(ptr %out, ptr %in, double %by) {
  %x0.at = getelementptr inbounds double, ptr %in, i64 0
  %x0 = load double, ptr %x0.at
  %y0 = fmul nnan double %x0, %by
  %out0 = getelementptr inbounds double, ptr %out, i64 0
  store double %y0, ptr %out0
  %x1.at = getelementptr inbounds double, ptr %in, i64 1
  %x1 = load double, ptr %x1.at
  %y1 = fmul double %by, %x1
  %out1 = getelementptr inbounds double, ptr %out, i64 1
  store double %y1, ptr %out1
  ret void
}

; The first store must have happened if the call throws.
define void @interrupted(ptr noalias %out, ptr %in, double %by) {
  %x0.at = getelementptr inbounds double, ptr %in, i64 0
  %x0 = load double, ptr %x0.at
  %y0 = fmul nnan double %x0, %by
  %out0 = getelementptr inbounds double, ptr %out, i64 0
  store double %y0, ptr %out0
  call void @may_throw()
  %x1.at = getelementptr inbounds double, ptr %in, i64 1
  %x1 = load double, ptr %x1.at
  %y1 = fmul double %by, %x1
  %out1 = getelementptr inbounds double, ptr %out, i64 1
  store double %y1, ptr %out1
  ret void
}

; A later user extracts its lane.
define double @used_elsewhere(ptr noalias %out, ptr %in, double %by) {
  %x0.at = getelementptr inbounds double, ptr %in, i64 0
  %x0 = load double, ptr %x0.at
  %y0 = fdiv nnan double %x0, %by
  %out0 = getelementptr inbounds double, ptr %out, i64 0
  store double %y0, ptr %out0
  %x1.at = getelementptr inbounds double, ptr %in, i64 1
  %x1 = load double, ptr %x1.at
  %y1 = fdiv double %x1, %by
  %out1 = getelementptr inbounds double, ptr %out, i64 1
  store double %y1, ptr %out1
  ret double %y1
}

; Two operations are blended.
define void @alternate(ptr noalias %out, ptr %in, float %by) {
  %x0.at = getelementptr inbounds float, ptr %in, i64 0
  %x0 = load float, ptr %x0.at
  %y0 = fadd float %x0, %by
  %out3 = getelementptr inbounds float, ptr %out, i64 3
  store float %y0, ptr %out3
  %x1.at = getelementptr inbounds float, ptr %in, i64 1
  %x1 = load float, ptr %x1.at
  %y1 = fsub float %x1, %by
  %out2 = getelementptr inbounds float, ptr %out, i64 2
  store float %y1, ptr %out2
  %x2.at = getelementptr inbounds float, ptr %in, i64 2
  %x2 = load float, ptr %x2.at
  %y2 = fadd float %x2, %by
  %out1 = getelementptr inbounds float, ptr %out, i64 1
  store float %y2, ptr %out1
  %x3.at = getelementptr inbounds float, ptr %in, i64 3
  %x3 = load float, ptr %x3.at
  %y3 = fsub float %x3, %by
  %out0 = getelementptr inbounds float, ptr %out, i64 0
  store float %y3, ptr %out0
  ret void
}

; The odd operand is added afterwards.
define i32 @sum(ptr %in, i32 %sum0) {
  %x0.at = getelementptr inbounds i32, ptr %in, i64 0
  %x0 = load i32, ptr %x0.at
  %sum1 = add nsw i32 %sum0, %x0
  %x1.at = getelementptr inbounds i32, ptr %in, i64 1
  %x1 = load i32, ptr %x1.at
  %sum2 = add nsw i32 %sum1, %x1
  %x2.at = getelementptr inbounds i32, ptr %in, i64 2
  %x2 = load i32, ptr %x2.at
  %sum3 = add nsw i32 %sum2, %x2
  %x3.at = getelementptr inbounds i32, ptr %in, i64 3
  %x3 = load i32, ptr %x3.at
  %sum4 = add nsw i32 %sum3, %x3
  %x4.at = getelementptr inbounds i32, ptr %in, i64 4
  %x4 = load i32, ptr %x4.at
  %sum5 = add nsw i32 %sum4, %x4
  %x5.at = getelementptr inbounds i32, ptr %in, i64 5
  %x5 = load i32, ptr %x5.at
  %sum6 = add nsw i32 %sum5, %x5
  %x6.at = getelementptr inbounds i32, ptr %in, i64 6
  %x6 = load i32, ptr %x6.at
  %sum7 = add nsw i32 %sum6, %x6
  %x7.at = getelementptr inbounds i32, ptr %in, i64 7
  %x7 = load i32, ptr %x7.at
  %sum8 = add nsw i32 %sum7, %x7
  ret i32 %sum8
}

; Floats keep their order.
define float @ordered_sum(ptr %in, float %sum0) {
  %x0.at = getelementptr inbounds float, ptr %in, i64 0
  %x0 = load float, ptr %x0.at
  %sum1 = fadd float %sum0, %x0
  %x1.at = getelementptr inbounds float, ptr %in, i64 1
  %x1 = load float, ptr %x1.at
  %sum2 = fadd float %sum1, %x1
  %x2.at = getelementptr inbounds float, ptr %in, i64 2
  %x2 = load float, ptr %x2.at
  %sum3 = fadd float %sum2, %x2
  %x3.at = getelementptr inbounds float, ptr %in, i64 3
  %x3 = load float, ptr %x3.at
  %sum4 = fadd float %sum3, %x3
  ret float %sum4
}

; Gathering would cost more than it saves.
define void @unrelated(ptr %out, i64 %x0, i64 %x1) {
  %out0 = getelementptr inbounds i64, ptr %out, i64 0
  store i64 %x0, ptr %out0
  %out1 = getelementptr inbounds i64, ptr %out, i64 1
  store i64 %x1, ptr %out1
  ret void
}

; The first lane is needed early, and a second `freeze` might choose another value.
define void @frozen_once(ptr noalias %p, ptr noalias %q, ptr noalias %early) {
  %p1 = getelementptr i32, ptr %p, i64 1
  %p2 = getelementptr i32, ptr %p, i64 2
  %p3 = getelementptr i32, ptr %p, i64 3
  %q1 = getelementptr i32, ptr %q, i64 1
  %q2 = getelementptr i32, ptr %q, i64 2
  %q3 = getelementptr i32, ptr %q, i64 3
  %a0 = load i32, ptr %p
  %a1 = load i32, ptr %p1
  %a2 = load i32, ptr %p2
  %a3 = load i32, ptr %p3
  %f0 = freeze i32 %a0
  store i32 %f0, ptr %early
  %f1 = freeze i32 %a1
  %f2 = freeze i32 %a2
  %f3 = freeze i32 %a3
  store i32 %f0, ptr %q
  store i32 %f1, ptr %q1
  store i32 %f2, ptr %q2
  store i32 %f3, ptr %q3
  ret void
}
