; Builds lists in the heap of collector.cpp, which moves them whenever it is full.
@kept_name = private constant [5 x i8] c"kept\00"

declare ptr @new_cell(i64, i64)

; The list 1, 2, ..., length.
define internal ptr @count_to(i64 %length, i64 %throws_at) gc "shadow-stack" {
entry:
  %list = alloca ptr
  call void @llvm.gcroot(ptr %list, ptr null)
  store ptr null, ptr %list
  br label %grow
grow:
  %value = phi i64 [ %length, %entry ], [ %smaller, %grow ]
  %cell = call ptr @new_cell(i64 %value, i64 %throws_at)
  %rest = load ptr, ptr %list
  %link = getelementptr i8, ptr %cell, i64 8
  store ptr %rest, ptr %link
  store ptr %cell, ptr %list
  %smaller = add i64 %value, -1
  %more = icmp ne i64 %smaller, 0
  br i1 %more, label %grow, label %done
done:
  ret ptr %cell
}

define internal i64 @sum(ptr %list) {
entry:
  br label %add
add:
  %cell = phi ptr [ %list, %entry ], [ %next, %add ]
  %before = phi i64 [ 0, %entry ], [ %total, %add ]
  %value = load i64, ptr %cell
  %total = add i64 %before, %value
  %link = getelementptr i8, ptr %cell, i64 8
  %next = load ptr, ptr %link
  %more = icmp ne ptr %next, null
  br i1 %more, label %add, label %done
done:
  ret i64 %total
}

; Keeps the first and the last of eleven lists. `%latest` is a root before anything is stored in it.
define i64 @sum_of_lists(i64 %length, i64 %throws_at) gc "shadow-stack" {
entry:
  %latest = alloca ptr
  %kept = alloca ptr
  call void @llvm.gcroot(ptr %latest, ptr null)
  call void @llvm.gcroot(ptr %kept, ptr @kept_name)
  %first = call ptr @count_to(i64 %length, i64 %throws_at)
  store ptr %first, ptr %kept
  br label %churn
churn:
  %round = phi i64 [ 1, %entry ], [ %next_round, %churn ]
  %list = call ptr @count_to(i64 %length, i64 %throws_at)
  store ptr %list, ptr %latest
  %next_round = add i64 %round, 1
  %more = icmp ult i64 %round, 10
  br i1 %more, label %churn, label %done
done:
  %old = load ptr, ptr %kept
  %new = load ptr, ptr %latest
  %old_sum = call i64 @sum(ptr %old)
  %new_sum = call i64 @sum(ptr %new)
  %both = add i64 %old_sum, %new_sum
  ret i64 %both
}
