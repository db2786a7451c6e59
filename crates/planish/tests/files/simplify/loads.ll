; passes: instcombine
target datalayout = "e-i64:64-n8:16:32:64"
declare void @use(...)
declare void @opaque()
declare i32 @setjmp(ptr) returns_twice
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare noalias ptr @calloc(i64, i64) allockind("alloc,zeroed") allocsize(0, 1)
@table = constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]

define void @parts_and_casts(ptr %p, i64 %x) {
  store i64 %x, ptr %p
  %at4 = getelementptr i8, ptr %p, i64 4
  %high = load i16, ptr %at4
  %float = load double, ptr %p
  %overhang = load i64, ptr %at4
  call void (...) @use(i16 %high, double %float, i64 %overhang)
  ret void
}

define void @transfers(ptr noalias %p, ptr noalias %q, ptr noalias %r, ptr %source) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr @table, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %r, ptr align 8 %source, i64 32, i1 false)
  store i64 0, ptr %source
  %zeros = call ptr @calloc(i64 4, i64 4)
  %q8 = getelementptr i8, ptr %q, i64 8
  %filled = load i32, ptr %p
  %constant = load i32, ptr %q8
  %copied = load i32, ptr %r
  %zero = load i32, ptr %zeros
  call void (...) @use(i32 %filled, i32 %constant, i32 %copied, i32 %zero)
  ret void
}

define i32 @across_a_join(ptr %p, i1 %c) {
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  br label %join
right:
  store i32 2, ptr %p
  br label %join
join:
  %v = load i32, ptr %p
  ret i32 %v
}

define void @across_loops(ptr noalias %p, ptr %q, i1 %c) {
entry:
  store i32 7, ptr %p
  store i32 8, ptr %q
  br label %loop
loop:
  %kept = load i32, ptr %p
  %changed = load i32, ptr %q
  call void (...) @use(i32 %kept, i32 %changed)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

define void @ordered_accesses(ptr %p, ptr noalias %flag) {
  store i32 1, ptr %p
  %volatile = load volatile i32, ptr %p
  %acquire = load atomic i32, ptr %flag acquire, align 4
  %after = load i32, ptr %p
  call void (...) @use(i32 %volatile, i32 %acquire, i32 %after)
  ret void
}

define i32 @a_second_return(ptr %buffer) {
  %local = alloca i32
  store i32 1, ptr %local
  call i32 @setjmp(ptr %buffer)
  %v = load i32, ptr %local
  ret i32 %v
}

define void @a_copy_that_may_land_on_its_source(ptr %p, ptr %q) {
  %v = load i32, ptr %p, align 4
  store i32 %v, ptr %q, align 4
  %same = load i32, ptr %p, align 4
  call void (...) @use(i32 %same)
  %w = load i32, ptr %p, align 4
  store i32 %w, ptr %q, align 1
  %overlapped = load i32, ptr %p, align 4
  call void (...) @use(i32 %overlapped)
  ret void
}

define i32 @a_call_on_another_path_is_no_barrier(ptr %p, i1 %c) {
  store i32 1, ptr %p
  br i1 %c, label %calls, label %quiet
calls:
  call void @opaque()
  %unknown = load i32, ptr %p
  ret i32 %unknown
quiet:
  %known = load i32, ptr %p
  ret i32 %known
}
