; passes: sroa
declare void @effect()

; `%other` has just been read, so it can be read again whatever the condition.
define i32 @maximum(i32 %x, ptr %other) {
  %local = alloca i32
  store i32 %x, ptr %local
  %y = load i32, ptr %other
  %less = icmp slt i32 %x, %y
  %larger = select i1 %less, ptr %other, ptr %local
  %v = load i32, ptr %larger
  ret i32 %v
}

define i32 @may_be_invalid(i1 %c, ptr %other) {
  %local = alloca i32
  store i32 1, ptr %local
  %chosen = select i1 %c, ptr %other, ptr %local
  %v = load i32, ptr %chosen
  ret i32 %v
}

define i32 @field_of_either(i1 %c, i32 %x, ptr %other) {
entry:
  %local = alloca [2 x i32]
  %second = getelementptr i8, ptr %local, i64 4
  store i32 %x, ptr %second
  br i1 %c, label %far, label %join
far:
  br label %join
join:
  %chosen = phi ptr [ %local, %entry ], [ %other, %far ]
  %field = getelementptr i8, ptr %chosen, i64 4
  %v = load i32, ptr %field
  ret i32 %v
}

define i32 @written_in_between(i1 %c, ptr %other) {
entry:
  %local = alloca i32
  store i32 1, ptr %local
  br i1 %c, label %far, label %join
far:
  br label %join
join:
  %chosen = phi ptr [ %local, %entry ], [ %other, %far ]
  call void @effect()
  %v = load i32, ptr %chosen
  ret i32 %v
}
