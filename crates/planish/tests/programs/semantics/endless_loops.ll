; A loop that may not end stays, unless it must make progress.
target datalayout = "e-i64:64-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"

define void @spins() {
  ; has: br label
  ; lacks: unreachable
entry:
  br label %loop
loop:
  br label %loop
}

define internal void @may_step_over_its_end(i32 %end) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @a_call_that_may_not_return_stays(i32 %end) {
  ; has: @may_step_over_its_end(
  call void @may_step_over_its_end(i32 %end)
  ret void
}

define void @may_wrap_before_its_end(i8 %end) {
  ; has: br i1
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ule i8 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @an_inner_loop_need_not_end(ptr %p) {
  ; has: load ptr
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br label %inner
inner:
  %node = phi ptr [ %p, %outer ], [ %link, %inner ]
  %link = load ptr, ptr %node
  %is_last = icmp eq ptr %link, null
  br i1 %is_last, label %latch, label %inner
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %outer, label %done, !llvm.loop !0
done:
  ret void
}

define void @recurs_for_ever() {
  ; lacks: unreachable
  call void @recurs_for_ever()
  ret void
}

define void @waits_for_another_thread(ptr %flag) mustprogress {
  ; has: load atomic
  ; has: br i1
entry:
  br label %loop
loop:
  %seen = load atomic i8, ptr %flag monotonic, align 1
  %is_clear = icmp eq i8 %seen, 0
  br i1 %is_clear, label %loop, label %done
done:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}
