; passes: sroa
target datalayout = "e-i64:64-n8:16:32:64"

declare void @use(ptr)

; The types of the fields reach the temporary that is only copied, and the padding is never written.
define void @copies(ptr %out, ptr %p, i8 %tag) {
  %relay = alloca [16 x i8], align 8
  %pair = alloca [16 x i8], align 8
  store i8 %tag, ptr %pair
  %second = getelementptr inbounds i8, ptr %pair, i64 8
  store ptr %p, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %relay, ptr align 8 %pair, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %out, ptr align 8 %relay, i64 16, i1 false)
  ret void
}

define i32 @passed_as_an_integer(i64 %packed) {
  %pair = alloca { i32, float }, align 8
  store i64 %packed, ptr %pair
  %second = getelementptr { i32, float }, ptr %pair, i32 0, i32 1
  %f = load float, ptr %second
  %a = load i32, ptr %pair
  %b = fptosi float %f to i32
  %sum = add i32 %a, %b
  ret i32 %sum
}

define { ptr, i32 } @whole_aggregates({ ptr, i32 } %in) {
  %slot = alloca { ptr, i32 }
  store { ptr, i32 } %in, ptr %slot
  %count = getelementptr i8, ptr %slot, i64 8
  store i32 5, ptr %count
  %out = load { ptr, i32 }, ptr %slot
  ret { ptr, i32 } %out
}

define double @filled(i8 %byte) {
  %zeros = alloca [2 x double]
  call void @llvm.memset.p0.i64(ptr %zeros, i8 0, i64 8, i1 false)
  %second = getelementptr i8, ptr %zeros, i64 8
  call void @llvm.memset.p0.i64(ptr %second, i8 %byte, i64 8, i1 false)
  %a = load double, ptr %zeros
  %b = load double, ptr %second
  %sum = fadd double %a, %b
  ret double %sum
}

define <4 x float> @lanes(<4 x float> %v, float %x, <2 x float> %half) {
  %slot = alloca <4 x float>
  store <4 x float> %v, ptr %slot
  %second = getelementptr float, ptr %slot, i64 1
  store float %x, ptr %second
  %upper = getelementptr float, ptr %slot, i64 2
  store <2 x float> %half, ptr %upper, align 8
  %result = load <4 x float>, ptr %slot
  ret <4 x float> %result
}

; The bulk stays in memory, with its markers, and the head is promoted.
define i64 @head_and_bulk(ptr %in, ptr %out) {
  %slot = alloca [64 x i8], align 8
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %slot, ptr align 8 %in, i64 64, i1 false)
  %head = load i64, ptr %slot
  call void @llvm.memmove.p0.p0.i64(ptr align 8 %out, ptr align 8 %slot, i64 64, i1 false)
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret i64 %head
}

define i32 @copy_within(i32 %x) {
  %slot = alloca [2 x i32]
  store i32 %x, ptr %slot
  %second = getelementptr i8, ptr %slot, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %slot, i64 4, i1 false)
  %copy = load i32, ptr %second
  ret i32 %copy
}

define i32 @volatile_field(i32 %x) {
  %slot = alloca [2 x i32]
  %second = getelementptr i8, ptr %slot, i64 4
  store i32 %x, ptr %slot
  store volatile i32 1, ptr %second
  %v = load i32, ptr %slot
  ret i32 %v
}

define i32 @escapes(i64 %i) {
  %indexed = alloca [4 x i32]
  %passed = alloca [2 x i32]
  store i32 1, ptr %indexed
  store i32 2, ptr %passed
  %second = getelementptr i32, ptr %passed, i64 1
  call void @use(ptr %second)
  %any = getelementptr i32, ptr %indexed, i64 %i
  %v = load i32, ptr %any
  ret i32 %v
}
