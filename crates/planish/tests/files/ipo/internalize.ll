; flags: -passes=internalize -internalize-public-api-list=main,api_*

$group = comdat any

@llvm.used = appending global [1 x ptr] [ptr @used], section "llvm.metadata"
@used = global i32 0
@plain = hidden global i32 0
@api_version = global i32 1, comdat($group)
@companion = global i32 2, comdat($group)
@elsewhere = external global i32

define linkonce_odr void @helper() {
  ret void
}

define available_externally void @borrowed() {
  ret void
}

define i32 @main() {
  ret i32 0
}
