; passes: gvn
declare void @may_exit() memory(none)

define i32 @it_might_not_have_run(ptr %p, i1 %c) {
entry:
  br i1 %c, label %writes, label %join
writes:
  store i32 1, ptr %p
  br label %join
join:
  call void @may_exit()
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @sanitised(ptr %p, i1 %c) sanitize_address {
entry:
  br i1 %c, label %writes, label %join
writes:
  store i32 1, ptr %p
  br label %join
join:
  %v = load i32, ptr %p
  ret i32 %v
}
