; passes: gvn
declare void @use(...)
declare i1 @more()

define void @two_copies_of_the_best_so_far(ptr %start, ptr %next) {
entry:
  br label %loop
loop:
  %one = phi ptr [ %start, %entry ], [ %one.next, %loop ]
  %other = phi ptr [ %start, %entry ], [ %other.next, %loop ]
  %is.better = call i1 @more()
  %one.next = select i1 %is.better, ptr %next, ptr %one
  %other.next = select i1 %is.better, ptr %next, ptr %other
  call void (...) @use(ptr %one, ptr %other)
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @other_starts_steps_flags_and_freezes_stay(i32 %start, i32 %step) {
entry:
  br label %loop
loop:
  %plain = phi i32 [ %start, %entry ], [ %plain.next, %loop ]
  %later = phi i32 [ 7, %entry ], [ %later.next, %loop ]
  %faster = phi i32 [ %start, %entry ], [ %faster.next, %loop ]
  %promised = phi i32 [ %start, %entry ], [ %promised.next, %loop ]
  %frozen = phi i32 [ %start, %entry ], [ %frozen.next, %loop ]
  %frozen.too = phi i32 [ %start, %entry ], [ %frozen.too.next, %loop ]
  %plain.next = mul i32 %plain, %step
  %later.next = mul i32 %later, %step
  %faster.next = mul i32 %faster, 9
  %promised.next = mul nsw i32 %promised, %step
  %frozen.next = freeze i32 %frozen
  %frozen.too.next = freeze i32 %frozen.too
  call void (...) @use(i32 %plain, i32 %later, i32 %faster, i32 %promised, i32 %frozen, i32 %frozen.too)
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
