; passes: instcombine
target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

@table = constant { i16, [2 x i8], ptr } { i16 258, [2 x i8] c"\03\04", ptr @callee }
@replaceable = weak constant i32 1
@text = constant [6 x i8] c"hello\00"

declare void @callee()
declare i64 @strlen(ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @strcpy(ptr, ptr)
declare void @free(ptr)

define i32 @across_fields() {
  %word = load i32, ptr @table
  ret i32 %word
}

define ptr @from_a_vtable() {
  %slot = getelementptr inbounds i8, ptr @table, i64 8
  %function = load ptr, ptr %slot
  ret ptr %function
}

define i32 @not_when_replaceable_or_volatile() {
  %a = load i32, ptr @replaceable
  %b = load volatile i32, ptr @table
  %sum = add i32 %a, %b
  ret i32 %sum
}

define void @small_transfers(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 2 %from, i64 8, i1 false)
  call void @callee()
  call void @llvm.memset.p0.i64(ptr %to, i8 1, i64 4, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 0, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 true)
  ret void
}

define void @pair_is_copied_by_field(ptr %to, ptr %from) {
  %pair = load { i32, ptr }, ptr %from, align 8
  store { i32, ptr } %pair, ptr %to, align 8
  ret void
}

define i64 @library(ptr %to) {
  %copy = call ptr @strcpy(ptr %to, ptr @text)
  call void @free(ptr null)
  %length = call i64 @strlen(ptr getelementptr (i8, ptr @text, i64 1))
  ret i64 %length
}

define i64 @library_is_off() "no-builtin-strlen" {
  %length = call i64 @strlen(ptr @text)
  ret i64 %length
}

define i32 @one_byte(ptr %p) {
  %order = call i32 @memcmp(ptr %p, ptr @text, i64 1)
  ret i32 %order
}

define i32 @minimum_by_reference(ptr %a, ptr %b) {
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %less = icmp slt i32 %y, %x
  %place = select i1 %less, ptr %b, ptr %a
  %least = load i32, ptr %place
  ret i32 %least
}

define i32 @other_arm_may_be_unreadable(i1 %c, ptr %a, ptr %b) {
  %place = select i1 %c, ptr %a, ptr %b
  %value = load i32, ptr %place
  ret i32 %value
}

define i32 @clamped_through_pointers(ptr %p, ptr dereferenceable(4) align 4 %low, ptr dereferenceable(4) align 4 %high) {
  %x = load i32, ptr %p
  %is_low = icmp slt i32 %x, 0
  %is_high = icmp sgt i32 %x, 9
  %raised = select i1 %is_low, ptr %low, ptr %p
  %clamped = select i1 %is_high, ptr %high, ptr %raised
  %r = load i32, ptr %clamped
  ret i32 %r
}
