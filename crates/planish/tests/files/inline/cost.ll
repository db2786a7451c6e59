; passes: inline<threshold=20>,globaldce
; A callee is inlined where a constant leaves little of it, and where it is local and called once.
declare void @work(i32)

define i32 @choose(i1 %is_slow) {
  br i1 %is_slow, label %slow, label %fast
slow:
  call void @work(i32 1)
  call void @work(i32 2)
  call void @work(i32 3)
  ret i32 1
fast:
  ret i32 0
}

define internal void @once() {
  call void @work(i32 4)
  call void @work(i32 5)
  call void @work(i32 6)
  ret void
}

define i32 @caller(i1 %unknown) {
  %kept = call i32 @choose(i1 %unknown)
  %also_kept = call i32 @choose(i1 true)
  %inlined = call i32 @choose(i1 false)
  call void @once()
  ret i32 %inlined
}

; The only call is not the only one for long.
define internal void @once_in_many() {
  call void @work(i32 7)
  call void @work(i32 8)
  call void @work(i32 9)
  ret void
}

define internal void @forced() alwaysinline {
  call void @once_in_many()
  ret void
}

define void @forces_twice() {
  call void @forced()
  call void @forced()
  ret void
}
