; passes: loop-deletion,instsimplify

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @use(i64)
declare void @fail(i64)
declare i1 @more()

define void @empty(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define i64 @sum_of_the_counter(i64 %n) {
entry:
  %enters = icmp ne i64 %n, 0
  br i1 %enters, label %preheader, label %skip
skip:
  ret i64 0
preheader:
  br label %loop
loop:
  %i = phi i64 [ 0, %preheader ], [ %next, %loop ]
  %sum = phi i64 [ 0, %preheader ], [ %total, %loop ]
  %total = add i64 %sum, %i
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret i64 %total
}

define ptr @pointer_at_the_end(ptr %p, ptr %n) {
entry:
  br label %loop
loop:
  %i = phi ptr [ %p, %entry ], [ %next, %loop ]
  %next = getelementptr inbounds i8, ptr %i, i64 12
  %more = icmp ne ptr %next, %n
  br i1 %more, label %loop, label %end
end:
  ret ptr %next
}

define void @promised_to_end(ptr %p) mustprogress {
entry:
  br label %loop
loop:
  %i = phi ptr [ %p, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %i
  %more = icmp ne ptr %next, null
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @kept_since_it_may_never_end(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi ptr [ %p, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %i
  %more = icmp ne ptr %next, null
  br i1 %more, label %loop, label %end
end:
  ret void
}

define i64 @kept_for_its_result(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %total, %loop ]
  %total = mul i64 %sum, %i
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret i64 %total
}

define void @kept_for_a_volatile_load(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load volatile i8, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @runs_once() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 1
  br i1 %more, label %loop, label %end
end:
  ret void
}
