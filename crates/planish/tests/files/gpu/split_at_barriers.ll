; passes: nvptx-split-bb-at-barrier
target triple = "nvptx64-nvidia-cuda"

define i32 @f(ptr %p, i1 %c) {
entry:
  store i32 1, ptr %p
  call void @llvm.nvvm.barrier0()
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  br label %alone
alone:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %loop
loop:
  %n = phi i32 [ 0, %alone ], [ %count, %loop ]
  %count = call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.all(i32 0, i1 %c)
  br i1 %c, label %loop, label %exit
exit:
  call void @llvm.nvvm.membar.gl()
  ret i32 %n
}
