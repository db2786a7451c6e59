; passes: nvvm-intr-range
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @at_most() "nvvm.maxntid"="16,8" {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.ntid.z()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %stated = call range(i32 0, 4) i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %narrowed = call range(i32 2, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %clock = call i32 @llvm.nvvm.read.ptx.sreg.clock()
  ret void
}

define ptx_kernel void @exactly() "nvvm.reqntid"="32" {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  ret void
}
