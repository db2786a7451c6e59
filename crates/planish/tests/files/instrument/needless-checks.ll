; passes: asan<outline;no-globals-gc>
; Each check is one call here, which shows which accesses get one. A name says whether its load should.

@table = constant [4 x i32] [i32 1, i32 2, i32 3, i32 4], no_sanitize_address
@pool = global [4 x i32] zeroinitializer, no_sanitize_address
@late = global i32 0, no_sanitize_address, sanitize_address_dyninit
@elsewhere = external global i32

declare void @unknown()
declare void @tame(ptr) nofree nosync

define void @globals(i64 %any) sanitize_address {
  %safe = load i32, ptr getelementptr (i8, ptr @pool, i64 12)
  %checked.past.end = load i32, ptr getelementptr (i8, ptr @pool, i64 16)
  %checked.late = load i32, ptr @late
  %checked.elsewhere = load i32, ptr @elsewhere
  %index = and i64 %any, 3
  %entry = getelementptr i32, ptr @table, i64 %index
  %safe.bounded = load i32, ptr %entry
  %slot = getelementptr i32, ptr @pool, i64 %index
  %checked.slot = load i32, ptr %slot
  ret void
}

define void @repeats(ptr %p, ptr %q, i1 %c) sanitize_address {
  %checked = load i64, ptr %p, align 8
  call void @tame(ptr %p)
  %half = getelementptr i8, ptr %p, i64 4
  %safe.inside = load i32, ptr %half
  %safe.exempt = load i32, ptr %q, !nosanitize !{}
  br i1 %c, label %side, label %join
side:
  %checked.on.one.side = load i32, ptr %q
  br label %join
join:
  %safe.dominated = load i32, ptr %p
  %checked.not.dominated = load i32, ptr %q
  fence acquire
  %checked.after.fence = load i32, ptr %q
  call void @unknown()
  %checked.after.call = load i32, ptr %q
  ret void
}

define void @loops(ptr %p, i1 %c) sanitize_address {
  %checked = load i32, ptr %p
  br label %calm
calm:
  %safe = load i32, ptr %p
  br i1 %c, label %calm, label %outer
outer:
  %checked.each.trip = load i32, ptr %p
  br label %inner
inner:
  call void @unknown()
  br i1 %c, label %inner, label %latch
latch:
  br i1 %c, label %outer, label %done
done:
  ret void
}

define void @irreducible(ptr %p, i1 %c) sanitize_address {
  %checked = load i32, ptr %p
  br i1 %c, label %left, label %right
left:
  %checked.again = load i32, ptr %p
  br label %right
right:
  call void @unknown()
  br label %left
}

define void @sets_second(ptr %pair) {
  %second = getelementptr i8, ptr %pair, i64 4
  store i32 0, ptr %second
  ret void
}

; Neither variable needs a frame.
define void @variables(i8 %byte) sanitize_address {
  %counts = alloca [256 x i32]
  %pair = alloca [2 x i32]
  call void @llvm.lifetime.start.p0(ptr %counts)
  %index = zext i8 %byte to i64
  %count = getelementptr i32, ptr %counts, i64 %index
  %safe = load i32, ptr %count
  call void @llvm.memcpy.p0.p0.i64(ptr %pair, ptr %counts, i64 8, i1 false)
  call void @sets_second(ptr %pair)
  call void @llvm.lifetime.end.p0(ptr %counts)
  ret void
}

define void @not_asked_for(ptr %p) {
  %safe = load i32, ptr %p
  ret void
}
