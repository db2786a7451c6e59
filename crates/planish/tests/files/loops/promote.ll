; passes: licm
; The store leaves the loop only if it is sure to run, nothing in the loop reads it, and the loop cannot throw.
declare void @may_throw() memory(none) willreturn

define void @sum(ptr noalias %total, ptr %values, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i32, ptr %values, i64 %i
  %value = load i32, ptr %place
  %old = load i32, ptr %total
  %new = add i32 %old, %value
  store i32 %new, ptr %total
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @conditional_store(ptr %counter, i32 %limit) {
entry:
  br label %loop
loop:
  %old = load i32, ptr %counter
  %more = icmp ult i32 %old, %limit
  br i1 %more, label %step, label %exit
step:
  %new = add i32 %old, 1
  store i32 %new, ptr %counter
  br label %loop
exit:
  ret void
}

define void @throws(ptr %counter) {
entry:
  br label %loop
loop:
  %old = load i32, ptr %counter
  %new = add i32 %old, 1
  store i32 %new, ptr %counter
  call void @may_throw()
  %more = icmp ult i32 %new, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @may_alias(ptr %counter, ptr %other) {
entry:
  br label %loop
loop:
  %old = load i32, ptr %counter
  %new = add i32 %old, 1
  store i32 %new, ptr %counter
  store i32 0, ptr %other
  %more = icmp ult i32 %new, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare noalias ptr @allocate()
declare i32 @setjmp(ptr) returns_twice
declare void @may_jump()

; A longjmp out of the loop comes back to code that reads the heap, so the store stays.
define i32 @read_after_longjmp(ptr %buffer, i32 %n) {
entry:
  %cell = call ptr @allocate()
  %jumped = call i32 @setjmp(ptr %buffer)
  %is_first = icmp eq i32 %jumped, 0
  br i1 %is_first, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %cell
  call void @may_jump()
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %latest = load i32, ptr %cell
  ret i32 %latest
}

; If both pointers are the same, the memory ends as a float.
define void @store_changes_type(ptr %int, ptr %floats, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i32 1, ptr %int, !tbaa !101
  %at = getelementptr inbounds float, ptr %floats, i64 %i
  store float 2.0, ptr %at, !tbaa !103
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

!100 = !{!"types"}
!101 = !{!102, !102, i64 0}
!102 = !{!"int", !100, i64 0}
!103 = !{!104, !104, i64 0}
!104 = !{!"float", !100, i64 0}
