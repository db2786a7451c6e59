; passes: lcssa

declare i1 @more()
declare i32 @may_throw()
declare void @use(i32)
declare i32 @personality(...)

; One phi in each exit, and one where they meet.
define i32 @two_exits() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %first = call i1 @more()
  br i1 %first, label %latch, label %early
latch:
  %next = add i32 %i, 1
  %second = call i1 @more()
  br i1 %second, label %loop, label %late
early:
  br label %end
late:
  br label %end
end:
  ret i32 %i
}

; The value passes through the exits of both loops.
define i32 @nested() {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %value = call i32 @may_throw()
  %first = call i1 @more()
  br i1 %first, label %inner, label %latch
latch:
  %second = call i1 @more()
  br i1 %second, label %outer, label %end
end:
  ret i32 %value
}

; Code after the loop unwinds to the same pad.
define void @shared_pad() personality ptr @personality {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = invoke i32 @may_throw() to label %latch unwind label %pad
latch:
  %more = call i1 @more()
  br i1 %more, label %loop, label %after
after:
  invoke void @use(i32 %next) to label %end unwind label %pad
end:
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @use(i32 %i)
  resume { ptr, i32 } %exception
}
