@links = global { i32, ptr, ptr } { i32 7, ptr getelementptr (i16, ptr @"odd name.1", i64 2), ptr @triple }
@"odd name.1" = internal constant [4 x i16] [i16 1, i16 -2, i16 3, i16 0]
@"odd name,1" = internal global { i8, double, i72, <8 x i3> } { i8 1, double 2.5, i72 -3, <8 x i3> splat (i3 5) }
@0 = private constant [3 x i8] c"ab\00"
@param0 = global i32 11
@retval0 = global i32 12
@same = internal alias i32, ptr @param0

define i32 @triple(i32 %x) {
  %r = mul i32 %x, 3
  ret i32 %r
}

define void @run(ptr %in, ptr %out) {
  %links = load { i32, ptr, ptr }, ptr @links
  %pointer = extractvalue { i32, ptr, ptr } %links, 1
  %callee = extractvalue { i32, ptr, ptr } %links, 2
  %third = load i16, ptr %pointer
  store i16 %third, ptr %out

  %a = load i32, ptr @same
  %b = call i32 %callee(i32 %a)
  %c = load i32, ptr @retval0
  %sum = add i32 %b, %c
  %out.1 = getelementptr i8, ptr %out, i64 4
  store i32 %sum, ptr %out.1

  %text = load i24, ptr @0, align 1
  %out.2 = getelementptr i8, ptr %out, i64 9
  store i24 %text, ptr %out.2, align 1

  %mixed = load { i8, double, i72, <8 x i3> }, ptr @"odd name,1"
  %out.3 = getelementptr i8, ptr %out, i64 16
  store { i8, double, i72, <8 x i3> } %mixed, ptr %out.3, align 16

  %out.4 = getelementptr i8, ptr %out, i64 64
  store i64 sub (i64 ptrtoint (ptr getelementptr (i8, ptr @links, i64 9) to i64), i64 ptrtoint (ptr @links to i64)), ptr %out.4
  ret void
}
