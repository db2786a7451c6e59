; passes: early-cse
; A function returns 1 if the write in the middle cannot touch what was stored first.
declare void @opaque()
declare void @keeps(ptr)
declare void @looks(ptr captures(address, read_provenance) readonly)
declare void @writes_argument(ptr) memory(argmem: write)
declare ptr @gives_back(ptr captures(ret: address, provenance)) memory(none)
@g = global i32 0
@h = global i32 0
@also_g = alias i32, ptr @g

define i32 @apart_globals(i1 %c) {
  %local = alloca i32
  %either = select i1 %c, ptr @h, ptr %local
  store i32 1, ptr @g
  store i32 2, ptr %either
  call void @writes_argument(ptr @h)
  %v = load i32, ptr @g
  ret i32 %v
}

define i32 @may_alias_by_another_name() {
  store i32 1, ptr @g
  store i16 2, ptr @also_g
  %v = load i32, ptr @g
  ret i32 %v
}

define i32 @apart_as_too_large(ptr %p) {
  store i32 1, ptr @g
  store i64 2, ptr %p
  %v = load i32, ptr @g
  ret i32 %v
}

define i32 @apart_until_it_escapes(ptr %pp) {
  %local = alloca i32
  store i32 1, ptr %local
  call void @opaque()
  %p = load ptr, ptr %pp
  store i32 2, ptr %p
  %v = load i32, ptr %local
  call void @keeps(ptr %local)
  ret i32 %v
}

define i32 @may_have_escaped_a_trip_earlier(i1 %c) {
entry:
  %local = alloca i32
  br label %loop
loop:
  store i32 1, ptr %local
  call void @opaque()
  %v = load i32, ptr %local
  call void @keeps(ptr %local)
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %v
}

define i32 @apart_as_only_lent_for_reading() {
  %local = alloca i32
  store i32 1, ptr %local
  call void @looks(ptr %local)
  call void @opaque()
  %v = load i32, ptr %local
  ret i32 %v
}

define i32 @may_alias_through_a_result() {
  %local = alloca i32
  %p = call ptr @gives_back(ptr %local)
  store i32 1, ptr %local
  store i32 2, ptr %p
  %v = load i32, ptr %local
  ret i32 %v
}

declare void @barrier() convergent

define i32 @apart_as_it_is_exclusive(ptr noalias %p) {
  store i32 1, ptr %p
  call void @opaque()
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @may_be_shared_at_a_barrier(ptr noalias %p) {
  store i32 1, ptr %p
  call void @barrier()
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @may_be_shared_at_a_fence(ptr noalias %p) {
  store i32 1, ptr %p
  fence acquire
  %v = load i32, ptr %p
  ret i32 %v
}
