declare void @g()
declare i32 @p(...)

;; error: must unwind to an exception pad
define void @f() personality ptr @p { invoke void @g() to label %a unwind label %b  a: ret void  b: ret void }
;; error: to have a personality
define void @f() { resume i8 0 }
;; error: only by the unwind edge
define void @f() personality ptr @p { br label %a  a: landingpad i8 cleanup  ret void }
;; error: a clause or `cleanup`
define void @f() personality ptr @p { ret void  a: landingpad i8  ret void }
;; error: must have one type
define void @f() personality ptr @p { ret void  a: landingpad i8 cleanup  resume i16 0 }
;; error: first instruction after the phis
define void @f() personality ptr @p { ret void  a: call void @g()  cleanuppad within none []  unreachable }
;; error: only by unwinding
define void @f() personality ptr @p { br label %a  a: cleanuppad within none []  unreachable }
;; error: must return from a `catchpad`
define void @f() personality ptr @p { ret void  a: %c = cleanuppad within none []  catchret from %c to label %b  b: ret void }
;; error: must start with `catchpad`
define void @f() personality ptr @p { ret void  a: catchswitch within none [label %b] unwind to caller  b: ret void }
;; valid
define void @f() personality ptr @p {
  invoke void @g() to label %done unwind label %dispatch
dispatch: %s = catchswitch within none [label %catch] unwind label %outer
catch: %c = catchpad within %s []
  invoke void @g() ["funclet"(token %c)] to label %leave unwind label %inner
leave: catchret from %c to label %done
inner: %i = cleanuppad within %c []  cleanupret from %i unwind label %outer
outer: %o = cleanuppad within none []  cleanupret from %o unwind to caller
done: call ptr @llvm.objc.retain(ptr null)  ret void
}
;; error: to where its `catchswitch` does
define void @f() personality ptr @p {
  invoke void @g() to label %done unwind label %dispatch
dispatch: %s = catchswitch within none [label %catch] unwind label %outer
catch: %c = catchpad within %s []
  invoke void @g() ["funclet"(token %c)] to label %done unwind label %inner
inner: %i = cleanuppad within %c []  cleanupret from %i unwind to caller
outer: cleanuppad within none []  unreachable
done: unreachable
}
;; error: must go to one place
define void @f() personality ptr @p {
  ret void
a: %a.pad = cleanuppad within none []
  invoke void @g() ["funclet"(token %a.pad)] to label %end unwind label %b
end: cleanupret from %a.pad unwind to caller
b: cleanuppad within none []  unreachable
}
;; error: each other's exceptions
define void @f() personality ptr @p {
  ret void
a: %a.pad = cleanuppad within none []  cleanupret from %a.pad unwind label %b
b: %b.pad = cleanuppad within none []  cleanupret from %b.pad unwind label %a
}
;; error: raised within it
define void @f() personality ptr @p { ret void  a: %c = cleanuppad within none []  cleanupret from %c unwind label %a }
;; error: can enter only one pad
define void @f() personality ptr @p {
  ret void
a: %outer = cleanuppad within none []  invoke void @g() to label %end unwind label %b
b: cleanuppad within %outer []  unreachable
end: unreachable
}
;; error: within itself
define void @f() personality ptr @p { ret void  a: %c = cleanuppad within %c []  unreachable }
;; error: needs a "funclet" bundle
declare i32 @__CxxFrameHandler3(...)
define void @f() personality ptr @__CxxFrameHandler3 {
  invoke void @g() to label %done unwind label %a
a: cleanuppad within none []  call ptr @llvm.objc.retain(ptr null)  unreachable
done: ret void
}
