; passes: ipsccp,deadargelim
; @local loses its constant, its unused and its merely recursive parameter, and its result. The others keep theirs.
@global = global i32 0
@address = global ptr @taken

define internal noundef i32 @local(ptr %constant, i32 %unused, i32 returned %varies, i32 %passed_on) memory(argmem: write) {
  store i32 %varies, ptr %constant
  %done = icmp eq i32 %varies, 0
  br i1 %done, label %exit, label %recurse
recurse:
  call i32 @local(ptr %constant, i32 0, i32 0, i32 %passed_on)
  br label %exit
exit:
  ret i32 %varies
}

define internal void @taken(i32 %unused) { ret void }
define internal void @tail_called(i32 %unused) { ret void }

define void @caller(i32 %x) {
  call noundef i32 @local(ptr @global, i32 %x, i32 %x, i32 %x), !range !{i32 0, i32 9}
  call void @taken(i32 1)
  musttail call void @tail_called(i32 %x)
  ret void
}
