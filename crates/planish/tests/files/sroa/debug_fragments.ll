; passes: sroa
define i32 @pair(i32 %a, i1 %c) !dbg !3 {
entry:
  %declared = alloca [2 x i32]
  %tracked = alloca i32, !DIAssignID !10
    #dbg_assign(i1 poison, !9, !DIExpression(), !10, ptr %tracked, !DIExpression(), !8)
    #dbg_declare(ptr %declared, !7, !DIExpression(), !8)
  %second = getelementptr i8, ptr %declared, i64 4
  store i32 %a, ptr %declared
  store volatile i32 2, ptr %second
  store i32 3, ptr %tracked, !DIAssignID !11
    #dbg_assign(i32 3, !9, !DIExpression(), !11, ptr %tracked, !DIExpression(), !8)
  br i1 %c, label %set, label %join
set:
  store i32 4, ptr %declared
  br label %join
join:
  %v = load i32, ptr %declared
  ret i32 %v
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "pair.c", directory: "")
!3 = distinct !DISubprogram(name: "pair", file: !2, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DICompositeType(tag: DW_TAG_structure_type, name: "pair", size: 64, elements: !{})
!7 = !DILocalVariable(name: "declared", scope: !3, type: !6)
!8 = !DILocation(line: 1, scope: !3)
!9 = !DILocalVariable(name: "tracked", scope: !3, type: !5)
!10 = distinct !DIAssignID()
!11 = distinct !DIAssignID()
