; passes: inline

declare void @work()

define void @medium() {
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  ret void
}

; One run in 64 gets to the call.
define void @deep_in_branches(i32 %a, i32 %b, i32 %c) {
entry:
  switch i32 %a, label %second [i32 1, label %other i32 2, label %other i32 3, label %other]
second:
  switch i32 %b, label %third [i32 1, label %other i32 2, label %other i32 3, label %other]
third:
  switch i32 %c, label %rare [i32 1, label %other i32 2, label %other i32 3, label %other]
rare:
  call void @medium()
  ret void
other:
  ret void
}

; In a loop, one trip in 64 is often enough. What follows the loop runs as often as what precedes it.
define void @in_a_loop(i32 %a, i32 %b, i32 %c, ptr %flag) {
entry:
  br label %loop
loop:
  switch i32 %a, label %second [i32 1, label %other i32 2, label %other i32 3, label %other]
second:
  switch i32 %b, label %third [i32 1, label %other i32 2, label %other i32 3, label %other]
third:
  switch i32 %c, label %rare [i32 1, label %other i32 2, label %other i32 3, label %other]
rare:
  call void @medium()
  br label %other
other:
  %again = load volatile i1, ptr %flag
  br i1 %again, label %loop, label %done, !prof !0
done:
  call void @medium()
  ret void
}

; Two weights that are each not rare multiply to one that is.
define void @weights(i1 %a, i1 %b) {
entry:
  br i1 %a, label %done, label %second, !prof !0
second:
  br i1 %b, label %done, label %rare, !prof !0
rare:
  call void @medium()
  br label %done
done:
  ret void
}

!0 = !{!"branch_weights", i32 20, i32 1}
