@type = external constant ptr

declare i32 @personality(...)
declare i32 @__CxxFrameHandler3(...)
declare fastcc i32 @may_throw(i32)

define i32 @tables(i32 %x) personality ptr @personality {
  %result = invoke fastcc noundef i32 @may_throw(i32 signext %x) cold to label %fine unwind label %pad
fine:
  ret i32 %result
pad:
  %thrown = landingpad { ptr, i32 } cleanup catch ptr @type filter [1 x ptr] [ptr @type] filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %thrown
}

define void @funclets() personality ptr @__CxxFrameHandler3 {
  invoke fastcc i32 @may_throw(i32 0) to label %done unwind label %inner
inner:
  %inner_switch = catchswitch within none [label %first, label %second] unwind label %tidy
second:
  %second_pad = catchpad within %inner_switch []
  catchret from %second_pad to label %done
first:
  %first_pad = catchpad within %inner_switch [ptr @type, i32 64, ptr null]
  call fastcc i32 @may_throw(i32 1) [ "funclet"(token %first_pad) ]
  catchret from %first_pad to label %done
tidy:
  %tidy_pad = cleanuppad within none [i32 1]
  cleanupret from %tidy_pad unwind label %outer
outer:
  %outer_switch = catchswitch within none [label %last] unwind to caller
last:
  %last_pad = catchpad within %outer_switch []
  invoke fastcc i32 @may_throw(i32 2) [ "funclet"(token %last_pad) ] to label %stop unwind label %nested
nested:
  %nested_pad = cleanuppad within %last_pad []
  cleanupret from %nested_pad unwind to caller
stop:
  unreachable
done:
  ret void
}
