; passes: nvptx-lower-aggr-copies

@text = global [321 x i8] zeroinitializer, align 16

declare i32 @puts(ptr)

define void @straight(ptr %to, ptr %from, i8 %byte) {
  call void @llvm.memset.p0.i32(ptr align 16 %to, i8 %byte, i32 19, i1 true)
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %to, ptr align 8 %from, i64 10, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 0, i1 false)
  ret void
}

define void @with_a_constant_tail(ptr %to) {
  call void @llvm.memset.p0.i64(ptr align 16 %to, i8 46, i64 306, i1 false)
  ret void
}

define void @with_a_variable_tail(ptr %to, ptr %from, i32 %length) {
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %to, ptr align 4 %from, i32 %length, i1 false)
  ret void
}

define void @overlapping(ptr %to, ptr %from, i64 %words) {
  %length = shl i64 %words, 2
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 %length, i1 false)
  ret void
}

define void @large_aggregate(ptr %to, ptr %from) {
  %whole = load [40 x i32], ptr %from
  store [40 x i32] %whole, ptr %to
  %changed_meanwhile = load [40 x i32], ptr %from
  store i8 33, ptr %from
  store [40 x i32] %changed_meanwhile, ptr %to
  ret void
}

@alphabet = constant [26 x i8] c"abcdefghijklmnopqrstuvwxyz", align 8

define i32 @main() {
  call void @with_a_constant_tail(ptr @text)
  call void @straight(ptr @text, ptr @alphabet, i8 45)
  %at.24 = getelementptr i8, ptr @text, i64 24
  %at.32 = getelementptr i8, ptr @text, i64 32
  call void @with_a_variable_tail(ptr %at.24, ptr @alphabet, i32 23)
  call void @with_a_variable_tail(ptr @text, ptr %at.32, i32 0)
  call void @overlapping(ptr %at.32, ptr %at.24, i64 7)
  call i32 @puts(ptr @text)
  call void @overlapping(ptr %at.24, ptr %at.32, i64 5)
  call void @large_aggregate(ptr %at.32, ptr %at.24)
  call i32 @puts(ptr @text)
  ret i32 0
}
