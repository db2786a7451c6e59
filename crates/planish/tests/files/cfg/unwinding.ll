; passes: simplifycfg
declare void @may_throw()
declare void @cannot_throw() nounwind
declare i32 @__gxx_personality_v0(...)
declare i32 @__CxxFrameHandler3(...)
declare i32 @__C_specific_handler(...)

; The first handler is not needed by its invoke, and the second only passes the exception on.
define void @needless_handlers() personality ptr @__gxx_personality_v0 {
entry:
  %local = alloca i32
  invoke void @cannot_throw() to label %second unwind label %real
second:
  invoke void @may_throw() to label %third unwind label %empty
third:
  invoke void @may_throw() to label %done unwind label %real
done:
  ret void
real:
  %caught = landingpad { ptr, i32 } cleanup
  %caught.object = extractvalue { ptr, i32 } %caught, 0
  %caught.kind = extractvalue { ptr, i32 } %caught, 1
  call void @cannot_throw()
  br label %leave
empty:
  %passed = landingpad { ptr, i32 } cleanup
  %passed.object = extractvalue { ptr, i32 } %passed, 0
  %passed.kind = extractvalue { ptr, i32 } %passed, 1
  br label %leave
leave:
  %object = phi ptr [ %caught.object, %real ], [ %passed.object, %empty ]
  %kind = phi i32 [ %caught.kind, %real ], [ %passed.kind, %empty ]
  call void @llvm.lifetime.end.p0(ptr %local)
  %half = insertvalue { ptr, i32 } poison, ptr %object, 0
  %whole = insertvalue { ptr, i32 } %half, i32 %kind, 1
  resume { ptr, i32 } %whole
}

define void @empty_funclet() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @may_throw() to label %done unwind label %empty
done:
  ret void
empty:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
}

define void @faults_are_caught() personality ptr @__C_specific_handler {
entry:
  invoke void @cannot_throw() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null]
  catchret from %pad to label %done
done:
  ret void
}
