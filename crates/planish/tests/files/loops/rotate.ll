; passes: loop-rotate
; Both loops test at the bottom afterwards, and the loop id moves to the new latch. A convergent header is not copied.
define i32 @nest(i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %outer.latch ]
  %sum = phi i32 [ 0, %entry ], [ %inner.sum, %outer.latch ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %inner, label %exit
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner.body ]
  %inner.sum = phi i32 [ %sum, %outer ], [ %added, %inner.body ]
  %inner.more = icmp slt i32 %j, %i
  br i1 %inner.more, label %inner.body, label %outer.latch
inner.body:
  %added = add i32 %inner.sum, %j
  %j.next = add i32 %j, 1
  br label %inner, !llvm.loop !0
outer.latch:
  %i.next = add i32 %i, 1
  br label %outer
exit:
  ret i32 %sum
}

define i32 @main() {
  %sum = call i32 @nest(i32 5)
  %error = sub i32 %sum, 10
  ret i32 %error
}

define linkonce void @convergent_test(ptr %test) {
entry:
  br label %header
header:
  %more = call i1 %test() convergent
  br i1 %more, label %body, label %exit
body:
  br label %header
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
