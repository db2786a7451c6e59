; passes: jump-threading
; %value is 1 or 2, but once %one goes around the join its phi is just 2. A record far below must not say so.
declare i1 @more()

define void @far(i1 %c, i1 %d) !dbg !3 {
entry:
  br i1 %c, label %one, label %two
one:
  call i1 @more()
  br label %join
two:
  call i1 @more()
  br label %join
join:
  %value = phi i32 [ 1, %one ], [ 2, %two ]
  %goes_on = phi i1 [ true, %one ], [ %d, %two ]
  br i1 %goes_on, label %step0, label %exit
step0:
  %more0 = call i1 @more()
  br i1 %more0, label %step1, label %exit
step1:
  %more1 = call i1 @more()
  br i1 %more1, label %step2, label %exit
step2:
  %more2 = call i1 @more()
  br i1 %more2, label %step3, label %exit
step3:
  %more3 = call i1 @more()
  br i1 %more3, label %step4, label %exit
step4:
  %more4 = call i1 @more()
  br i1 %more4, label %step5, label %exit
step5:
  %more5 = call i1 @more()
  br i1 %more5, label %step6, label %exit
step6:
  %more6 = call i1 @more()
  br i1 %more6, label %step7, label %exit
step7:
  %more7 = call i1 @more()
  br i1 %more7, label %step8, label %exit
step8:
  %more8 = call i1 @more()
  br i1 %more8, label %step9, label %exit
step9:
  %more9 = call i1 @more()
  br i1 %more9, label %step10, label %exit
step10:
  %more10 = call i1 @more()
  br i1 %more10, label %step11, label %exit
step11:
  %more11 = call i1 @more()
  br i1 %more11, label %step12, label %exit
step12:
  %more12 = call i1 @more()
  br i1 %more12, label %step13, label %exit
step13:
  %more13 = call i1 @more()
  br i1 %more13, label %step14, label %exit
step14:
  %more14 = call i1 @more()
  br i1 %more14, label %step15, label %exit
step15:
  %more15 = call i1 @more()
  br i1 %more15, label %step16, label %exit
step16:
  %more16 = call i1 @more()
  br i1 %more16, label %step17, label %exit
step17:
  %more17 = call i1 @more()
  br i1 %more17, label %step18, label %exit
step18:
  %more18 = call i1 @more()
  br i1 %more18, label %step19, label %exit
step19:
  %more19 = call i1 @more()
  br i1 %more19, label %step20, label %exit
step20:
    #dbg_value(i32 %value, !4, !DIExpression(), !DILocation(line: 1, scope: !3))
  call i1 @more()
  br label %exit
exit:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "far", file: !1, type: !DISubroutineType(types: !{}), unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "value", scope: !3)
