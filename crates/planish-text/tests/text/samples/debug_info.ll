@counter = global i32 0, !dbg !20

define void @walk(i32 %n) !dbg !4 {
entry:
  %slot = alloca i32, align 4, !DIAssignID !17
    #dbg_assign(i32 poison, !9, !DIExpression(), !17, ptr %slot, !DIExpression(), !10)
    #dbg_declare(ptr %slot, !18, !DIExpression(DW_OP_plus_uconst, 0), !10)
    #dbg_value(i32 %later, !18, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value), !10)
  %later = add i32 %n, 1, !dbg !11
  br label %loop, !dbg !10
loop:
    #dbg_label(!19, !10)
    #dbg_value(!DIArgList(i32 %n, i32 4), !18, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !10)
    #dbg_value(!{}, !18, !DIExpression(), !10)
  store i32 %later, ptr @counter, align 4, !dbg !13
  br label %loop, !dbg !12, !llvm.loop !16
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}
!types = !{!22, !24, !26, !28, !29, !30, !31, !32}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "test", isOptimized: true, emissionKind: FullDebug, globals: !{!20}, macros: !{!33}, dwoId: 18446744073709551615, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "walk.c", directory: "", checksumkind: CSK_MD5, checksum: "0123456789abcdef0123456789abcdef", source: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!4 = distinct !DISubprogram(name: "walk", scope: !1, file: !1, line: 3, type: !5, flags: DIFlagPrototyped | DIFlagPublic, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7}
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = distinct !DISubprogram(name: "step", file: !1, type: !5, isLocal: true, isDefinition: true, thisAdjustment: -8, unit: !0)
!9 = !DILocalVariable(name: "n", arg: 1, scope: !4, file: !1, line: 3, type: !7)
!10 = !DILocation(line: 0, scope: !4)
!11 = !DILocation(line: 4, column: 9, scope: !15, isImplicitCode: true, atomGroup: 5, atomRank: 2)
!12 = distinct !DILocation(line: 5, column: 3, scope: !4)
!13 = !DILocation(line: 1, column: 1, scope: !8, inlinedAt: !12)
!15 = distinct !DILexicalBlock(scope: !4, file: !1, line: 4, column: 2)
!16 = distinct !{!16, !12, !10}
!17 = distinct !DIAssignID()
!18 = !DILocalVariable(name: "later", scope: !4, type: !7)
!19 = !DILabel(scope: !4, name: "loop", file: !1, line: 5)
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "counter", scope: !0, type: !7)
!22 = !DICompositeType(tag: DW_TAG_structure_type, name: "list", size: 64, elements: !{!23}, identifier: "list")
!23 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !22, baseType: !22, offset: 4294967296, extraData: i64 1)
!24 = !DICompositeType(tag: DW_TAG_array_type, baseType: !7, elements: !{!DISubrange(count: -1, lowerBound: 0)})
!26 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, dwarfAddressSpace: 0)
!28 = !DIEnumerator(name: "low", value: -9223372036854775808)
!29 = !DIEnumerator(name: "high", value: 18446744073709551615, isUnsigned: true)
!30 = !DIEnumerator(name: "huge", value: 340282366920938463463374607431768211455, isUnsigned: true)
!31 = !GenericDINode(tag: 65000, header: "h", operands: {!7, null})
!32 = !DITemplateValueParameter(name: "N", type: !7, defaulted: true, value: i32 3)
!33 = !DIMacroFile(file: !1, nodes: !{!DIMacro(type: DW_MACINFO_define, name: "A", value: "1")})
