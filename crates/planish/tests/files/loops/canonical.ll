; passes: loop-simplify
; The loop gets one preheader, one latch and an exit of its own.
define i32 @f(i32 %start, i1 %c) {
entry:
  switch i32 %start, label %loop [ i32 1, label %other
                                   i32 2, label %exit ]
other:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ 5, %other ], [ %next, %loop ], [ %i, %again ]
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %again
again:
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  %result = phi i32 [ -1, %entry ], [ %next, %again ]
  ret i32 %result
}
