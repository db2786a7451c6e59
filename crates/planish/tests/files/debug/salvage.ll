; passes: instcombine
; Variables outlive the instructions that held them, and records that say nothing go.

%pair = type { i32, [4 x i32] }

declare void @opaque()

define void @salvaged(i32 %a, i32 %b, i64 %index, ptr %p, float %real) !dbg !4 {
  %sum = add i32 %a, -5
    #dbg_value(i32 %sum, !5, !DIExpression(), !9)
  call void @opaque()
  %half = lshr i32 %sum, 1
    #dbg_value(i32 %half, !5, !DIExpression(), !9)
  call void @opaque()
  %product = mul i32 %a, %b
    #dbg_value(i32 %product, !6, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !9)
  call void @opaque()
  %wide = sext i32 %a to i64
    #dbg_value(i64 %wide, !6, !DIExpression(), !9)
  call void @opaque()
  %element = getelementptr %pair, ptr %p, i64 0, i32 1, i64 %index
    #dbg_value(ptr %element, !6, !DIExpression(), !9)
  %field = getelementptr %pair, ptr %p, i64 0, i32 1
    #dbg_declare(ptr %field, !7, !DIExpression(), !9)
  call void @opaque()
  %small = icmp ult i32 %a, 10
    #dbg_value(i1 %small, !5, !DIExpression(), !9)
  call void @opaque()
  %rounded = fptosi float %real to i32
    #dbg_value(i32 %rounded, !5, !DIExpression(), !9)
  call void @opaque()
    #dbg_value(i32 1, !5, !DIExpression(), !9)
    #dbg_value(i32 2, !5, !DIExpression(), !9)
  call void @opaque()
    #dbg_value(i32 2, !5, !DIExpression(), !9)
    #dbg_value(i32 %a, !11, !DIExpression(), !12)
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "salvage.c", directory: "/")
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DISubprogram(name: "salvaged", file: !2, spFlags: DISPFlagDefinition, unit: !1)
!5 = !DILocalVariable(name: "narrow", scope: !4, type: !3)
!6 = !DILocalVariable(name: "wide", scope: !4, type: !8)
!7 = !DILocalVariable(name: "placed", scope: !4, type: !3)
!8 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!9 = !DILocation(line: 1, scope: !4)
!10 = distinct !DISubprogram(name: "vanished", file: !2, spFlags: DISPFlagDefinition, unit: !1)
!11 = !DILocalVariable(name: "unseen", scope: !10, type: !3)
!12 = !DILocation(line: 2, scope: !10, inlinedAt: !9)
