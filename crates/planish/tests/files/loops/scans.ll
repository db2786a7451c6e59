; passes: loop-idiom,instsimplify

@text = constant [5 x i8] c"abc\00\00"

define i32 @width(i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %x, %entry ], [ %next, %loop ]
  %count = phi i32 [ 0, %entry ], [ %counted, %loop ]
  %counted = add i32 %count, 1
  %next = lshr i8 %i, 1
  %more = icmp ne i8 %next, 0
  br i1 %more, label %loop, label %end
end:
  ret i32 %counted
}

define i32 @groups_of_three(i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %x, %entry ], [ %next, %loop ]
  %count = phi i32 [ 0, %entry ], [ %counted, %loop ]
  %counted = add i32 %count, 1
  %next = lshr i8 %i, 3
  %more = icmp ugt i8 %i, 7
  br i1 %more, label %loop, label %end
end:
  ret i32 %counted
}

define i32 @shifted_out(i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %x, %entry ], [ %next, %loop ]
  %count = phi i32 [ 0, %entry ], [ %counted, %loop ]
  %counted = add i32 %count, 1
  %next = shl i8 %i, 1
  %more = icmp ne i8 %next, 0
  br i1 %more, label %loop, label %end
end:
  ret i32 %counted
}

define i32 @ones(i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %x, %entry ], [ %next, %loop ]
  %count = phi i32 [ 0, %entry ], [ %counted, %loop ]
  %counted = add i32 %count, 1
  %less = add i8 %i, -1
  %next = and i8 %less, %i
  %more = icmp ne i8 %next, 0
  br i1 %more, label %loop, label %end
end:
  ret i32 %counted
}

define i32 @not_down_to_any_bound(i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %x, %entry ], [ %next, %loop ]
  %count = phi i32 [ 0, %entry ], [ %counted, %loop ]
  %counted = add i32 %count, 1
  %next = lshr i8 %i, 1
  %more = icmp ugt i8 %i, 5
  br i1 %more, label %loop, label %end
end:
  ret i32 %counted
}

define i32 @length(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi ptr [ %p, %entry ], [ %next, %loop ]
  %count = phi i32 [ 0, %entry ], [ %counted, %loop ]
  %counted = add i32 %count, 1
  %byte = load i8, ptr %i
  %next = getelementptr i8, ptr %i, i64 1
  %more = icmp ne i8 %byte, 0
  br i1 %more, label %loop, label %end
end:
  ret i32 %counted
}

define i32 @not_every_other_byte(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi ptr [ %p, %entry ], [ %next, %loop ]
  %count = phi i32 [ 0, %entry ], [ %counted, %loop ]
  %counted = add i32 %count, 1
  %byte = load i8, ptr %i
  %next = getelementptr i8, ptr %i, i64 2
  %more = icmp ne i8 %byte, 0
  br i1 %more, label %loop, label %end
end:
  ret i32 %counted
}

define i32 @main() {
  %got.0 = call i32 @width(i8 0)
  %right.0 = icmp eq i32 %got.0, 1
  %all.0 = and i1 true, %right.0
  %got.1 = call i32 @width(i8 1)
  %right.1 = icmp eq i32 %got.1, 1
  %all.1 = and i1 %all.0, %right.1
  %got.2 = call i32 @width(i8 5)
  %right.2 = icmp eq i32 %got.2, 3
  %all.2 = and i1 %all.1, %right.2
  %got.3 = call i32 @width(i8 -128)
  %right.3 = icmp eq i32 %got.3, 8
  %all.3 = and i1 %all.2, %right.3
  %got.4 = call i32 @groups_of_three(i8 7)
  %right.4 = icmp eq i32 %got.4, 1
  %all.4 = and i1 %all.3, %right.4
  %got.5 = call i32 @groups_of_three(i8 8)
  %right.5 = icmp eq i32 %got.5, 2
  %all.5 = and i1 %all.4, %right.5
  %got.6 = call i32 @groups_of_three(i8 63)
  %right.6 = icmp eq i32 %got.6, 2
  %all.6 = and i1 %all.5, %right.6
  %got.7 = call i32 @groups_of_three(i8 64)
  %right.7 = icmp eq i32 %got.7, 3
  %all.7 = and i1 %all.6, %right.7
  %got.8 = call i32 @shifted_out(i8 0)
  %right.8 = icmp eq i32 %got.8, 1
  %all.8 = and i1 %all.7, %right.8
  %got.9 = call i32 @shifted_out(i8 1)
  %right.9 = icmp eq i32 %got.9, 8
  %all.9 = and i1 %all.8, %right.9
  %got.10 = call i32 @shifted_out(i8 96)
  %right.10 = icmp eq i32 %got.10, 3
  %all.10 = and i1 %all.9, %right.10
  %got.11 = call i32 @ones(i8 0)
  %right.11 = icmp eq i32 %got.11, 1
  %all.11 = and i1 %all.10, %right.11
  %got.12 = call i32 @ones(i8 4)
  %right.12 = icmp eq i32 %got.12, 1
  %all.12 = and i1 %all.11, %right.12
  %got.13 = call i32 @ones(i8 -1)
  %right.13 = icmp eq i32 %got.13, 8
  %all.13 = and i1 %all.12, %right.13
  %got.14 = call i32 @not_down_to_any_bound(i8 5)
  %right.14 = icmp eq i32 %got.14, 1
  %all.14 = and i1 %all.13, %right.14
  %got.15 = call i32 @not_down_to_any_bound(i8 6)
  %right.15 = icmp eq i32 %got.15, 2
  %all.15 = and i1 %all.14, %right.15
  %got.16 = call i32 @length(ptr @text)
  %right.16 = icmp eq i32 %got.16, 4
  %all.16 = and i1 %all.15, %right.16
  %got.17 = call i32 @not_every_other_byte(ptr @text)
  %right.17 = icmp eq i32 %got.17, 3
  %all.17 = and i1 %all.16, %right.17
  %status = select i1 %all.17, i32 0, i32 1
  ret i32 %status
}
