; passes: instcombine
target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

%pair = type { i32, [4 x i16] }

define ptr @constant_offsets_merge(ptr %p) {
  %field = getelementptr inbounds %pair, ptr %p, i64 1, i32 1
  %element = getelementptr inbounds [4 x i16], ptr %field, i64 0, i64 2
  ret ptr %element
}

define ptr @one_index_each(ptr %p, i32 %i, i64 %j) {
  %element = getelementptr inbounds %pair, ptr %p, i32 %i, i32 1, i64 %j
  ret ptr %element
}

define ptr @inbounds_needs_both(ptr %p) {
  %outside = getelementptr i8, ptr %p, i64 -100
  %back = getelementptr inbounds i8, ptr %outside, i64 4
  ret ptr %back
}

define i64 @length_of_slice(ptr %start, i64 %count) {
  %end = getelementptr inbounds i32, ptr %start, i64 %count
  %high = ptrtoint ptr %end to i64
  %low = ptrtoint ptr %start to i64
  %bytes = sub i64 %high, %low
  %length = sdiv exact i64 %bytes, 4
  ret i64 %length
}

define i1 @slice_is_empty(ptr %start, i64 %count) {
  %end = getelementptr inbounds i32, ptr %start, i64 %count
  %empty = icmp eq ptr %start, %end
  ret i1 %empty
}

define i1 @order_needs_inbounds(ptr %start, i64 %count) {
  %end = getelementptr i8, ptr %start, i64 %count
  %below = icmp ult ptr %start, %end
  ret i1 %below
}

define i1 @slots_differ() {
  %a = alloca i32
  %b = alloca i32
  %same = icmp eq ptr %a, %b
  ret i1 %same
}

define i1 @one_slot_may_end_where_another_starts() {
  %a = alloca i32
  %b = alloca i32
  %end = getelementptr inbounds i8, ptr %a, i64 4
  %same = icmp eq ptr %end, %b
  ret i1 %same
}

define i1 @reference_is_not_null(ptr dereferenceable(8) %p) {
  %null = icmp eq ptr %p, null
  ret i1 %null
}

define i1 @unless_null_is_valid(ptr dereferenceable(8) %p) null_pointer_is_valid {
  %null = icmp eq ptr %p, null
  ret i1 %null
}

@weak = extern_weak global i8

define i1 @weak_may_be_null() {
  %null = icmp eq ptr @weak, null
  ret i1 %null
}

define ptr @arms_share_an_index(i1 %c, ptr %a, ptr %b, i64 %i) {
  %in_a = getelementptr inbounds i32, ptr %a, i64 %i
  %in_b = getelementptr i32, ptr %b, i64 %i
  %chosen = select i1 %c, ptr %in_a, ptr %in_b
  ret ptr %chosen
}

define i1 @cursor_is_never_null(ptr nonnull %start, ptr %end) {
entry:
  br label %loop
loop:
  %cursor = phi ptr [ %start, %entry ], [ %next, %loop ]
  %done = icmp eq ptr %cursor, %end
  %moved = getelementptr inbounds i8, ptr %cursor, i64 4
  %next = select i1 %done, ptr %cursor, ptr %moved
  br i1 %done, label %exit, label %loop
exit:
  %null = icmp eq ptr %next, null
  ret i1 %null
}

define i64 @number_in_a_pointer() {
  %length = lshr i64 ptrtoint (ptr inttoptr (i64 25 to ptr) to i64), 1
  ret i64 %length
}
