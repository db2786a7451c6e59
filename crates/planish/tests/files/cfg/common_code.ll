; passes: simplifycfg<hoist-common-insts;sink-common-insts>
declare void @effect(i32)
declare void @other()
declare void @report(i32) nomerge

define void @both_ends(i1 %c, ptr %p) {
entry:
  br i1 %c, label %yes, label %no
yes:
  %a = load i32, ptr %p, !range !0
  call void @other()
  %b = add nsw i32 %a, 1
  call void @effect(i32 %b)
  br label %join
no:
  %x = load i32, ptr %p
  %y = add i32 %x, 2
  call void @effect(i32 %y)
  br label %join
join:
  ret void
}

define void @must_stay_apart(i1 %c) {
entry:
  br i1 %c, label %yes, label %no
yes:
  call void @report(i32 1)
  br label %join
no:
  call void @report(i32 1)
  br label %join
join:
  ret void
}

!0 = !{i32 0, i32 9}
