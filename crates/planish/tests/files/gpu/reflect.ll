; passes: nvvm-reflect<WIDTH=7>
target triple = "nvptx64-nvidia-cuda"

@ftz = private addrspace(4) constant [11 x i8] c"__CUDA_FTZ\00"
@arch = private constant [12 x i8] c"__CUDA_ARCH\00"
@width = private constant [6 x i8] c"WIDTH\00"
@unknown = private constant [2 x i8] c"?\00"

declare i32 @__nvvm_reflect(ptr)

; The code for other GPUs goes, even without optimisation.
define void @by_architecture() noinline optnone "target-cpu"="sm_80" {
  %arch = call i32 @__nvvm_reflect(ptr @arch)
  %is_new = icmp uge i32 %arch, 900
  br i1 %is_new, label %new, label %done
new:
  call void asm sideeffect "fence.sc.cluster;", ""()
  br label %done
done:
  ret void
}

define void @library_function(ptr %out) {
  %arch = call i32 @__nvvm_reflect(ptr @arch)
  store i32 %arch, ptr %out
  %ftz = call i32 @__nvvm_reflect(ptr addrspacecast (ptr addrspace(4) @ftz to ptr))
  store i32 %ftz, ptr %out
  %width = call i32 @llvm.nvvm.reflect(ptr @width)
  store i32 %width, ptr %out
  %unknown = call i32 @__nvvm_reflect(ptr @unknown)
  store i32 %unknown, ptr %out
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 4, !"nvvm-reflect-ftz", i32 1}
