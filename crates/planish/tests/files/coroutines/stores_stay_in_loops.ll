; passes: licm

; The store must not move to %stop, where another thread may have freed the frame that will hold %count.
define void @counts(ptr %memory) presplitcoroutine {
entry:
  %count = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br label %loop
loop:
  store i32 1, ptr %count
  %outcome = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %outcome, label %stop [i8 0, label %loop]
stop:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret void
}
