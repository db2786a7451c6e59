//! Computing the operand of a truncation in the narrow type.

use planish_ir::{Flags, Int, Opcode, Type, Value};

use super::bits::when;
use super::{Outcome, Rewriter};

const MAX_DEPTH: u32 = 6;

impl Rewriter<'_> {
    pub(super) fn trunc(&mut self) -> Option<Outcome> {
        let (source, facts) = (self.operand(0), self.facts());
        let (narrow, wide) = (facts.width(self.inst.into())?, facts.width(source)?);
        let range = facts.range(source)?;
        if let Some(int) = range.as_single() {
            return Some(Outcome::Replace(self.constant(int.resize_unsigned(narrow))));
        }
        // Narrowing may cost one new truncation, since it removes this one.
        let is_worthwhile = self.is_good_width(narrow, wide)
            && self.is_narrowable(source, narrow)
            && self.truncations_needed(source, narrow, MAX_DEPTH) <= u32::from(narrow > 1);
        if is_worthwhile {
            return Some(Outcome::Replace(self.narrowed(source, self.ty(), narrow, MAX_DEPTH)));
        }
        let fits = |signed| range.resize(narrow, signed).resize(wide, signed) == range;
        let flags = when(fits(false), Flags::NUW) | when(fits(true), Flags::NSW);
        self.demand(Int::low_bits(wide, narrow)).or_else(|| self.add_flags(flags))
    }

    /// Whether `value` has no other use, and its low `width` bits follow from those of its operands.
    fn is_narrowable(&self, value: Value, width: u32) -> bool {
        use Opcode::*;
        let Some(inst) = value.as_inst().filter(|&inst| self.body.has_one_use(inst)) else { return false };
        let range = |index| self.facts().range(self.body.operand(inst, index));
        let fits = |index| range(index).is_some_and(|it| it.bounds(false).1.unsigned().unbounded_shr(width) == 0);
        let shifts_within = || range(1).is_some_and(|amount| amount.bounds(false).1.unsigned() < width.into());
        match self.body.opcode(inst) {
            Add | Sub | Mul | And | Or | Xor | Select => true,
            Shl => shifts_within(),
            LShr => shifts_within() && fits(0),
            _ => false,
        }
    }

    /// The operands that are narrowed with an instruction.
    fn data_operands(&self, value: Value) -> [Value; 2] {
        *self.body.operands(value.as_inst().expect("it is narrowable")).last_chunk().expect("it has two operands")
    }

    fn truncations_needed(&self, value: Value, width: u32, depth: u32) -> u32 {
        if depth > 0 && self.is_narrowable(value, width) {
            return self.data_operands(value).map(|it| self.truncations_needed(it, width, depth - 1)).iter().sum();
        }
        let is_free = |(_, source)| self.facts().width(source) == Some(width) || self.once(value);
        u32::from(!(value.is_constant() || self.integer_cast(value).is_some_and(is_free)))
    }

    /// The opcode and the operand of a truncation or an extension.
    fn integer_cast(&self, value: Value) -> Option<(Opcode, Value)> {
        [Opcode::ZExt, Opcode::SExt, Opcode::Trunc]
            .into_iter()
            .find_map(|opcode| Some((opcode, self.matching::<1>(value, opcode)?[0])))
    }

    fn narrowed(&mut self, value: Value, ty: Type, width: u32, depth: u32) -> Value {
        if depth == 0 || !self.is_narrowable(value, width) {
            let (extension, source) = self.integer_cast(value).unwrap_or((Opcode::Trunc, value));
            return if self.type_of(source) == ty { source } else { self.resize(extension, source, ty) };
        }
        let inst = value.as_inst().expect("it is narrowable");
        let [left, right] = self.data_operands(value).map(|operand| self.narrowed(operand, ty, width, depth - 1));
        match (self.body.opcode(inst), self.body.operand(inst, 0)) {
            (Opcode::Select, condition) => self.builder().select(condition, left, right),
            (opcode, _) => self.binary(opcode, self.body.flags(inst) & (Flags::DISJOINT | Flags::EXACT), left, right),
        }
    }
}
