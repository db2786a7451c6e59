@targets = constant [1 x ptr] [ptr blockaddress(@control, %3)]

declare i32 @variadic(ptr, ...)
declare void @may_throw()
declare i32 @personality(...)

define { i32, i1 } @arithmetic(i32 %a, float %f, <4 x i32> %v, ptr %p) {
entry:
  %sum = add nuw nsw i32 %a, -7
  %quotient = sdiv exact i32 %sum, %a
  %bits = or disjoint i32 %quotient, 1
  %g = fmul nnan contract float %f, 2.5
  %h = fneg fast float %g
  %less = icmp samesign ult i32 %bits, %a
  %unordered = fcmp ninf ult float %g, %h
  %chosen = select nsz i1 %less, float %g, float %h
  %narrow = trunc nuw i32 %a to i8
  %"wide value" = zext nneg i8 %narrow to i64
  %frozen = freeze i64 %"wide value"
  %field = getelementptr nusw nuw { i8, [4 x i32] }, ptr %p, i64 0, i32 1, i64 %frozen
  %lanes = getelementptr i8, ptr %p, <4 x i32> %v
  %lane = extractelement <4 x i32> %v, i8 2
  %w = insertelement <4 x i32> %v, i32 %lane, i64 0
  %half = shufflevector <4 x i32> %v, <4 x i32> %w, <2 x i32> <i32 7, i32 poison>
  %pair = insertvalue { i32, i1 } poison, i32 %lane, 0
  %flag = extractvalue { i32, i1 } %pair, 1
  ret { i32, i1 } %pair
}

define void @memory(ptr %0, i64 %1) {
  %3 = alloca i32
  %4 = alloca inalloca [2 x i8], i64 %1, align 16, addrspace(5)
  %5 = load volatile i32, ptr %3, !range !0, !custom !0
  store atomic i32 %5, ptr %0 syncscope("agent") release, align 4
  %6 = load atomic i32, ptr %0 unordered, align 8
  %7 = cmpxchg weak volatile ptr %0, i32 %5, i32 %6 acq_rel monotonic
  %8 = atomicrmw umax ptr %0, i32 3 seq_cst, align 4
  fence syncscope("singlethread") acquire
  %9 = va_arg ptr %0, double
  ret void
}

define i32 @control(i32 %n, ptr %address) {
  br label %head
use:
  ret i32 %next
head:
  %i = phi i32 [ %next, %3 ], [ 0, %0 ], [ 1, %head ], [ 1, %head ]
  %j = phi i32 [ 1, %head ], [ 5, %0 ], [ %i, %3 ], [ 1, %head ]
  %next = add i32 %i, %j
  switch i32 %next, label %1 [ i32 1, label %head
                               i32 -2, label %head
                               i32 3, label %use ]
1:
  %2 = icmp eq i32 %n, 0
  br i1 %2, label %use, label %3, !prof !1
3:
  indirectbr ptr %address, [label %head, label %use]
"never reached":
  unreachable
}

define i32 @calls(ptr %f, ...) {
  %a = tail call fastcc noundef i32 %f(i8 signext 1) nounwind [ "deopt"(i32 1, ptr %f), "empty"() ]
  %b = notail call i32 (ptr, ...) @variadic(ptr nonnull %f, double 1.0)
  %c = call i32 asm sideeffect inteldialect "mov $0, $1", "=r,r"(i32 %b)
  callbr void asm "", "!i"() to label %on [label %on]
on:
  %d = musttail call i32 (ptr, ...) @variadic(ptr %f, ...)
  ret i32 %d
}

define void @landing() personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @targets]
  resume { ptr, i32 } %caught
done:
  ret void
}

define void @funclets() personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %done
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
done:
  ret void
}

!0 = !{i32 0, i32 10}
!1 = !{!"branch_weights", i32 1, i32 99}
