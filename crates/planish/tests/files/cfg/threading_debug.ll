; passes: jump-threading
declare void @effect(i32)

; In %yes, `code` is 1 or 2, so its record must not follow the phi to the one value that the phi keeps.
define void @flag(i1 %c, i1 %d) !dbg !3 {
entry:
  br i1 %c, label %join, label %other
other:
  call void @effect(i32 0)
  br label %join
join:
  %flag = phi i1 [ true, %entry ], [ %d, %other ]
  %code = phi i32 [ 1, %entry ], [ 2, %other ]
  br i1 %flag, label %yes, label %no
yes:
    #dbg_value(i32 %code, !6, !DIExpression(), !7)
  call void @effect(i32 %code)
  ret void
no:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "flag.c", directory: "")
!3 = distinct !DISubprogram(name: "flag", file: !2, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "code", scope: !3, type: !5)
!7 = !DILocation(line: 1, scope: !3)
