; passes: early-cse
declare void @use(...)
declare i32 @pure(i32) memory(none)
declare i32 @reader(ptr) memory(argmem: read) nounwind willreturn
declare i32 @lane_value(i32) memory(none) convergent

define void @commuted_operands_and_common_flags(i32 %a, i32 %b) {
  %x = add nsw nuw i32 %a, %b
  %y = add nuw i32 %b, %a
  %less = icmp slt i32 %a, %b
  %greater = icmp sgt i32 %b, %a
  %d = sub i32 %a, %b
  %e = sub i32 %b, %a
  call void (...) @use(i32 %x, i32 %y, i1 %less, i1 %greater, i32 %d, i32 %e)
  ret void
}

define void @siblings_do_not_share(i1 %c, i32 %a, i32 %b) {
  br i1 %c, label %left, label %right
left:
  %x = mul i32 %a, %b
  call void (...) @use(i32 %x)
  ret void
right:
  %y = mul i32 %a, %b
  %z = mul i32 %a, %b
  call void (...) @use(i32 %y, i32 %z)
  ret void
}

define void @calls(i32 %a, ptr %p, ptr noalias %q) {
  %pure1 = call i32 @pure(i32 %a)
  %pure2 = call i32 @pure(i32 %a)
  %read1 = call i32 @reader(ptr %p)
  store i32 0, ptr %q
  %read2 = call i32 @reader(ptr %p)
  store i32 0, ptr %p
  %read3 = call i32 @reader(ptr %p)
  %lane1 = call i32 @lane_value(i32 %a)
  %lane2 = call i32 @lane_value(i32 %a)
  call void (...) @use(i32 %pure1, i32 %pure2, i32 %read1, i32 %read2, i32 %read3, i32 %lane1, i32 %lane2)
  ret void
}

define void @a_promise_goes_unless_it_is_binding(ptr %p, ptr %q) {
  %loose1 = load ptr, ptr %p, !nonnull !{}
  %loose2 = load ptr, ptr %p
  %binding1 = load ptr, ptr %q, !nonnull !{}, !noundef !{}
  %binding2 = load ptr, ptr %q
  call void (...) @use(ptr %loose1, ptr %loose2, ptr %binding1, ptr %binding2)
  ret void
}

define void @phis(i32 %a, i32 %b, i1 %c) {
entry:
  br label %head
head:
  %same = phi i32 [ %a, %entry ], [ %inner, %latch ]
  %unused = phi i32 [ 0, %entry ], [ %unused.next, %latch ]
  %late = phi i32 [ undef, %entry ], [ %made, %latch ]
  %made = call i32 @pure(i32 %late)
  br i1 %c, label %side, label %latch
side:
  br label %latch
latch:
  %inner = phi i32 [ %same, %head ], [ %a, %side ]
  %one = phi i32 [ %a, %head ], [ %b, %side ]
  %twin = phi i32 [ %a, %head ], [ %b, %side ]
  %unused.next = add i32 %unused, 1
  call void (...) @use(i32 %inner, i32 %one, i32 %twin)
  br label %head
}
