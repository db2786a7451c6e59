; passes: globalopt,globaldce

@pair = internal global { i32, i32, i32 } { i32 1, i32 2, i32 3 }, align 8, !dbg !0
@punned = internal global { i32, i32 } zeroinitializer
@set_once = internal global i32 undef
@reset = internal global i32 5
@scratch = internal global i32 0
@carried = internal global i32 0
@hook = internal global ptr null

@short = dso_local alias i32 (), ptr @target
@replaceable = weak alias i32 (), ptr @target

define dso_local i32 @target() {
  ret i32 0
}

define internal i32 @hooked() {
  ret i32 0
}

; One field is never written, so it becomes a constant, and one is never used.
define internal i32 @parts(i32 %x) {
  %old = load i32, ptr @pair
  store i32 %x, ptr @pair
  %fixed = load i32, ptr getelementptr (i8, ptr @pair, i64 4)
  %sum = add i32 %old, %fixed
  ret i32 %sum
}

define i32 @overlapping(i64 %x) {
  store i64 %x, ptr @punned
  %y = load i32, ptr @punned
  ret i32 %y
}

define void @set() {
  store i32 7, ptr @set_once
  store i32 5, ptr @reset
  store ptr @hooked, ptr @hook
  ret void
}

; @carried is read before it is written, so it lives from one call to the next.
define i32 @locals(i32 %x) norecurse nosync {
  store i32 %x, ptr @scratch
  %a = load i32, ptr @scratch
  %b = load i32, ptr @carried
  store i32 %x, ptr @carried
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @main() {
  call void @set()
  %a = call i32 @parts(i32 9)
  %b = load i32, ptr @set_once
  %c = load i32, ptr @reset
  %hook = load ptr, ptr @hook
  %d = call i32 %hook()
  %e = call i32 @short()
  %f = call i32 @replaceable()
  %s1 = add i32 %a, %b
  %s2 = add i32 %s1, %c
  %result = sub i32 %s2, 15
  ret i32 %result
}

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!5}
!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "pair", scope: !2, file: !3, type: !4, isLocal: true, isDefinition: true)
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, emissionKind: FullDebug, globals: !{!0})
!3 = !DIFile(filename: "a.c", directory: "")
!4 = !DICompositeType(tag: DW_TAG_structure_type, name: "triple", size: 96, elements: !{})
!5 = !{i32 2, !"Debug Info Version", i32 3}
