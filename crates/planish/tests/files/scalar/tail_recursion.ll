; passes: tail-recursion
define i32 @factorial(i32 %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %less = add i32 %n, -1
  %inner = call i32 @factorial(i32 %less)
  %product = mul nsw i32 %inner, %n
  br label %end
end:
  %result = phi i32 [ 1, %entry ], [ %product, %more ]
  ret i32 %result
}

define i32 @gcd(i32 %a, i32 %b) {
entry:
  %done = icmp eq i32 %b, 0
  br i1 %done, label %end, label %more
more:
  %rest = urem i32 %a, %b
  %inner = call i32 @gcd(i32 %b, i32 %rest)
  ret i32 %inner
end:
  ret i32 %a
}

define i32 @fibonacci(i32 %n) {
entry:
  %done = icmp ult i32 %n, 2
  br i1 %done, label %end, label %more
more:
  %one = add i32 %n, -1
  %first = call i32 @fibonacci(i32 %one)
  %two = add i32 %n, -2
  %second = call i32 @fibonacci(i32 %two)
  %sum = add i32 %first, %second
  ret i32 %sum
end:
  ret i32 %n
}

define i32 @not_associative(i32 %n) {
  %inner = call i32 @not_associative(i32 %n)
  %difference = sub i32 %n, %inner
  ret i32 %difference
}

define void @passes_its_frame(ptr %outer) {
  %slot = alloca ptr
  store ptr %outer, ptr %slot
  call void @passes_its_frame(ptr %slot)
  ret void
}

define void @has_work_left(ptr %p) {
  call void @has_work_left(ptr %p)
  store i8 0, ptr %p
  ret void
}

define i32 @main() {
  %a = call i32 @factorial(i32 5)
  %b = call i32 @fibonacci(i32 10)
  %c = call i32 @gcd(i32 %a, i32 %b)
  %sum = add i32 %a, %b
  %all = add i32 %sum, %c
  %wrong = sub i32 %all, 180
  ret i32 %wrong
}
