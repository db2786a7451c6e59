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
