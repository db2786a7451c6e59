; passes: simplifycfg
declare void @effect(i32)

define void @needless_cases(i8 %x) {
entry:
  %low = and i8 %x, 3
  switch i8 %low, label %other [ i8 0, label %a  i8 1, label %other  i8 2, label %b  i8 9, label %b ], !prof !0
a:
  call void @effect(i32 1)
  ret void
b:
  call void @effect(i32 2)
  ret void
other:
  ret void
}

define void @a_range(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 -1, label %a  i8 1, label %a  i8 0, label %a ]
a:
  call void @effect(i32 1)
  ret void
other:
  ret void
}

define void @two_variants(i64 %tag) {
entry:
  switch i64 %tag, label %never [ i64 0, label %none  i64 1, label %some ]
some:
  call void @effect(i32 1)
  ret void
none:
  ret void
never:
  unreachable
}

define void @chain_of_tests(i32 %x) {
entry:
  %is5 = icmp eq i32 %x, 5
  br i1 %is5, label %a, label %second
second:
  %not9 = icmp ne i32 %x, 9
  br i1 %not9, label %third, label %b
third:
  switch i32 %x, label %other [ i32 5, label %b  i32 20, label %a ]
a:
  call void @effect(i32 1)
  ret void
b:
  call void @effect(i32 2)
  ret void
other:
  ret void
}

define void @one_of_three(i8 %x) {
entry:
  %space = icmp eq i8 %x, 32
  %tab = icmp eq i8 %x, 9
  %newline = icmp eq i8 %x, 13
  %either = select i1 %space, i1 true, i1 %tab
  %any = or i1 %either, %newline
  br i1 %any, label %a, label %other
a:
  call void @effect(i32 1)
  ret void
other:
  ret void
}

define void @case_ruled_out_above(i32 %x) {
entry:
  %is_small = icmp ult i32 %x, 4
  br i1 %is_small, label %other, label %pick
pick:
  switch i32 %x, label %other [ i32 2, label %a  i32 7, label %b ]
a:
  call void @effect(i32 1)
  ret void
b:
  call void @effect(i32 2)
  ret void
other:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 2, i32 4, i32 8, i32 16}
