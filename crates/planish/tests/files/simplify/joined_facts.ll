; passes: gvn
target datalayout = "e-n8:16:32:64"
@text = constant [9 x i8] zeroinitializer
declare void @use(...)
declare double @sqrt(double)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i1 @each_way_in_is_bounded(i32 %a, i32 %b) {
entry:
  %is_small = icmp ult i32 %a, 10
  br i1 %is_small, label %join, label %other
other:
  %is_medium = icmp ult i32 %b, 100
  br i1 %is_medium, label %join, label %end
join:
  %x = phi i32 [ %a, %entry ], [ %b, %other ]
  %sure = icmp ult i32 %x, 100
  %unsure = icmp ult i32 %x, 50
  call void (...) @use(i1 %sure, i1 %unsure)
  ret i1 true
end:
  ret i1 false
}

define void @a_list_walk_never_sees_null(ptr nonnull %head) {
entry:
  br label %loop
loop:
  %node = phi ptr [ %head, %entry ], [ %next, %loop ]
  %is_set = icmp ne ptr %node, null
  call void (...) @use(i1 %is_set)
  %next = load ptr, ptr %node
  %ends = icmp eq ptr %next, null
  br i1 %ends, label %end, label %loop
end:
  ret void
}

define i64 @constants(ptr %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @text, i64 9, i1 false)
  ret i64 sub (i64 ptrtoint (ptr getelementptr (i8, ptr @text, i64 9) to i64), i64 ptrtoint (ptr @text to i64))
}

define void @only_a_root_that_cannot_fail_is_pure(double %x, double %y) {
  %square = fmul double %x, %x
  %sum = fadd double %square, 1.0
  %sure = call double @sqrt(double %sum)
  %product = fmul double %x, %y
  %unsure = call double @sqrt(double %product)
  call void (...) @use(double %sure, double %unsure)
  ret void
}
