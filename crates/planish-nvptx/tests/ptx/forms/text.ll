; Names and paths stay names and paths, whatever is in them.
@"a;\0A.global .u32 b" = global i8 1
@"9" = internal global i8 2
@WARP_SZ = internal global i8 3
@func_retval0 = global i8 4
@other = alias i32 (i32, i64), ptr @"assembly$"

define i32 @"assembly$"(i32 %x, i64 %y) !dbg !3 {
  %pair = call { i32, i1 } asm "{ add.s32 $0, $0, ${3:n}; setp.eq.u64 $1, $4, 0; } ${:comment} $$${:uid}", "=r,=b,0,n,l"(i32 %x, i32 5, i64 %y), !dbg !4
  call void asm sideeffect "pmevent 1;", "~{memory}"(), !dbg !5
  %r = extractvalue { i32, i1 } %pair, 0
  ret i32 %r, !dbg !5
}

define void @annotated(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i8 0, ptr @"9"
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !7
exit:
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!nvvm.annotations = !{!6}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "k\22\0A.cu", directory: "C:\5Csource")
!3 = distinct !DISubprogram(name: "assembly", file: !2, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 2, column: 3, scope: !3)
!5 = !DILocation(line: 4, column: 5, scope: !3)
!6 = !{ptr @annotated, !"kernel", i32 1, !"reqntidx", i32 32, !"cluster_dim_x", i32 2}
!7 = distinct !{!7, !{!"llvm.loop.unroll.disable"}}
