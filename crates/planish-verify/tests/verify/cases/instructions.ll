declare i8 @g()
declare i32 @personality(...)

;; error: does not dominate
define i8 @f(i1 %c) {
  br i1 %c, label %a, label %b
a: %x = add i8 1, 2  br label %b
b: ret i8 %x
}
;; error: does not dominate
define i8 @f(i1 %c) {
e: br i1 %c, label %a, label %b
a: %x = add i8 1, 2  br label %b
b: %p = phi i8 [%x, %e], [%x, %a]  ret i8 %p
}
;; error: does not dominate
define i8 @f() personality ptr @personality {
  %x = invoke i8 @g() to label %ok unwind label %pad
ok: ret i8 %x
pad: landingpad i8 cleanup  ret i8 %x
}
;; error: only a phi can use its own result
define void @f() { %x = add i8 %x, 1  ret void }
;; valid
define i8 @unreachable_code_is_free() personality ptr @personality {
e: br i1 true, label %call, label %ok
call: %x = invoke i8 @g() to label %ok unwind label %pad
ok: ret i8 0
pad: landingpad i8 cleanup  ret i8 0
dead: %y = add i8 %y, %x  ret i8 %y
}
;; valid
define i8 @asm_goto_defines_on_all_edges() {
e: %x = callbr i8 asm "", "=r,!i"() to label %a [label %b]
a: ret i8 %x
b: %p = phi i8 [%x, %e]  %s = add i8 %p, %x  ret i8 %s
}
;; error: entry block cannot be the target
define void @f() { e: br label %e }
;; error: a phi must come before
define void @f() { e: br label %a  a: add i8 1, 2  phi i8 [0, %e]  ret void }
;; error: two different values for one predecessor
define void @f(i1 %c) { e: br i1 %c, label %a, label %a  a: phi i8 [0, %e], [1, %e]  ret void }
;; error: a phi cannot have this type
define void @f() { e: br label %a  a: phi token [none, %e]  ret void }
;; error: two cases with one value
define void @f(i8 %x) { switch i8 %x, label %a [i8 1, label %a  i8 1, label %a]  a: ret void }
;; error: must be a power of two
define void @f(ptr %p) { load atomic i24, ptr %p acquire, align 4  ret void }
;; error: needs an integer, pointer, float
define void @f(ptr %p) { load atomic {i32}, ptr %p acquire, align 4  ret void }
;; error: needs two like integers or pointers
define void @f(ptr %p) { cmpxchg ptr %p, float 0.0, float 1.0 seq_cst seq_cst  ret void }
;; error: holds scalable vectors
define void @f(ptr %p) { getelementptr {<vscale x 1 x i8>}, ptr %p, i32 0, i32 0  ret void }
;; error: address width
define void @f(ptr %p) { ptrtoaddr ptr %p to i16  ret void }
;; error: cannot be on the stack
define void @f() { alloca [2 x target("amdgcn.named.barrier", 0)]  ret void }
;; error: can only be loaded, stored to
define void @f(ptr %p) { %e = alloca swifterror ptr  store ptr %e, ptr %p  ret void }
;; error: exactly one pointer
define void @f() { alloca swifterror i32  ret void }
;; error: `naked` function
define i8 @f(i8 %x) naked { ret i8 %x }
