; passes: loop-load-elim
@numbers = global [8 x i32] [i32 1, i32 1, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0]

define void @fibonacci(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %a, i64 %i
  %older = load i32, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  %newer = load i32, ptr %q
  %sum = add i32 %older, %newer
  %r = getelementptr i8, ptr %p, i64 8
  store i32 %sum, ptr %r
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @another_store_may_intervene(ptr %a, ptr %other, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  store i32 %x, ptr %q
  store i32 0, ptr %other
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @stored_only_at_times(ptr %a, i1 %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %p = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %p
  br i1 %c, label %write, label %latch
write:
  %q = getelementptr i8, ptr %p, i64 4
  store i32 %x, ptr %q
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define i32 @main() {
  call void @fibonacci(ptr @numbers, i64 6)
  %last = load i32, ptr getelementptr (i32, ptr @numbers, i64 7)
  %wrong = sub i32 %last, 21
  ret i32 %wrong
}
