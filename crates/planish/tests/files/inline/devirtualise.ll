; passes: cgscc(devirt<2>(inline,instcombine)),globaldce
; A call that inlining makes direct is inlined in the next round.
@table = internal constant [1 x ptr] [ptr @method]

define i32 @caller() {
  %result = call i32 @dispatch(ptr @table)
  ret i32 %result
}

define internal i32 @dispatch(ptr %table) {
  %target = load ptr, ptr %table
  %result = call i32 %target(i32 20)
  ret i32 %result
}

define internal i32 @method(i32 %x) {
  %result = add i32 %x, 22
  ret i32 %result
}
