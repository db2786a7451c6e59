; passes: declare-methods
define void @area() !dbg !3 {
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "shape.rs", directory: "")
!3 = distinct !DISubprogram(name: "area", scope: !4, file: !2, type: !5, flags: DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DICompositeType(tag: DW_TAG_structure_type, name: "Shape", identifier: "shape")
!5 = !DISubroutineType(types: !{null})
