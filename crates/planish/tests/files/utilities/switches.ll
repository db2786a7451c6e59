; passes: lower-switch
define i32 @classify(i32 %x) {
entry:
  switch i32 %x, label %other [ i32 7, label %small  i32 -1, label %join  i32 5, label %small  i32 6, label %small
                                i32 100, label %join  i32 2147483647, label %small ]
small:
  br label %join
other:
  br label %join
join:
  %r = phi i32 [ 1, %small ], [ 2, %other ], [ 3, %entry ], [ 3, %entry ]
  ret i32 %r
}

define i32 @wide(i200 %x) {
entry:
  switch i200 %x, label %no [ i200 9, label %yes  i200 1, label %yes ]
yes:
  switch i200 %x, label %no []
no:
  ret i32 0
}

define i32 @main() {
entry:
  br label %loop
loop:
  %x = phi i32 [ -3, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %class = call i32 @classify(i32 %x)
  %total = add i32 %sum, %class
  %next = add i32 %x, 1
  %more = icmp slt i32 %x, 101
  br i1 %more, label %loop, label %end
end:
  %wrong = sub i32 %total, 209
  ret i32 %wrong
}
