; passes: instcombine
target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

define i1 @is_digit(i8 %c) {
  %wide = sext i8 %c to i32
  %from = icmp sge i32 %wide, 48
  %to = icmp sle i32 %wide, 57
  %both = select i1 %from, i1 %to, i1 false
  ret i1 %both
}

define i1 @either_case(i8 %c) {
  %lower = icmp eq i8 %c, 101
  %upper = icmp eq i8 %c, 69
  %either = or i1 %lower, %upper
  ret i1 %either
}

define i1 @guard_stays_for_poison(i1 %guard, i32 %x) {
  %test = icmp eq i32 %x, 0
  %both = select i1 %guard, i1 %test, i1 false
  ret i1 %both
}

define i1 @niche(i8 range(i8 0, 4) %tag) {
  %relative = sub i8 %tag, 2
  %is_niche = icmp ule i8 %relative, 1
  %wide = zext i8 %relative to i64
  %variant = select i1 %is_niche, i64 %wide, i64 2
  %is_first = icmp eq i64 %variant, 0
  ret i1 %is_first
}

define i32 @byte_swap(i32 %x) {
  %a = shl i32 %x, 24
  %b.masked = and i32 %x, 65280
  %b = shl i32 %b.masked, 8
  %c.moved = lshr i32 %x, 8
  %c = and i32 %c.moved, 65280
  %d = lshr i32 %x, 24
  %ab = or i32 %a, %b
  %abc = or i32 %ab, %c
  %all = or i32 %abc, %d
  ret i32 %all
}

define <4 x i32> @rules_apply_to_splats(<4 x i32> %x) {
  %less = icmp slt <4 x i32> %x, splat (i32 5)
  %least = select <4 x i1> %less, <4 x i32> %x, <4 x i32> splat (i32 5)
  %scaled = mul <4 x i32> %least, splat (i32 8)
  ret <4 x i32> %scaled
}

define i32 @weights_follow_the_arms(i1 %c, i32 %x, i32 %y) {
  %not = xor i1 %c, true
  %chosen = select i1 %not, i32 %x, i32 %y, !prof !0
  ret i32 %chosen
}

define i32 @switch_sees_through(i8 %byte) {
entry:
  %wide = zext i8 %byte to i32
  %moved = add i32 %wide, -10
  switch i32 %moved, label %other [ i32 0, label %ten
                                    i32 190, label %ten ]
ten:
  ret i32 1
other:
  ret i32 0
}

define i64 @small_division(i32 %x, i16 %y) {
  %left = zext i32 %x to i64
  %right = zext i16 %y to i64
  %quotient = sdiv i64 %left, %right
  ret i64 %quotient
}

define i1 @chain_is_not_regrouped(i1 %a, i1 %b, i1 %c) {
  %rest = select i1 %b, i1 true, i1 %c
  %any = select i1 %a, i1 true, i1 %rest
  ret i1 %any
}

!0 = !{!"branch_weights", i32 1, i32 100}
