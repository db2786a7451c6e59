; passes: separate-const-offset-from-gep
target triple = "nvptx64-nvidia-cuda"

define void @f(ptr %p, i32 %i, i1 %c) {
entry:
  %wide = sext i32 %i to i64
  %here = getelementptr float, ptr %p, i64 %wide
  store float 0.0, ptr %here
  %may_wrap = add i32 %i, 1
  %may_wrap.wide = sext i32 %may_wrap to i64
  %kept = getelementptr float, ptr %p, i64 %may_wrap.wide
  store float 1.0, ptr %kept
  br i1 %c, label %then, label %else
then:
  %before = add nsw i32 %i, -2
  %before.wide = sext i32 %before to i64
  %shared = getelementptr float, ptr %p, i64 %before.wide
  store float 2.0, ptr %shared
  %in_then = getelementptr double, ptr %p, i64 %wide
  store float 3.0, ptr %in_then
  ret void
else:
  %not_dominated = getelementptr double, ptr %p, i64 %wide
  store float 4.0, ptr %not_dominated
  ret void
}

define void @inside_a_sum(ptr %p, i32 %row, i32 %k) {
  %first = add nsw i32 %row, %k
  %first.at = getelementptr float, ptr %p, i32 %first
  store float 0.0, ptr %first.at
  %next = add nsw i32 %k, 1
  %second = add nsw i32 %next, %row
  %shared = getelementptr float, ptr %p, i32 %second
  store float 1.0, ptr %shared
  %may_wrap = add i32 %row, %next
  %kept = getelementptr float, ptr %p, i32 %may_wrap
  store float 2.0, ptr %kept
  ret void
}
