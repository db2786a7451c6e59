; flags: -O2
target datalayout = "e-p:64:64-i64:64"

declare ptr @malloc(i64) nounwind
declare void @free(ptr) nounwind
declare void @print(i32) nounwind

define internal ptr @count(i32 %n) presplitcoroutine nounwind {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %needs_memory = call i1 @llvm.coro.alloc(token %id)
  br i1 %needs_memory, label %allocate, label %begin
allocate:
  %size = call i64 @llvm.coro.size.i64()
  %allocated = call ptr @malloc(i64 %size)
  br label %begin
begin:
  %memory = phi ptr [ null, %entry ], [ %allocated, %allocate ]
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br label %loop
loop:
  %i = phi i32 [ %n, %begin ], [ %next, %loop ]
  %next = add i32 %i, 1
  call void @print(i32 %i)
  %outcome = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %outcome, label %stop [i8 0, label %loop
                                   i8 1, label %destroyed]
destroyed:
  %frame = call ptr @llvm.coro.free(token %id, ptr %handle)
  %is_on_heap = icmp ne ptr %frame, null
  br i1 %is_on_heap, label %release, label %stop
release:
  call void @free(ptr %frame)
  br label %stop
stop:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}

; Nothing is left of the coroutine.
define void @always_destroys() {
  %handle = call ptr @count(i32 4)
  call void @llvm.coro.resume(ptr %handle) nounwind
  call void @llvm.coro.resume(ptr %handle) nounwind
  call void @llvm.coro.destroy(ptr %handle)
  ret void
}

; The frame may outlive this call.
define ptr @may_return_it(i1 %keeps) {
entry:
  %handle = call ptr @count(i32 4)
  br i1 %keeps, label %done, label %destroy
destroy:
  call void @llvm.coro.destroy(ptr %handle)
  br label %done
done:
  ret ptr %handle
}
