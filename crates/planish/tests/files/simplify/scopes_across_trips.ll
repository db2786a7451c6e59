; passes: gvn

; The scope keeps %from and %to apart on one trip. On the next, the node that is read may be the one that was written.
define void @chain(ptr %head, ptr %other) {
entry:
  %first = load i32, ptr %head
  br label %loop
loop:
  %from = phi ptr [ %head, %entry ], [ %next, %loop ]
  %link = getelementptr i8, ptr %from, i64 8
  %next = load ptr, ptr %link
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %x = load i32, ptr %from, !alias.scope !0
  %to = load volatile ptr, ptr %other
  store i32 0, ptr %next
  store i32 %x, ptr %to, !noalias !0
  %more = icmp ne i32 %x, %first
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
