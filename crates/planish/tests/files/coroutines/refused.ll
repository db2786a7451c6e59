; flags: -O0

declare ptr @continuation(ptr, i1)
declare ptr @allocate(i64)
declare void @release(ptr)
declare void @keep(ptr)

define ptr @returns_continuation(ptr %buffer) {
  %id = call token @llvm.coro.id.retcon(i32 8, i32 8, ptr %buffer, ptr @continuation, ptr @allocate, ptr @release)
  %handle = call ptr @llvm.coro.begin(token %id, ptr null)
  %is_unwinding = call i1 (...) @llvm.coro.suspend.retcon.i1()
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  unreachable
}

define void @grows_its_stack(ptr %memory, i64 %size) presplitcoroutine {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %array = alloca i8, i64 %size
  %outcome = call i8 @llvm.coro.suspend(token none, i1 false)
  call void @keep(ptr %array)
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret void
}
