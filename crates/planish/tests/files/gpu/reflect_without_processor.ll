; passes: nvvm-reflect
target triple = "nvptx64-nvidia-cuda"

@arch = private constant [12 x i8] c"__CUDA_ARCH\00"

declare i32 @__nvvm_reflect(ptr)

define i32 @left_for_the_back_end() {
  %arch = call i32 @__nvvm_reflect(ptr @arch)
  ret i32 %arch
}
