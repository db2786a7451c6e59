; passes: inline
target triple = "armv4t-none-unknown-eabi"

; Thumb code has no such instruction.
define i32 @status() "target-features"="+armv4t,-thumb-mode" {
  %word = call i32 asm sideeffect "mrs $0, cpsr", "=r"()
  ret i32 %word
}

define i32 @from_thumb() "target-features"="+armv4t,+thumb-mode" {
  %word = call i32 @status()
  ret i32 %word
}

define i32 @from_arm() "target-features"="+armv4t,+strict-align,-thumb-mode" {
  %word = call i32 @status()
  ret i32 %word
}
