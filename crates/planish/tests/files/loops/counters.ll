; passes: indvars,dce

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @use(i64)
declare void @fail(i64)
declare i1 @more()

define void @widened(i32 %n, i32 %row) {
entry:
  %enters = icmp sgt i32 %n, 0
  br i1 %enters, label %preheader, label %skip
skip:
  ret void
preheader:
  br label %loop
loop:
  %i = phi i32 [ 0, %preheader ], [ %next, %loop ]
  %at = add nsw i32 %i, %row
  %wide = sext i32 %at to i64
  call void @use(i64 %wide)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; The test shows that the counter does not wrap.
define void @widened_without_flags(i32 %n) {
entry:
  %enters = icmp ne i32 %n, 0
  br i1 %enters, label %preheader, label %skip
skip:
  ret void
preheader:
  br label %loop
loop:
  %i = phi i32 [ 0, %preheader ], [ %next, %loop ]
  %wide = zext i32 %i to i64
  call void @use(i64 %wide)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; The increment wraps, but only as the loop ends.
define void @widened_counting_down(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  %wide = zext i32 %i to i64
  call void @use(i64 %wide)
  %next = add i32 %i, -1
  %more = icmp ne i32 %i, 0
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @not_widened_since_it_may_wrap(i32 %first, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %loop ]
  %wide = zext i32 %i to i64
  call void @use(i64 %wide)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @bounds_check_removed(i64 %a, i64 %length) {
entry:
  %n = call i64 @llvm.umin.i64(i64 %a, i64 %length)
  %enters = icmp ne i64 %n, 0
  br i1 %enters, label %preheader, label %skip
skip:
  ret void
preheader:
  br label %loop
loop:
  %i = phi i64 [ 0, %preheader ], [ %next, %latch ]
  %fits = icmp ult i64 %i, %length
  br i1 %fits, label %latch, label %panic
latch:
  call void @use(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
panic:
  call void @fail(i64 %i)
  unreachable
}

; The assumption shows that the bound does not wrap.
define void @bounds_check_removed_by_an_assumption(i64 %length) {
entry:
  %is_small = icmp ult i64 %length, 1000
  call void @llvm.assume(i1 %is_small)
  %n = add nsw i64 %length, -1
  %enters = icmp sgt i64 %n, 0
  br i1 %enters, label %preheader, label %skip
skip:
  ret void
preheader:
  br label %loop
loop:
  %i = phi i64 [ 0, %preheader ], [ %next, %latch ]
  %fits = icmp ult i64 %i, %length
  br i1 %fits, label %latch, label %panic
latch:
  call void @use(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
panic:
  call void @fail(i64 %i)
  unreachable
}

define void @bounds_check_kept_since_the_last_index_fails(i64 %n) {
entry:
  %enters = icmp ne i64 %n, 0
  br i1 %enters, label %preheader, label %skip
skip:
  ret void
preheader:
  br label %loop
loop:
  %i = phi i64 [ 0, %preheader ], [ %next, %latch ]
  %fits = icmp ult i64 %i, %n
  br i1 %fits, label %latch, label %panic
latch:
  call void @use(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ule i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
panic:
  call void @fail(i64 %i)
  unreachable
}

define void @overflow_check_removed(i64 %n) {
entry:
  %enters = icmp ne i64 %n, 0
  br i1 %enters, label %preheader, label %skip
skip:
  ret void
preheader:
  br label %loop
loop:
  %i = phi i64 [ 0, %preheader ], [ %next, %latch ]
  %sum = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %i, i64 1)
  %wraps = extractvalue { i64, i1 } %sum, 1
  br i1 %wraps, label %panic, label %latch
latch:
  call void @use(i64 %i)
  %next = extractvalue { i64, i1 } %sum, 0
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
panic:
  call void @fail(i64 %i)
  unreachable
}

; The index only falls, so only the first check can fail.
define void @check_made_invariant(i64 %n, i64 %length) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %latch ]
  %fits = icmp ult i64 %i, %length
  br i1 %fits, label %latch, label %panic
latch:
  call void @use(i64 %i)
  %next = add i64 %i, -1
  %more = icmp ne i64 %i, 0
  br i1 %more, label %loop, label %end
end:
  ret void
panic:
  call void @fail(i64 %i)
  unreachable
}

; A loop that only reads may as well fail at once.
define i64 @exit_predicted(ptr %p, i64 %n, i64 %length) {
entry:
  %enters = icmp ne i64 %n, 0
  br i1 %enters, label %preheader, label %skip
skip:
  ret i64 0
preheader:
  br label %loop
loop:
  %i = phi i64 [ 0, %preheader ], [ %next, %latch ]
  %sum = phi i64 [ 0, %preheader ], [ %total, %latch ]
  %fits = icmp ult i64 %i, %length
  br i1 %fits, label %latch, label %panic
latch:
  %at = getelementptr i64, ptr %p, i64 %i
  %x = load i64, ptr %at
  %total = add i64 %sum, %x
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret i64 %total
panic:
  call void @fail(i64 %i)
  unreachable
}

define void @exit_not_predicted_past_stores(ptr %p, i64 %n, i64 %length) {
entry:
  %enters = icmp ne i64 %n, 0
  br i1 %enters, label %preheader, label %skip
skip:
  ret void
preheader:
  br label %loop
loop:
  %i = phi i64 [ 0, %preheader ], [ %next, %latch ]
  %fits = icmp ult i64 %i, %length
  br i1 %fits, label %latch, label %panic
latch:
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 1, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
panic:
  call void @fail(i64 %i)
  unreachable
}

define i64 @twins_merged_and_result_computed(i64 %n) {
entry:
  %enters = icmp ne i64 %n, 0
  br i1 %enters, label %preheader, label %skip
skip:
  ret i64 0
preheader:
  br label %loop
loop:
  %i = phi i64 [ 0, %preheader ], [ %next, %loop ]
  %j = phi i64 [ 0, %preheader ], [ %k, %loop ]
  %k = add i64 %j, 1
  call void @use(i64 %j)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret i64 %next
}

; The inner counter stays below the outer one, and that below the length.
define void @triangle(i64 %length) {
entry:
  %enters = icmp ugt i64 %length, 1
  br i1 %enters, label %outer, label %end
outer:
  %i = phi i64 [ 1, %entry ], [ %next.i, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %next.j, %checked ]
  %fits = icmp ult i64 %j, %length
  br i1 %fits, label %checked, label %panic
checked:
  call void @use(i64 %j)
  %next.j = add nuw i64 %j, 1
  %more.j = icmp ne i64 %next.j, %i
  br i1 %more.j, label %inner, label %latch
latch:
  %next.i = add nuw i64 %i, 1
  %more.i = icmp ne i64 %next.i, %length
  br i1 %more.i, label %outer, label %end
panic:
  call void @fail(i64 %j)
  unreachable
end:
  ret void
}

; The step is zero only as the loop ends.
define void @inclusive_range(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %is_below = icmp ult i64 %i, %n
  %step = zext i1 %is_below to i64
  %next = add nuw i64 %i, %step
  %more = icmp ule i64 %next, %n
  %both = select i1 %is_below, i1 %more, i1 false
  br i1 %both, label %loop, label %end
end:
  ret void
}

define void @second_test_kept(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %is_below = icmp ult i64 %i, %n
  %step = zext i1 %is_below to i64
  %next = add nuw i64 %i, %step
  %more = icmp ult i64 %next, %n
  %both = select i1 %is_below, i1 %more, i1 false
  br i1 %both, label %loop, label %end
end:
  ret void
}

define void @inclusive_range_backwards(i64 %first, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %is_above = icmp slt i64 %n, %i
  %less = add nsw i64 %i, -1
  %next = select i1 %is_above, i64 %less, i64 %i
  %more = icmp sle i64 %n, %next
  %both = and i1 %is_above, %more
  br i1 %both, label %loop, label %end
end:
  ret void
}
