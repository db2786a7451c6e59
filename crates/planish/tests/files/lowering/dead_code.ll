; passes: adce
define void @counter_nobody_reads(i1 %again, ptr %p) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %step = load i32, ptr %p
  %next = add i32 %count, %step
  %kept = load volatile i32, ptr %p
  br i1 %again, label %loop, label %done
done:
  ret void
}
