; passes: gvn

define void @storing_what_is_there(ptr %p, ptr %q, ptr noalias %r) {
  %v = load i32, ptr %p
  store i32 0, ptr %r
  store i32 %v, ptr %p
  store i32 0, ptr %r
  store i32 1, ptr %q
  store i32 %v, ptr %p
  ret void
}
