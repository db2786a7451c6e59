; passes: inline
; A byval argument is copied, allocas move to the entry with their lifetimes marked, tail marks go, and a dynamic alloca
; is released on return.
declare void @use(ptr)

define void @by_value(ptr byval(i64) align 8 %copy) {
  store i64 1, ptr %copy
  ret void
}

define void @local(ptr %p) {
  %slot = alloca i32
  call void @use(ptr %slot)
  tail call void @use(ptr %p)
  ret void
}

define void @dynamic(i64 %n) alwaysinline {
  %buffer = alloca i8, i64 %n
  call void @use(ptr %buffer)
  ret void
}

define void @caller(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  call void @by_value(ptr byval(i64) align 8 %p)
  call void @local(ptr %p)
  call void @dynamic(i64 %n)
  br label %loop
}
