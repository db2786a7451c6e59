; LLVM 22 refuses these constants. The program returns 0.

@first = global i32 1
@second = global i32 2

define i32 @main() {
entry:
  %pair = extractvalue { i32, i32 } { i32 3, i32 zext (i1 icmp ne (ptr @first, ptr @second) to i32) }, 1
  switch i32 %pair, label %wrong [ i32 1, label %join
                                   i32 2, label %join ]
join:
  %chosen = phi ptr [ select (i1 icmp eq (ptr @first, ptr null), ptr @first, ptr @second), %entry ],
                    [ select (i1 icmp eq (ptr @first, ptr null), ptr @first, ptr @second), %entry ]
  %two = load i32, ptr %chosen
  %difference = sub i32 %two, add (i32 2, i32 and (i32 ptrtoint (ptr @first to i32), i32 1))
  ret i32 %difference
wrong:
  ret i32 1
}
