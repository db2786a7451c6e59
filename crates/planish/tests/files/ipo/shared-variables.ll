; passes: globalopt,ipsccp

; A GPU's shared memory cannot have an initializer.
@flag = internal addrspace(3) global i32 undef

define void @raise() {
  store i32 1, ptr addrspace(3) @flag
  ret void
}

define i32 @poll() {
  %flag = load i32, ptr addrspace(3) @flag
  ret i32 %flag
}

; Another thread may store here between the two fences.
@latest = internal global i32 0

define i32 @take_turns(i32 %own) norecurse {
  store i32 %own, ptr @latest
  fence release
  fence acquire
  %latest = load i32, ptr @latest
  ret i32 %latest
}
