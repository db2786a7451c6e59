; passes: sroa
target datalayout = "E-i64:64-n8:16:32:64"

define i16 @overlaid(ptr %p, i8 %byte) {
  %slot = alloca [16 x i8], align 8
  store ptr %p, ptr %slot
  %second = getelementptr i8, ptr %slot, i64 1
  store i8 %byte, ptr %second
  %low = load i16, ptr %slot
  ret i16 %low
}

define i32 @packed(i16 %a, i16 %b) {
  %slot = alloca i32
  store i16 %a, ptr %slot
  %second = getelementptr i8, ptr %slot, i64 2
  store i16 %b, ptr %second
  %both = load i32, ptr %slot
  ret i32 %both
}
