; passes: simplifycfg
declare void @effect()
declare i32 @lane() convergent speculatable willreturn nounwind memory(none)

define i32 @diamond(i1 %c, i32 %x, ptr dereferenceable(4) align 4 %p) {
entry:
  br i1 %c, label %yes, label %no, !prof !0
yes:
  %sum = add i32 %x, 1
  br label %join
no:
  %loaded = load i32, ptr %p, !noundef !{}
  br label %join
join:
  %result = phi i32 [ %sum, %yes ], [ %loaded, %no ]
  ret i32 %result
}

define i32 @unsafe_arms_stay(i1 %c, i1 %d, i1 %e, i32 %x, ptr %p) {
entry:
  br i1 %c, label %divide, label %second
divide:
  %quotient = udiv i32 1, %x
  br label %second
second:
  %a = phi i32 [ %quotient, %divide ], [ 0, %entry ]
  br i1 %d, label %load, label %third
load:
  %loaded = load i32, ptr %p
  br label %third
third:
  %b = phi i32 [ %loaded, %load ], [ %a, %second ]
  br i1 %e, label %together, label %done
together:
  %lane = call i32 @lane()
  br label %done
done:
  %result = phi i32 [ %lane, %together ], [ %b, %third ]
  ret i32 %result
}

define i32 @predictable_branch_stays(i1 %c, i32 %x) {
entry:
  br i1 %c, label %rare, label %join, !prof !1
rare:
  %product = mul i32 %x, %x
  br label %join
join:
  %result = phi i32 [ %product, %rare ], [ %x, %entry ]
  ret i32 %result
}

define void @two_tests_one_target(i32 %x, i32 %y) {
entry:
  %first = icmp sgt i32 %x, 0
  br i1 %first, label %next, label %done, !prof !0
next:
  %second = icmp sgt i32 %y, 0
  br i1 %second, label %done, label %act
act:
  call void @effect()
  br label %done
done:
  ret void
}

!0 = !{!"branch_weights", i32 3, i32 5}
!1 = !{!"branch_weights", i32 1, i32 2000}

; Each address lies in the object, but may be poison.
define i32 @address_with_a_broken_flag(i1 %c, ptr dereferenceable(16) align 4 %p) {
entry:
  %far = getelementptr i8, ptr %p, i64 12
  br i1 %c, label %read, label %join
read:
  %near = getelementptr nuw i8, ptr %far, i64 -4
  %x = load i32, ptr %near, align 4
  br label %join
join:
  %r = phi i32 [ %x, %read ], [ 0, %entry ]
  ret i32 %r
}

define i32 @address_chosen_by_poison(i1 %c, i1 %d, ptr dereferenceable(4) align 4 %p, ptr dereferenceable(4) align 4 %q) {
entry:
  %either = select i1 %d, ptr %p, ptr %q
  br i1 %c, label %read, label %join
read:
  %x = load i32, ptr %either, align 4
  br label %join
join:
  %r = phi i32 [ %x, %read ], [ 0, %entry ]
  ret i32 %r
}
