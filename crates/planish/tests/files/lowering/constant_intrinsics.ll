; passes: lower-constant-intrinsics
@global = global [10 x i8] zeroinitializer
declare void @sizes(i64, i64, i64, i64, i64, i1, i1)

define void @answers(i1 %c, ptr %unknown) {
  %local = alloca [32 x i8]
  %inside = getelementptr i8, ptr %local, i64 8
  %either = select i1 %c, ptr %inside, ptr @global
  %exact = call i64 @llvm.objectsize.i64.p0(ptr %inside, i1 false, i1 true, i1 false)
  %most = call i64 @llvm.objectsize.i64.p0(ptr %either, i1 false, i1 true, i1 false)
  %least = call i64 @llvm.objectsize.i64.p0(ptr %either, i1 true, i1 true, i1 false)
  %any = call i64 @llvm.objectsize.i64.p0(ptr %unknown, i1 false, i1 true, i1 false)
  %none = call i64 @llvm.objectsize.i64.p0(ptr %unknown, i1 true, i1 true, i1 false)
  %number = call i1 @llvm.is.constant.i32(i32 5)
  %address = call i1 @llvm.is.constant.p0(ptr @global)
  call void @sizes(i64 %exact, i64 %most, i64 %least, i64 %any, i64 %none, i1 %number, i1 %address)
  ret void
}

define void @assembly_needs_a_constant(i32 %x) {
entry:
  %is_known = call i1 @llvm.is.constant.i32(i32 %x)
  %is_unknown = xor i1 %is_known, true
  br i1 %is_unknown, label %done, label %immediate
immediate:
  call void asm sideeffect "", "i"(i32 %x)
  br label %done
done:
  ret void
}
