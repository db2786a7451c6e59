//! Where poison and undef can come from.

use planish_ir::intrinsics::IntrinsicFlags;
use planish_ir::{AttrKind, AttrKinds, Constant, Flags, Inst, MdKind, Opcode, Value};

use super::ValueFacts;

/// The attributes with which a value that is poison or undef is undefined behaviour.
pub const NEVER_POISON: AttrKinds =
    AttrKinds::of(&[AttrKind::NoUndef, AttrKind::Dereferenceable, AttrKind::DereferenceableOrNull]);

impl ValueFacts<'_> {
    /// Whether a value is sure to be neither poison nor undef, in any part.
    pub fn is_well_defined(&self, value: Value) -> bool {
        let all = |facts: Option<Self>, values: &[Value]| {
            facts.is_some_and(|facts| values.iter().all(|&it| it == value || facts.is_well_defined(it)))
        };
        let Some(inst) = value.as_inst() else {
            return match self.m.constant_data(value) {
                Some(Constant::Undef | Constant::Poison | Constant::Expr(_)) => false,
                Some(Constant::Aggregate(parts)) => parts.len() <= 64 && all(self.deeper(), parts),
                Some(&Constant::Splat(element)) => self.is_well_defined(element),
                _ => true,
            };
        };
        match self.body.opcode(inst) {
            Opcode::Freeze | Opcode::Alloca => true,
            Opcode::Load => self.body.attached(self.m, inst, MdKind::NOUNDEF).is_some(),
            Opcode::Argument | Opcode::Call | Opcode::Invoke if self.attribute_kinds(inst).has_any(NEVER_POISON) => {
                true
            }
            Opcode::Phi => !self.can_make_poison(inst) && all(self.beyond_phi(inst), self.body.operands(inst)),
            _ => !self.can_make_poison(inst) && all(self.deeper(), self.body.operands(inst)),
        }
    }

    /// Whether an instruction can give poison or undef although its operands are well defined.
    pub fn can_make_poison(&self, inst: Inst) -> bool {
        use Opcode::*;
        const POISONING: AttrKinds =
            AttrKinds::of(&[AttrKind::Range, AttrKind::NonNull, AttrKind::Alignment, AttrKind::NoFPClass]);
        let is_below = |index: usize, limit: Option<u64>| {
            let int = self.m.as_splat_int(self.body.operand(inst, index)).and_then(|int| int.to_u64());
            int.zip(limit).is_some_and(|(int, limit)| int < limit)
        };
        let lanes = || self.m.element_count(self.body.type_of(self.m, self.body.operand(inst, 0)));
        match self.body.opcode(inst) {
            _ if self.body.flags(inst).intersects(Flags::POISONING) => true,
            Shl | LShr | AShr => !is_below(1, self.width(inst.into()).map(u64::from)),
            ExtractElement => !is_below(1, lanes()),
            InsertElement => !is_below(2, lanes()),
            FpToSi | FpToUi | AddrSpaceCast => true,
            Call => {
                let is_total = |it: planish_ir::Intrinsic| it.info().flags.contains(IntrinsicFlags::NO_POISON);
                !self.body.intrinsic(self.m, inst).is_some_and(is_total)
                    || self.attribute_kinds(inst).has_any(POISONING)
            }
            opcode => !opcode.is_pure() && opcode != Phi,
        }
    }

    /// Whether `then` is sure to be poison whenever `value` is, lane by lane.
    pub fn poison_implies(&self, value: Value, then: Value) -> bool {
        if self.is_well_defined(value) || self.spreads_poison(value, then, 2) {
            return true;
        }
        let Some((inst, facts)) = value.as_inst().zip(self.deeper()) else { return false };
        self.works_by_lane(inst)
            && !self.can_make_poison(inst)
            && self.body.operands(inst).iter().all(|&operand| facts.poison_implies(operand, then))
    }

    fn spreads_poison(&self, from: Value, to: Value, depth: u32) -> bool {
        let through = |inst: Inst| {
            let operands = self.body.operands(inst);
            let operands = if self.body.opcode(inst) == Opcode::Select { &operands[..1] } else { operands };
            self.works_by_lane(inst) && operands.iter().any(|&operand| self.spreads_poison(from, operand, depth - 1))
        };
        from == to || (depth > 0 && to.as_inst().is_some_and(through))
    }

    fn works_by_lane(&self, inst: Inst) -> bool {
        let opcode = self.body.opcode(inst);
        opcode.is_binary()
            || (opcode.is_cast() && opcode != Opcode::BitCast)
            || matches!(opcode, Opcode::ICmp | Opcode::FCmp | Opcode::Select | Opcode::GetElementPtr)
    }
}
