//! The folds of floats that are no rules, because they compute constants or depend on the format.

use planish_analysis::fold::{exact_reciprocal, float_constant, float_value, fold_binary, fold_cast, fold_compare};
use planish_ir::{Flags, Opcode, Type, TypeKind, Value};

use super::{Outcome, Rewriter};

impl Rewriter<'_> {
    pub(super) fn float(&mut self, opcode: Opcode) -> Option<Outcome> {
        use Opcode::*;
        match opcode {
            FAdd | FMul | FDiv if self.operand(0).is_constant() || !self.operand(1).is_constant() => None,
            FAdd | FMul => self.merge_constants(opcode),
            FDiv => self.multiply_by_reciprocal(),
            FCmp => self.compare_with_extreme().or_else(|| {
                let [narrow] = self.matching(self.operand(0), FpExt)?;
                self.set_operands(&[narrow, self.unextended(self.operand(1), self.type_of(narrow))?])
            }),
            FpTrunc => self.fptrunc(),
            FpToSi | FpToUi => self.integer_round_trip(),
            _ => None,
        }
    }

    /// A comparison with a NaN or an infinity that has one result for every kind of value.
    fn compare_with_extreme(&self) -> Option<Outcome> {
        let (m, extreme) = (self.m, self.operand(1));
        extreme.is_constant().then(|| float_value(m, extreme))?.filter(|it| !it.is_finite())?;
        let compare = |value| {
            fold_compare(m, self.operation().predicate(), float_constant(m, self.type_of(extreme), value)?, extreme)
        };
        let result = compare(0.0)?;
        let agrees = |value| compare(value) == Some(result);
        [f64::NEG_INFINITY, f64::INFINITY, f64::NAN].into_iter().all(agrees).then_some(Outcome::Replace(result))
    }

    fn multiply_by_reciprocal(&mut self) -> Option<Outcome> {
        let (divisor, flags) = (self.operand(1), self.operation().flags);
        let rounded = || {
            let one = float_constant(self.m, self.ty(), 1.0)?;
            fold_binary(self.m, Opcode::FDiv, one, divisor).filter(|&it| self.is_normal(it))
        };
        let reciprocal = exact_reciprocal(self.m, divisor).or_else(|| flags.contains(Flags::ARCP).then(rounded)?)?;
        self.turn_into_plain(Opcode::FMul, flags, &[self.operand(0), reciprocal])
    }

    fn merge_constants(&mut self, opcode: Opcode) -> Option<Outcome> {
        let [inner, constant] = self.matching(self.operand(0), opcode)?;
        let flags = self.operation().flags & self.flags(self.operand(0));
        flags.contains(Flags::REASSOC | Flags::NSZ).then_some(())?;
        let merged = fold_binary(self.m, opcode, constant, self.operand(1)).filter(|&it| self.is_normal(it))?;
        self.turn_into_plain(opcode, flags, &[inner, merged])
    }

    fn is_normal(&self, constant: Value) -> bool {
        float_value(self.m, constant).is_some_and(f64::is_normal)
    }

    /// `value` in the narrower type `ty`, if it is the extension of one.
    pub(super) fn unextended(&self, value: Value, ty: Type) -> Option<Value> {
        let restores = |&narrow: &Value| fold_cast(self.m, Opcode::FpExt, narrow, self.type_of(value)) == Some(value);
        let source = self.matching(value, Opcode::FpExt).map(|[source]| source).filter(|&it| self.type_of(it) == ty);
        source.or_else(|| fold_cast(self.m, Opcode::FpTrunc, value, ty).filter(restores))
    }

    fn fptrunc(&mut self) -> Option<Outcome> {
        let (source, ty) = (self.operand(0), self.ty());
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
}
