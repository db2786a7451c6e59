; passes: function-attrs,globalopt
; A processor may load two words at once only by a compare-and-swap, so those must stay in writable memory.
@word = internal global i64 1
@pair = internal global i128 2, align 16
@lent_pair = internal global i128 3, align 16

define i64 @load_word() {
  %v = load atomic i64, ptr @word acquire, align 8
  ret i64 %v
}

define i128 @load_pair() {
  %v = load atomic i128, ptr @pair acquire, align 16
  ret i128 %v
}

define i128 @load_through(ptr %p) {
  %v = load atomic i128, ptr %p acquire, align 16
  ret i128 %v
}

define i128 @lend_pair() {
  %v = call i128 @load_through(ptr @lent_pair)
  ret i128 %v
}
