; passes: adce
declare i1 @again()

; The counter only decides the branch that resets it.
define void @a_branch_that_feeds_itself() {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_full = icmp eq i32 %count, 9
  br i1 %is_full, label %latch, label %step
step:
  %more = add i32 %count, 1
  br label %latch
latch:
  %next = phi i32 [ 0, %loop ], [ %more, %step ]
  %goes_on = call i1 @again()
  br i1 %goes_on, label %loop, label %end
end:
  ret void
}

define i32 @a_branch_that_picks_a_value(i1 %c) {
entry:
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ 1, %arm ]
  ret i32 %r
}

define void @a_loop_that_may_not_end(i1 %enters, i1 %stays) {
entry:
  br i1 %enters, label %loop, label %end
loop:
  br i1 %stays, label %loop, label %end
end:
  ret void
}
