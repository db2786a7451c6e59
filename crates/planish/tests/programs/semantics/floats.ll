; NaNs, signed zeros, and strict floating point.
target datalayout = "e-i64:64-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"

declare double @sqrt(double)

define double @adding_zero_changes_negative_zero(double %x) {
  ; has: fadd
  %sum = fadd double %x, 0.0
  ret double %sum
}

define double @infinity_minus_itself_is_no_zero(double %x) {
  ; has: fsub
  %difference = fsub double %x, %x
  ret double %difference
}

define i1 @nan_differs_from_itself(double %x) {
  ; has: fcmp
  %same = fcmp oeq double %x, %x
  ret i1 %same
}

define double @equal_to_zero_may_be_negative(double %x) {
  ; has: ret double %x
entry:
  %is_zero = fcmp oeq double %x, 0.0
  br i1 %is_zero, label %zero, label %other
zero:
  ret double %x
other:
  unreachable
}

define double @a_sum_keeps_its_order(ptr %p, i64 %n) {
  ; lacks: fadd <
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi double [ 0.0, %entry ], [ %total, %loop ]
  %at = getelementptr inbounds double, ptr %p, i64 %i
  %x = load double, ptr %at
  %total = fadd double %sum, %x
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret double %total
}

define double @strict_operations_round_and_trap_at_run_time() strictfp {
  ; has: constrained.fdiv
  ; has: @sqrt(
  %unused = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 0.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %root = call double @sqrt(double 2.0) strictfp
  ret double %root
}
