//! Floating-point intrinsics in terms of simpler ones. All are exact.

use planish_analysis::fold::{float_constant, power_by_squaring};
use planish_ir::Intrinsic::{self, *};
use planish_ir::{Opcode, Predicate, Type, TypeKind, Value};

use super::Expander;

pub(super) const DOUBLE_FRACTION: u32 = 52;
pub(super) const DOUBLE_BIAS: u32 = 1023;

/// The bits of the fraction that a binary IEEE type stores.
pub(super) fn fraction_bits(ty: Type) -> Option<u32> {
    match ty.kind() {
        TypeKind::BFloat => Some(7),
        TypeKind::Half => Some(10),
        TypeKind::Float => Some(23),
        TypeKind::Double => Some(DOUBLE_FRACTION),
        _ => None,
    }
}

impl Expander<'_> {
    pub(super) fn float_intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Option<Value> {
        let (&value, ty) = (arguments.first()?, self.operation.ty);
        if intrinsic == ConvertFromFp16 {
            let half = self.cast(Opcode::BitCast, value, Type::HALF);
            return Some(self.cast(Opcode::FpExt, half, ty));
        }
        let fraction = fraction_bits(self.m.scalar_type(self.type_of(value)))?;
        Some(match (intrinsic, arguments) {
            (ConvertToFp16, _) => {
                let half = self.cast(Opcode::FpTrunc, value, Type::HALF);
                self.cast(Opcode::BitCast, half, ty)
            }
            (Canonicalize, _) => self.binary(Opcode::FMul, value, self.float(value, 1.0)),
            (Round, _) => self.round_away(value),
            (Lround | Llround | Lrint | Llrint, _) => {
                let whole = self.call(if matches!(intrinsic, Lround | Llround) { Round } else { Rint }, &[value]);
                self.cast(Opcode::FpToSi, whole, ty)
            }
            (Minimum | Maximum, &[left, right]) => {
                let number = self.call(if intrinsic == Minimum { MinimumNum } else { MaximumNum }, &[left, right]);
                let is_unordered = self.compare(Predicate::FUno, left, right);
                self.select(is_unordered, self.float(value, f64::NAN), number)
            }
            (Modf, _) => {
                let whole = self.call(Trunc, &[value]);
                let (is_whole, rest) =
                    (self.compare(Predicate::FOeq, value, whole), self.binary(Opcode::FSub, value, whole));
                let rest = self.select(is_whole, self.float(value, 0.0), rest);
                let rest = self.call(CopySign, &[rest, value]);
                self.pair(rest, whole)
            }
            (FpToSiSat | FpToUiSat, _) => self.saturating_conversion(intrinsic == FpToSiSat, value),
            (IsFpClass, &[_, classes]) => self.classify(value, self.m.as_u64(classes)?, fraction),
            (Powi, &[_, exponent]) if !ty.is_vector() => self.integer_power(value, exponent),
            (Ldexp, &[_, exponent]) if !ty.is_vector() => self.scale(value, exponent),
            (Frexp, _) if !self.type_of(value).is_vector() => self.split_exponent(value),
            _ => return None,
        })
    }

    /// The constant of the type of `like` that is nearest to `value`.
    pub(super) fn float(&self, like: Value, value: f64) -> Value {
        let ty = self.type_of(like);
        self.m.splat(ty, float_constant(self.m, self.m.scalar_type(ty), value).expect("the type is an IEEE one"))
    }

    /// Rounds halves away from zero. The difference from the truncated value is exact.
    fn round_away(&mut self, value: Value) -> Value {
        let whole = self.call(Trunc, &[value]);
        let rest = self.binary(Opcode::FSub, value, whole);
        let rest = self.call(FAbs, &[rest]);
        let goes_up = self.compare(Predicate::FOge, rest, self.float(value, 0.5));
        let step = self.select(goes_up, self.float(value, 1.0), self.float(value, 0.0));
        let step = self.call(CopySign, &[step, value]);
        self.binary(Opcode::FAdd, whole, step)
    }

    fn saturating_conversion(&mut self, signed: bool, value: Value) -> Value {
        let plain = self.cast(if signed { Opcode::FpToSi } else { Opcode::FpToUi }, value, self.operation.ty);
        let (width, zero) = (self.width(plain), self.int(plain, 0));
        let magnitude_bits = width - u32::from(signed);
        // A bound that the type cannot hold becomes infinite, which only an infinity reaches.
        let bound = 2f64.powi(magnitude_bits as i32);
        let is_high = self.compare(Predicate::FOge, value, self.float(value, bound));
        let is_low = self.compare(Predicate::FOle, value, self.float(value, if signed { -bound } else { 0.0 }));
        let is_nan = self.compare(Predicate::FUno, value, value);
        let capped = self.select(is_high, self.bits(plain, 0, magnitude_bits), plain);
        let clamped = self.select(is_low, self.bits(plain, magnitude_bits, width), capped);
        self.select(is_nan, zero, clamped)
    }

    /// Each class is a range of the bits, read as an unsigned integer.
    fn classify(&mut self, value: Value, classes: u64, fraction: u32) -> Value {
        let width = self.width(value);
        let bits = self.cast(Opcode::BitCast, value, self.int_type(value, width));
        let (sign, normal) = (1i128 << (width - 1), 1i128 << fraction);
        let (infinity, quiet) = (sign - normal, sign - normal / 2);
        let magnitude = self.with(Opcode::And, bits, sign - 1);
        // The bits of the positive and of the negative class, and the magnitudes that they hold.
        let ranges = [
            (0, 0, infinity + 1..quiet),
            (1, 1, quiet..sign),
            (9, 2, infinity..infinity + 1),
            (8, 3, normal..infinity),
            (7, 4, 1..normal),
            (6, 5, 0..1),
        ];
        let mut result = self.m.zero(self.operation.ty);
        for (positive, negative, range) in ranges {
            let (tested, start) = match (classes >> positive & 1 != 0, classes >> negative & 1 != 0) {
                (true, true) => (magnitude, range.start),
                (true, false) => (bits, range.start),
                (false, true) => (bits, range.start + sign),
                (false, false) => continue,
            };
            let distance = self.with(Opcode::Sub, tested, start);
            let is_inside = self.test(Predicate::Ult, distance, range.end - range.start);
            result = self.or(result, is_inside);
        }
        result
    }

    /// Repeated squaring.
    fn integer_power(&mut self, base: Value, exponent: Value) -> Value {
        let one = self.float(base, 1.0);
        let power = match self.m.as_i64(exponent) {
            Some(known) => {
                let multiply = |left, right| self.binary(Opcode::FMul, left, right);
                power_by_squaring(base, known.unsigned_abs(), multiply).unwrap_or(one)
            }
            None => {
                let magnitude = self.call(Abs, &[exponent, Value::FALSE]);
                let open = self.open_loop(&[one, base, magnitude]);
                let (power, square, left) = (open.phis[0], open.phis[1], open.phis[2]);
                let (is_odd, product) = (self.resize(left, 1, false), self.binary(Opcode::FMul, power, square));
                let (power, left) = (self.select(is_odd, product, power), self.with(Opcode::LShr, left, 1));
                let (square, is_done) = (self.binary(Opcode::FMul, square, square), self.test(Predicate::Eq, left, 0));
                self.close_loop(open, is_done, &[power, square, left]);
                power
            }
        };
        if self.m.as_i64(exponent).is_some_and(|known| known >= 0) {
            return power;
        }
        let (is_negative, inverse) = (self.test(Predicate::Slt, exponent, 0), self.binary(Opcode::FDiv, one, power));
        self.select(is_negative, inverse, power)
    }
}
