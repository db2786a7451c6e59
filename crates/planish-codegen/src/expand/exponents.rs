//! Exact operations that take floats apart. They work on `double`, which holds every narrower float.

use planish_ir::Intrinsic::{CopySign, FAbs, SMax, SMin, Trunc, UMax, UMin};
use planish_ir::{Flags, Opcode, Predicate, Type, Value};

use super::Expander;
use super::floats::{DOUBLE_BIAS, DOUBLE_FRACTION, fraction_bits};

impl Expander<'_> {
    /// The integer significand and the biased exponent in the bits of a finite `double`.
    pub(super) fn decompose(&mut self, bits: Value) -> (Value, Value) {
        let magnitude = self.with(Opcode::And, bits, i64::MAX);
        let field = self.with(Opcode::LShr, magnitude, DOUBLE_FRACTION);
        // Denormal values have the exponent of the least normal ones, without their leading bit.
        let exponent = self.call(UMax, &[field, self.int(bits, 1)]);
        let excess = self.with(Opcode::Sub, exponent, 1);
        let excess = self.with(Opcode::Shl, excess, DOUBLE_FRACTION);
        (self.sub(magnitude, excess), exponent)
    }

    /// The normal `double` that is two to the power of an `i64`.
    pub(super) fn power_of_two(&mut self, exponent: Value) -> Value {
        let biased = self.with(Opcode::Add, exponent, DOUBLE_BIAS);
        let bits = self.with(Opcode::Shl, biased, DOUBLE_FRACTION);
        self.cast(Opcode::BitCast, bits, Type::DOUBLE)
    }

    /// An `frem`. The flag `afn` allows the short formula, which loses accuracy as the quotient grows.
    pub(super) fn float_remainder(&mut self, dividend: Value, divisor: Value) -> Option<Value> {
        fraction_bits(self.operation.ty)?;
        if self.operation.flags.contains(Flags::AFN | Flags::NINF) {
            let quotient = self.binary(Opcode::FDiv, dividend, divisor);
            let whole = self.call(Trunc, &[quotient]);
            let product = self.at().binary(Opcode::FMul, Flags::CONTRACT, whole, divisor);
            return Some(self.at().binary(Opcode::FSub, Flags::CONTRACT, dividend, product));
        }
        let [top, bottom] = [dividend, divisor].map(|value| {
            let magnitude = self.call(FAbs, &[value]);
            self.cast(Opcode::FpExt, magnitude, Type::DOUBLE)
        });
        let is_finite = self.compare(Predicate::FOlt, top, self.float(top, f64::INFINITY));
        let is_nonzero = self.compare(Predicate::FOgt, bottom, self.float(top, 0.0));
        let (is_defined, is_larger) = (self.and(is_finite, is_nonzero), self.compare(Predicate::FOge, top, bottom));
        let is_reduced = self.and(is_defined, is_larger);
        let magnitude = self.only_if(is_reduced, top, |this| this.reduce_modulo(top, bottom));
        let magnitude = self.cast(Opcode::FpTrunc, magnitude, self.operation.ty);
        let signed = self.call(CopySign, &[magnitude, dividend]);
        Some(self.select(is_defined, signed, self.float(signed, f64::NAN)))
    }

    /// Long division of the significands, by as many bits at a time as an `i64` has spare.
    fn reduce_modulo(&mut self, top: Value, bottom: Value) -> Value {
        let [(dividend, high), (divisor, low)] = [top, bottom].map(|value| {
            let bits = self.cast(Opcode::BitCast, value, Type::I64);
            self.decompose(bits)
        });
        let distance = self.sub(high, low);
        let open = self.open_loop(&[dividend, distance]);
        let step = self.call(UMin, &[open.phis[1], self.int(distance, 63 - DOUBLE_FRACTION)]);
        let (shifted, left) = (self.shl(open.phis[0], step), self.sub(open.phis[1], step));
        let (remainder, is_done) = (self.binary(Opcode::URem, shifted, divisor), self.test(Predicate::Eq, left, 0));
        self.close_loop(open, is_done, &[remainder, left]);
        let whole = self.cast(Opcode::UiToFp, remainder, Type::DOUBLE);
        let fraction = self.binary(Opcode::FMul, whole, self.float(whole, f64::EPSILON));
        let exponent = self.with(Opcode::Sub, low, DOUBLE_BIAS);
        let scale = self.power_of_two(exponent);
        self.binary(Opcode::FMul, fraction, scale)
    }

    /// `llvm.ldexp`, as three multiplications. The small step comes first, so that only one of them can round.
    pub(super) fn scale(&mut self, value: Value, exponent: Value) -> Value {
        let exponent = self.resize(exponent, self.width(exponent).max(64), true);
        let clamp = |this: &mut Self, value, limit: u32| {
            let capped = this.call(SMin, &[value, this.int(value, limit)]);
            this.call(SMax, &[capped, this.int(value, -i128::from(limit))])
        };
        let total = clamp(self, exponent, 3 * (DOUBLE_BIAS - 1));
        let total = self.resize(total, 64, true);
        let last = clamp(self, total, DOUBLE_BIAS - 1);
        let rest = self.sub(total, last);
        let middle = clamp(self, rest, DOUBLE_BIAS - 1);
        let first = self.sub(rest, middle);
        let double = self.cast(Opcode::FpExt, value, Type::DOUBLE);
        let scaled = [first, middle, last].into_iter().fold(double, |product, step| {
            let factor = self.power_of_two(step);
            self.binary(Opcode::FMul, product, factor)
        });
        self.cast(Opcode::FpTrunc, scaled, self.operation.ty)
    }

    /// `llvm.frexp`. Converting the significand back normalises it.
    pub(super) fn split_exponent(&mut self, value: Value) -> Value {
        let double = self.cast(Opcode::FpExt, value, Type::DOUBLE);
        let bits = self.cast(Opcode::BitCast, double, Type::I64);
        let (significand, exponent) = self.decompose(bits);
        let zeros = self.call(planish_ir::Intrinsic::Ctlz, &[significand, Value::FALSE]);
        let (whole, inverse) =
            (self.cast(Opcode::UiToFp, significand, Type::DOUBLE), self.with(Opcode::Sub, zeros, 64));
        let scale = self.power_of_two(inverse);
        let fraction = self.binary(Opcode::FMul, whole, scale);
        let fraction = self.cast(Opcode::FpTrunc, fraction, self.type_of(value));
        let fraction = self.call(CopySign, &[fraction, value]);
        let exponent = self.sub(exponent, inverse);
        let exponent = self.with(Opcode::Sub, exponent, DOUBLE_BIAS + DOUBLE_FRACTION);

        // Only zeros, infinities and NaNs are unchanged by doubling.
        let doubled = self.binary(Opcode::FAdd, double, double);
        let is_ordinary = self.compare(Predicate::FOne, doubled, double);
        let (fraction, exponent) =
            (self.select(is_ordinary, fraction, value), self.select(is_ordinary, exponent, self.int(bits, 0)));
        let ty = self.m.element_type(self.operation.ty, 1).unwrap_or(Type::I32);
        let exponent = self.at().resize(Opcode::SExt, exponent, ty);
        self.pair(fraction, exponent)
    }
}
