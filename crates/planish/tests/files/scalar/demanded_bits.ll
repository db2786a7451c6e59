; passes: bdce
define i8 @only_the_low_byte_goes_round(i8 %start, i32 %noise, i1 %c) {
entry:
  %wide = sext i8 %start to i32
  br label %loop
loop:
  %sum = phi i32 [ %wide, %entry ], [ %next, %loop ]
  %masked = and i32 %sum, 65535
  %square = mul i32 %noise, %noise
  %high = shl i32 %square, 8
  %next = add nsw i32 %masked, %high
  br i1 %c, label %loop, label %end
end:
  %low = trunc nuw i32 %next to i8
  ret i8 %low
}

define i32 @the_sign_is_seen(i8 %x) {
  %wide = sext i8 %x to i32
  %shifted = ashr i32 %wide, 4
  %field = and i32 %shifted, 255
  ret i32 %field
}

define i32 @carries_come_from_below(i32 %x, i32 %y) {
  %odd = or i32 %x, 1
  %sum = add i32 %odd, %y
  %top = lshr i32 %sum, 24
  ret i32 %top
}
