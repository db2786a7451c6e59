; passes: loop-vectorize
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; The hint lets the sum be reordered, but not the products of one iteration.
define float @reordered_by_hint(ptr %in) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %total, %loop ]
  %at = getelementptr inbounds float, ptr %in, i64 %i
  %x = load float, ptr %at
  %tripled = fmul float %x, 3.0
  %scaled = fmul float %tripled, 7.0
  %total = fadd float %sum, %scaled
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, 64
  br i1 %again, label %loop, label %exit, !llvm.loop !0
exit:
  ret float %total
}

; The count and the second condition may be poison if the first condition ends the search.
define i64 @search(ptr dereferenceable(1024) %a, ptr dereferenceable(1024) %b, i8 %limit) {
entry:
  %last = zext i8 %limit to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %x.at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %x.at
  %is_end = icmp eq i32 %x, 0
  br i1 %is_end, label %exit, label %second
second:
  %y.at = getelementptr inbounds i32, ptr %b, i64 %i
  %y = load i32, ptr %y.at
  %differs = icmp ne i32 %x, %y
  br i1 %differs, label %exit, label %latch
latch:
  %next = add nuw i64 %i, 1
  %again = icmp ne i64 %i, %last
  br i1 %again, label %loop, label %exit, !llvm.loop !2
exit:
  ret i64 %i
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 4}
!2 = distinct !{!2, !1}

define void @entered_from_dead_code(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %is_negative = icmp slt i32 %x, 0
  br i1 %is_negative, label %flip, label %latch
dead:
  br label %flip
flip:
  %flipped = xor i32 %x, -1
  br label %latch
latch:
  %y = phi i32 [ %x, %loop ], [ %flipped, %flip ]
  store i32 %y, ptr %at
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, 64
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; A counter that starts above its limit wraps before it gets there. The count is then huge, and must fail the checks.
define void @limit_below_start(ptr %out, i16 %first, i32 %limit) {
entry:
  br label %loop
loop:
  %i = phi i16 [ %first, %entry ], [ %next, %loop ]
  %index = zext i16 %i to i64
  %at = getelementptr inbounds i64, ptr %out, i64 %index
  store i64 7, ptr %at
  %next = add i16 %i, 1
  %wide = zext i16 %next to i32
  %more = icmp ne i32 %wide, %limit
  br i1 %more, label %loop, label %done
done:
  ret void
}

; This counter may step over its limit, and meet it in a later lap.
define void @limit_stepped_over(ptr %out, i32 %limit) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  %place = phi ptr [ %out, %entry ], [ %onward, %loop ]
  store i64 7, ptr %place
  %onward = getelementptr inbounds i64, ptr %place, i64 1
  %next = add i16 %i, 3
  %wide = zext i16 %next to i32
  %more = icmp ne i32 %wide, %limit
  br i1 %more, label %loop, label %done
done:
  ret void
}

@table = global [256 x i64] zeroinitializer

; The index is in range unless it is poison, so the load needs its condition.
define void @address_may_be_poison(ptr noalias %out, i8 noundef %key) "target-features"="+avx2" {
entry:
  %index = zext nneg i8 %key to i64
  %entry.at = getelementptr i64, ptr @table, i64 %index
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i64, ptr %out, i64 %i
  %old = load i64, ptr %at
  %is.wanted = icmp eq i64 %old, 0
  br i1 %is.wanted, label %fetch, label %latch
fetch:
  %fetched = load i64, ptr %entry.at
  br label %latch
latch:
  %new = phi i64 [ %fetched, %fetch ], [ 1, %loop ]
  store i64 %new, ptr %at
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 64
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The first element is zero even if the step is poison.
define void @step_may_be_poison(ptr %out, i32 %step, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = phi i32 [ 0, %entry ], [ %stepped, %loop ]
  %at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %value, ptr %at
  %stepped = add i32 %value, %step
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Either pointer may step over its end, as long as the other stops the loop.
define void @two_ends(ptr noalias %in, ptr %in.end, ptr noalias %out, ptr %out.end) mustprogress {
entry:
  br label %loop
loop:
  %from = phi ptr [ %in, %entry ], [ %from.next, %loop ]
  %to = phi ptr [ %out, %entry ], [ %to.next, %loop ]
  %x = load i32, ptr %from
  store i32 %x, ptr %to
  %from.next = getelementptr inbounds i32, ptr %from, i64 1
  %to.next = getelementptr inbounds i32, ptr %to, i64 1
  %is.read = icmp eq ptr %from.next, %in.end
  %is.full = icmp eq ptr %to.next, %out.end
  %is.done = select i1 %is.read, i1 true, i1 %is.full
  br i1 %is.done, label %done, label %loop
done:
  ret void
}

; The count and the addresses are those of a step of one, which is tested.
define void @variable_step(ptr %out, i64 %step, i64 %end) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 7, ptr %at
  %next = add nsw i64 %i, %step
  %more = icmp slt i64 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}
