//! Arithmetic on the bits of scalars.

use std::cmp::Ordering;

use planish_ir::{Flags, Opcode, Predicate};

use crate::lanes::{mask, signed};

/// The wrapped result of `add`, `sub` or `mul`, and the no-wrap flags that it would break.
pub(crate) fn wrapping(opcode: Opcode, a: u128, b: u128, width: u32) -> (u128, Flags) {
    let (x, y) = (signed(a, width), signed(b, width));
    let ((unsigned, carries), exact) = match opcode {
        Opcode::Add => (a.overflowing_add(b), x.checked_add(y)),
        Opcode::Sub => (a.overflowing_sub(b), x.checked_sub(y)),
        _ => (a.overflowing_mul(b), x.checked_mul(y)),
    };
    let bits = unsigned & mask(width);
    (bits, wraps(carries || bits != unsigned, exact != Some(signed(bits, width))))
}

pub(crate) fn wraps(as_unsigned: bool, as_signed: bool) -> Flags {
    broken_if(as_unsigned, Flags::NUW) | broken_if(as_signed, Flags::NSW)
}

pub(crate) fn broken_if(is_broken: bool, flag: Flags) -> Flags {
    if is_broken { flag } else { Flags::empty() }
}

/// The result of a binary operation on integers, and the flags that it would break. A divisor must not be zero, and a
/// shift must be by less than the width.
pub(crate) fn integer(opcode: Opcode, a: u128, b: u128, width: u32) -> (u128, Flags) {
    let (x, y) = (signed(a, width), signed(b, width));
    let inexact = |rest: bool| broken_if(rest, Flags::EXACT);
    let (bits, broken) = match opcode {
        Opcode::And => (a & b, Flags::empty()),
        Opcode::Or => (a | b, broken_if(a & b != 0, Flags::DISJOINT)),
        Opcode::Xor => (a ^ b, Flags::empty()),
        Opcode::UDiv => (a / b, inexact(!a.is_multiple_of(b))),
        Opcode::URem => (a % b, Flags::empty()),
        Opcode::SDiv => (x.wrapping_div(y) as u128, inexact(x.wrapping_rem(y) != 0)),
        Opcode::SRem => (x.wrapping_rem(y) as u128, Flags::empty()),
        Opcode::Shl => (a << b, wraps((a << b & mask(width)) >> b != a, signed(a << b, width) >> b != x)),
        Opcode::LShr => (a >> b, inexact(a >> b << b != a)),
        Opcode::AShr => ((x >> b) as u128, inexact(a >> b << b != a)),
        _ => wrapping(opcode, a, b, width),
    };
    (bits & mask(width), broken)
}

pub(crate) fn compare_integers(predicate: Predicate, a: u128, b: u128, width: u32) -> bool {
    use Predicate::*;
    let (x, y) = (signed(a, width), signed(b, width));
    match predicate {
        Ugt => a > b,
        Uge => a >= b,
        Ult => a < b,
        Ule => a <= b,
        Sgt => x > y,
        Sge => x >= y,
        Slt => x < y,
        Sle => x <= y,
        _ => (a == b) == (predicate == Eq),
    }
}

/// The value of a `float` or a `double`. Rounding a basic operation on floats to `f64` first does not change its result.
pub(crate) fn real(bits: u128, width: u32) -> f64 {
    if width == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
}

pub(crate) fn float_bits(value: f64, width: u32) -> u128 {
    if width == 32 { (value as f32).to_bits().into() } else { value.to_bits().into() }
}

pub(crate) fn float(opcode: Opcode, a: u128, b: u128, width: u32) -> u128 {
    let (x, y) = (real(a, width), real(b, width));
    let result = match opcode {
        Opcode::FAdd => x + y,
        Opcode::FSub => x - y,
        Opcode::FMul => x * y,
        Opcode::FDiv => x / y,
        _ => x % y,
    };
    float_bits(result, width)
}

pub(crate) fn compare_floats(predicate: Predicate, a: u128, b: u128, width: u32) -> bool {
    let relation = match real(a, width).partial_cmp(&real(b, width)) {
        Some(Ordering::Equal) => Predicate::FOeq,
        Some(Ordering::Greater) => Predicate::FOgt,
        Some(Ordering::Less) => Predicate::FOlt,
        None => Predicate::FUno,
    };
    predicate as u8 & relation as u8 != 0
}

/// The fast-math flags that this operand or result would break.
pub(crate) fn oddities(bits: u128, width: u32) -> Flags {
    let value = real(bits, width);
    broken_if(value.is_nan(), Flags::NNAN) | broken_if(value.is_infinite(), Flags::NINF)
}

/// A float as an integer, saturated, and whether it fitted.
pub(crate) fn float_to_integer(value: f64, is_signed: bool, width: u32) -> (u128, bool) {
    let (whole, end) = (value.trunc(), 2f64.powi(width as i32 - i32::from(is_signed)));
    if is_signed {
        let max = (mask(width) >> 1) as i128;
        ((whole as i128).clamp(!max, max) as u128 & mask(width), (-end..end).contains(&whole))
    } else {
        ((whole as u128).min(mask(width)), (0.0..end).contains(&whole))
    }
}

pub(crate) fn integer_to_float(magnitude: u128, is_negative: bool, width: u32) -> u128 {
    let rounded = if width == 32 { f64::from(magnitude as f32) } else { magnitude as f64 };
    float_bits(if is_negative { -rounded } else { rounded }, width)
}
