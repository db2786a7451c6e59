; passes: instcombine
target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

define i64 @fields_pass_through_a_phi(i1 %c, i64 %x) {
entry:
  br i1 %c, label %some, label %join
some:
  %made = insertvalue { i64, i64 } { i64 1, i64 poison }, i64 %x, 1
  br label %join
join:
  %option = phi { i64, i64 } [ %made, %some ], [ { i64 0, i64 7 }, %entry ]
  %tag = extractvalue { i64, i64 } %option, 0
  %payload = extractvalue { i64, i64 } %option, 1
  %sum = add i64 %tag, %payload
  ret i64 %sum
}

define { ptr, i32 } @rebuilt_is_the_same({ ptr, i32 } %whole) {
  %first = extractvalue { ptr, i32 } %whole, 0
  %second = extractvalue { ptr, i32 } %whole, 1
  %half = insertvalue { ptr, i32 } poison, ptr %first, 0
  %again = insertvalue { ptr, i32 } %half, i32 %second, 1
  ret { ptr, i32 } %again
}

define i1 @only_the_flag(i64 %count) {
  %checked = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 8, i64 %count)
  %overflow = extractvalue { i64, i1 } %checked, 1
  ret i1 %overflow
}

define { i32, i1 } @cannot_overflow(i8 %byte) {
  %wide = zext i8 %byte to i32
  %checked = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %wide, i32 1000)
  ret { i32, i1 } %checked
}

define i32 @unpacked(i32 %low, i32 %high) {
  %low.wide = zext i32 %low to i64
  %cleared = and i64 undef, -4294967296
  %half = or i64 %cleared, %low.wide
  %high.wide = zext i32 %high to i64
  %high.moved = shl i64 %high.wide, 32
  %kept = and i64 %half, 4294967295
  %packed = or i64 %kept, %high.moved
  %first = trunc i64 %packed to i32
  %moved = lshr i64 %packed, 32
  %second = trunc i64 %moved to i32
  %difference = sub i32 %first, %second
  ret i32 %difference
}

define i1 @flag_stays_narrow(i1 %c, i1 %d) {
entry:
  br i1 %c, label %set, label %join
set:
  %byte = zext i1 %d to i8
  br label %join
join:
  %flag = phi i8 [ %byte, %set ], [ 0, %entry ]
  %truth = trunc i8 %flag to i1
  ret i1 %truth
}

define { i64, ptr } @split_phi_stays_split(i1 %c) {
entry:
  br i1 %c, label %some, label %join
some:
  br label %join
join:
  %option = phi { i64, ptr } [ { i64 1, ptr poison }, %some ], [ { i64 0, ptr poison }, %entry ]
  ret { i64, ptr } %option
}
