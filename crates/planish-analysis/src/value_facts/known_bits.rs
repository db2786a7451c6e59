//! What is known of each bit of an integer.

use planish_ir::{Flags, Int, Opcode};

use super::Range;

/// The bits of an integer that are sure to be clear, and those sure to be set.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub struct KnownBits {
    pub zeros: Int,
    pub ones: Int,
}

impl KnownBits {
    /// Nothing known.
    #[inline]
    pub fn unknown(width: u32) -> KnownBits {
        KnownBits { zeros: Int::zero(width), ones: Int::zero(width) }
    }

    /// Everything known.
    #[inline]
    pub fn constant(int: Int) -> KnownBits {
        KnownBits { zeros: !int, ones: int }
    }

    /// The high bits that all values of a range share.
    pub fn of_range(range: Range) -> KnownBits {
        let (min, max) = range.bounds(false);
        let shared = !Int::all_ones(range.width()).shift_right_unsigned((min ^ max).leading_zeros());
        KnownBits { zeros: !min & shared, ones: min & shared }
    }

    /// Only that so many of the lowest and of the highest bits are clear.
    pub fn clear_ends(width: u32, low: u32, high: u32) -> KnownBits {
        let zeros = Int::low_bits(width, low) | !Int::all_ones(width).shift_right_unsigned(high);
        KnownBits { zeros, ones: Int::zero(width) }
    }

    /// The width of the integer.
    #[inline]
    pub fn width(self) -> u32 {
        self.zeros.width()
    }

    /// The value, if every bit is known.
    #[inline]
    pub fn as_constant(self) -> Option<Int> {
        (self.zeros | self.ones).is_all_ones().then_some(self.ones)
    }

    /// Whether no bit is known.
    #[inline]
    pub fn is_unknown(self) -> bool {
        (self.zeros | self.ones).is_zero()
    }

    /// How many of the lowest bits are sure to be clear.
    #[inline]
    pub fn trailing_zeros(self) -> u32 {
        (!self.zeros).trailing_zeros()
    }

    /// How many of the highest bits are sure to be clear.
    #[inline]
    pub fn leading_zeros(self) -> u32 {
        (!self.zeros).leading_zeros()
    }

    /// A range that holds every possible value.
    pub fn range(self) -> Range {
        Range::inclusive(self.ones & !self.zeros, !self.zeros)
    }

    /// What holds of a value that is one of the two.
    #[inline]
    pub fn either(self, other: KnownBits) -> KnownBits {
        KnownBits { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    /// What holds of a value of which both are true. They can only disagree about poison or in dead code.
    #[inline]
    pub fn both(self, other: KnownBits) -> KnownBits {
        let zeros = self.zeros | other.zeros;
        KnownBits { zeros, ones: (self.ones | other.ones) & !zeros }
    }

    /// The bits after truncation, or extension as signed or unsigned.
    pub fn resize(self, width: u32, signed: bool) -> KnownBits {
        match signed {
            true => self.map(|bits| bits.resize_signed(width)),
            false => KnownBits { zeros: !(!self.zeros).resize_unsigned(width), ones: self.ones.resize_unsigned(width) },
        }
    }

    /// The bits after an operation that only moves or copies them.
    #[inline]
    pub fn map(self, permute: impl Fn(Int) -> Int) -> KnownBits {
        KnownBits { zeros: permute(self.zeros), ones: permute(self.ones) }
    }

    /// The result of an integer instruction, unless it is poison.
    pub fn binary(self, opcode: Opcode, flags: Flags, other: KnownBits) -> KnownBits {
        let width = self.width();
        let keeps_sign = flags.contains(Flags::NSW) && self.zeros.is_negative() && other.zeros.is_negative();
        let sign = || KnownBits::clear_ends(width, 0, keeps_sign.into());
        match opcode {
            Opcode::And => KnownBits { zeros: self.zeros | other.zeros, ones: self.ones & other.ones },
            Opcode::Or => KnownBits { zeros: self.zeros & other.zeros, ones: self.ones | other.ones },
            Opcode::Xor => KnownBits {
                zeros: self.zeros & other.zeros | self.ones & other.ones,
                ones: self.zeros & other.ones | self.ones & other.zeros,
            },
            Opcode::Add => self.add(other, Int::zero(width)).both(sign()),
            Opcode::Sub => {
                let difference = self.add(KnownBits { zeros: other.ones, ones: other.zeros }, Int::one(width));
                let high = if flags.contains(Flags::NUW) { self.leading_zeros() } else { 0 };
                difference.both(KnownBits::clear_ends(width, 0, high))
            }
            Opcode::Mul => {
                let high = (self.leading_zeros() + other.leading_zeros()).saturating_sub(width);
                KnownBits::clear_ends(width, self.trailing_zeros() + other.trailing_zeros(), high).both(sign())
            }
            Opcode::Shl | Opcode::LShr | Opcode::AShr => self.shift(opcode, flags, other),
            _ => KnownBits::of_range(self.range().binary(opcode, flags, other.range())),
        }
    }

    /// A bit of the sum is known where both operands' bits are, and the carry is the same for the least and the most.
    fn add(self, other: KnownBits, carry: Int) -> KnownBits {
        let (least, most) = (self.ones + other.ones + carry, !self.zeros + !other.zeros + carry);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & !(least ^ most);
        KnownBits { zeros: !least & known, ones: least & known }
    }

    fn shift(self, opcode: Opcode, flags: Flags, amount: KnownBits) -> KnownBits {
        let width = self.width();
        let least = amount.ones.unsigned().min(width.into()) as u32;
        let keeps_sign = self.zeros.is_negative() && (opcode == Opcode::AShr || flags.contains(Flags::NSW));
        let ends = match opcode {
            Opcode::Shl => {
                let most = (!amount.zeros).unsigned().min(width.into()) as u32;
                let high = self.leading_zeros().saturating_sub(most).max(keeps_sign.into());
                KnownBits::clear_ends(width, self.trailing_zeros() + least, high)
            }
            Opcode::AShr if !keeps_sign => KnownBits::unknown(width),
            _ => KnownBits::clear_ends(width, 0, self.leading_zeros() + least),
        };
        if amount.as_constant().is_none() {
            return ends;
        }
        ends.both(self.map(|bits| match opcode {
            Opcode::Shl => bits.shift_left(least),
            Opcode::LShr => bits.shift_right_unsigned(least),
            _ => bits.shift_right_signed(least),
        }))
    }
}
