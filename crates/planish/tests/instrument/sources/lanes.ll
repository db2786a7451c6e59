; Makes the masked access that its first argument names to three words on the heap, with the mask in its second.
target triple = "x86_64-unknown-linux-gnu"

declare ptr @malloc(i64)
declare i32 @atoi(ptr)

define i32 @main(i32 %argc, ptr %argv) sanitize_address {
  %words = call ptr @malloc(i64 12)
  %kind = call i32 @argument(ptr %argv, i64 1)
  %number = call i32 @argument(ptr %argv, i64 2)
  %bits = trunc i32 %number to i4
  %mask = bitcast i4 %bits to <4 x i1>
  %each = getelementptr i32, ptr %words, <4 x i64> <i64 0, i64 1, i64 2, i64 3>
  switch i32 %kind, label %load [ i32 1, label %store
                                  i32 2, label %gather
                                  i32 3, label %scatter
                                  i32 4, label %expand
                                  i32 5, label %compress ]
load:
  call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %words, <4 x i1> %mask, <4 x i32> poison)
  ret i32 0
store:
  call void @llvm.masked.store.v4i32.p0(<4 x i32> zeroinitializer, ptr align 4 %words, <4 x i1> %mask)
  ret i32 0
gather:
  call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> align 4 %each, <4 x i1> %mask, <4 x i32> poison)
  ret i32 0
scatter:
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> zeroinitializer, <4 x ptr> align 4 %each, <4 x i1> %mask)
  ret i32 0
expand:
  call <4 x i32> @llvm.masked.expandload.v4i32(ptr %words, <4 x i1> %mask, <4 x i32> poison)
  ret i32 0
compress:
  call void @llvm.masked.compressstore.v4i32(<4 x i32> zeroinitializer, ptr %words, <4 x i1> %mask)
  ret i32 0
}

define i32 @argument(ptr %argv, i64 %index) {
  %place = getelementptr ptr, ptr %argv, i64 %index
  %text = load ptr, ptr %place
  %number = call i32 @atoi(ptr %text)
  ret i32 %number
}
