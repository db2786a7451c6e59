; passes: memcpyopt
declare void @builds(ptr captures(none))
declare void @reads(ptr captures(none) readonly) nounwind
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare i32 @personality(...)

define void @built_in_the_result(ptr noalias writable dead_on_unwind dereferenceable(40) align 8 %result) {
  %temporary = alloca [32 x i8], align 8
  store i8 1, ptr %temporary
  call void @builds(ptr %temporary)
  %field = getelementptr i8, ptr %result, i64 8
  call void @llvm.memcpy.p0.p0.i64(ptr %field, ptr %temporary, i64 32, i1 false)
  ret void
}

define void @kept_as_a_throw_would_show_it(ptr noalias writable dereferenceable(32) align 8 %result) {
  %temporary = alloca [32 x i8], align 8
  call void @builds(ptr %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %temporary, i64 32, i1 false)
  ret void
}

define void @kept_as_the_handler_reads_the_old_value() personality ptr @personality {
  %variable = alloca [32 x i8]
  %temporary = alloca [32 x i8]
  call void @builds(ptr %variable)
  invoke void @builds(ptr %temporary) to label %built unwind label %handler
built:
  call void @llvm.memcpy.p0.p0.i64(ptr %variable, ptr %temporary, i64 32, i1 false)
  call void @reads(ptr %variable)
  ret void
handler:
  %exception = landingpad { ptr, i32 } cleanup
  call void @reads(ptr %variable)
  resume { ptr, i32 } %exception
}

define void @moved_after_a_loop(i1 %c) {
entry:
  %first = alloca [32 x i8], align 1
  %second = alloca [32 x i8], align 8
  br label %loop
loop:
  call void @builds(ptr %first)
  br i1 %c, label %loop, label %exit
exit:
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %first, i64 32, i1 false)
  call void @builds(ptr %second)
  ret void
}

define void @kept_as_both_live_on() {
  %first = alloca [32 x i8]
  %second = alloca [32 x i8]
  call void @builds(ptr %first)
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %first, i64 32, i1 false)
  call void @builds(ptr %second)
  call void @reads(ptr %first)
  ret void
}
