!llvm.module.flags = !{!10}
!llvm.dbg.cu = !{!11}
!10 = !{i32 2, !"Debug Info Version", i32 3}
!11 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: "a.c", directory: "/"))
!0 = distinct !DISubprogram(name: "f", spFlags: DISPFlagDefinition, unit: !11)
!1 = distinct !DISubprogram(name: "g", spFlags: DISPFlagDefinition, unit: !11)
!2 = !DILocation(line: 1, scope: !DILexicalBlock(scope: !0))
!3 = !DILocation(line: 2, scope: !1)
!4 = !DILocalVariable(name: "x", arg: 1, scope: !0, type: !DIBasicType(size: 32))

;; valid
define void @f(i32 %x) !dbg !0 {
  #dbg_value(i32 %later, !4, !DIExpression(), !2)
  #dbg_value(!{}, !4, !DIExpression(DW_OP_LLVM_fragment, 8, 24), !2)
  #dbg_value(i32 %x, !DILocalVariable(arg: 1, scope: !1), !DIExpression(), !DILocation(scope: !1, inlinedAt: !2))
  %later = add i32 %x, 1, !dbg !DILocation(scope: !1, inlinedAt: !2)
  ret void
}
;; debug info: in the subprogram of its function
define void @f() !dbg !0 { ret void, !dbg !3 }
;; debug info: in the subprogram of its function
define void @f() !dbg !0 { ret void, !dbg !2, !llvm.loop !5 }
!5 = distinct !{!5, !3}
;; debug info: only !dbg and !llvm.loop
define void @f() !dbg !0 { ret void, !mine !{!{!2}} }
;; debug info: also belongs to @f
define void @f() !dbg !0 { ret void }
define void @g() !dbg !0 { ret void }
;; debug info: on a declaration
declare !dbg !0 void @f()
;; debug info: needs a !dbg location
define void @f() !dbg !0 { call void @g()  ret void }
define void @g() !dbg !1 { ret void }
;; debug info: `keyInstructions`
define void @f() !dbg !0 { ret void, !dbg !DILocation(scope: !0, atomGroup: 1, atomRank: 1) }
;; debug info: of what it describes
define void @g() !dbg !1 { #dbg_value(i32 0, !4, !DIExpression(), !3)  ret void }
;; debug info: needs a DILocalVariable
define void @f() !dbg !0 { #dbg_value(i32 0, !0, !DIExpression(), !2)  ret void }
;; debug info: within its variable
define void @f() !dbg !0 { #dbg_value(i32 0, !4, !DIExpression(DW_OP_LLVM_fragment, 16, 24), !2)  ret void }
;; debug info: a pointer or an integer
define void @f() !dbg !0 { #dbg_declare(float 0.0, !4, !DIExpression(), !2)  ret void }
;; debug info: `swiftasync`
define void @f(i32 %x) !dbg !0 { #dbg_value(i32 %x, !4, !DIExpression(DW_OP_LLVM_entry_value, 1), !2)  ret void }
;; debug info: two variables describe parameter 1
define void @f() !dbg !0 {
  #dbg_value(i32 0, !4, !DIExpression(), !2)
  #dbg_value(i32 0, !DILocalVariable(name: "y", arg: 1, scope: !0), !DIExpression(), !2)
  ret void
}
;; debug info: another function
define void @f() !dbg !0 { #dbg_assign(i32 0, !4, !DIExpression(), !5, ptr null, !DIExpression(), !2)  ret void }
define void @g() { alloca i32, !DIAssignID !5  ret void }
!5 = distinct !DIAssignID()
