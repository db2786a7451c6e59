; For LLVM 14.
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%list = type { %holder*, void (%list*)* }
%holder = type { %list, i32 addrspace(1)* }

@text = constant [3 x i8] c"ab\00"
@start = global i8* getelementptr ([3 x i8], [3 x i8]* @text, i64 0, i64 0)
@second = global i16* bitcast (i8* getelementptr inbounds ([3 x i8], [3 x i8]* @text, i64 0, i64 1) to i16*)

declare void @read(%holder* nocapture readonly byval(%holder)) argmemonly readonly uwtable
declare void @llvm.dbg.value(metadata, metadata, metadata)

define i32 @walk(%list* %list, i32 %a) !dbg !3 {
  %field = getelementptr inbounds %list, %list* %list, i64 0, i32 0
  %holder = load %holder*, %holder** %field, align 8
  call void @read(%holder* byval(%holder) %holder)
  %count = bitcast %holder* %holder to i32*
  %old = atomicrmw add i32* %count, i32 1 seq_cst
  call void @llvm.dbg.value(metadata i32 %old, metadata !4, metadata !DIExpression()), !dbg !5
  call void @llvm.dbg.value(metadata !DIArgList(i32 %old, i32 %a), metadata !4, metadata !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus)), !dbg !5
  %echo = call i32 asm "", "=r,0"(i32 %old), !dbg !5
  ret i32 %echo
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "old.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "walk", type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "old", scope: !3, type: !DICompositeType(tag: DW_TAG_structure_type, size: 32))
!5 = !DILocation(line: 1, scope: !3)
