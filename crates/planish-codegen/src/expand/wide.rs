//! Division of integers that are wider than the target divides, and their conversion to and from floats.

use planish_ir::{Intrinsic, Opcode, Operation, Predicate, Type, Value};

use super::Expander;
use super::floats::{DOUBLE_BIAS, DOUBLE_FRACTION, fraction_bits};

impl Expander<'_> {
    pub(super) fn wide_operation(&mut self, operands: &[Value], widest: u32) -> Option<Value> {
        use Opcode::*;
        let (opcode, ty) = (self.operation.opcode, self.operation.ty);
        Some(match (opcode, operands) {
            (UDiv, &[left, right]) => self.divide(left, right, widest).0,
            (URem, &[left, right]) => self.divide(left, right, widest).1,
            (SDiv | SRem, &[left, right]) => {
                let [dividend, divisor] = [left, right].map(|it| self.call(Intrinsic::Abs, &[it, Value::FALSE]));
                let (quotient, remainder) = self.divide(dividend, divisor, widest);
                let (result, sign) = if opcode == SDiv { (quotient, self.xor(left, right)) } else { (remainder, left) };
                self.with_sign_of(result, sign)
            }
            (FpToUi | FpToSi, &[value]) => {
                fraction_bits(self.type_of(value))?;
                self.float_to_wide(value)
            }
            (UiToFp | SiToFp, &[value]) => {
                fraction_bits(ty)?;
                self.wide_to_float(value, opcode == SiToFp)
            }
            _ => return None,
        })
    }

    /// `magnitude`, negated if `sign` is negative.
    fn with_sign_of(&mut self, magnitude: Value, sign: Value) -> Value {
        let (is_negative, negated) = (self.test(Predicate::Slt, sign, 0), self.sub(self.int(magnitude, 0), magnitude));
        self.select(is_negative, negated, magnitude)
    }

    /// The unsigned quotient and remainder. Operands that fit a narrow division get one.
    fn divide(&mut self, dividend: Value, divisor: Value, widest: u32) -> (Value, Value) {
        let width = self.width(dividend);
        let (dividend, divisor) = (self.at().freeze(dividend), self.at().freeze(divisor));
        let both = self.or(dividend, divisor);
        let is_narrow = self.compare(Predicate::Ule, both, self.bits(both, 0, widest));
        let narrow = self.only_if(is_narrow, dividend, |this| {
            let (dividend, divisor) = (this.resize(dividend, widest, false), this.resize(divisor, widest, false));
            let quotient = this.binary(Opcode::UDiv, dividend, divisor);
            this.resize(quotient, width, false)
        });
        let is_wide = self.at().not(is_narrow);
        let quotient = self.only_if(is_wide, narrow, |this| this.long_division(dividend, divisor));
        let product = self.binary(Opcode::Mul, quotient, divisor);
        (quotient, self.sub(dividend, product))
    }

    /// Finds one bit of the quotient in each round, from the highest that can be set.
    fn long_division(&mut self, dividend: Value, divisor: Value) -> Value {
        let [high, low] = [divisor, dividend].map(|value| {
            let zeros = self.call(Intrinsic::Ctlz, &[value, Value::FALSE]);
            self.resize(zeros, 32, false)
        });
        let steps = self.call(Intrinsic::USubSat, &[high, low]);
        let count = self.resize(steps, self.width(divisor), false);
        let aligned = self.shl(divisor, count);
        let open = self.open_loop(&[self.int(dividend, 0), dividend, aligned, steps]);
        let (quotient, remainder, aligned, steps) = (open.phis[0], open.phis[1], open.phis[2], open.phis[3]);
        let (fits, smaller) = (self.compare(Predicate::Uge, remainder, aligned), self.sub(remainder, aligned));
        let (doubled, bit) = (self.with(Opcode::Shl, quotient, 1), self.resize(fits, self.width(quotient), false));
        let (quotient, remainder) = (self.or(doubled, bit), self.select(fits, smaller, remainder));
        let next = [quotient, remainder, self.with(Opcode::LShr, aligned, 1), self.with(Opcode::Sub, steps, 1)];
        let is_done = self.test(Predicate::Eq, steps, 0);
        self.close_loop(open, is_done, &next);
        quotient
    }

    /// Shifts the significand of the value as a `double` into place.
    fn float_to_wide(&mut self, value: Value) -> Value {
        let width = self.operation.ty.int_width().unwrap_or(1);
        let double = self.cast(Opcode::FpExt, value, Type::DOUBLE);
        let bits = self.cast(Opcode::BitCast, double, Type::I64);
        let (significand, exponent) = self.decompose(bits);
        let whole = self.int(bits, DOUBLE_BIAS + DOUBLE_FRACTION);
        let right = self.call(Intrinsic::USubSat, &[whole, exponent]);
        let right = self.call(Intrinsic::UMin, &[right, self.int(bits, 63)]);
        let (kept, left) = (self.lshr(significand, right), self.call(Intrinsic::USubSat, &[exponent, whole]));
        let (kept, left) = (self.resize(kept, width, false), self.resize(left, width, false));
        let magnitude = self.shl(kept, left);
        self.with_sign_of(magnitude, bits)
    }

    /// Converts the highest 64 bits, with the lowest set if any below them is, so as to round just once, and scales.
    fn wide_to_float(&mut self, value: Value, signed: bool) -> Value {
        let (width, ty) = (self.width(value), self.operation.ty);
        let magnitude = if signed { self.call(Intrinsic::Abs, &[value, Value::FALSE]) } else { value };
        let zeros = self.call(Intrinsic::Ctlz, &[magnitude, Value::FALSE]);
        let zeros = self.resize(zeros, 64, false);
        let excess = self.call(Intrinsic::USubSat, &[self.int(zeros, width.saturating_sub(64)), zeros]);
        let count = self.resize(excess, width, false);
        let top = self.lshr(magnitude, count);
        let restored = self.shl(top, count);
        let is_inexact = self.compare(Predicate::Ne, restored, magnitude);
        let (top, sticky) = (self.resize(top, 64, false), self.resize(is_inexact, 64, false));
        let top = self.or(top, sticky);
        let rounded = self.cast(Opcode::UiToFp, top, ty);

        let exponent = self.call(Intrinsic::UMin, &[excess, self.int(excess, DOUBLE_BIAS)]);
        let scale = self.power_of_two(exponent);
        let scale = self.cast(Opcode::FpTrunc, scale, ty);
        let scaled = self.binary(Opcode::FMul, rounded, scale);
        if !signed {
            return scaled;
        }
        let is_negative = self.test(Predicate::Slt, value, 0);
        let negated = self.at().emit(Operation::new(Opcode::FNeg, ty), &[scaled]);
        self.select(is_negative, negated.into(), scaled)
    }
}
