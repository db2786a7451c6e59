; passes: simplifycfg<hoist-common-insts>
declare void @may_throw(i32)
declare void @terminate(ptr) noreturn nounwind
declare void @fail(i32) noreturn
declare i32 @__gxx_personality_v0(...)

define void @handlers() personality ptr @__gxx_personality_v0 {
entry:
  invoke void @may_throw(i32 1) to label %second unwind label %one
second:
  invoke void @may_throw(i32 2) to label %done unwind label %other
done:
  ret void
one:
  %a = landingpad { ptr, i32 } catch ptr null
  %a.object = extractvalue { ptr, i32 } %a, 0
  call void @terminate(ptr %a.object)
  unreachable
other:
  %b = landingpad { ptr, i32 } catch ptr null
  %b.object = extractvalue { ptr, i32 } %b, 0
  call void @terminate(ptr %b.object)
  unreachable
}

define void @only_equal_failures(i32 %x) {
entry:
  switch i32 %x, label %done [ i32 0, label %a  i32 5, label %b  i32 9, label %c ]
a:
  call void @fail(i32 1)
  unreachable
b:
  call void @fail(i32 2)
  unreachable
c:
  call void @fail(i32 1)
  unreachable
done:
  ret void
}

define i32 @equal_returns(i1 %c, i1 %d, i32 %x) {
entry:
  br i1 %c, label %one, label %second
second:
  call void @may_throw(i32 1)
  br i1 %d, label %other, label %different
one:
  ret i32 %x
other:
  ret i32 %x
different:
  ret i32 0
}
