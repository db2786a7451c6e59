; passes: loop-idiom,instcombine

; Eight steps are one look-up.
define i8 @constant(i8 %first, i8 %polynomial) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %crc = phi i8 [ %first, %entry ], [ %new, %loop ]
  %top = icmp slt i8 %crc, 0
  %shifted = shl i8 %crc, 1
  %divided = xor i8 %shifted, 7
  %new = select i1 %top, i8 %divided, i8 %shifted
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret i8 %new
}

; There is no table for an unknown polynomial.
define i8 @variable(i8 %first, i8 %polynomial) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %crc = phi i8 [ %first, %entry ], [ %new, %loop ]
  %top = icmp slt i8 %crc, 0
  %shifted = shl i8 %crc, 1
  %divided = xor i8 %shifted, %polynomial
  %new = select i1 %top, i8 %divided, i8 %shifted
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret i8 %new
}

; A table is larger than the loop.
define i8 @small(i8 %first, i8 %polynomial) optsize {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %crc = phi i8 [ %first, %entry ], [ %new, %loop ]
  %top = icmp slt i8 %crc, 0
  %shifted = shl i8 %crc, 1
  %divided = xor i8 %shifted, 7
  %new = select i1 %top, i8 %divided, i8 %shifted
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret i8 %new
}

; If the first value is poison this gives some number, where a look-up would give poison.
define i16 @frozen(i16 %first) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = phi i16 [ %first, %entry ], [ %new, %loop ]
  %crc = freeze i16 %old
  %top = icmp slt i16 %crc, 0
  %shifted = shl i16 %crc, 1
  %divided = xor i16 %shifted, 7
  %new = select i1 %top, i16 %divided, i16 %shifted
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret i16 %new
}
