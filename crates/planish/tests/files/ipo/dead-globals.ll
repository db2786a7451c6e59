; passes: elim-avail-extern,globaldce
; What only dead code or metadata mentions goes. A comdat stays whole.
$pair = comdat any
@used = internal global i32 0
@llvm.used = appending global [1 x ptr] [ptr @used], section "llvm.metadata"
@cycle = internal global ptr @unreached
@companion = linkonce_odr global i32 0, comdat($pair)

declare void @unused()
define internal void @unreached() {
  store ptr null, ptr @cycle
  call void @unused()
  ret void
}
define linkonce_odr void @pair() comdat { ret void }
define internal void @only_for_borrowed() { ret void }
define available_externally void @borrowed() {
  call void @only_for_borrowed()
  ret void
}
define void @root() {
  call void @pair()
  call void @borrowed()
  ret void
}

!named = !{!0}
!0 = !{ptr @cycle}
