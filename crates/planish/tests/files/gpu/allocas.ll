; passes: alloca-hoisting

declare void @keep(ptr)

define void @f(i1 %again, i64 %n) {
entry:
  br label %once
once:
  %before_the_loop = alloca i32
  %variable_size = alloca i32, i64 %n
  call void @keep(ptr %before_the_loop)
  br label %loop
loop:
  %previous = phi ptr [ null, %once ], [ %outlives_its_trip, %loop ]
  %for_one_trip = alloca i32
  %outlives_its_trip = alloca ptr
  %escapes = alloca i32
  store i32 1, ptr %for_one_trip
  call void @keep(ptr %escapes)
  br i1 %again, label %loop, label %exit
exit:
  %after_the_loop = alloca i32
  call void @keep(ptr %after_the_loop)
  ret void
}
