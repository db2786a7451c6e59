; passes: instcombine
declare void @use(...)

define i32 @one_value_on_both_edges(i32 %x) {
entry:
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %join, label %other
other:
  call void (...) @use()
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ %x, %other ]
  ret i32 %r
}

define i32 @a_choice_that_the_edge_makes(i1 %c, i32 %a, i32 %b) {
entry:
  %chosen = select i1 %c, i32 %a, i32 %b
  br i1 %c, label %join, label %other
other:
  call void (...) @use()
  br label %join
join:
  %r = phi i32 [ %chosen, %entry ], [ 7, %other ]
  ret i32 %r
}

define i32 @a_case_out_of_range(i32 %x) {
  %small = icmp ult i32 %x, 5
  br i1 %small, label %choose, label %none
choose:
  switch i32 %x, label %none [ i32 9, label %nine
                               i32 1, label %one ], !prof !{!"branch_weights", i32 10, i32 90, i32 11}
nine:
  ret i32 9
one:
  ret i32 1
none:
  ret i32 0
}

define i1 @what_was_read_is_not_null(ptr %p) {
  %v = load i32, ptr %p
  call void (...) @use(i32 %v)
  %null = icmp eq ptr %p, null
  ret i1 %null
}

define i1 @unless_null_is_valid(ptr %p) null_pointer_is_valid {
  %v = load i32, ptr %p
  call void (...) @use(i32 %v)
  %null = icmp eq ptr %p, null
  ret i1 %null
}

; The select would be 7 on the first edge, but is not computed there.
define i32 @a_choice_made_on_the_other_edge(i1 %c, i32 %a) {
entry:
  br i1 %c, label %join, label %other
other:
  call void (...) @use()
  %chosen = select i1 %c, i32 7, i32 %a
  br label %join
join:
  %r = phi i32 [ 7, %entry ], [ %chosen, %other ]
  ret i32 %r
}
