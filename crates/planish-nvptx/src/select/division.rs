//! Integer division. That by a constant is a multiplication, after Granlund and Montgomery, since `ptxas` would divide.

use planish_ir::Opcode::{self, *};

use super::{Fill, Selector, Word};

/// The least multiplier that is no less than `2^power / divisor`, and by how much their product exceeds `2^power`.
fn reciprocal(divisor: u64, power: u32) -> (u128, u128) {
    let multiplier = (1u128 << power).div_ceil(divisor.into());
    (multiplier, multiplier * u128::from(divisor) - (1 << power))
}

impl Selector<'_> {
    /// A division or remainder of words that fill their registers. A remainder comes from the quotient, so that the two
    /// share one division.
    pub(super) fn divide(&mut self, opcode: Opcode, left: Word, right: Word) -> Word {
        let (size, fill) = (left.width, Fill::of(matches!(opcode, SDiv | SRem)));
        let quotient = match (right.as_constant().zip(right.as_signed()).filter(|_| !right.is_zero()), fill) {
            (Some((divisor, _)), _) if opcode == URem && divisor.is_power_of_two() => {
                return self.and(left, Word::constant(size, divisor - 1));
            }
            (Some((divisor, _)), Fill::Zero) => self.unsigned_quotient(left, divisor),
            (Some((_, divisor)), _) => {
                let quotient = self.signed_quotient(left, divisor.unsigned_abs());
                if divisor < 0 { self.arithmetic(Sub, Word::constant(size, 0), quotient) } else { quotient }
            }
            (None, _) => {
                // `ptxas` refuses to divide by a constant zero, even where that never runs.
                let letter = fill.letter();
                op!(self, size, "div.{letter}{size}", left, self.in_register(right))
            }
        };
        if matches!(opcode, UDiv | SDiv) {
            return quotient;
        }
        let product = self.arithmetic(Mul, quotient, right);
        self.arithmetic(Sub, left, product)
    }

    fn shift(&mut self, opcode: Opcode, word: Word, count: u32) -> Word {
        self.arithmetic(opcode, word, Word::constant(word.width, count.into()))
    }

    /// The high half of a product with the low bits of `multiplier`.
    fn high_product(&mut self, word: Word, multiplier: u128, fill: Fill) -> Word {
        let (size, letter) = (word.width, fill.letter());
        op!(self, size, "mul.hi.{letter}{size}", word, Word::constant(size, multiplier as u64))
    }

    fn unsigned_quotient(&mut self, dividend: Word, divisor: u64) -> Word {
        let (size, log) = (dividend.width, divisor.ilog2());
        if divisor.is_power_of_two() {
            return self.shift(LShr, dividend, log);
        }
        let (multiplier, excess) = reciprocal(divisor, size + log);
        if excess <= 1 << log {
            let high = self.high_product(dividend, multiplier, Fill::Zero);
            return self.shift(LShr, high, log);
        }
        // One more bit is needed, which no longer fits: adding the dividend stands for it.
        let multiplier = 2 * multiplier - u128::from(2 * excess >= divisor.into());
        let high = self.high_product(dividend, multiplier, Fill::Zero);
        let rest = self.arithmetic(Sub, dividend, high);
        let half = self.shift(LShr, rest, 1);
        let mean = self.arithmetic(Add, half, high);
        self.shift(LShr, mean, log)
    }

    fn signed_quotient(&mut self, dividend: Word, divisor: u64) -> Word {
        let (size, log) = (dividend.width, divisor.ilog2());
        if divisor == 1 {
            return dividend;
        }
        if divisor.is_power_of_two() {
            let sign = self.shift(AShr, dividend, size - 1);
            let bias = self.shift(LShr, sign, size - log);
            let biased = self.arithmetic(Add, dividend, bias);
            return self.shift(AShr, biased, log);
        }
        let floor = match reciprocal(divisor, size + log - 1) {
            (multiplier, excess) if excess <= 1 << log => {
                let high = self.high_product(dividend, multiplier, Fill::Sign);
                self.shift(AShr, high, log - 1)
            }
            // This multiplier is read as negative, which adding the dividend makes up for.
            _ => {
                let high = self.high_product(dividend, reciprocal(divisor, size + log).0, Fill::Sign);
                let high = self.arithmetic(Add, high, dividend);
                self.shift(AShr, high, log)
            }
        };
        let is_negative = self.shift(LShr, dividend, size - 1);
        self.arithmetic(Add, floor, is_negative)
    }
}
