; passes: simplifycfg<switch-to-lookup>
target datalayout = "e-i64:64-n8:16:32:64"

; A line, a packed integer and a table in memory, with a hole that the default fills.
define i64 @pick(i8 %x) {
entry:
  switch i8 %x, label %join [ i8 -1, label %a  i8 0, label %b  i8 2, label %c ]
a:
  br label %join
b:
  br label %join
c:
  br label %join
join:
  %line = phi i64 [ 10, %a ], [ 13, %b ], [ 16, %entry ], [ 19, %c ]
  %bits = phi i8 [ 7, %a ], [ 1, %b ], [ 0, %entry ], [ 9, %c ]
  %table = phi i64 [ 500, %a ], [ 100, %b ], [ 0, %entry ], [ 900, %c ]
  %wide = zext i8 %bits to i64
  %sum = add i64 %line, %wide
  %result = add i64 %sum, %table
  ret i64 %result
}

define i64 @too_sparse(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 0, label %a  i32 100, label %b  i32 2000, label %c ]
a:
  br label %join
b:
  br label %join
c:
  br label %join
join:
  %result = phi i64 [ 5, %a ], [ 1, %b ], [ 0, %entry ], [ 9, %c ]
  ret i64 %result
}

define i32 @two_cases(i32 %x, i32 %y) {
entry:
  switch i32 %x, label %join [ i32 10, label %a  i32 200, label %b ]
a:
  br label %join
b:
  br label %join
join:
  %result = phi i32 [ 5, %a ], [ %y, %b ], [ 0, %entry ]
  ret i32 %result
}

define i32 @main() {
entry:
  br label %loop
loop:
  %x = phi i8 [ -3, %entry ], [ %next, %loop ]
  %hash = phi i64 [ 0, %entry ], [ %mixed, %loop ]
  %picked = call i64 @pick(i8 %x)
  %doubled = shl i64 %hash, 1
  %mixed = add i64 %doubled, %picked
  %next = add i8 %x, 1
  %more = icmp slt i8 %next, 4
  br i1 %more, label %loop, label %done
done:
  %is_wrong = icmp ne i64 %mixed, 12656
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
