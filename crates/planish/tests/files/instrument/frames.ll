; passes: asan,asan
; The second run must change nothing.

declare void @borrow(ptr captures(none))
declare void @keep(ptr)

; The address cannot outlive the call, so no fake frame is asked for.
define void @lent() sanitize_address {
  %bytes = alloca [10 x i8]
  call void @borrow(ptr %bytes)
  ret void
}

define void @kept() sanitize_address !dbg !3 {
  %word = alloca i32
    #dbg_declare(ptr %word, !5, !DIExpression(), !6)
  call void @llvm.lifetime.start.p0(ptr %word), !dbg !6
  call void @keep(ptr %word), !dbg !6
  call void @llvm.lifetime.end.p0(ptr %word), !dbg !6
  call void @keep(ptr null), !dbg !6
  ret void, !dbg !6
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "frames.c", directory: "")
!3 = distinct !DISubprogram(name: "kept", file: !2, scopeLine: 1, type: !4, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "word", scope: !3, file: !2, line: 2, type: !DIBasicType(name: "int", size: 32))
!6 = !DILocation(line: 2, scope: !3)
