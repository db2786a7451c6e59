; passes: licm
; Hoisted: %product, %certain, %safe (without its !noundef) and %quotient. The rest may trap or may change.
declare void @may_exit() memory(none)

define void @hoist(i32 %a, i32 %b, ptr noalias %out, ptr %in, ptr dereferenceable(4) align 4 %valid, ptr %maybe, i1 %c) {
entry:
  br label %loop
loop:
  %certain = load i32, ptr %in
  %quotient = udiv i32 %a, %b
  %volatile = load volatile i32, ptr %valid
  %overwritten = load i32, ptr %out
  %index = add i32 %overwritten, %certain
  %slot = getelementptr i32, ptr %out, i32 %index
  store i32 %quotient, ptr %slot
  br i1 %c, label %sometimes, label %latch
sometimes:
  %product = mul nsw i32 %a, %b
  %safe = load i32, ptr %valid, !noundef !{}
  %unsafe = load i32, ptr %maybe
  %risky = udiv i32 %b, %a
  br label %latch
latch:
  call void @may_exit()
  %after_exit = sdiv i32 %a, %b
  br label %loop
}

; The store through %aligned still changes %slot once the slot's escape has left the loop.
define i32 @escape_that_is_hoisted(i32 %n) {
entry:
  %slot = alloca i32, align 16
  store i32 0, ptr %slot
  br label %loop
loop:
  %sum = phi i32 [ 0, %entry ], [ %next, %loop ]
  %before = load i32, ptr %slot
  %address = ptrtoint ptr %slot to i64
  %rounded = and i64 %address, -16
  %aligned = inttoptr i64 %rounded to ptr
  %more = add i32 %before, 1
  store i32 %more, ptr %aligned
  %after = load i32, ptr %slot
  %next = add i32 %sum, %after
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}
