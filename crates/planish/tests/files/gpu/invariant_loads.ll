; passes: nvptx-lower-args,infer-address-spaces,nvptx-tag-invariant-loads
target triple = "nvptx64-nvidia-cuda"

@constants = addrspace(1) constant [2 x i32] [i32 1, i32 2]

define ptx_kernel void @kernel(ptr noalias %read, ptr noalias readonly %stated, ptr noalias %written, ptr readonly %aliased, i1 %c) {
  %one_of_two = select i1 %c, ptr %read, ptr %stated
  %yes.chosen = load i32, ptr %one_of_two
  %yes.constant = load i32, ptr addrspace(1) @constants
  %no.written = load i32, ptr %written
  %no.aliased = load i32, ptr %aliased
  %no.volatile = load volatile i32, ptr %stated
  %perhaps_written = select i1 %c, ptr %stated, ptr %written
  %no.chosen = load i32, ptr %perhaps_written
  store i32 0, ptr %written
  ret void
}

; Its caller may write the memory before or after.
define i32 @device_function(ptr addrspace(1) noalias readonly %p) {
  %no = load i32, ptr addrspace(1) %p
  ret i32 %no
}
