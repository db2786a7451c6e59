; passes: inline
; The intrinsic becomes a call, which inside the funclet would need a bundle that it does not have.

declare i32 @__CxxFrameHandler3(...)
declare void @may_throw()

define internal void @let_go(ptr %object) {
  call void @llvm.objc.release(ptr %object)
  ret void
}

define void @caller(ptr %object) personality ptr @__CxxFrameHandler3 {
  invoke void @may_throw() to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  call void @let_go(ptr %object) [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
done:
  ret void
}
