; Calls that are more than their callee's code.
target datalayout = "e-i64:64-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"

declare void @use(ptr)
declare i32 @setjmp(ptr) returns_twice
declare i32 @next(i32)
declare void @barrier() convergent nounwind willreturn
declare i32 @vote(i1) convergent nounwind willreturn memory(none)
declare i32 @personality(...)

define weak i32 @weak_answer() {
  ret i32 42
}

@weak_constant = weak constant i32 42

define i32 @weak_definitions_may_be_replaced() {
  ; has: @weak_answer()
  ; has: load i32, ptr @weak_constant
  %a = call i32 @weak_answer()
  %b = load i32, ptr @weak_constant
  %sum = add i32 %a, %b
  ret i32 %sum
}

define linkonce_odr void @perhaps_less_optimised_elsewhere(ptr %p) noinline {
  ret void
}

define void @a_replaceable_body_proves_nothing(ptr %p) {
  ; has: @perhaps_less_optimised_elsewhere(ptr %p)
  call void @perhaps_less_optimised_elsewhere(ptr %p)
  ret void
}

define internal void @scribbles(ptr byval(i32) %copy) {
  store i32 9, ptr %copy
  call void @use(ptr %copy)
  ret void
}

define void @by_value_is_a_copy(ptr %original) {
  ; lacks: store i32 9, ptr %original
  ; lacks: @use(ptr %original)
  call void @scribbles(ptr byval(i32) %original)
  ret void
}

@place = global [4 x i64] zeroinitializer
declare void @reads_place_and_fills(ptr sret([4 x i64]) captures(none)) nounwind willreturn

define void @a_result_is_not_built_where_the_callee_can_see_it() {
  ; lacks: ) @place)
  ; has: alloca
  %result = alloca [4 x i64]
  call void @reads_place_and_fills(ptr sret([4 x i64]) %result)
  call void @llvm.memcpy.p0.p0.i64(ptr @place, ptr %result, i64 32, i1 false)
  ret void
}

define internal i32 @jumps(i32 %x) noinline {
  %result = musttail call i32 @next(i32 %x)
  ret i32 %result
}

define i32 @must_tail_stays(i32 %unused) {
  ; has: musttail call i32 @jumps(
  %result = musttail call i32 @jumps(i32 1)
  ret i32 %result
}

define internal void @uses_much_stack(i64 %n) alwaysinline {
  %buffer = alloca i8, i64 %n
  call void @use(ptr %buffer)
  ret void
}

define void @an_inlined_frame_is_freed_in_each_iteration(i64 %n) {
  ; has: llvm.stackrestore
entry:
  br label %loop
loop:
  call void @uses_much_stack(i64 %n)
  br label %loop
}

define internal i32 @sets_a_jump(ptr %buffer) {
  %again = call i32 @setjmp(ptr %buffer)
  ret i32 %again
}

define i32 @a_frame_that_is_jumped_to_stays(ptr %buffer) {
  ; has: @sets_a_jump(
  %again = call i32 @sets_a_jump(ptr %buffer)
  ret i32 %again
}

define void @no_tail_call_after_setjmp(ptr %buffer) {
  ; lacks: tail call void @use
  %again = call i32 @setjmp(ptr %buffer)
  call void @use(ptr %buffer)
  ret void
}

define internal void @cleans_up() alwaysinline personality ptr @personality {
entry:
  invoke void @use(ptr null) to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @use(ptr @place)
  resume { ptr, i32 } %exception
done:
  ret void
}

define i32 @an_inlined_cleanup_goes_on_to_the_handler() personality ptr @personality {
  ; has: catch ptr null
  ; has: @use(ptr @place)
  ; lacks: resume
entry:
  invoke void @cleans_up() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  ret i32 1
done:
  ret i32 0
}

define void @a_barrier_is_not_unswitched_or_given_a_remainder(i1 %c, i32 %n) convergent {
  ; lacks: and i32 %n
  ; has: br i1 %c, label %then, label %latch
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @barrier()
  br i1 %c, label %then, label %latch
then:
  call void @use(ptr null)
  br label %latch
latch:
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @votes_of_different_threads_are_not_merged(i1 %c, i1 %ballot) convergent {
  ; has: %all =
  ; has: %some =
entry:
  %all = call i32 @vote(i1 %ballot)
  br i1 %c, label %then, label %done
then:
  %some = call i32 @vote(i1 %ballot)
  %sum = add i32 %all, %some
  ret i32 %sum
done:
  ret i32 %all
}
