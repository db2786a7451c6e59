target triple = "x86_64-apple-macosx14.0.0"

module asm "first"
module asm "second"

@0 = private unnamed_addr constant i8 1, section "__TEXT,__const", align 2
@weak = weak_odr hidden thread_local(initialexec) addrspace(3) externally_initialized global i32 1, partition "side", !type !0, !type !1
@common = common protected local_unnamed_addr global i64 0, code_model "large", no_sanitize_address, sanitize_address_dyninit
@imported = external dllimport global i8 #0
@exported = dso_local dllexport global i8 0
@maybe = extern_weak global i8
@list = appending global [1 x ptr] [ptr @"odd\01name"]
@copy = available_externally constant i8 2

@alias = linkonce hidden unnamed_addr alias i8, getelementptr (i8, ptr @common, i64 1), partition "side"
@local_alias = internal thread_local(initialexec) alias i32, ptr addrspace(3) @weak
@picked = weak ifunc void (), ptr @resolver

declare !custom !0 cc 77 range(i128 -1, 5) i128 @declared(ptr byref({ i8 }) align 16 initializes((0, 1), (4, 8)), ptr byval([2 x i32]) captures(address, ret: provenance), i8 signext range(i8 -128, 3), float nofpclass(nan inf)) #1

define internal ptr @resolver() section "__TEXT,__boot" align 64 gc "shadow-stack" prefix i32 1 prologue i8 2 !prof !2 {
  ret ptr null
}

define linkonce_odr void @"odd\01name"() addrspace(0) memory(read, argmem: write, errnomem: none) vscale_range(1, 4) {
  ret void
}

attributes #0 = { "key" "section"="value" }
attributes #1 = { nounwind uwtable(sync) alignstack=8 "frame-pointer"="all" }

!named = !{!0, !1, !0}
!empty = !{}

!0 = !{i64 0, !"a"}
!1 = !{i64 8, !""}
!2 = !{!"function_entry_count", i64 3}
