; passes: mem2reg

define i32 @sum(i32 %n) {
entry:
  %total = alloca i32
  %i = alloca i32
  %square = alloca i32
  store i32 0, ptr %total
  store i32 0, ptr %i
  br label %head
head:
  %at = load i32, ptr %i
  %more = icmp slt i32 %at, %n
  br i1 %more, label %body, label %done
body:
  %product = mul i32 %at, %at
  store i32 %product, ptr %square
  %odd = trunc i32 %at to i1
  br i1 %odd, label %add, label %next
add:
  %old = load i32, ptr %total
  %term = load i32, ptr %square
  %new = add i32 %old, %term
  store i32 %new, ptr %total
  br label %next
next:
  %step = add i32 %at, 1
  store i32 %step, ptr %i
  br label %head
done:
  %result = load i32, ptr %total
  ret i32 %result
}

; The value of the previous iteration is not carried round the loop.
define i32 @fresh_each_time(i1 %c, i1 %again) {
entry:
  %x = alloca i32
  br label %head
head:
  call void @llvm.lifetime.start.p0(ptr %x)
  br i1 %c, label %set, label %join
set:
  store i32 1, ptr %x
  br label %join
join:
  %v = load i32, ptr %x
  call void @llvm.lifetime.end.p0(ptr %x)
  br i1 %again, label %head, label %done
done:
  ret i32 %v
dead:
  %w = load i32, ptr %x
  store i32 %w, ptr %x
  br label %join
}

define i32 @through_a_pointer() {
  %x = alloca i32
  %p = alloca ptr
  store ptr %x, ptr %p
  %q = load ptr, ptr %p
  store i32 7, ptr %q
  %v = load i32, ptr %x
  ret i32 %v
}

define i32 @stays_in_memory() {
  %volatile = alloca i32
  %mixed = alloca i32
  store volatile i32 1, ptr %volatile
  store float 1.0, ptr %mixed
  %v = load i32, ptr %mixed
  ret i32 %v
}

define i32 @main() {
  %sum = call i32 @sum(i32 6)
  %seven = call i32 @through_a_pointer()
  %both = add i32 %sum, %seven
  %status = sub i32 %both, 42
  ret i32 %status
}
