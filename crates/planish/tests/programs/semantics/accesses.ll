; Volatile and atomic accesses, and memory at null.
target datalayout = "e-i64:64-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"

define void @volatile_accesses_stay(ptr %p) {
  ; has: load volatile
  ; has: store volatile i32 1
  ; has: store volatile i32 2
  store volatile i32 1, ptr %p
  store volatile i32 2, ptr %p
  %unused = load volatile i32, ptr %p
  ret void
}

define void @volatile_loop_is_no_fill(ptr %p, i64 %n) {
  ; has: store volatile i8
  ; lacks: memset
  ; lacks: x i8>
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i8, ptr %p, i64 %i
  store volatile i8 0, ptr %at
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @atomic_loop_is_not_widened(ptr %p, i64 %n) {
  ; has: load atomic i32
  ; lacks: x i32>
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load atomic i32, ptr %at monotonic, align 4
  %total = add i32 %sum, %x
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %total
}

define i32 @no_load_is_reused_across_an_acquire(ptr %data) {
  ; lacks: ret i32 0
  %before = load i32, ptr %data
  fence acquire
  %after = load i32, ptr %data
  %difference = sub i32 %after, %before
  ret i32 %difference
}

define void @a_release_publishes_earlier_stores(ptr %data, ptr %flag) {
  ; has: store i32 1
  store i32 1, ptr %data
  store atomic i8 1, ptr %flag release, align 1
  %seen = load atomic i8, ptr %flag acquire, align 1
  store i32 2, ptr %data
  ret void
}

define void @no_store_is_invented(ptr noalias dereferenceable(4) align 4 %shared, ptr noalias %tests, i64 %n) {
  ; has: store i32 7, ptr %shared
  ; lacks: load i32, ptr %shared
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr i1, ptr %tests, i64 %i
  %test = load i1, ptr %at
  br i1 %test, label %write, label %latch
write:
  store i32 7, ptr %shared
  br label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i1 @null_is_memory(ptr %p) null_pointer_is_valid {
  ; has: store i32 1, ptr null
  ; has: icmp eq ptr %p, null
  ; lacks: nonnull
  store i32 1, ptr null
  store i8 2, ptr %p
  %is_null = icmp eq ptr %p, null
  ret i1 %is_null
}
