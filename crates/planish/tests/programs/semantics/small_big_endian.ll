; A layout with 32-bit pointers and the most significant byte first.
target datalayout = "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"
target triple = "mips-unknown-linux-gnu"

@word = constant i32 16909060

define i8 @first_byte_of_a_constant() {
  ; has: ret i8 1
  %byte = load i8, ptr @word
  ret i8 %byte
}

define i16 @first_half_of_a_store(ptr %p) {
  ; has: ret i16 258
  store i32 16909060, ptr %p
  %half = load i16, ptr %p
  ret i16 %half
}

define i32 @bytes_of_a_local() {
  ; has: ret i32 65538
  %local = alloca [2 x i16], align 4
  %second = getelementptr i16, ptr %local, i32 1
  store i16 1, ptr %local
  store i16 2, ptr %second
  %whole = load i32, ptr %local
  ret i32 %whole
}

define i32 @offsets_wrap_at_32_bits(ptr %p) {
  ; lacks: ret i32 1
  %same = getelementptr i8, ptr %p, i64 4294967296
  store i32 1, ptr %p
  store i32 2, ptr %same
  %last = load i32, ptr %p
  ret i32 %last
}

define i32 @pointers_have_four_bytes() {
  ; has: ret i32 12
  %end = getelementptr ptr, ptr null, i32 3
  %size = ptrtoint ptr %end to i32
  ret i32 %size
}
