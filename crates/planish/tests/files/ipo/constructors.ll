; passes: globalopt,globaldce

@llvm.global_ctors = appending global [5 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 200, ptr @link, ptr null },
  { i32, ptr, ptr } { i32 100, ptr @fill, ptr null },
  { i32, ptr, ptr } { i32 300, ptr @keeps_stack_address, ptr null },
  { i32, ptr, ptr } { i32 400, ptr @comes_too_late, ptr null },
  { i32, ptr, ptr } { i32 400, ptr @empty, ptr null }
]
@squares = global [4 x i32] zeroinitializer
@node = global { ptr, i16, i16, i32 } zeroinitializer
@stale = global ptr null
@late = global i32 0

define internal i32 @square(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  %square = mul i32 %y, %y
  ret i32 %square
}

define internal void @fill() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %square = call i32 @square(i32 %i)
  %place = getelementptr i32, ptr @squares, i32 %i
  store i32 %square, ptr %place
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret void
}

; It has the later priority, so it sees the squares. One store sets two fields.
define internal void @link() {
  store ptr @node, ptr @node
  store i32 131073, ptr getelementptr (i8, ptr @node, i64 8)
  call void @llvm.memcpy(ptr getelementptr (i8, ptr @node, i64 12), ptr getelementptr (i8, ptr @squares, i64 12), i64 4, i1 false)
  ret void
}

define internal void @keeps_stack_address() {
  %slot = alloca i32
  store i32 1, ptr @late
  store ptr %slot, ptr @stale
  ret void
}

define internal void @comes_too_late() {
  store i32 2, ptr @late
  ret void
}

define internal void @empty() {
  ret void
}

define i32 @main() {
  %nine = load i32, ptr getelementptr (i8, ptr @node, i64 12)
  %two = load i32, ptr @late
  %sum = add i32 %nine, %two
  %result = sub i32 %sum, 11
  ret i32 %result
}
