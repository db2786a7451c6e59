; passes: inline,globaldce
; Locations, records and loop ids gain a chain that ends at the outer call.
define internal i32 @inner(i32 %x) !dbg !3 {
entry:
    #dbg_value(i32 %x, !6, !DIExpression(), !7)
  br label %loop
loop:
  %more = call i1 @more(), !dbg !7
  br i1 %more, label %loop, label %done, !llvm.loop !8
done:
  ret i32 %x
}

define internal i32 @middle(i32 %x) !dbg !4 {
  %result = call i32 @inner(i32 %x), !dbg !DILocation(line: 20, scope: !4)
  ret i32 %result
}

define i32 @outer() !dbg !5 {
  %result = call i32 @middle(i32 7), !dbg !DILocation(line: 30, scope: !5)
  ret i32 %result
}

declare i1 @more()

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "inner", file: !1, type: !9, unit: !0, spFlags: DISPFlagDefinition)
!4 = distinct !DISubprogram(name: "middle", file: !1, type: !9, unit: !0, spFlags: DISPFlagDefinition)
!5 = distinct !DISubprogram(name: "outer", file: !1, type: !9, unit: !0, spFlags: DISPFlagDefinition)
!6 = !DILocalVariable(name: "x", arg: 1, scope: !3)
!7 = !DILocation(line: 10, scope: !3)
!8 = distinct !{!8, !7}
!9 = !DISubroutineType(types: !{})
