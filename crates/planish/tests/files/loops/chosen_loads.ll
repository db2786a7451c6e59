; passes: loop-load-elim
define ptr @largest_in_a_list(ptr %first, ptr %second) {
entry:
  br label %loop
loop:
  %best = phi ptr [ %first, %entry ], [ %better, %loop ]
  %node = phi ptr [ %second, %entry ], [ %next, %loop ]
  %best.field = getelementptr i8, ptr %best, i64 8
  %most = load i32, ptr %best.field
  %field = getelementptr i8, ptr %node, i64 8
  %value = load i32, ptr %field
  %is.more = icmp sgt i32 %value, %most
  %better = select i1 %is.more, ptr %node, ptr %best
  %next = load ptr, ptr %node
  %done = icmp eq ptr %next, null
  br i1 %done, label %exit, label %loop
exit:
  ret ptr %better
}

define i64 @position_of_the_least(ptr %array, i64 %count) {
entry:
  br label %loop
loop:
  %best = phi i64 [ 0, %entry ], [ %better, %loop ]
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %best.cell = getelementptr double, ptr %array, i64 %best
  %least = load double, ptr %best.cell
  %cell = getelementptr double, ptr %array, i64 %i
  %value = load double, ptr %cell
  %is.less = fcmp olt double %value, %least
  %better = select i1 %is.less, i64 %i, i64 %best
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %better
}

define ptr @a_store_may_change_the_best(ptr %first, ptr %second, ptr %end, ptr %log) {
entry:
  br label %loop
loop:
  %best = phi ptr [ %first, %entry ], [ %better, %loop ]
  %at = phi ptr [ %second, %entry ], [ %next, %loop ]
  %most = load i32, ptr %best
  %value = load i32, ptr %at
  store i32 0, ptr %log
  %is.more = icmp sgt i32 %value, %most
  %better = select i1 %is.more, ptr %at, ptr %best
  %next = getelementptr i8, ptr %at, i64 4
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret ptr %better
}

define ptr @another_field_is_no_use(ptr %first, ptr %second, ptr %end) {
entry:
  br label %loop
loop:
  %best = phi ptr [ %first, %entry ], [ %better, %loop ]
  %at = phi ptr [ %second, %entry ], [ %next, %loop ]
  %most = load i32, ptr %best
  %next = getelementptr i8, ptr %at, i64 4
  %value = load i32, ptr %next
  %is.more = icmp sgt i32 %value, %most
  %better = select i1 %is.more, ptr %at, ptr %best
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret ptr %better
}

define void @a_later_loop_starts_from_a_carried_load(ptr %list, i64 %count) {
entry:
  br label %first
first:
  %i = phi i64 [ 0, %entry ], [ %i.next, %first ]
  %cell = getelementptr inbounds ptr, ptr %list, i64 %i
  %row = load ptr, ptr %cell
  %i.next = add nsw i64 %i, 1
  %cell.next = getelementptr inbounds ptr, ptr %list, i64 %i.next
  %row.next = load ptr, ptr %cell.next
  %is.last = icmp eq ptr %row.next, null
  br i1 %is.last, label %second, label %first
second:
  %j = phi i64 [ 0, %first ], [ %j.next, %second ]
  %from = getelementptr inbounds i64, ptr %row, i64 %j
  %value = load i64, ptr %from
  %j.next = add nsw i64 %j, 1
  %to = getelementptr inbounds i64, ptr %row, i64 %j.next
  %sum = add i64 %value, %j
  store i64 %sum, ptr %to
  %done = icmp eq i64 %j.next, %count
  br i1 %done, label %exit, label %second
exit:
  ret void
}
