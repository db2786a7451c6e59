; flags: -O2
target triple = "nvptx64-nvidia-cuda"

; Threads must meet at the same barrier, so none may be copied onto separate paths, merged, or moved across a branch on
; which they differ. The declaration has no attributes, as some front ends write it.

@flag = addrspace(3) global i32 undef

declare void @llvm.nvvm.barrier0()
declare void @left()
declare void @right()

define void @not_threaded(i1 %c) convergent {
entry:
  br i1 %c, label %a, label %b
a:
  call void @left()
  br label %meet
b:
  call void @right()
  br label %meet
meet:
  %went_left = phi i1 [ true, %a ], [ false, %b ]
  call void @llvm.nvvm.barrier0()
  br i1 %went_left, label %again, label %exit
again:
  call void @left()
  br label %exit
exit:
  ret void
}

define void @not_unswitched_nor_given_a_remainder(ptr %p, i1 %c, i32 %n) convergent {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %write, label %latch
write:
  store volatile i32 %i, ptr %p
  br label %latch
latch:
  call void @llvm.nvvm.barrier0()
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define i32 @votes_not_merged(i1 %c) convergent {
entry:
  br i1 %c, label %a, label %b
a:
  %in_a = call i32 @llvm.nvvm.activemask()
  br label %exit
b:
  %in_b = call i32 @llvm.nvvm.activemask()
  br label %exit
exit:
  %mask = phi i32 [ %in_a, %a ], [ %in_b, %b ]
  ret i32 %mask
}

define i32 @memory_not_carried_across(ptr noalias %p) convergent {
  store i32 1, ptr addrspace(3) @flag
  store i32 2, ptr %p
  call void @llvm.nvvm.barrier0()
  %shared = load i32, ptr addrspace(3) @flag
  %global = load i32, ptr %p
  store i32 3, ptr %p
  %sum = add i32 %shared, %global
  ret i32 %sum
}
