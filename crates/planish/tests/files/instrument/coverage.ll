; passes: sancov-module
; The join and the block that only forks record nothing, and the loop's own test is not traced.

define void @edges(i32 %n) {
entry:
  %skip = icmp eq i32 %n, 7
  br i1 %skip, label %done, label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define private void @cannot_lead_a_comdat() {
  ret void
}

define void @exempt() nosanitize_coverage {
  ret void
}
