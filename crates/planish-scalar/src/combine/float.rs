//! Floating-point identities. Without fast-math flags, each holds for every input but for the bits of a NaN.

use planish_analysis::fold::{exact_reciprocal, float_constant, float_value, fold_binary, fold_cast, fold_operation};
use planish_ir::{Flags, Intrinsic, Opcode, Operation, Predicate, Type, TypeKind, Value};

use super::{Outcome, Rewriter};

impl Rewriter<'_> {
    pub(super) fn float(&mut self, opcode: Opcode) -> Option<Outcome> {
        use Opcode::*;
        match opcode {
            FAdd | FSub | FMul | FDiv => self.float_with_constant(opcode).or_else(|| self.float_with_negation(opcode)),
            FNeg => self.negation_of(self.operand(0)).map(Outcome::Replace),
            FCmp => self.fcmp(),
            FpTrunc => self.fptrunc(),
            FpExt => self
                .matching::<1>(self.operand(0), FpExt)
                .and_then(|source| self.turn_into_plain(FpExt, Flags::empty(), &source)),
            SiToFp | UiToFp => {
                let extension = self.body.opcode(self.operand(0).as_inst()?);
                let source = (extension == ZExt || (extension, opcode) == (SExt, SiToFp))
                    .then(|| self.matching::<1>(self.operand(0), extension))??;
                self.turn_into_plain(if extension == ZExt { UiToFp } else { SiToFp }, Flags::empty(), &source)
            }
            FpToSi | FpToUi => self.integer_round_trip(),
            _ => None,
        }
    }

    fn negation_of(&self, value: Value) -> Option<Value> {
        self.matching(value, Opcode::FNeg).map(|[operand]| operand)
    }

    /// Whether `value` is exactly `number`, with the sign of a zero counting.
    fn is_float(&self, value: Value, number: f64) -> bool {
        value.is_constant() && float_value(self.m, value).is_some_and(|it| it.to_bits() == number.to_bits())
    }

    fn float_with_constant(&mut self, opcode: Opcode) -> Option<Outcome> {
        use Opcode::*;
        let (left, right, flags) = (self.operand(0), self.operand(1), self.operation().flags);
        let is_zero = |value| self.is_float(value, -0.0) || (flags.contains(Flags::NSZ) && value.is_zero());
        if opcode == FSub && is_zero(left) {
            return self.turn_into_plain(FNeg, flags, &[right]);
        }
        if !right.is_constant() || left.is_constant() {
            return None;
        }
        match opcode {
            FAdd if is_zero(right) => Some(Outcome::Replace(left)),
            FMul | FDiv if self.is_float(right, 1.0) => Some(Outcome::Replace(left)),
            FMul | FDiv if self.is_float(right, -1.0) => self.turn_into_plain(FNeg, flags, &[left]),
            FMul if right.is_zero() && flags.contains(Flags::NNAN | Flags::NSZ) => Some(Outcome::Replace(right)),
            FSub => self.turn_into_plain(
                FAdd,
                flags,
                &[left, fold_operation(self.m, Operation::new(FNeg, self.ty()), &[right])?],
            ),
            FDiv => {
                let rounded = || {
                    fold_binary(self.m, FDiv, float_constant(self.m, self.ty(), 1.0)?, right)
                        .filter(|&it| self.is_normal(it))
                };
                let reciprocal =
                    exact_reciprocal(self.m, right).or_else(|| flags.contains(Flags::ARCP).then(rounded)?)?;
                self.turn_into_plain(FMul, flags, &[left, reciprocal])
            }
            _ => {
                let [inner, constant] = self.matching(left, opcode)?;
                let flags = Some(flags & self.flags(left)).filter(|it| it.contains(Flags::REASSOC | Flags::NSZ))?;
                let merged = fold_binary(self.m, opcode, constant, right).filter(|&it| self.is_normal(it))?;
                self.turn_into_plain(opcode, flags, &[inner, merged])
            }
        }
    }

    fn is_normal(&self, constant: Value) -> bool {
        float_value(self.m, constant).is_some_and(f64::is_normal)
    }

    fn float_with_negation(&mut self, opcode: Opcode) -> Option<Outcome> {
        use Opcode::*;
        let (left, right, flags) = (self.operand(0), self.operand(1), self.operation().flags);
        match (opcode, self.negation_of(left), self.negation_of(right)) {
            (FAdd, _, Some(y)) if !y.is_constant() => self.turn_into_plain(FSub, flags, &[left, y]),
            (FAdd, Some(x), None) if !x.is_constant() => self.turn_into_plain(FSub, flags, &[right, x]),
            (FSub, _, Some(y)) => self.turn_into_plain(FAdd, flags, &[left, y]),
            (FMul | FDiv, Some(x), Some(y)) => self.set_operands(&[x, y]),
            (FMul | FDiv, Some(x), None) => {
                self.set_operands(&[x, fold_operation(self.m, Operation::new(FNeg, self.ty()), &[right])?])
            }
            _ => None,
        }
    }

    /// `value` in the narrower type `ty`, if it is the extension of one.
    fn unextended(&self, value: Value, ty: Type) -> Option<Value> {
        let restores = |&narrow: &Value| fold_cast(self.m, Opcode::FpExt, narrow, self.type_of(value)) == Some(value);
        let source = self.matching(value, Opcode::FpExt).map(|[source]| source).filter(|&it| self.type_of(it) == ty);
        source.or_else(|| fold_cast(self.m, Opcode::FpTrunc, value, ty).filter(restores))
    }

    fn fcmp(&mut self) -> Option<Outcome> {
        let (operation, left, right) = (self.operation(), self.operand(0), self.operand(1));
        let predicate = operation.predicate();
        if matches!(predicate, Predicate::FTrue | Predicate::FFalse) {
            return Some(self.decided(predicate == Predicate::FTrue));
        }
        if left == right {
            // A value is equal to itself or unordered, so this tests for NaN at most.
            let holds_if = |outcome: Predicate| predicate as u8 & outcome as u8 != 0;
            return match (holds_if(Predicate::FOeq), holds_if(Predicate::FUno)) {
                (if_equal, if_unordered) if if_equal == if_unordered => Some(self.decided(if_equal)),
                _ if left.is_constant() => None,
                (if_equal, _) => {
                    let zero = self.m.zero(self.type_of(left));
                    self.turn_into_compare(if if_equal { Predicate::FOrd } else { Predicate::FUno }, left, zero)
                }
            };
        }
        let [narrow] = self.matching(left, Opcode::FpExt)?;
        self.set_operands(&[narrow, self.unextended(right, self.type_of(narrow))?])
    }

    pub(super) fn negated_fcmp(&mut self) -> Option<Outcome> {
        let compare = self.facts().negated(self.inst.into()).filter(|&it| self.once(it))?;
        let [left, right] = self.matching(compare, Opcode::FCmp)?;
        let inverse = self.body.operation(compare.as_inst()?).predicate().inverse();
        self.turn_into(Operation::compare(inverse, self.ty()).with_flags(self.flags(compare)), &[left, right])
    }

    fn fptrunc(&mut self) -> Option<Outcome> {
        let (source, ty) = (self.operand(0), self.ty());
        if let Some(narrow) = self.unextended(source, ty) {
            return Some(Outcome::Replace(narrow));
        }
        // A double has more than twice the digits of a float, so rounding twice gives what rounding once does.
        let inst = source.as_inst().filter(|&inst| self.body.has_one_use(inst))?;
        let opcode = Some(self.body.opcode(inst)).filter(|it| (Opcode::FAdd..=Opcode::FDiv).contains(it))?;
        if (self.m.scalar_type(ty), self.m.scalar_type(self.body.ty(inst))) != (Type::FLOAT, Type::DOUBLE) {
            return None;
        }
        let [left, right] = self.matching(source, opcode)?;
        let operands = [self.unextended(left, ty)?, self.unextended(right, ty)?];
        self.turn_into_plain(opcode, self.body.flags(inst) - Flags::NINF, &operands)
    }

    /// An integer converted to a float that holds it exactly, and back.
    fn integer_round_trip(&mut self) -> Option<Outcome> {
        let inner = self.operand(0).as_inst()?;
        let extension = match self.body.opcode(inner) {
            Opcode::SiToFp => Opcode::SExt,
            Opcode::UiToFp => Opcode::ZExt,
            _ => return None,
        };
        let digits = match self.m.scalar_type(self.body.ty(inner)).kind() {
            TypeKind::Float => f32::MANTISSA_DIGITS,
            TypeKind::Double | TypeKind::X86Fp80 | TypeKind::Fp128 => f64::MANTISSA_DIGITS,
            _ => return None,
        };
        let int = self.body.operand(inner, 0);
        (self.facts().width(int)? <= digits).then(|| Outcome::Replace(self.resize(extension, int, self.ty())))
    }

    pub(super) fn float_intrinsic(&mut self, intrinsic: Intrinsic) -> Option<Outcome> {
        let (first, flags) = (self.operand(1), self.operation().flags);
        let value = match intrinsic {
            Intrinsic::FAbs if self.negation_of(first).is_some() => {
                let (operand, ty) = (self.negation_of(first)?, self.ty());
                self.builder().intrinsic(intrinsic, &[ty], &[operand])
            }
            Intrinsic::Fma | Intrinsic::FMulAdd => match (self.operand(2), self.operand(3)) {
                (factor, addend) if self.is_float(factor, 1.0) => self.binary(Opcode::FAdd, flags, first, addend),
                (factor, addend) if self.is_float(factor, -1.0) => self.binary(Opcode::FSub, flags, addend, first),
                (factor, addend) if self.is_float(addend, -0.0) => self.binary(Opcode::FMul, flags, first, factor),
                _ => return None,
            },
            Intrinsic::Pow => self.power(first, self.operand(2))?,
            _ => self.argument_of(first, intrinsic).map(|_| first)?,
        };
        Some(Outcome::Replace(value))
    }

    /// `pow` with an exponent that makes it a plain operation.
    pub(super) fn power(&mut self, base: Value, exponent: Value) -> Option<Value> {
        let (one, flags) = (float_constant(self.m, self.ty(), 1.0)?, self.operation().flags);
        match exponent.is_constant().then(|| float_value(self.m, exponent))?? {
            0.0 => Some(one),
            1.0 => Some(base),
            2.0 => Some(self.binary(Opcode::FMul, flags, base, base)),
            -1.0 => Some(self.binary(Opcode::FDiv, flags, one, base)),
            _ => None,
        }
    }
}
