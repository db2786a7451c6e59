%pair = type { i8, i64, [3 x i16], { float, i1 } }

define %pair @turn(%pair %p, i8 signext %k, {} %nothing) {
  %old = extractvalue %pair %p, 2, 1
  %wide = sext i8 %k to i16
  %new = add i16 %old, %wide
  %q = insertvalue %pair %p, i16 %new, 2, 2
  %r = insertvalue %pair %q, { float, i1 } { float 1.5, i1 true }, 3
  ret %pair %r
}

; It writes its copy, which the caller must not see.
define i16 @scribble(ptr byval(%pair) align 8 %p, i32 %i) {
  %second = getelementptr %pair, ptr %p, i32 0, i32 2, i32 1
  store i16 9, ptr %second
  %at = getelementptr %pair, ptr %p, i32 0, i32 2, i32 %i
  %r = load i16, ptr %at
  ret i16 %r
}

define i64 @peek(ptr byval(%pair) align 8 %p) {
  %at = getelementptr i8, ptr %p, i64 8
  %r = load i64, ptr %at
  ret i64 %r
}

define i64 @factorial(i64 %n) {
  %local = alloca i64
  store volatile i64 %n, ptr %local
  %is.last = icmp ule i64 %n, 1
  br i1 %is.last, label %last, label %more
last:
  ret i64 1
more:
  %less = sub i64 %n, 1
  %rest = call i64 @factorial(i64 %less)
  %again = load volatile i64, ptr %local
  %r = mul i64 %again, %rest
  ret i64 %r
}

define i32 @from_the_stack(i32 %n) {
  %top = call ptr @llvm.stacksave()
  %array = alloca i32, i32 %n, align 16
  %last = getelementptr i32, ptr %array, i32 4
  store i32 %n, ptr %last
  %r = load i32, ptr %last
  call void @llvm.stackrestore(ptr %top)
  ret i32 %r
}

define i32 @personality(...) {
  ret i32 0
}

define void @run(ptr %in, ptr %out) personality ptr @personality {
  %flag = getelementptr i8, ptr %in, i64 28
  store i8 0, ptr %flag
  %p = load %pair, ptr %in, align 8
  %q = call %pair @turn(%pair %p, i8 signext -3, {} zeroinitializer)
  store %pair %q, ptr %out, align 8

  %a = call i16 @scribble(ptr byval(%pair) align 8 %in, i32 1)
  %b = call i16 @scribble(ptr byval(%pair) align 8 %in, i32 2)
  %at = getelementptr i8, ptr %in, i64 18
  %c = load i16, ptr %at
  %ab = insertelement <4 x i16> zeroinitializer, i16 %a, i32 0
  %abc = insertelement <4 x i16> %ab, i16 %b, i32 1
  %all = insertelement <4 x i16> %abc, i16 %c, i32 3
  %out.1 = getelementptr i64, ptr %out, i64 4
  store <4 x i16> %all, ptr %out.1

  %byte = load i8, ptr %in
  %is.five = icmp eq i8 %byte, 5
  %callee = select i1 %is.five, ptr @factorial, ptr null
  %d = call i64 %callee(i64 12)
  %e = call i64 @peek(ptr byval(%pair) align 8 %in)
  %sum = add i64 %d, %e
  %out.2 = getelementptr i64, ptr %out, i64 5
  store i64 %sum, ptr %out.2

  %f = invoke i32 @from_the_stack(i32 5) to label %done unwind label %thrown
done:
  %out.3 = getelementptr i64, ptr %out, i64 6
  store i32 %f, ptr %out.3
  ret void
thrown:
  %exception = landingpad { ptr, i32 } cleanup
  unreachable
}
