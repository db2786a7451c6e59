; passes: ipsccp

@mode = internal global i32 3
@changes = internal global i32 3
@leaks = internal global i32 3
@address = global ptr @leaks
@own = internal thread_local global i32 0

define internal i32 @scale(i32 %x, i32 %factor) {
entry:
  %is_zero = icmp eq i32 %factor, 0
  br i1 %is_zero, label %never, label %done
never:
  store i32 4, ptr @mode
  %r = call i32 @scale(i32 %x, i32 9)
  ret i32 %r
done:
  store i32 3, ptr @mode
  store i32 %x, ptr @changes
  %product = mul i32 %x, %factor
  ret i32 %product
}

define internal { i1, i32 } @checked(i32 %x) {
  %pair = insertvalue { i1, i32 } { i1 true, i32 poison }, i32 %x, 1
  ret { i1, i32 } %pair
}

define i32 @exported(i32 %x) {
  ret i32 11
}

; The linker may pick another body.
define weak i32 @replaceable() {
  ret i32 12
}

define internal i32 @reads(ptr %p, ptr %q) memory(argmem: read) {
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %sum = add i32 %x, %y
  ret i32 %sum
}

; A thread-local address stays with the caller.
define i32 @addresses() {
  %x = call i32 @reads(ptr @leaks, ptr @own)
  ret i32 %x
}

define internal i32 @constant() {
  ret i32 13
}

define i32 @jumps() {
  %x = musttail call i32 @constant()
  ret i32 %x
}

define internal i1 @endless() {
entry:
  br label %loop
loop:
  br label %loop
}

define i32 @after_endless() {
entry:
  %c = call i1 @endless()
  br i1 %c, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 2
}

define i32 @results(i32 %x) {
  %mode = load i32, ptr @mode
  %a = call i32 @scale(i32 %x, i32 %mode)
  %b = call i32 @scale(i32 5, i32 3)
  %pair = call { i1, i32 } @checked(i32 %a)
  %ok = extractvalue { i1, i32 } %pair, 0
  %value = extractvalue { i1, i32 } %pair, 1
  %c = call i32 @exported(i32 1)
  %d = call i32 @replaceable()
  %e = select i1 %ok, i32 %c, i32 %value
  %f = load i32, ptr @changes
  %g = load i32, ptr @leaks
  %s1 = add i32 %e, %d
  %s2 = add i32 %s1, %f
  %s3 = add i32 %s2, %g
  %s4 = add i32 %s3, %value
  ret i32 %s4
}
