; passes: dse
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0)
declare i32 @setjmp(ptr) returns_twice nounwind
declare void @may_jump() nounwind
declare void @comes_back() nounwind willreturn

; The 1 is read after the jump. The 2 is overwritten before anything can jump, and the 3 goes with its object.
define i32 @progress_on_the_heap(ptr %buffer) {
entry:
  %step = call ptr @malloc(i64 4)
  %code = call i32 @setjmp(ptr %buffer)
  %is_first = icmp eq i32 %code, 0
  br i1 %is_first, label %work, label %failed
work:
  store i32 1, ptr %step
  call void @may_jump()
  store i32 2, ptr %step
  call void @comes_back()
  store i32 3, ptr %step
  ret i32 0
failed:
  %reached = load i32, ptr %step
  ret i32 %reached
}

define void @no_way_back(ptr noalias %step) {
  store i32 1, ptr %step
  call void @may_jump()
  store i32 2, ptr %step
  ret void
}
