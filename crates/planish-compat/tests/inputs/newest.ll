; What LLVM 19 lacks but can do without.

target triple = "aarch64-unknown-linux-gnu"

declare void @escapes(ptr captures(address), ptr captures(none) dead_on_return) nocreateundeforpoison
declare double @sets_errno(double) memory(argmem: read, errnomem: write) "frame-pointer"="non-leaf-no-reserve"
declare void @uses_target_state() memory(target_mem0: readwrite)

define i1 @code(ptr %p, <vscale x 2 x i1> %mask, double %real) !dbg !4 {
  %slot = alloca [3 x i32]
  call void @llvm.lifetime.start.p0(ptr nonnull %slot)
  call void @escapes(ptr captures(ret: address) %p, ptr dead_on_return %slot), !dbg !5
  %loaded = call <vscale x 2 x i64> @llvm.masked.load.nxv2i64.p0(ptr align 8 %p, <vscale x 2 x i1> %mask, <vscale x 2 x i64> poison)
  %steps = call <vscale x 2 x i64> @llvm.stepvector.nxv2i64()
  %spliced = call <vscale x 2 x i64> @llvm.vector.splice.right.nxv2i64(<vscale x 2 x i64> %loaded, <vscale x 2 x i64> %steps, i32 1)
  call void @llvm.masked.store.nxv2i64.p0(<vscale x 2 x i64> %spliced, ptr %p, <vscale x 2 x i1> %mask)
  %narrow = fptrunc nnan double %real to float
  call void (...) @llvm.fake.use(float %narrow)
  %thread = call ptr @llvm.thread.pointer.p0()
  %address = ptrtoaddr ptr %thread to i64
  %small = icmp samesign ult i64 %address, 9
  ret i1 %small
}

define i1 @coroutine() presplitcoroutine {
  call void @llvm.coro.end(ptr null, i1 true, token none)
  %ramp = call i1 @llvm.coro.is_in_ramp()
  ret i1 %ramp
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "new.c", directory: "/")
!3 = !DISubroutineType(types: !{!DIBasicType(name: "bits", size: 32, dataSize: 17, encoding: DW_ATE_signed)})
!4 = distinct !DISubprogram(name: "code", file: !2, type: !3, spFlags: DISPFlagDefinition, unit: !1, keyInstructions: true)
!5 = !DILocation(line: 2, scope: !4, atomGroup: 1, atomRank: 1)
