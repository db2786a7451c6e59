; passes: instsimplify, lower-constant-intrinsics, instcombine-edited
; The loads that `instsimplify` has left are merged only where the lowering has changed something.
define i32 @only_what_has_changed(ptr %p, ptr %q, i32 %x, i1 %c) {
entry:
  br i1 %c, label %edited, label %settled
edited:
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  %a = load i32, ptr %p
  %b = load i32, ptr %p
  %chosen = select i1 %known, i32 %x, i32 %b
  %difference = sub i32 %a, %chosen
  ret i32 %difference
settled:
  %d = load i32, ptr %q
  %e = load i32, ptr %q
  %left = sub i32 %d, %e
  ret i32 %left
}
