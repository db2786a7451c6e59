//! The constant expressions of rules. Every operation is total, as the checker has it.

use planish_analysis::fold::{int_binary, int_intrinsic};
use planish_ir::{Int, Intrinsic, Opcode, Predicate};

macro_rules! instructions {
    ($($name:ident $opcode:ident |$left:ident| $otherwise:expr;)*) => {$(
        pub fn $name($left: Int, right: Int) -> Int {
            int_binary(Opcode::$opcode, $left, right).unwrap_or_else(|| $otherwise)
        }
    )*};
}

macro_rules! intrinsics {
    ($($name:ident $intrinsic:ident ($first:ident $(, $rest:ident)*);)*) => {$(
        pub fn $name($first: Int $(, $rest: Int)*) -> Int {
            int_intrinsic(Intrinsic::$intrinsic, $first.width(), &[$first $(, $rest)*]).expect("it always folds")
        }
    )*};
}

instructions! {
    add Add |x| x;  sub Sub |x| x;  mul Mul |x| x;  and And |x| x;  or Or |x| x;  xor Xor |x| x;
    shl Shl |x| Int::zero(x.width());
    lshr LShr |x| Int::zero(x.width());
    ashr AShr |x| x.shift_right_signed(x.width());
    udiv UDiv |x| Int::all_ones(x.width());
    urem URem |x| x;
}

intrinsics! {
    umin UMin(x, y);  umax UMax(x, y);  smin SMin(x, y);  smax SMax(x, y);
    ctpop Ctpop(x);  ctlz Ctlz(x);  cttz Cttz(x);
}

pub fn sdiv(left: Int, right: Int) -> Int {
    let by_zero = if left.is_negative() { 1 } else { -1 };
    Int::from_signed(left.width(), if right.is_zero() { by_zero } else { left.signed().wrapping_div(right.signed()) })
}

pub fn srem(left: Int, right: Int) -> Int {
    left - sdiv(left, right) * right
}

pub fn icmp(left: Int, right: Int, predicate: Predicate) -> Int {
    Int::new(1, predicate.holds(left, right).into())
}

pub fn select(condition: Int, if_true: Int, if_false: Int) -> Int {
    if holds(condition) { if_true } else { if_false }
}

pub fn zext(int: Int, width: u32) -> Int {
    int.resize_unsigned(width)
}

pub fn sext(int: Int, width: u32) -> Int {
    int.resize_signed(width)
}

pub fn holds(condition: Int) -> bool {
    condition.is_one()
}

pub fn number(width: u32, number: i64) -> Int {
    Int::from_signed(width, number.into())
}

pub fn count(width: u32, count: u32) -> Int {
    Int::new(width, count.into())
}

pub fn signed_min(width: u32) -> Int {
    Int::signed_min(width)
}

pub fn signed_max(width: u32) -> Int {
    Int::signed_max(width)
}
