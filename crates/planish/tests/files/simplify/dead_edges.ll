; passes: instcombine
declare void @use(...)

define i32 @a_chain_collapses_in_one_walk(i32 %x) {
entry:
  %only_for_the_loop = mul i32 %x, %x
  br i1 false, label %loop, label %join
loop:
  %again = icmp eq i32 %only_for_the_loop, 9
  br i1 %again, label %loop, label %join
join:
  %k = phi i32 [ 2, %entry ], [ %x, %loop ]
  switch i32 %k, label %other [ i32 2, label %two ]
two:
  ret i32 %k
other:
  ret i32 -1
}

define void @a_phi_settled_late_folds_its_branch(i1 %c) {
entry:
  br label %head
head:
  %flag = phi i32 [ 0, %entry ], [ %next, %latch ]
  %set = icmp sgt i32 %flag, 7
  br i1 %set, label %never, label %latch
never:
  call void (...) @use()
  br label %latch
latch:
  %next = and i32 %flag, 0
  br i1 %c, label %head, label %exit
exit:
  ret void
}

define i32 @a_cycle_with_two_entries(i1 %c) {
entry:
  br i1 false, label %a, label %gate
gate:
  br i1 false, label %b, label %exit
a:
  %i = phi i32 [ 0, %entry ], [ %j.next, %b ]
  %i.next = add i32 %i, 1
  br i1 %c, label %b, label %exit
b:
  %j = phi i32 [ 1, %gate ], [ %i.next, %a ]
  %j.next = add i32 %j, 2
  br label %a
exit:
  %r = phi i32 [ 5, %gate ], [ %i, %a ]
  ret i32 %r
}
