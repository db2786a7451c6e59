; Old forms that LLVM 22 upgrades too, so that it can judge the result.

%pair = type { i32, i1 }

declare void @llvm.lifetime.start.p0i8(i64, i8*)
declare void @llvm.lifetime.end.p0(i64, ptr)
declare <2 x i32> @llvm.masked.load.v2i32.p0(ptr, i32, <2 x i1>, <2 x i32>)
declare void @llvm.masked.scatter.v2i32.v2p0(<2 x i32>, <2 x ptr>, i32, <2 x i1>)
declare <2 x i32> @llvm.experimental.vector.splice.v2i32(<2 x i32>, <2 x i32>, i32)
declare <2 x i32> @llvm.experimental.vector.reverse.v2i32(<2 x i32>)
declare i32 @llvm.ctlz.i32(i32)
declare i32 @llvm.objectsize.i32.p0(ptr, i1)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i32, i1)
declare void @llvm.memset.p0i8.i32(i8* nocapture, i8, i32, i1) argmemonly
declare void @llvm.var.annotation(ptr, ptr, ptr, i32)
declare void @llvm.va_end(ptr)
declare i32 @llvm.flt.rounds()
declare %pair @llvm.sadd.with.overflow.i32(i32, i32)
declare void @llvm.dbg.declare(metadata, metadata, metadata)
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.dbg.addr(metadata, metadata, metadata)
declare i32 @length(i8* nocapture readonly) argmemonly readonly

define i32 @f(ptr %p, <2 x i1> %mask, <2 x ptr> %pointers, i32 %n) !dbg !6 {
  %slot = alloca i32
  %bytes = bitcast i32* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* nonnull %bytes)
  call void @llvm.lifetime.end.p0(i64 4, ptr %p)
  call void @llvm.dbg.declare(metadata ptr %slot, metadata !7, metadata !DIExpression()), !dbg !8
  call void @llvm.dbg.addr(metadata ptr %p, metadata !7, metadata !DIExpression()), !dbg !8
  call void @llvm.dbg.value(metadata i32 7, metadata !7, metadata !DIExpression()), !dbg !8
  call void @llvm.dbg.value(metadata !DIArgList(i32 %n, i32 1), metadata !7, metadata !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value)), !dbg !8
  %loaded = tail call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %p, i32 8, <2 x i1> %mask, <2 x i32> undef)
  call void @llvm.masked.scatter.v2i32.v2p0(<2 x i32> %loaded, <2 x ptr> %pointers, i32 0, <2 x i1> %mask)
  %spliced = call <2 x i32> @llvm.experimental.vector.splice.v2i32(<2 x i32> %loaded, <2 x i32> %loaded, i32 -1)
  %reversed = call <2 x i32> @llvm.experimental.vector.reverse.v2i32(<2 x i32> %spliced)
  %zeros = call i32 @llvm.ctlz.i32(i32 %n)
  %size = call i32 @llvm.objectsize.i32.p0(ptr %p, i1 true)
  call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %slot, i32 4, i32 4, i1 false)
  call void @llvm.memset.p0i8.i32(i8* %p, i8 0, i32 1, i1 false)
  call void @llvm.var.annotation(ptr %p, ptr %p, ptr %p, i32 1)
  call void @llvm.va_end(ptr %p)
  %mode = call i32 @llvm.flt.rounds()
  %sum = call %pair @llvm.sadd.with.overflow.i32(i32 %n, i32 2)
  store %pair %sum, ptr %p
  %result = load i32, ptr %slot, !tbaa !10
  ret i32 %result
}

!llvm.module.flags = !{!0, !1}
!llvm.dbg.cu = !{!2}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{i32 7, !"PIC Level", i32 2}
!2 = distinct !DICompileUnit(language: DW_LANG_C99, file: !3, emissionKind: FullDebug)
!3 = !DIFile(filename: "old.c", directory: "/")
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DISubroutineType(types: !{!4})
!6 = distinct !DISubprogram(name: "f", file: !3, type: !5, spFlags: DISPFlagDefinition, unit: !2)
!7 = !DILocalVariable(name: "x", scope: !6, type: !4)
!8 = !DILocation(line: 1, scope: !6)
!9 = !{!"root"}
!10 = !{!"int", !9}
