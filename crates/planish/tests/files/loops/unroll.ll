; passes: loop-unroll,dce

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @use(i64)
declare void @fail(i64)
declare i1 @more()
declare void @barrier() convergent nounwind willreturn
declare void @once() noduplicate

define i64 @fully() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %end
end:
  ret i64 %next
}

define void @fully_from_any_start(i64 %first) {
entry:
  %n = add i64 %first, 2
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @fully_with_a_doubling_counter() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %next = shl i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @fully_on_a_bound(i64 %x) {
entry:
  %n = and i64 %x, 3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @fully_with_scopes_of_its_own(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  store i64 %i, ptr %p, !alias.scope !3
  store i64 %i, ptr %q, !noalias !3
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 2
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @peeled(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %c = icmp eq i64 %i, 0
  br i1 %c, label %then, label %latch
then:
  call void @use(i64 %i)
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; The first iteration shows that the length may be read.
define i64 @peeled_for_a_load(ptr %p, i64 %n, i64 %limit) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i64 [ 1, %entry ], [ %total, %latch ]
  %c = icmp ult i64 %i, %limit
  br i1 %c, label %latch, label %panic
latch:
  %length = load i64, ptr %p
  %last = add i64 %length, -1
  %total = mul i64 %sum, %last
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret i64 %total
panic:
  call void @fail(i64 %i)
  unreachable
}

define i64 @by_a_divisor(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %total, %loop ]
  %at = getelementptr i64, ptr %p, i64 %i
  %x = load i64, ptr %at
  %y = mul i64 %x, %sum
  %z = udiv i64 %y, %x
  %total = xor i64 %z, %i
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 999
  br i1 %more, label %loop, label %end
end:
  ret i64 %total
}

define i64 @with_a_remainder(ptr %p, i64 %n) {
entry:
  %enters = icmp ne i64 %n, 0
  br i1 %enters, label %preheader, label %skip
skip:
  ret i64 0
preheader:
  br label %loop
loop:
  %i = phi i64 [ 0, %preheader ], [ %next, %loop ]
  %sum = phi i64 [ 0, %preheader ], [ %total, %loop ]
  %at = getelementptr i64, ptr %p, i64 %i
  %x = load i64, ptr %at
  %y = mul i64 %x, %sum
  %z = udiv i64 %y, %x
  %total = xor i64 %z, %i
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret i64 %total
}

define void @as_the_hint_says() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %goes_on = call i1 @more()
  %next = add nuw nsw i64 %i, 1
  %more = icmp eq i1 %goes_on, true
  br i1 %more, label %loop, label %end, !llvm.loop !1
end:
  ret void
}

define void @not_against_a_hint() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

define i64 @no_remainder_against_a_hint(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %total, %loop ]
  %at = getelementptr i64, ptr %p, i64 %i
  %x = load i64, ptr %at
  %y = mul i64 %x, %sum
  %z = udiv i64 %y, %x
  %total = xor i64 %z, %i
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !2
end:
  ret i64 %total
}

define void @not_for_size() optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @not_with_a_call(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @not_with_noduplicate() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @once()
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 2
  br i1 %more, label %loop, label %end
end:
  ret void
}

; The tests stay, so that all threads meet at the same copy.
define void @no_remainder_with_a_barrier(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @barrier()
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !1
end:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.count", i32 2}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.runtime.disable"}}
!3 = !{!4}
!4 = distinct !{!4, !5}
!5 = distinct !{!5}
