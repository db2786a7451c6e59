declare void @sync() convergent
declare void @plain()

;; valid
define void @f(i1 %c) convergent {
  %e = call token @llvm.experimental.convergence.entry()  br label %loop
loop:
  %l = call token @llvm.experimental.convergence.loop() ["convergencectrl"(token %e)]
  call void @sync() ["convergencectrl"(token %l)]
  br i1 %c, label %loop, label %end
end: call void @sync() ["convergencectrl"(token %e)]  ret void
}
;; error: from outside a loop
define void @f() {
  %a = call token @llvm.experimental.convergence.anchor()  br label %loop
loop: call void @sync() ["convergencectrl"(token %a)]  br label %loop
}
;; error: must nest
define void @f() {
  %a = call token @llvm.experimental.convergence.anchor()
  %b = call token @llvm.experimental.convergence.anchor()
  call void @sync() ["convergencectrl"(token %a)]
  call void @sync() ["convergencectrl"(token %b)]
  ret void
}
;; error: every `convergent` call needs one
define void @f() { call token @llvm.experimental.convergence.anchor()  call void @sync()  ret void }
;; valid
define void @f() {
  %a = call token @llvm.experimental.convergence.anchor()  call void @plain() ["convergencectrl"(token %a)]  ret void
}
;; error: only a `convergent` function
define void @f() { call token @llvm.experimental.convergence.entry()  ret void }
;; error: a loop token needs
define void @f() { call token @llvm.experimental.convergence.loop()  ret void }
