; passes: instcombine
declare void @use(...)
declare void @llvm.assume(i1)

define void @bounds(i64 %i, i64 %n, i64 %len) {
  %in = icmp ult i64 %i, %n
  %fits = icmp ule i64 %n, %len
  %both = select i1 %in, i1 %fits, i1 false
  br i1 %both, label %inside, label %outside
inside:
  %again = icmp uge i64 %i, %n
  %through = icmp ult i64 %i, %len
  %not_empty = icmp ne i64 %n, 0
  %signed = icmp slt i64 %i, %n
  call void (...) @use(i1 %again, i1 %through, i1 %not_empty, i1 %signed)
  ret void
outside:
  %open = icmp ult i64 %i, %len
  call void (...) @use(i1 %in, i1 %open)
  ret void
}

define void @cases(i8 %x) {
  switch i8 %x, label %other [ i8 1, label %one
                               i8 4, label %small
                               i8 5, label %small ]
one:
  call void (...) @use(i8 %x)
  ret void
small:
  %below = icmp ult i8 %x, 6
  %four = icmp eq i8 %x, 4
  call void (...) @use(i1 %below, i1 %four)
  ret void
other:
  %five = icmp eq i8 %x, 5
  call void (...) @use(i1 %five)
  ret void
}

define void @equal_pointers_stay_apart(ptr %p, ptr %q, i32 %a, i32 %b) {
  %pointers = icmp eq ptr %p, %q
  %integers = icmp eq i32 %a, %b
  %both = and i1 %pointers, %integers
  br i1 %both, label %same, label %done
same:
  call void (...) @use(ptr %p, ptr %q, i32 %a, i32 %b)
  br label %done
done:
  call void (...) @use(i1 %both)
  ret void
}

define void @assumptions_hold_only_afterwards(i32 %x, ptr %p) {
  %early = icmp ult i32 %x, 20
  call void (...) @use(i1 %early)
  %small = icmp ult i32 %x, 10
  call void @llvm.assume(i1 %small)
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %p) ]
  %late = icmp ult i32 %x, 30
  %null = icmp eq ptr %p, null
  call void (...) @use(i1 %late, i1 %null)
  ret void
}

define void @both_edges_say_nothing(i1 %c) {
  br i1 %c, label %next, label %next
next:
  call void (...) @use(i1 %c)
  ret void
}
