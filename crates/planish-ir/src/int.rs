//! Integers of a given width, as the optimiser computes with them.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

use crate::Type;

/// An integer of 1 to 128 bits. The operators wrap, and want operands of one width.
///
/// Wider constants are stored and written exactly, but nothing folds them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Int {
    bits: u128,
    width: u32,
}

impl Int {
    /// The widest `Int`.
    pub const MAX_WIDTH: u32 = 128;

    /// The low `width` bits of `bits`.
    #[inline]
    pub fn new(width: u32, bits: u128) -> Int {
        debug_assert!((1..=Self::MAX_WIDTH).contains(&width));
        Int { bits: bits & (u128::MAX >> (128 - width)), width }
    }

    /// `value` in two's complement, wrapped to `width` bits.
    #[inline]
    pub fn from_signed(width: u32, value: i128) -> Int {
        Int::new(width, value as u128)
    }

    /// Zero.
    #[inline]
    pub fn zero(width: u32) -> Int {
        Int::new(width, 0)
    }

    /// One.
    #[inline]
    pub fn one(width: u32) -> Int {
        Int::new(width, 1)
    }

    /// Minus one, which is also the largest unsigned value.
    #[inline]
    pub fn all_ones(width: u32) -> Int {
        Int::new(width, u128::MAX)
    }

    /// The smallest signed value: the sign bit alone.
    #[inline]
    pub fn signed_min(width: u32) -> Int {
        Int::new(width, 1 << (width - 1))
    }

    /// The largest signed value.
    #[inline]
    pub fn signed_max(width: u32) -> Int {
        !Int::signed_min(width)
    }

    /// The lowest `count` bits set.
    #[inline]
    pub fn low_bits(width: u32, count: u32) -> Int {
        !Int::all_ones(width).shift_left(count)
    }

    /// The number of bits.
    #[inline]
    pub fn width(self) -> u32 {
        self.width
    }

    /// The integer type of this width.
    #[inline]
    pub fn ty(self) -> Type {
        Type::int(self.width)
    }

    /// The value, read as unsigned.
    #[inline]
    pub fn unsigned(self) -> u128 {
        self.bits
    }

    /// The value, read as signed.
    #[inline]
    pub fn signed(self) -> i128 {
        ((self.bits << (128 - self.width)) as i128) >> (128 - self.width)
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(self) -> Option<u64> {
        self.bits.try_into().ok()
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(self) -> Option<i64> {
        self.signed().try_into().ok()
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(self) -> bool {
        self.bits == 0
    }

    /// Whether only the lowest bit is set.
    #[inline]
    pub fn is_one(self) -> bool {
        self.bits == 1
    }

    /// Whether every bit is set.
    #[inline]
    pub fn is_all_ones(self) -> bool {
        (!self).is_zero()
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(self) -> bool {
        self.bits >> (self.width - 1) != 0
    }

    /// The position of the only set bit, if exactly one is set.
    #[inline]
    pub fn exact_log2(self) -> Option<u32> {
        self.bits.is_power_of_two().then(|| self.bits.trailing_zeros())
    }

    /// The number of clear bits above the highest set one.
    #[inline]
    pub fn leading_zeros(self) -> u32 {
        self.bits.leading_zeros() - (128 - self.width)
    }

    /// The number of clear bits below the lowest set one.
    #[inline]
    pub fn trailing_zeros(self) -> u32 {
        self.bits.trailing_zeros().min(self.width)
    }

    /// Truncates or zero-extends.
    #[inline]
    pub fn resize_unsigned(self, width: u32) -> Int {
        Int::new(width, self.bits)
    }

    /// Truncates or sign-extends.
    #[inline]
    pub fn resize_signed(self, width: u32) -> Int {
        Int::from_signed(width, self.signed())
    }

    /// Shifts left. A shift by the width or more gives zero.
    #[inline]
    pub fn shift_left(self, count: u32) -> Int {
        Int::new(self.width, self.bits.unbounded_shl(count))
    }

    /// Shifts right, filling with zeros.
    #[inline]
    pub fn shift_right_unsigned(self, count: u32) -> Int {
        Int::new(self.width, self.bits.unbounded_shr(count))
    }

    /// Shifts right, filling with the sign.
    #[inline]
    pub fn shift_right_signed(self, count: u32) -> Int {
        Int::from_signed(self.width, self.signed().unbounded_shr(count))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $on_bits:ident),*) => {$(
        impl $trait for Int {
            type Output = Int;

            #[inline]
            fn $method(self, other: Int) -> Int {
                debug_assert_eq!(self.width, other.width);
                Int::new(self.width, self.bits.$on_bits(other.bits))
            }
        }
    )*};
}

operators! {
    Add add wrapping_add, Sub sub wrapping_sub, Mul mul wrapping_mul,
    BitAnd bitand bitand, BitOr bitor bitor, BitXor bitxor bitxor
}

impl Not for Int {
    type Output = Int;

    #[inline]
    fn not(self) -> Int {
        Int::new(self.width, !self.bits)
    }
}

impl Neg for Int {
    type Output = Int;

    #[inline]
    fn neg(self) -> Int {
        Int::new(self.width, self.bits.wrapping_neg())
    }
}

impl std::fmt::Debug for Int {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "i{} {}", self.width, self.signed())
    }
}
