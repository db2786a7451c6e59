$inlined = comdat any
$group = comdat nodeduplicate

@counter = global i32 0, comdat($group), !dbg !5

define linkonce_odr i32 @inlined(i32 %x) comdat !dbg !10 {
  %slot = alloca i32, align 4, !DIAssignID !20
    #dbg_assign(i32 %x, !12, !DIExpression(), !20, ptr %slot, !DIExpression(), !15)
    #dbg_value(i32 %sum, !12, !DIExpression(), !15)
    #dbg_value(!DIArgList(i32 %x, i32 7), !12, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !15)
    #dbg_value(!DIArgList(), !12, !DIExpression(DW_OP_constu, 18446744073709551615, DW_OP_stack_value), !15)
    #dbg_value(!{}, !12, !DIExpression(), !15)
    #dbg_value(ptr @counter, !12, !DIExpression(DW_OP_deref), !15)
    #dbg_declare(ptr %slot, !21, !DIExpression(), !17)
    #dbg_declare_value(i32 %x, !22, !DIExpression(), !15)
    #dbg_label(!13, !15)
  store i32 %x, ptr %slot, align 4, !dbg !15
  %sum = add i32 %x, 1, !dbg !16
  %twice = add i32 %sum, %sum, !dbg !16
  ret i32 %twice, !dbg !17
}

!llvm.dbg.cu = !{!0, !30}
!llvm.module.flags = !{!2}
!others = !{!40, !41, !42, !43, !44, !45, !46, !47, !48, !49, !50, !51, !52, !53, !54, !55, !56, !57, !58, !59, !60}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "test", isOptimized: true, flags: "-g", runtimeVersion: 2, splitDebugFilename: "a.dwo", emissionKind: FullDebug, enums: !{}, retainedTypes: !{!3}, globals: !{!5}, imports: !{!31}, macros: !{!33}, dwoId: 18446744073709551615, splitDebugInlining: false, debugInfoForProfiling: true, nameTableKind: None, rangesBaseAddress: true, sysroot: "/", sdk: "sdk")
!1 = !DIFile(filename: "a.c", directory: "/src", checksumkind: CSK_MD5, checksum: "00112233445566778899aabbccddeeff", source: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, align: 16, dataSize: 24, encoding: DW_ATE_signed, num_extra_inhabitants: 2, flags: DIFlagBigEndian)
!5 = !DIGlobalVariableExpression(var: !6, expr: !DIExpression())
!6 = distinct !DIGlobalVariable(name: "counter", linkageName: "_counter", scope: !32, file: !1, line: 1, type: !3, isLocal: true, isDefinition: true, templateParams: !{!47}, align: 64, annotations: !{})
!10 = distinct !DISubprogram(name: "inlined", linkageName: "_inlined", scope: !1, file: !1, line: 2, type: !11, scopeLine: 3, containingType: !42, virtualIndex: 4, thisAdjustment: -8, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagVirtual, unit: !0, templateParams: !{!46}, retainedNodes: !{!12}, thrownTypes: !{!3}, annotations: !{!{!"a", !"b"}}, targetFuncName: "target", keyInstructions: true)
!11 = !DISubroutineType(flags: DIFlagLValueReference, cc: DW_CC_nocall, types: !{null, !3})
!12 = !DILocalVariable(name: "x", arg: 1, scope: !10, file: !1, line: 5, type: !3, flags: DIFlagArtificial, align: 32, annotations: !{})
!13 = !DILabel(scope: !10, name: "again", file: !1, line: 6, column: 7, isArtificial: true, coroSuspendIdx: 0)
!14 = distinct !DILexicalBlock(scope: !10, file: !1, line: 8, column: 9)
!15 = !DILocation(line: 10, column: 11, scope: !10, isImplicitCode: true)
!16 = !DILocation(line: 12, column: 65535, scope: !18, atomGroup: 3, atomRank: 2)
!17 = !DILocation(line: 4294967295, scope: !14, inlinedAt: !19)
!18 = !DILexicalBlockFile(scope: !14, file: !1, discriminator: 5)
!19 = distinct !DILocation(line: 13, scope: !10)
!20 = distinct !DIAssignID()
!21 = !DILocalVariable(name: "inner", scope: !14, type: !3)
!22 = !DILocalVariable(name: "held", scope: !10, type: !3)
!30 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C, sourceLanguageVersion: 201112, file: !1, emissionKind: LineTablesOnly)
!31 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "alias", scope: !0, entity: !50, file: !1, line: 14, elements: !{})
!32 = !DINamespace(name: "space", scope: null, exportSymbols: true)
!33 = !DIMacroFile(line: 15, file: !1, nodes: !{!DIMacro(type: DW_MACINFO_define, line: 16, name: "N", value: "1")})
!40 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !42, file: !1, line: 17, baseType: !41, size: 64, align: 8, offset: 4294967296, flags: DIFlagPublic | DIFlagStaticMember, extraData: i32 5, annotations: !{})
!41 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !42, size: 64, dwarfAddressSpace: 0)
!42 = !DICompositeType(tag: DW_TAG_structure_type, name: "node", scope: !32, file: !1, line: 18, baseType: !3, size: 128, align: 64, offset: 8, num_extra_inhabitants: 3, flags: DIFlagNonTrivial, elements: !{!40}, runtimeLang: DW_LANG_Swift, vtableHolder: !42, templateParams: !{!46}, annotations: !{}, specification: !43)
!43 = !DICompositeType(tag: DW_TAG_enumeration_type, identifier: "id", elements: !{!DIEnumerator(name: "low", value: -3), !DIEnumerator(name: "high", value: 340282366920938463463374607431768211455, isUnsigned: true)}, enumKind: DW_APPLE_ENUM_KIND_Closed)
!44 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, elements: !{!48, !49}, dataLocation: !DIExpression(DW_OP_push_object_address), associated: !6, allocated: !DIExpression(DW_OP_lit0), rank: 2, bitStride: i32 4)
!45 = !DIDerivedType(tag: DW_TAG_member, name: "computed", baseType: !3, size: !DIExpression(DW_OP_constu, 1), offset: 24)
!46 = !DITemplateTypeParameter(name: "T", type: !3, defaulted: true)
!47 = !DITemplateValueParameter(name: "V", type: !3, defaulted: true, value: ptr @counter)
!48 = !DISubrange(count: -1, lowerBound: 0, stride: !6)
!49 = !DIGenericSubrange(lowerBound: -5, upperBound: !6, stride: !DIExpression(DW_OP_deref))
!50 = !DIModule(scope: !1, name: "M", configMacros: "-DM", includePath: "/inc", apinotes: "notes", file: !1, line: 19, isDecl: true)
!51 = !DIStringType(name: "text", stringLength: !6, stringLengthExpression: !DIExpression(DW_OP_constu, 2), stringLocationExpression: !DIExpression(DW_OP_constu, 3), size: 8, align: 16, encoding: DW_ATE_ASCII)
!52 = !DICommonBlock(scope: !10, declaration: !6, name: "common", file: !1, line: 20)
!53 = !DIObjCProperty(name: "property", file: !1, line: 21, setter: "set", getter: "get", attributes: 7, type: !3)
!54 = !GenericDINode(tag: DW_TAG_entry_point, header: "header", operands: {!3, null})
!55 = !DISubrangeType(name: "digit", scope: !32, file: !1, line: 22, size: 8, align: 16, flags: DIFlagArtificial, baseType: !3, lowerBound: i64 0, upperBound: i64 9, stride: !6, bias: i64 -1)
!56 = !DIFixedPointType(name: "ratio", size: 32, align: 8, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: -3, denominator: 36893488147419103232)
!57 = !DIFixedPointType(name: "scaled", size: 16, encoding: DW_ATE_unsigned_fixed, kind: Binary, factor: -4)
!58 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !41, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 1234, ptrAuthIsaPointer: false, ptrAuthAuthenticatesNullValues: true)
!59 = !DICompositeType(tag: DW_TAG_variant_part, discriminator: !40)
!60 = !DILabel(scope: !10, name: "plain", file: !1, line: 23)
