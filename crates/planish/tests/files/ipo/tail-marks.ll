; passes: tailcallelim
; Only calls that cannot reach the frame are marked.
declare void @other()
declare void @keep(ptr)
declare void @read(ptr captures(none))

define void @f() {
  %slot = alloca i32
  call void @other()
  call void @read(ptr %slot)
  call void @other()
  call void @keep(ptr %slot)
  call void @other()
  ret void
}
