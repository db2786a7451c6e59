; passes: inline
; Each copy gets scopes of its own: the second call's load may well see the first call's store.
define i32 @callee(ptr %a, ptr %b) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i32 1, ptr %a, !alias.scope !0
  %value = load i32, ptr %b, !noalias !0
  ret i32 %value
}

define i32 @caller(ptr %a, ptr %b) {
  %first = call i32 @callee(ptr %a, ptr %b)
  %second = call i32 @callee(ptr %b, ptr %a)
  ret i32 %second
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
