; ModuleID = 'primes.c'
source_filename = "primes.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.tally = type { i32, i32 }

@.str = private unnamed_addr constant [30 x i8] c"%u primes, the largest is %u\0A\00", align 1

; Function Attrs: nounwind uwtable
define dso_local i32 @main() #0 {
entry:
  %retval = alloca i32, align 4
  %tally = alloca %struct.tally, align 4
  %n = alloca i32, align 4
  store i32 0, ptr %retval, align 4
  call void @llvm.lifetime.start.p0(ptr %tally) #4
  call void @llvm.memset.p0.i64(ptr align 4 %tally, i8 0, i64 8, i1 false)
  call void @llvm.lifetime.start.p0(ptr %n) #4
  store i32 0, ptr %n, align 4, !tbaa !5
  br label %for.cond

for.cond:                                         ; preds = %for.inc, %entry
  %0 = load i32, ptr %n, align 4, !tbaa !5
  %cmp = icmp ult i32 %0, 10000
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.cond
  call void @llvm.lifetime.end.p0(ptr %n) #4
  br label %for.end

for.body:                                         ; preds = %for.cond
  %1 = load i32, ptr %n, align 4, !tbaa !5
  %call = call i32 @is_prime(i32 noundef %1)
  %tobool = icmp ne i32 %call, 0
  br i1 %tobool, label %if.then, label %if.end

if.then:                                          ; preds = %for.body
  %2 = load i32, ptr %n, align 4, !tbaa !5
  call void @record(ptr noundef %tally, i32 noundef %2)
  br label %if.end

if.end:                                           ; preds = %if.then, %for.body
  br label %for.inc

for.inc:                                          ; preds = %if.end
  %3 = load i32, ptr %n, align 4, !tbaa !5
  %inc = add i32 %3, 1
  store i32 %inc, ptr %n, align 4, !tbaa !5
  br label %for.cond, !llvm.loop !9

for.end:                                          ; preds = %for.cond.cleanup
  %count = getelementptr inbounds nuw %struct.tally, ptr %tally, i32 0, i32 0
  %4 = load i32, ptr %count, align 4, !tbaa !11
  %largest = getelementptr inbounds nuw %struct.tally, ptr %tally, i32 0, i32 1
  %5 = load i32, ptr %largest, align 4, !tbaa !13
  %call1 = call i32 (ptr, ...) @printf(ptr noundef @.str, i32 noundef %4, i32 noundef %5)
  call void @llvm.lifetime.end.p0(ptr %tally) #4
  ret i32 0
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #2

; Function Attrs: nounwind uwtable
define internal i32 @is_prime(i32 noundef %n) #0 {
entry:
  %retval = alloca i32, align 4
  %n.addr = alloca i32, align 4
  %divisor = alloca i32, align 4
  %cleanup.dest.slot = alloca i32, align 4
  store i32 %n, ptr %n.addr, align 4, !tbaa !5
  call void @llvm.lifetime.start.p0(ptr %divisor) #4
  store i32 2, ptr %divisor, align 4, !tbaa !5
  br label %for.cond

for.cond:                                         ; preds = %for.inc, %entry
  %0 = load i32, ptr %divisor, align 4, !tbaa !5
  %1 = load i32, ptr %divisor, align 4, !tbaa !5
  %mul = mul i32 %0, %1
  %2 = load i32, ptr %n.addr, align 4, !tbaa !5
  %cmp = icmp ule i32 %mul, %2
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.cond
  store i32 2, ptr %cleanup.dest.slot, align 4
  br label %cleanup

for.body:                                         ; preds = %for.cond
  %3 = load i32, ptr %n.addr, align 4, !tbaa !5
  %4 = load i32, ptr %divisor, align 4, !tbaa !5
  %rem = urem i32 %3, %4
  %cmp1 = icmp eq i32 %rem, 0
  br i1 %cmp1, label %if.then, label %if.end

if.then:                                          ; preds = %for.body
  store i32 0, ptr %retval, align 4
  store i32 1, ptr %cleanup.dest.slot, align 4
  br label %cleanup

if.end:                                           ; preds = %for.body
  br label %for.inc

for.inc:                                          ; preds = %if.end
  %5 = load i32, ptr %divisor, align 4, !tbaa !5
  %inc = add i32 %5, 1
  store i32 %inc, ptr %divisor, align 4, !tbaa !5
  br label %for.cond, !llvm.loop !14

cleanup:                                          ; preds = %if.then, %for.cond.cleanup
  call void @llvm.lifetime.end.p0(ptr %divisor) #4
  %cleanup.dest = load i32, ptr %cleanup.dest.slot, align 4
  switch i32 %cleanup.dest, label %unreachable [
    i32 2, label %for.end
    i32 1, label %return
  ]

for.end:                                          ; preds = %cleanup
  %6 = load i32, ptr %n.addr, align 4, !tbaa !5
  %cmp2 = icmp uge i32 %6, 2
  %conv = zext i1 %cmp2 to i32
  store i32 %conv, ptr %retval, align 4
  br label %return

return:                                           ; preds = %for.end, %cleanup
  %7 = load i32, ptr %retval, align 4
  ret i32 %7

unreachable:                                      ; preds = %cleanup
  unreachable
}

; Function Attrs: nounwind uwtable
define internal void @record(ptr noundef %tally, i32 noundef %prime) #0 {
entry:
  %tally.addr = alloca ptr, align 8
  %prime.addr = alloca i32, align 4
  store ptr %tally, ptr %tally.addr, align 8, !tbaa !15
  store i32 %prime, ptr %prime.addr, align 4, !tbaa !5
  %0 = load ptr, ptr %tally.addr, align 8, !tbaa !15
  %count = getelementptr inbounds nuw %struct.tally, ptr %0, i32 0, i32 0
  %1 = load i32, ptr %count, align 4, !tbaa !11
  %add = add i32 %1, 1
  store i32 %add, ptr %count, align 4, !tbaa !11
  %2 = load i32, ptr %prime.addr, align 4, !tbaa !5
  %3 = load ptr, ptr %tally.addr, align 8, !tbaa !15
  %largest = getelementptr inbounds nuw %struct.tally, ptr %3, i32 0, i32 1
  %4 = load i32, ptr %largest, align 4, !tbaa !13
  %cmp = icmp ugt i32 %2, %4
  br i1 %cmp, label %cond.true, label %cond.false

cond.true:                                        ; preds = %entry
  %5 = load i32, ptr %prime.addr, align 4, !tbaa !5
  br label %cond.end

cond.false:                                       ; preds = %entry
  %6 = load ptr, ptr %tally.addr, align 8, !tbaa !15
  %largest1 = getelementptr inbounds nuw %struct.tally, ptr %6, i32 0, i32 1
  %7 = load i32, ptr %largest1, align 4, !tbaa !13
  br label %cond.end

cond.end:                                         ; preds = %cond.false, %cond.true
  %cond = phi i32 [ %5, %cond.true ], [ %7, %cond.false ]
  %8 = load ptr, ptr %tally.addr, align 8, !tbaa !15
  %largest2 = getelementptr inbounds nuw %struct.tally, ptr %8, i32 0, i32 1
  store i32 %cond, ptr %largest2, align 4, !tbaa !13
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

declare i32 @printf(ptr noundef, ...) #3

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #3 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nounwind }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.ident = !{!4}
!llvm.errno.tbaa = !{!5}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!5 = !{!6, !6, i64 0}
!6 = !{!"int", !7, i64 0}
!7 = !{!"omnipotent char", !8, i64 0}
!8 = !{!"Simple C/C++ TBAA"}
!9 = distinct !{!9, !10}
!10 = !{!"llvm.loop.mustprogress"}
!11 = !{!12, !6, i64 0}
!12 = !{!"tally", !6, i64 0, !6, i64 4}
!13 = !{!12, !6, i64 4}
!14 = distinct !{!14, !10}
!15 = !{!16, !16, i64 0}
!16 = !{!"p1 _ZTS5tally", !17, i64 0}
!17 = !{!"any pointer", !7, i64 0}
