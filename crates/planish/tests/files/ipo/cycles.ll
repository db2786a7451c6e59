; passes: function-attrs,rpo-function-attrs

@kept = global ptr null

declare void @unknown()

define i32 @even(ptr %p, i32 %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %read, label %again
read:
  %x = load i32, ptr %p
  ret i32 %x
again:
  %y = call i32 @odd(ptr %p, i32 %n)
  ret i32 %y
}

define i32 @odd(ptr %p, i32 %n) {
  %less = sub i32 %n, 1
  %x = call i32 @even(ptr %p, i32 %less)
  ret i32 %x
}

; It gains what the cycle has.
define i32 @above(ptr %p) {
  %x = call i32 @odd(ptr %p, i32 3)
  ret i32 %x
}

; The pointers change places, so both escape.
define void @swaps(ptr %a, ptr %b) {
  call void @keeps(ptr %b, ptr %a)
  ret void
}

define void @keeps(ptr %a, ptr %b) {
  store ptr %a, ptr @kept
  call void @swaps(ptr %a, ptr %b)
  ret void
}

define internal void @below_main() {
  call void @unknown()
  call void @shared()
  ret void
}

define internal void @shared() {
  call void @unknown()
  ret void
}

define void @start() norecurse {
  call void @below_main()
  ret void
}

define void @may_recurse() {
  call void @shared()
  ret void
}
