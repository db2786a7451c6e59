; passes: sroa
; A variable keeps the values of the fields that nothing reads.

declare void @opaque()

define void @spill(ptr %data, i64 %length, ptr %other) !dbg !4 {
  %slice = alloca [16 x i8]
    #dbg_declare(ptr %slice, !5, !DIExpression(), !6)
  store ptr %data, ptr %slice
  %second = getelementptr i8, ptr %slice, i64 8
  store i64 %length, ptr %second
  call void @opaque()
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %other, i64 8, i1 false)
  call void @opaque()
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "spill.rs", directory: "/")
!3 = !DICompositeType(tag: DW_TAG_structure_type, name: "&[u8]", size: 128)
!4 = distinct !DISubprogram(name: "spill", file: !2, spFlags: DISPFlagDefinition, unit: !1)
!5 = !DILocalVariable(name: "slice", scope: !4, type: !3)
!6 = !DILocation(line: 1, scope: !4)
