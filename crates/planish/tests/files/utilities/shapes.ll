; passes: break-crit-edges, mergereturn, instnamer
define i32 @returns(i32 %0) {
  switch i32 %0, label %2 [ i32 1, label %3  i32 2, label %5  i32 3, label %7 ]
2:
  br label %3
3:
  %4 = phi i32 [ 1, %1 ], [ 2, %2 ]
  ret i32 %4
5:
  %6 = musttail call i32 @returns(i32 1)
  ret i32 %6
7:
  ret i32 9
}
