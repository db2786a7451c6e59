; passes: nvptx-keep-loops-rolled

; Kept rolled.
define i32 @computes(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x0 = phi i32 [ 1, %entry ], [ %x10, %loop ]
  %x1 = xor i32 %x0, %i
  %x2 = mul i32 %x1, %i
  %x3 = xor i32 %x2, %i
  %x4 = mul i32 %x3, %i
  %x5 = xor i32 %x4, %i
  %x6 = mul i32 %x5, %i
  %x7 = xor i32 %x6, %i
  %x8 = mul i32 %x7, %i
  %x9 = xor i32 %x8, %i
  %x10 = mul i32 %x9, %i
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %x10
}

; Unrolling lets the loads overlap.
define i32 @loads(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x0 = phi i32 [ 1, %entry ], [ %x10, %loop ]
  %loaded = load volatile i32, ptr %p
  %x1 = xor i32 %x0, %i
  %x2 = mul i32 %x1, %i
  %x3 = xor i32 %x2, %i
  %x4 = mul i32 %x3, %i
  %x5 = xor i32 %x4, %i
  %x6 = mul i32 %x5, %i
  %x7 = xor i32 %x6, %i
  %x8 = mul i32 %x7, %i
  %x9 = xor i32 %x8, %i
  %x10 = mul i32 %x9, %i
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %x10
}

; Unrolling may remove the loop.
define i32 @constant_bound(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x0 = phi i32 [ 1, %entry ], [ %x10, %loop ]
  %x1 = xor i32 %x0, %i
  %x2 = mul i32 %x1, %i
  %x3 = xor i32 %x2, %i
  %x4 = mul i32 %x3, %i
  %x5 = xor i32 %x4, %i
  %x6 = mul i32 %x5, %i
  %x7 = xor i32 %x6, %i
  %x8 = mul i32 %x7, %i
  %x9 = xor i32 %x8, %i
  %x10 = mul i32 %x9, %i
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, 64
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %x10
}

; The source has spoken.
define i32 @hinted(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x0 = phi i32 [ 1, %entry ], [ %x10, %loop ]
  %x1 = xor i32 %x0, %i
  %x2 = mul i32 %x1, %i
  %x3 = xor i32 %x2, %i
  %x4 = mul i32 %x3, %i
  %x5 = xor i32 %x4, %i
  %x6 = mul i32 %x5, %i
  %x7 = xor i32 %x6, %i
  %x8 = mul i32 %x7, %i
  %x9 = xor i32 %x8, %i
  %x10 = mul i32 %x9, %i
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret i32 %x10
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.enable"}
