; passes: argpromotion

define internal i32 @sum(ptr %pair) {
  %second = getelementptr i8, ptr %pair, i64 4
  %a = load i32, ptr %pair
  %b = load i32, ptr %second
  %sum = add i32 %a, %b
  ret i32 %sum
}

; The store may change what is loaded.
define internal i32 @after_store(ptr %p, ptr %q) {
  store i32 1, ptr %q
  %x = load i32, ptr %p
  ret i32 %x
}

define internal i32 @exclusive(ptr noalias dereferenceable(4) align 4 %p, ptr %q) {
  store i32 1, ptr %q
  %x = load i32, ptr %p
  ret i32 %x
}

; The pointer need not be valid unless %c holds.
define internal i32 @guarded(i1 %c, ptr %p) {
entry:
  br i1 %c, label %read, label %skip
read:
  %x = load i32, ptr %p
  ret i32 %x
skip:
  ret i32 0
}

define internal i32 @two_types(ptr %p) {
  %x = load i32, ptr %p
  %y = load i8, ptr %p
  ret i32 %x
}

define i32 @main() {
  %pair = alloca [2 x i32]
  %other = alloca i32
  store [2 x i32] [i32 3, i32 4], ptr %pair
  %a = call i32 @sum(ptr %pair)
  %b = call i32 @exclusive(ptr %pair, ptr %other)
  %c = call i32 @after_store(ptr %pair, ptr %pair)
  %d = call i32 @guarded(i1 false, ptr null)
  %e = call i32 @two_types(ptr %pair)
  %s1 = add i32 %a, %b
  %s2 = add i32 %s1, %c
  %s3 = add i32 %s2, %d
  %s4 = add i32 %s3, %e
  %result = sub i32 %s4, 12
  ret i32 %result
}

; What the loaded pointer leads to becomes argument memory.
define internal void @writes_through_loaded(ptr %cell) memory(write, argmem: read) {
  %target = load ptr, ptr %cell
  store i32 1, ptr %target
  ret void
}

define void @calls_writer(ptr %cell) {
  call void @writes_through_loaded(ptr %cell)
  ret void
}
