; flags: -O2
; The optimiser makes no access that the source does not, and keeps what a report or a fuzzer needs.

define i32 @no_speculation(ptr dereferenceable(4) align 4 %p, i1 %c) sanitize_address {
entry:
  br i1 %c, label %read, label %done
read:
  %value = load i32, ptr %p
  br label %done
done:
  %result = phi i32 [ %value, %read ], [ 0, %entry ]
  ret i32 %result
}

define i32 @one_arm_only(ptr dereferenceable(4) align 4 %p, ptr dereferenceable(4) align 4 %q, i1 %c) sanitize_address {
  %chosen = select i1 %c, ptr %p, ptr %q
  %value = load i32, ptr %chosen
  ret i32 %value
}

define void @stores_stay_apart(ptr %p) sanitize_address {
  store i64 0, ptr %p
  %next = getelementptr i8, ptr %p, i64 8
  store i64 0, ptr %next
  ret void
}

declare void @build(ptr captures(none)) nounwind willreturn memory(argmem: write)

define void @copy_stays(ptr %target) sanitize_address {
  %temporary = alloca [32 x i8], align 1
  call void @build(ptr %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr %target, ptr %temporary, i64 32, i1 false)
  ret void
}

define i32 @branches_stay(i32 %a, i32 %b) optforfuzzing {
entry:
  %first = icmp eq i32 %a, 7
  br i1 %first, label %next, label %done
next:
  %second = icmp eq i32 %b, 9
  br i1 %second, label %both, label %done
both:
  br label %done
done:
  %result = phi i32 [ 5, %entry ], [ 5, %next ], [ 11, %both ]
  ret i32 %result
}

define i1 @allowed() sanitize_address {
  %address = call i1 @llvm.allow.sanitize.address()
  %thread = call i1 @llvm.allow.sanitize.thread()
  %answer = icmp ugt i1 %address, %thread
  ret i1 %answer
}
