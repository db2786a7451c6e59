; passes: coro-early,coro-split,coro-cleanup,globaldce
target datalayout = "e-p:64:64-i64:64"

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @print(i32)
declare void @keep(ptr)

; %n and %i cross the suspension, and %twice does not. %kept is exposed during it and asks for more alignment than the
; frame has. %scratch is always written anew, and is used after the frame is freed.
define ptr @count(i32 %n) presplitcoroutine {
entry:
  %promise = alloca i32, align 4
  %kept = alloca i64, align 64
  %scratch = alloca i32
  %id = call token @llvm.coro.id(i32 16, ptr %promise, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  call void @keep(ptr %kept)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %resumed ]
  %twice = add i32 %i, %i
  store i32 %twice, ptr %promise
  store i32 %twice, ptr %scratch
  %outcome = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %outcome, label %stop [i8 0, label %resumed
                                   i8 1, label %destroyed]
resumed:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %last
last:
  %final = call i8 @llvm.coro.suspend(token none, i1 true)
  %is_destroyed = icmp eq i8 %final, 1
  br i1 %is_destroyed, label %destroyed, label %stop
destroyed:
  store i32 7, ptr %scratch
  %frame = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %frame)
  %seven = load i32, ptr %scratch
  call void @print(i32 %seven)
  br label %stop
stop:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}

define i1 @step(ptr %handle) {
  call void @llvm.coro.resume(ptr %handle)
  %promise = call ptr @llvm.coro.promise(ptr %handle, i32 4, i1 false)
  call void @keep(ptr %promise)
  %is_done = call i1 @llvm.coro.done(ptr %handle)
  ret i1 %is_done
}
