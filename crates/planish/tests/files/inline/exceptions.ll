; passes: inline
; Calls in the copy unwind to the invoke's pad, its pads gain that pad's clauses, and its resume goes on there.
@kind = external constant ptr
declare i32 @personality(...)
declare void @may_throw(i32)
declare void @quiet() nounwind

define i32 @callee(i32 %x) personality ptr @personality {
  call void @may_throw(i32 1)
  call void @quiet()
  invoke void @may_throw(i32 2) to label %done unwind label %cleanup
done:
  ret i32 %x
cleanup:
  %inner = landingpad { ptr, i32 } cleanup
  call void @quiet()
  resume { ptr, i32 } %inner
}

define i32 @caller(i32 %x) personality ptr @personality {
entry:
  invoke void @may_throw(i32 0) to label %next unwind label %pad
next:
  %result = invoke i32 @callee(i32 %x) to label %done unwind label %pad
done:
  ret i32 %result
pad:
  %stage = phi i32 [ 10, %entry ], [ 20, %next ]
  %outer = landingpad { ptr, i32 } catch ptr @kind
  %selector = extractvalue { ptr, i32 } %outer, 1
  %sum = add i32 %stage, %selector
  ret i32 %sum
}
