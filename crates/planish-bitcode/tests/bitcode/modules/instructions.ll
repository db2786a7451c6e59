target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

%pair = type { i32, [2 x float] }

declare i32 @variadic(ptr, ...)
declare float @real(float)
declare void @llvm.write_register.i64(metadata, i64)

define i32 @integers(i32 %a, i32 %"b c", ptr %p) {
  %add = add nuw nsw i32 %a, %"b c"
  %sub = sub nsw i32 %add, -2147483648
  %mul = mul nuw i32 %sub, 3
  %udiv = udiv exact i32 %mul, %a
  %sdiv = sdiv i32 %udiv, %a
  %urem = urem i32 %sdiv, %a
  %srem = srem i32 %urem, %a
  %shl = shl nuw i32 %srem, 1
  %lshr = lshr exact i32 %shl, 1
  %ashr = ashr i32 %lshr, 1
  %and = and i32 %ashr, 255
  %or = or disjoint i32 %and, 256
  %xor = xor i32 %or, -1
  %less = icmp samesign ult i32 %xor, %a
  %narrow = trunc nuw nsw i32 %xor to i8
  %wide = zext nneg i8 %narrow to i200
  %signed = sext i8 %narrow to i64
  %pointer = inttoptr i64 %signed to ptr
  %far = addrspacecast ptr %pointer to ptr addrspace(1)
  %bits = ptrtoint ptr addrspace(1) %far to i32
  %address = ptrtoaddr ptr %p to i64
  %frozen = freeze i32 %bits
  %chosen = select i1 %less, i32 %frozen, i32 %a
  ret i32 %chosen
}

define float @floats(float %x, i32 %i) {
  %1 = fadd fast float %x, 1.0
  %2 = fsub nnan ninf float %1, %x
  %3 = fmul nsz arcp float %2, %x
  %4 = fdiv contract afn float %3, %x
  %5 = frem reassoc float %4, %x
  %6 = fneg nnan float %5
  %7 = fpext ninf float %6 to fp128
  %8 = fptrunc fp128 %7 to half
  %9 = fptoui half %8 to i32
  %10 = fptosi float %x to i32
  %11 = uitofp nneg i32 %9 to float
  %12 = sitofp i32 %10 to float
  %13 = bitcast i32 %i to float
  %14 = fcmp nnan une float %11, %12
  %15 = select nsz i1 %14, float %13, float %x
  %16 = notail call afn float @real(float %15)
  %17 = musttail call float @floats(float %16, i32 0)
  ret float %17
}

define <2 x ptr> @elements(<4 x i32> %v, <vscale x 2 x i64> %s, %pair %pair, ptr %p) {
  %lane = extractelement <4 x i32> %v, i8 1
  %put = insertelement <4 x i32> %v, i32 %lane, i64 3
  %half = shufflevector <4 x i32> %put, <4 x i32> poison, <2 x i32> <i32 3, i32 poison>
  %mask = icmp sgt <2 x i32> %half, zeroinitializer
  %sum = add <vscale x 2 x i64> %s, splat (i64 7)
  %field = extractvalue %pair %pair, 1, 1
  %changed = insertvalue %pair %pair, float %field, 1, 0
  %inner = getelementptr inbounds nuw %pair, ptr %p, i64 1, i32 1, i32 %lane
  %lanes = getelementptr nusw i8, ptr %inner, <2 x i32> %half
  ret <2 x ptr> %lanes
}

define void @memory(ptr %p, i64 %n) {
  %huge = alloca i8, i64 %n, align 4294967296
  %far = alloca i32, align 4, addrspace(1)
  %packed = alloca inalloca %pair, align 4
  %error = alloca swifterror ptr, align 8
  %plain = load volatile i32, ptr %p, align 2, !range !0, !second !1, !first !1
  %atomic = load atomic i32, ptr %p syncscope("agent") acquire, align 4
  store i32 %plain, ptr %p, align 1, !nontemporal !2
  store atomic volatile i32 %atomic, ptr %p syncscope("singlethread") release, align 8
  fence seq_cst
  %swap = cmpxchg weak volatile ptr %p, i32 1, i32 %plain acq_rel monotonic, align 16
  %old = atomicrmw volatile usub_sat ptr %p, i32 1 monotonic, align 4
  %most = atomicrmw fmaximum ptr %p, float 2.0 syncscope("agent") seq_cst, align 4
  %next = va_arg ptr %p, double
  call void @llvm.write_register.i64(metadata !3, i64 %n)
  ret void
}

define i32 @control(i32 %n, ptr %p) {
entry:
  br label %later
uses_later_values:
  %sum = add i32 %value, %value
  %call = tail call coldcc i32 (ptr, ...) @variadic(ptr %slot, i32 %value) [ "note"(i32 %value, metadata !"text"), "bare"() ]
  store i32 %value, ptr %slot
  switch i32 %sum, label %done [ i32 -1, label %later  i32 7, label %done  i32 8, label %jump ]
later:
  %carried = phi fast float [ %again, %uses_later_values ], [ 0.0, %entry ]
  %value = phi i32 [ %n, %entry ], [ %sum, %uses_later_values ]
  %again = fneg float %carried
  %slot = getelementptr i32, ptr %p, i32 %value
  br label %uses_later_values
jump:
  indirectbr ptr blockaddress(@control, %assembly), [ label %assembly, label %never ]
assembly:
  callbr void asm sideeffect "jmp ${0:l}", "!i"() to label %done [ label %never ]
never:
  unreachable
done:
  ret i32 0
}

define ptr @address_of_another_functions_block() {
  ret ptr blockaddress(@control, %never)
}

!0 = !{i32 0, i32 10}
!1 = distinct !{!1, null, !"loop", ptr @real}
!2 = !{i32 1}
!3 = !{!"sp"}
