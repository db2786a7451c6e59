; passes: gvn, dse, licm
; Each trip is an inlined call that reads through a `restrict` pointer or writes through another, but not both.
@cell = global i32 0

define i32 @reads(ptr dereferenceable(4) align 4 %p, ptr %q) noinline {
entry:
  store i32 0, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %total, %latch ]
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %is_odd = trunc i32 %i to i1
  br i1 %is_odd, label %read, label %write
read:
  %x = load i32, ptr %p, !alias.scope !2
  %added = add i32 %sum, %x
  br label %latch
write:
  store i32 7, ptr %q, !noalias !2
  br label %latch
latch:
  %total = phi i32 [ %added, %read ], [ %sum, %write ]
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, 4
  br i1 %more, label %loop, label %end
end:
  ret i32 %total
}

define i32 @main() {
  %sum = call i32 @reads(ptr @cell, ptr @cell)
  %wrong = sub i32 %sum, 14
  ret i32 %wrong
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
