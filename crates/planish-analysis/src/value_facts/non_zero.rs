//! Whether values are null or zero.

use planish_ir::{AttrKind, AttrKinds, Flags, Inst, Int, Intrinsic, MdKind, Opcode, Predicate, Type, Value};

use super::ValueFacts;
use crate::fold::fold_compare;

impl ValueFacts<'_> {
    /// Whether an integer is sure not to be zero, or a pointer not to be null.
    pub fn is_non_zero(&self, value: Value) -> bool {
        let excludes_zero = |range: super::Range| !range.contains(Int::zero(range.width()));
        self.is_built_non_zero(value) || (!value.is_undef() && self.range(value).is_some_and(excludes_zero))
    }

    /// The part of [`Self::is_non_zero`] that ranges cannot tell.
    pub(super) fn is_built_non_zero(&self, value: Value) -> bool {
        let ty = self.body.type_of(self.m, value);
        if !(ty.is_int() || ty.is_pointer()) || value.is_undef() {
            return false;
        }
        let zero = match ty {
            Type::PTR => Value::NULL,
            _ if ty.is_int() => self.m.int_of(ty, 0),
            _ => self.m.zero(ty),
        };
        let Some(inst) = value.as_inst() else {
            return value.is_poison() || fold_compare(self.m, Predicate::Ne, value, zero) == Some(Value::TRUE);
        };
        self.is_non_zero_result(inst).unwrap_or(false) || self.path.truth(Predicate::Ne, value, zero) == Some(true)
    }

    fn is_non_zero_result(&self, inst: Inst) -> Option<bool> {
        use Opcode::*;
        let (flags, operands) = (self.body.flags(inst), self.body.operands(inst));
        let operand = |index: usize| self.deeper().is_some_and(|facts| facts.is_built_non_zero(operands[index]));
        let cannot_wrap = flags.intersects(Flags::NUW | Flags::NSW);
        Some(match self.body.opcode(inst) {
            Alloca => self.null_is_invalid(inst),
            Load => {
                self.body.attached(self.m, inst, MdKind::NONNULL).is_some()
                    || (self.body.attached(self.m, inst, MdKind::DEREFERENCEABLE).is_some()
                        && self.null_is_invalid(inst))
            }
            Argument | Call | Invoke => self.is_declared_non_null(inst) || self.is_non_zero_intrinsic(inst),
            GetElementPtr => self.keeps_non_null(inst) && (operand(0) || self.moves_by_constant(inst)),
            PtrToInt | IntToPtr => {
                let size = |value| self.m.bit_size(self.body.type_of(self.m, value));
                size(operands[0]) <= size(inst.into()) && self.deeper()?.is_non_zero(operands[0])
            }
            ZExt | SExt => operand(0),
            Trunc | Shl => cannot_wrap && operand(0),
            Mul => cannot_wrap && operand(1) && operand(0),
            LShr | AShr | UDiv | SDiv => flags.contains(Flags::EXACT) && operand(0),
            Or => operand(1) || operand(0),
            Add => flags.contains(Flags::NUW) && (operand(1) || operand(0)),
            Select => operand(1) && operand(2),
            Phi if self.hypothesis == Some(inst) => true,
            Phi => {
                // By induction over the trips round a loop. Only the first phi of a query gets so long a look.
                let mut facts = self.beyond_phi(inst)?;
                if facts.hypothesis.is_none() {
                    (facts.hypothesis, facts.depth_left) = (Some(inst), 3);
                }
                operands.iter().all(|&operand| operand == inst || facts.is_built_non_zero(operand))
            }
            _ => false,
        })
    }

    fn is_non_zero_intrinsic(&self, call: Inst) -> bool {
        use Intrinsic::*;
        let passes_on = matches!(
            self.body.intrinsic(self.m, call),
            Some(Abs | BSwap | BitReverse | Ctpop | UMax | ThreadLocalAddress)
        );
        passes_on && self.deeper().is_some_and(|facts| facts.is_built_non_zero(self.body.operand(call, 1)))
    }

    /// Whether no object can be at the null pointer of the type of `inst`.
    fn null_is_invalid(&self, inst: Inst) -> bool {
        !self.view().null_is_valid(self.body.ty(inst))
    }

    /// Whether `inst` is a `getelementptr` that gives null only for null and no offset.
    fn keeps_non_null(&self, inst: Inst) -> bool {
        let flags = self.body.flags(inst);
        self.body.opcode(inst) == Opcode::GetElementPtr
            && (flags.contains(Flags::NUW) || (flags.contains(Flags::INBOUNDS) && self.null_is_invalid(inst)))
    }

    fn moves_by_constant(&self, gep: Inst) -> bool {
        let source = self.body.operation(gep).source_type();
        crate::fold::gep_offset(self.m, source, &self.body.operands(gep)[1..]).is_some_and(|offset| offset as i16 != 0)
    }

    fn is_declared_non_null(&self, inst: Inst) -> bool {
        const POINTS_TO_OBJECT: AttrKinds = AttrKinds::of(&[AttrKind::Dereferenceable, AttrKind::ByVal]);
        let kinds = self.attribute_kinds(inst);
        kinds.has(AttrKind::NonNull) || (kinds.has_any(POINTS_TO_OBJECT) && self.null_is_invalid(inst))
    }
}
