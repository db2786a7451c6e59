!llvm.module.flags = !{!10}
!llvm.dbg.cu = !{!11}
!root = !{!0}
!10 = !{i32 2, !"Debug Info Version", i32 3}
!11 = distinct !DICompileUnit(language: DW_LANG_C, file: !12)
!12 = !DIFile(filename: "a.c", directory: "/")
!13 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!14 = distinct !DISubprogram(name: "f", spFlags: DISPFlagDefinition, unit: !11)

;; valid
!0 = !DICompositeType(tag: DW_TAG_array_type, baseType: !13, flags: DIFlagVector, elements: !{!DISubrange(count: 4)})
;; debug info: DIDerivedType: `baseType` must be a type
!0 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !12)
;; debug info: `tag` cannot have this value
!0 = !DIBasicType(tag: DW_TAG_member)
;; debug info: `dwarfAddressSpace`
!0 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !13, dwarfAddressSpace: 0)
;; debug info: ordinal type
!0 = !DIDerivedType(tag: DW_TAG_set_type, baseType: !DIBasicType(encoding: DW_ATE_float))
;; debug info: an array needs a `baseType`
!0 = !DICompositeType(tag: DW_TAG_array_type)
;; debug info: only an array can have `rank`
!0 = !DICompositeType(tag: DW_TAG_union_type, rank: 1)
;; debug info: each entry a template parameter
!0 = !DICompositeType(tag: DW_TAG_class_type, templateParams: !{!13})
;; debug info: both `count` and `upperBound`
!0 = !DISubrange(count: 1, upperBound: 1)
;; debug info: 32 hexadecimal digits
!0 = !DIFile(filename: "b", directory: "", checksumkind: CSK_MD5, checksum: "12")
;; debug info: not listed in !llvm.dbg.cu
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !12)
;; debug info: must be distinct and have a `unit`
!0 = distinct !DISubprogram(spFlags: DISPFlagDefinition)
;; debug info: a `line` needs a `file`
!0 = !DISubprogram(line: 1, spFlags: 0)
;; debug info: not in its scope
!0 = distinct !DISubprogram(spFlags: DISPFlagDefinition, unit: !11, retainedNodes: !{!DILocalVariable(scope: !14)})
;; debug info: only declared
!0 = !DILexicalBlock(scope: !DISubprogram(spFlags: 0))
;; debug info: a definition needs a `type`
!0 = distinct !DIGlobalVariable(name: "v")
;; debug info: cover its whole variable
!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression(DW_OP_LLVM_fragment, 0, 32))
!1 = distinct !DIGlobalVariable(name: "v", type: !DIDerivedType(tag: DW_TAG_typedef, baseType: !13))
;; valid
!0 = !DIExpression(DW_OP_constu, 4096, DW_OP_swap, DW_OP_neg, DW_OP_stack_value, DW_OP_LLVM_fragment, 0, 8)
;; debug info: must come last
!0 = !DIExpression(DW_OP_LLVM_fragment, 0, 8, DW_OP_deref)
;; debug info: lacks an operand
!0 = !DIExpression(DW_OP_plus_uconst)
;; debug info: DW_OP_nop is not supported
!0 = !DIExpression(DW_OP_nop)
;; debug info: not a known list
!0 = !{}
!llvm.dbg.mine = !{}
