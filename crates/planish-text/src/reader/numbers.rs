//! Integer and floating-point literals.

use num_bigint::{BigInt, BigUint};
use planish_ir::{Align, Int, Module, Type, Value};

use super::lexer::Lexer;
use crate::error::{Parsed, SyntaxError, fail, require};
use crate::escape::hex_value;
use crate::float::from_double;
use crate::scan::find;

/// Enough for the widest integer type.
const MAX_DIGITS: usize = Type::MAX_INT_WIDTH as usize / 3;

impl Lexer<'_> {
    /// Whether an integer literal is next.
    #[inline]
    pub fn at_integer(&self) -> bool {
        matches!(self.rest(), [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] | [b'u' | b's', b'0', b'x', ..])
    }

    /// Takes a decimal integer whose magnitude fits in 64 bits, as nearly all do.
    #[inline]
    pub fn short_integer(&mut self) -> Option<i128> {
        let sign = usize::from(self.peek() == b'-');
        let (magnitude, length) = self.peek_digits(sign);
        let magnitude = i128::from(magnitude.filter(|_| length > sign)?);
        self.advance(length);
        Some(if sign == 1 { -magnitude } else { magnitude })
    }

    /// An integer of any size. The highest set bit of an `s0x` literal is its sign.
    pub fn integer(&mut self) -> Parsed<BigInt> {
        let rest = self.rest();
        let (start, radix) = match rest {
            [b'u' | b's', b'0', b'x', ..] => (3, 16),
            [b'-', ..] => (1, 10),
            _ => (0, 10),
        };
        let end = find(rest, start, |byte| !char::from(byte).is_digit(radix));
        require!(end <= MAX_DIGITS, self.offset(), "this integer is wider than any type");
        let magnitude = BigUint::parse_bytes(&rest[start..end], radix).ok_or_else(|| self.unexpected("an integer"))?;
        self.advance(end);
        let (width, magnitude) = (magnitude.bits(), BigInt::from(magnitude));
        Ok(match rest[0] {
            b'-' => -magnitude,
            b's' if width > 0 => magnitude - (BigInt::from(1) << width),
            _ => magnitude,
        })
    }

    /// An integer between two bounds.
    pub fn signed(&mut self, what: &str, min: i64, max: i64) -> Parsed<i64> {
        let start = self.offset();
        let value = self.short_integer().map_or_else(|| self.integer(), |short| Ok(short.into()))?;
        require!(value >= min.into(), start, "{what} is too small: the limit is {min}");
        let value = i64::try_from(value).ok().filter(|&value| value <= max);
        value.ok_or_else(|| SyntaxError::new(start, format_args!("{what} is too large: the limit is {max}")))
    }

    pub fn signed64(&mut self) -> Parsed<i64> {
        self.signed("this integer", i64::MIN, i64::MAX)
    }

    /// An integer constant of this width. Like LLVM, it wraps a literal that does not fit.
    #[inline]
    pub fn int_constant(&mut self, m: &Module, width: u32) -> Parsed<Value> {
        if width <= Int::MAX_WIDTH
            && let Some(value) = self.short_integer()
        {
            return Ok(m.int(Int::from_signed(width, value)));
        }
        Ok(wrapped_constant(m, width, self.integer()?))
    }

    /// The number of bytes after `align`.
    #[inline]
    pub fn alignment(&mut self) -> Parsed<Align> {
        let start = self.offset();
        let bytes = self.unsigned()?;
        match Align::new(bytes) {
            Some(align) => Ok(align),
            None if bytes.is_power_of_two() => fail!(start, "an alignment can be at most {}", Align::MAX.bytes()),
            None => fail!(start, "an alignment must be a power of two"),
        }
    }

    /// The bits of a literal of the floating-point type `ty`.
    pub fn float(&mut self, ty: Type) -> Parsed<u128> {
        let start = self.offset();
        let (written_as, bits) = match self.rest() {
            [b'0', b'x', ..] => self.hex_float()?,
            _ => (Type::DOUBLE, self.decimal_float()?.to_bits().into()),
        };
        if written_as == ty {
            return Ok(bits);
        }
        let is_convertible = written_as == Type::DOUBLE && ty.float_width() < Some(64);
        require!(is_convertible, start, "this floating-point literal is in the format of another type");
        from_double(ty, bits as u64).ok_or_else(|| SyntaxError::new(start, "the type cannot hold this value exactly"))
    }

    fn decimal_float(&mut self) -> Parsed<f64> {
        let rest = self.rest();
        let end_of_digits = |from: usize| find(rest, from.min(rest.len()), |byte| !byte.is_ascii_digit());
        let after_sign = |at: usize| at + usize::from(matches!(rest.get(at), Some(b'+' | b'-')));
        let point = end_of_digits(after_sign(0));
        let mut end = end_of_digits(point + 1);
        if matches!(rest.get(end), Some(b'e' | b'E')) {
            end = end_of_digits(after_sign(end + 1));
        }
        let is_literal = point > after_sign(0) && rest.get(point) == Some(&b'.');
        let value = str::from_utf8(&rest[..end]).ok().filter(|_| is_literal).and_then(|text| text.parse().ok());
        let value = value.ok_or_else(|| self.unexpected("a floating-point literal, such as 1.0"))?;
        self.advance(end);
        Ok(value)
    }

    fn hex_float(&mut self) -> Parsed<(Type, u128)> {
        let (ty, start) = match self.peek_at(2) {
            b'H' => (Type::HALF, 3),
            b'R' => (Type::BFLOAT, 3),
            b'K' => (Type::X86_FP80, 3),
            b'L' => (Type::FP128, 3),
            b'M' => (Type::PPC_FP128, 3),
            _ => (Type::DOUBLE, 2),
        };
        let end = find(self.rest(), start, |byte| !byte.is_ascii_hexdigit());
        let digits = &self.rest()[start..end];
        require!(!digits.is_empty(), self.offset(), "expected hexadecimal digits");
        let width = ty.float_width().unwrap_or_default() as usize;
        let padding = if width <= 64 { find(digits, 0, |byte| byte != b'0') } else { 0 };
        require!(4 * (digits.len() - padding) <= width, self.offset(), "this literal has more than {width} bits");
        let value = |digits: &[u8]| digits.iter().fold(0, |value, &digit| value << 4 | u128::from(hex_value(digit)));
        let bits = match width {
            80 => {
                let (high, low) = digits.split_at(digits.len().min(4));
                value(high) << 64 | value(low)
            }
            128 => {
                let (low, high) = digits.split_at(if digits.len() < 16 { 0 } else { 16 });
                value(high) << 64 | value(low)
            }
            _ => value(digits),
        };
        self.advance(end);
        Ok((ty, bits))
    }
}

/// The constant of this width that equals `value` modulo two to the width.
pub(super) fn wrapped_constant(m: &Module, width: u32, value: BigInt) -> Value {
    let is_negative = value.sign() == num_bigint::Sign::Minus;
    let bits = if is_negative { value & ((BigInt::from(1) << width) - 1) } else { value };
    m.wide_int(Type::int(width), &bits.magnitude().to_u64_digits())
}
