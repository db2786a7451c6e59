; passes: sroa
target datalayout = "e-p5:32:32-i64:64-n32:64-A5-ni:7"

define i32 @through_a_cast(i32 %x) {
  %local = alloca [2 x i32], addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %local to ptr
  %second = getelementptr i32, ptr %flat, i64 1
  store volatile i32 1, ptr %flat
  store atomic i32 %x, ptr %second release, align 4
  %v = load i32, ptr %second
  ret i32 %v
}

define i64 @non_integral_pointer_has_no_bits(ptr addrspace(7) %p) {
  %local = alloca i64, addrspace(5)
  store ptr addrspace(7) %p, ptr addrspace(5) %local
  %bits = load i64, ptr addrspace(5) %local
  ret i64 %bits
}
