; passes: simplifycfg
declare void @effect(i32)
declare void @exit() noreturn

define i32 @constant_branch_and_dead_loop(i32 %x) {
entry:
  br label %test
test:
  %flag = phi i1 [ false, %entry ]
  br i1 %flag, label %loop, label %done
loop:
  %i = phi i32 [ 0, %test ], [ %next, %loop ]
  %next = add i32 %i, 1
  call void @effect(i32 %next)
  %more = icmp ult i32 %next, %x
  br i1 %more, label %loop, label %done
done:
  %result = phi i32 [ %x, %test ], [ %next, %loop ]
  ret i32 %result
}

define void @nothing_follows_exit(i1 %c) {
entry:
  br i1 %c, label %leave, label %join
leave:
  call void @exit()
  call void @effect(i32 1)
  br label %join
join:
  ret void
}

define void @undefined_way_becomes_an_assumption(i1 %c, ptr %p) {
entry:
  br i1 %c, label %fine, label %undefined
undefined:
  store i32 1, ptr %p
  store i32 1, ptr null
  br label %fine
fine:
  ret void
}

define void @volatile_store_and_call_stay(i32 %x) {
  call void @effect(i32 1)
  store volatile i32 1, ptr null
  unreachable
}

; The latch passes its hints on, and the block that gathers both entries stays.
define void @loop_keeps_its_shape(i1 %c, i1 %again) {
entry:
  br i1 %c, label %side, label %preheader
side:
  call void @effect(i32 1)
  br label %preheader
preheader:
  br label %head
head:
  call void @effect(i32 2)
  br i1 %again, label %latch, label %done
latch:
  br label %head, !llvm.loop !0
done:
  ret void
}

define void @empty_cycle_with_two_entries(i1 %c) {
entry:
  br i1 %c, label %one, label %other
one:
  br label %other
other:
  br label %one
}

define ptr @address_is_taken() {
entry:
  indirectbr ptr blockaddress(@address_is_taken, %taken), [label %taken, label %other]
taken:
  ret ptr blockaddress(@address_is_taken, %other)
other:
  ret ptr null
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
