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
define void @after_a_new_lifetime(i1 %c) {
  %a = alloca i32
  %b = alloca i32
  %p = select i1 %c, ptr %a, ptr %b
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 5, ptr %p
  call void @look(ptr %p)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 5, ptr %p
  call void @look(ptr %p)
  ret void
}

declare void @look(ptr) memory(argmem: read)
