; passes: inline,prune-scopes,globaldce

declare void @keep(ptr)

define internal void @add_to(ptr noalias %to, ptr noalias %from) {
  %x = load i32, ptr %from
  store i32 %x, ptr %to
  %next = getelementptr i32, ptr %to, i64 1
  store i32 %x, ptr %next
  ret void
}

; Each copy gets scopes of its own.
define void @twice(ptr %a, ptr %b) {
  call void @add_to(ptr %a, ptr %b)
  call void @add_to(ptr %b, ptr %a)
  ret void
}

; The caller's own objects are told apart without scopes.
define void @own_objects(ptr noalias %a) {
  %b = alloca [2 x i32]
  call void @add_to(ptr %a, ptr %b)
  ret void
}

define internal void @through_memory(ptr noalias %header) {
  %early = load ptr, ptr %header
  store i8 1, ptr %early
  call void @keep(ptr %header)
  %late = load ptr, ptr %header
  br label %loop
loop:
  store i8 2, ptr %late
  %again = load volatile i1, ptr %early
  br i1 %again, label %loop, label %done
done:
  ret void
}

; Once the parameter has escaped, a pointer from memory may be based on it.
define void @escapes(ptr %header) {
  call void @through_memory(ptr %header)
  ret void
}

define internal i32 @only_reads(ptr noalias %a, ptr noalias %b) {
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %sum = add i32 %x, %y
  ret i32 %sum
}

define i32 @nothing_to_keep_apart(ptr %a, ptr %b) {
  %sum = call i32 @only_reads(ptr %a, ptr %b)
  ret i32 %sum
}

; A scope that no access keeps out of goes, with its declaration.
define i32 @idle_scope(ptr %p) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %x = load i32, ptr %p, !alias.scope !0
  ret i32 %x
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
