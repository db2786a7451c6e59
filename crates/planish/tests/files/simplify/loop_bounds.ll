; passes: instcombine
declare void @use(...)

define void @counted_up_to_the_length(i64 %len) {
entry:
  %empty = icmp eq i64 %len, 0
  br i1 %empty, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %in = icmp ult i64 %i, %len
  call void (...) @use(i1 %in)
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %len
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @unknown_with_no_guard(i64 %len) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %in = icmp ult i64 %i, %len
  call void (...) @use(i1 %in)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %len
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @unknown_as_it_can_step_over(i64 %len) {
entry:
  %empty = icmp eq i64 %len, 0
  br i1 %empty, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %in = icmp ult i64 %i, %len
  call void (...) @use(i1 %in)
  %next = add i64 %i, 2
  %done = icmp eq i64 %next, %len
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
