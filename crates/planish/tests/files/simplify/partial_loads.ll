; passes: gvn
define internal i32 @known_on_one_edge(ptr %p, i1 %c) {
entry:
  br i1 %c, label %writes, label %join
writes:
  store i32 1, ptr %p
  br label %join
join:
  %v = load i32, ptr %p
  ret i32 %v
}

define internal void @carried_round_a_loop(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %v = load i32, ptr %p
  %next = add i32 %v, 3
  store i32 %next, ptr %p
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define internal void @through_a_moving_pointer(ptr %start, ptr %last) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %q, %loop ]
  %q = getelementptr i8, ptr %p, i64 4
  %v = load i32, ptr %p
  %doubled = shl i32 %v, 1
  store i32 %doubled, ptr %q
  %done = icmp eq ptr %q, %last
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define internal i32 @restored_after_a_write(ptr %p, ptr %q, i32 %n) {
entry:
  store i32 5, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %v = load i32, ptr %p
  store i32 %i, ptr %q
  br label %latch
latch:
  store i32 %v, ptr %p
  %i.next = add i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %v
}

define i32 @main() {
  %a = alloca [4 x i32]
  %last = getelementptr i8, ptr %a, i64 12
  store i32 4, ptr %a
  %four = call i32 @known_on_one_edge(ptr %a, i1 false)
  %one = call i32 @known_on_one_edge(ptr %a, i1 true)
  call void @carried_round_a_loop(ptr %a, i32 9)
  call void @through_a_moving_pointer(ptr %a, ptr %last)
  %eighty = load i32, ptr %last
  %five = call i32 @restored_after_a_write(ptr %a, ptr %a, i32 3)
  %sum1 = add i32 %four, %one
  %sum2 = add i32 %eighty, %five
  %sum = add i32 %sum1, %sum2
  %status = sub i32 %sum, 90
  ret i32 %status
}
