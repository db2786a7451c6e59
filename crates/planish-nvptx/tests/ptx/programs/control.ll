define i8 @classify(i8 %x) {
entry:
  %junk = add i8 %x, 100
  switch i8 %junk, label %other [
    i8 105, label %done
    i8 -78, label %done
    i8 -5, label %third
    i8 68, label %fourth
    i8 -115, label %third
    i8 0, label %fourth
    i8 31, label %done
    i8 -42, label %never
    i8 -4, label %fourth
    i8 -3, label %never
    i8 -6, label %third
    i8 -8, label %fourth
    i8 -9, label %never
    i8 -10, label %third
    i8 -12, label %fourth
    i8 -13, label %third
    i8 -15, label %never
    i8 -2, label %third
  ]
third:
  br label %done
fourth:
  ; The search has widened the value too, but not on every path to here.
  %wide = zext i8 %junk to i16
  %high = mul i16 %wide, 3
  %low = trunc i16 %high to i8
  br label %done
never:
  br label %done
other:
  br label %done
done:
  %r = phi i8 [1, %entry], [1, %entry], [1, %entry], [3, %third], [%low, %fourth], [%x, %other], [6, %never]
  ret i8 %r
}

; A cycle with two ways in has no header, yet its phis are written again and again.
define i32 @tangle(i1 %c, i32 %n) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = phi i32 [1, %entry], [%b.next, %right]
  %a.old = phi i32 [2, %entry], [%b, %right]
  %a.next = add i32 %a, %a.old
  %a.more = icmp ult i32 %a.next, %n
  br i1 %a.more, label %right, label %done
right:
  %b = phi i32 [3, %entry], [%a.next, %left]
  %b.old = phi i32 [4, %entry], [%a, %left]
  %b.next = add i32 %b, %b.old
  br label %left
done:
  %r = mul i32 %a, %a.old
  ret i32 %r
}

define void @run(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  ; The phis exchange their values, and one is read after the loop has gone on to overwrite it.
  %i = phi i32 [0, %entry], [%next, %loop]
  %a = phi i128 [1, %entry], [%b, %loop]
  %b = phi i128 [-77777777777777777777777, %entry], [%a, %loop]
  %lanes = phi <4 x i8> [poison, %entry], [%turned, %loop]
  %is.odd = phi i1 [false, %entry], [%is.even, %loop]
  %is.even = xor i1 %is.odd, true
  %from = getelementptr i8, ptr %in, i32 %i
  %x = load i8, ptr %from
  %class = call i8 @classify(i8 %x)
  %marked = select i1 %is.odd, i8 %class, i8 %x
  %moved = shufflevector <4 x i8> %lanes, <4 x i8> poison, <4 x i32> <i32 poison, i32 0, i32 1, i32 2>
  %turned = insertelement <4 x i8> %moved, i8 %marked, i32 0
  %to = getelementptr i8, ptr %out, i32 %i
  store i8 %class, ptr %to
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 64
  br i1 %more, label %loop, label %after
after:
  %out.1 = getelementptr i8, ptr %out, i64 64
  store { i128, <4 x i8> } zeroinitializer, ptr %out.1
  store i128 %a, ptr %out.1
  %out.2 = getelementptr i8, ptr %out, i64 80
  store <4 x i8> %lanes, ptr %out.2
  %tangled = call i32 @tangle(i1 %is.odd, i32 1000)
  %out.3 = getelementptr i8, ptr %out, i64 84
  store i32 %tangled, ptr %out.3
  switch i128 %b, label %wrong [ i128 1, label %right  i128 18446744073709551617, label %wrong ]
wrong:
  unreachable
right:
  ret void
}
