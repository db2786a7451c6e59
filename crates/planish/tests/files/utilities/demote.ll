; passes: reg2mem
declare i32 @__gxx_personality_v0(...)

define i32 @three() {
  ret i32 3
}

; The two phis exchange their values on each trip.
define i32 @main() personality ptr @__gxx_personality_v0 {
entry:
  %trips = invoke i32 @three() to label %loop unwind label %pad
loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 0, %entry ], [ %a, %loop ]
  %left = phi i32 [ %trips, %entry ], [ %fewer, %loop ]
  %fewer = add i32 %left, -1
  %more = icmp ne i32 %fewer, 0
  br i1 %more, label %loop, label %end
end:
  ret i32 %b
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}
