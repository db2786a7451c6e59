; passes: dse
declare void @reads(ptr captures(none)) memory(argmem: read) nounwind
declare void @may_throw() memory(none)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0)
declare void @free(ptr allocptr captures(none)) allockind("free")
declare noalias ptr @_Znwm(i64) nobuiltin
declare void @_ZdlPv(ptr) nobuiltin

define void @overwritten_in_pieces_on_every_path(ptr %p, i1 %c) {
  %high = getelementptr i8, ptr %p, i64 4
  store i64 1, ptr %p
  store i32 2, ptr %high
  br i1 %c, label %left, label %right
left:
  store i32 3, ptr %p
  ret void
right:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  ret void
}

define void @kept(ptr %p, ptr %q) {
  store i32 1, ptr %p
  call void @reads(ptr %q)
  store i32 2, ptr %p
  call void @may_throw()
  store volatile i32 3, ptr %p
  store i32 4, ptr %p
  fence release
  store i32 5, ptr %p
  store i16 6, ptr %p
  ret void
}

define void @kept_for_the_next_trip(i64 %n) {
entry:
  %a = alloca [9 x i64]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %v, %loop ]
  %here = getelementptr i64, ptr %a, i64 %i
  %next = getelementptr i8, ptr %here, i64 8
  %v = load i64, ptr %here
  store i64 %n, ptr %next
  br label %loop
}

define void @objects_that_die(ptr byval(i32) %copy, ptr %heap) {
  %local = alloca i32
  store i32 1, ptr %local
  call void @reads(ptr %local)
  store i32 2, ptr %local
  store i32 3, ptr %copy
  store i32 4, ptr %heap
  call void @free(ptr %heap)
  ret void
}

define ptr @kept_as_it_is_returned() {
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p
  ret ptr %p
}

define i1 @never_read(ptr %source) {
  %local = alloca [32 x i8]
  %heap = call ptr @malloc(i64 32)
  call void @llvm.memcpy.p0.p0.i64(ptr %local, ptr %source, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %heap, ptr %local, i64 32, i1 false)
  %failed = icmp eq ptr %heap, null
  call void @free(ptr %heap)
  %expression = call ptr @_Znwm(i64 4) builtin
  call void @_ZdlPv(ptr %expression) builtin
  %direct = call ptr @_Znwm(i64 4)
  call void @_ZdlPv(ptr %direct)
  ret i1 %failed
}

define void @kept_before_a_loop_with_no_end(ptr %p, i1 %c) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %spin, label %done
spin:
  br label %spin
done:
  store i32 2, ptr %p
  ret void
}
