; Flags and metadata that hold in one place do not move to another.
target datalayout = "e-i64:64-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"

declare void @use(i32)

define i32 @merged_instructions_keep_common_flags(i1 %c, i32 %x, i32 %y) {
  ; lacks: nsw
entry:
  br i1 %c, label %one, label %other
one:
  %a = add nsw i32 %x, %y
  ret i32 %a
other:
  %b = add i32 %x, %y
  ret i32 %b
}

define i32 @a_reused_value_loses_its_flags(i32 %x, i32 %y) {
  ; lacks: exact
  %promising = udiv exact i32 %x, %y
  call void @use(i32 %promising)
  %plain = udiv i32 %x, %y
  ret i32 %plain
}

define i32 @a_reused_load_loses_its_range(ptr %p, ptr noalias %out) {
  ; lacks: !range
  %promising = load i32, ptr %p, !range !{i32 0, i32 10}
  store i32 %promising, ptr %out
  %plain = load i32, ptr %p
  ret i32 %plain
}

define ptr @a_speculated_load_is_not_noundef(i1 %c, ptr dereferenceable(8) align 8 %p) {
  ; has: select
  ; lacks: !noundef
entry:
  br i1 %c, label %read, label %done
read:
  %loaded = load ptr, ptr %p, !nonnull !{}, !noundef !{}
  br label %done
done:
  %result = phi ptr [ %loaded, %read ], [ null, %entry ]
  ret ptr %result
}

define i1 @a_guard_keeps_poison_out(i1 %c, i32 %x) {
  ; lacks: and i1
  %shifted = shl i32 1, %x
  %test = icmp ugt i32 %shifted, 77
  %both = select i1 %c, i1 %test, i1 false
  ret i1 %both
}
