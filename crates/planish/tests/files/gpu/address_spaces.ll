; passes: nvptx-lower-args,infer-address-spaces
target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [64 x float] undef
@table = addrspace(4) global [4 x i32] zeroinitializer

declare void @use(ptr)

define ptx_kernel void @through_a_loop(ptr %first, ptr %last) {
entry:
  br label %loop
loop:
  %from = phi ptr [ %first, %entry ], [ %from.next, %loop ]
  %to = phi ptr [ getelementptr (i8, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 8), %entry ], [ %to.next, %loop ]
  %x = load float, ptr %from
  store float %x, ptr %to
  %from.next = getelementptr inbounds float, ptr %from, i64 1
  %to.next = getelementptr inbounds float, ptr %to, i64 1
  %done = icmp eq ptr %from.next, %last
  br i1 %done, label %exit, label %loop
exit:
  call void @use(ptr %to)
  call void @use(ptr %first)
  ret void
}

define ptx_kernel void @mixed_stays_generic(ptr %global, i1 %c) {
  %either = select i1 %c, ptr %global, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
  store i32 0, ptr %either
  %maybe = select i1 %c, ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr null
  store i32 0, ptr %maybe
  %loaded = load ptr, ptr %global
  store ptr %global, ptr %loaded
  ret void
}

define i1 @device_function(ptr %any, i64 %i) {
  %first = alloca [4 x i32]
  %second = alloca i32
  call void @llvm.lifetime.start.p0(ptr %first)
  call void @llvm.memcpy.p0.p0.i64(ptr %first, ptr addrspacecast (ptr addrspace(4) @table to ptr), i64 16, i1 false)
  %element = getelementptr i32, ptr %first, i64 %i
  %x = load i32, ptr %element
  store volatile i32 %x, ptr %second
  %old = atomicrmw add ptr %any, i32 %x monotonic
  %is_shared = call i1 @llvm.nvvm.isspacep.shared(ptr %element)
  ret i1 %is_shared
}

define ptx_kernel void @in_structs(ptr byval({ i32, ptr }) %read, ptr byval(ptr) %changed, { ptr } %value, i64 %address) {
  %field = getelementptr i8, ptr %read, i64 8
  %a = load ptr, ptr %field
  store i32 1, ptr %a
  call void @use(ptr %changed)
  %b = load ptr, ptr %changed
  store i32 2, ptr %b
  %c = extractvalue { ptr } %value, 0
  store i32 3, ptr %c
  %d = inttoptr i64 %address to ptr
  store i32 4, ptr %d
  ret void
}
