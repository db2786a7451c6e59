; passes: memcpyopt
; A local variable that the program has not changed since `setjmp` has its old value when that returns again.
declare i32 @setjmp(ptr) returns_twice nounwind
declare void @fill_or_jump(ptr captures(none)) nounwind
declare void @show(ptr readonly captures(none)) nounwind

define void @assigned_from_a_call(ptr %buffer) {
entry:
  %variable = alloca [32 x i8]
  %result = alloca [32 x i8]
  call void @llvm.memset.p0.i64(ptr %variable, i8 1, i64 32, i1 false)
  %code = call i32 @setjmp(ptr %buffer)
  %is_first = icmp eq i32 %code, 0
  br i1 %is_first, label %work, label %end
work:
  call void @llvm.lifetime.start.p0(ptr %result)
  call void @fill_or_jump(ptr %result)
  call void @llvm.memcpy.p0.p0.i64(ptr %variable, ptr %result, i64 32, i1 false)
  call void @llvm.lifetime.end.p0(ptr %result)
  br label %end
end:
  call void @show(ptr %variable)
  ret void
}

define void @copy_is_changed(ptr %buffer) {
entry:
  %original = alloca [32 x i8]
  %copy = alloca [32 x i8]
  call void @fill_or_jump(ptr %original)
  %code = call i32 @setjmp(ptr %buffer)
  %is_first = icmp eq i32 %code, 0
  br i1 %is_first, label %work, label %failed
work:
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %original, i64 32, i1 false)
  call void @fill_or_jump(ptr %copy)
  ret void
failed:
  call void @show(ptr %original)
  ret void
}
