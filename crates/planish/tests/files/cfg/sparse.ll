; passes: simplifycfg<switch-to-lookup>
target datalayout = "e-n8:16:32:64"
define void @a() {
  ret void
}

define void @b() {
  ret void
}


define i32 @steps(i32 %x) {
entry:
  switch i32 %x, label %end [ i32 -8, label %one  i32 8, label %two  i32 24, label %one  i32 56, label %two ]
one:
  br label %end
two:
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ 1, %one ], [ 10, %two ]
  ret i32 %r
}

define void @powers(i32 %x) {
entry:
  switch i32 %x, label %never [ i32 1, label %one  i32 8, label %two  i32 32, label %one  i32 128, label %two ]
one:
  call void @a()
  ret void
two:
  call void @b()
  ret void
never:
  unreachable
}

define i32 @main() {
entry:
  br label %loop
loop:
  %x = phi i32 [ -100, %entry ], [ %next, %loop ]
  %sum = phi i32 [ -22, %entry ], [ %total, %loop ]
  %r = call i32 @steps(i32 %x)
  %total = add i32 %sum, %r
  %next = add i32 %x, 1
  %more = icmp slt i32 %x, 100
  br i1 %more, label %loop, label %end
end:
  ret i32 %total
}
