; passes: sink
declare void @use(...)

define void @only_what_one_path_needs(ptr %p, ptr %q, i32 %a, i1 %c) {
entry:
  %overwritten = load i32, ptr %p
  store i32 0, ptr %q
  %loaded = load i32, ptr %p
  %product = mul i32 %loaded, %a
  %invariant = mul i32 %a, %a
  br i1 %c, label %rare, label %loop
rare:
  call void (...) @use(i32 %overwritten, i32 %product)
  ret void
loop:
  call void (...) @use(i32 %invariant)
  br label %loop
}

@own = thread_local global i32 0

; The coroutine may be resumed by another thread.
define ptr @past_a_suspension() presplitcoroutine {
entry:
  %address = call ptr @llvm.threadlocal.address.p0(ptr @own)
  %outcome = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %outcome, label %stopped [ i8 0, label %resumed ]
resumed:
  ret ptr %address
stopped:
  ret ptr null
}
