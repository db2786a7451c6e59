; passes: clean-memory
declare void @reads(ptr captures(none) readonly)
declare void @borrows(ptr noalias captures(none) readonly) memory(argmem: read)
declare void @takes(ptr byval([32 x i8]) align 1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
@text = constant [4 x i8] c"abcd"

define void @a_chain(ptr noalias %to, ptr %from) {
  %middle = alloca [32 x i8]
  %part = getelementptr i8, ptr %middle, i64 8
  call void @llvm.memcpy.p0.p0.i64(ptr %middle, ptr align 16 %from, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %part, i64 16, i1 false)
  ret void
}

define void @kept_in_a_swap(ptr noalias %a, ptr noalias %b) {
  %middle = alloca [32 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %middle, ptr %a, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %middle, i64 32, i1 false)
  ret void
}

define void @known_contents(ptr %a, ptr noalias %b, ptr noalias %c) {
  %blank = alloca [32 x i8]
  call void @llvm.memset.p0.i64(ptr %a, i8 7, i64 64, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %b, ptr %a, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %blank, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %c, i64 32, i1 true)
  ret void
}

define void @callees_see_the_original(ptr %p) {
  %lent = alloca [32 x i8], align 1
  %given = alloca [32 x i8], align 1
  %constant = alloca [4 x i8], align 1
  call void @llvm.memcpy.p0.p0.i64(ptr %constant, ptr @text, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %lent, ptr %p, i64 32, i1 false)
  call void @borrows(ptr %lent)
  call void @llvm.memcpy.p0.p0.i64(ptr %given, ptr %p, i64 32, i1 false)
  call void @takes(ptr %given)
  call void @reads(ptr %constant)
  ret void
}
