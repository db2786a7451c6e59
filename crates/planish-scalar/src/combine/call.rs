//! Calls of intrinsics, and what the attributes of any call say.

use planish_analysis::fold::{checked_operation, fold_instruction};
use planish_ir::intrinsics::IntrinsicFlags;
use planish_ir::{AttrKind, AttrKinds, Flags, Intrinsic, Opcode, Position, Predicate, TailKind, Value};

use super::{Outcome, Rewriter};

impl Rewriter<'_> {
    pub(super) fn call(&mut self) -> Option<Outcome> {
        let Some(intrinsic) = self.body.intrinsic(self.m, self.inst) else {
            return self.library_call();
        };
        match intrinsic {
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd | Intrinsic::NoAliasScopeDecl => None,
            Intrinsic::Assume => self.assume(),
            _ if self.operation().tail() == TailKind::MustTail => None,
            Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset => self.transfer(intrinsic),
            _ => self.computation(intrinsic),
        }
    }

    fn assume(&mut self) -> Option<Outcome> {
        let call = self.body.call(self.m, self.inst)?;
        let says_nothing = |(tag, operands): (_, &[Value])| match (self.m.bytes(tag), operands) {
            (b"nonnull", &[pointer]) => self.facts().is_non_zero(pointer),
            (tag, _) => tag == b"ignore",
        };
        (self.operand(1) == Value::TRUE && call.bundles().all(says_nothing)).then_some(Outcome::Erase)
    }

    fn computation(&mut self, intrinsic: Intrinsic) -> Option<Outcome> {
        use Intrinsic::*;
        if let Some(value) = fold_instruction(self.m, self.body, self.inst, self.body.operands(self.inst)) {
            return Some(Outcome::Replace(value));
        }
        let call =
            self.body.call(self.m, self.inst).filter(|it| it.site.bundles.is_empty() && !it.has(AttrKind::StrictFP))?;
        let is_checked_sum = checked_operation(intrinsic).is_some_and(|(opcode, _)| opcode.is_commutative());
        let is_symmetric = is_checked_sum || matches!(intrinsic, UMin | UMax | SMin | SMax | Fma | FMulAdd);
        if (is_symmetric || intrinsic.info().flags.contains(IntrinsicFlags::COMMUTATIVE))
            && let &[left, right, ..] = call.arguments()
            && left.is_constant()
            && !right.is_constant()
        {
            let attributes = call.site.attributes;
            let [first, second] = [0, 1].map(|index| self.m.attr_data(attributes).set(Position::Param(index)));
            let attributes = self.m.with_attr_set(attributes, Position::Param(0), second);
            self.body.set_call_attributes(
                self.m,
                self.inst,
                self.m.with_attr_set(attributes, Position::Param(1), first),
            );
            self.body.set_operand(self.inst, 1, right);
            return self.set_operand(2, left);
        }
        self.apply_rules().or_else(|| match intrinsic {
            UMin => self.extremum(Predicate::Ule),
            UMax => self.extremum(Predicate::Uge),
            SMin => self.extremum(Predicate::Sle),
            SMax => self.extremum(Predicate::Sge),
            UAddSat | USubSat | SAddSat | SSubSat => self.saturating(intrinsic),
            Ctlz | Cttz if self.operand(2).is_zero() && self.facts().is_non_zero(self.operand(1)) => {
                self.drop_result_promises();
                self.set_operand(2, Value::TRUE)
            }
            BSwap | BitReverse => self.argument_of(self.operand(1), intrinsic).map(Outcome::Replace),
            Pow | Powi | Sqrt | FAbs | CopySign | MinNum | MaxNum | IsFpClass => self.float_intrinsic(intrinsic),
            _ if Self::rounds(intrinsic) => self.float_intrinsic(intrinsic),
            _ => self.checked(intrinsic),
        })
    }

    /// A call that may be moved away from what is known here must not promise a defined result.
    fn drop_result_promises(&mut self) {
        let attributes = self.m.call_site_data(self.operation().call_site()).attributes;
        let attributes = self.m.remove_attrs(attributes, Position::Result, AttrKinds::of(&[AttrKind::NoUndef]));
        self.body.set_call_attributes(self.m, self.inst, attributes);
    }

    /// The first argument of `value`, if that is a call of `intrinsic`.
    pub(super) fn argument_of(&self, value: Value, intrinsic: Intrinsic) -> Option<Value> {
        value
            .as_inst()
            .filter(|&call| self.body.intrinsic(self.m, call) == Some(intrinsic))
            .map(|call| self.body.operand(call, 1))
    }

    /// A minimum or maximum that gives its first argument when that compares so with the second.
    fn extremum(&mut self, picks_first: Predicate) -> Option<Outcome> {
        let (left, right) = (self.operand(1), self.operand(2));
        let holds = |predicate| self.facts().compare(predicate, left, right) == Some(true);
        let picked = holds(picks_first).then_some(left).or_else(|| holds(picks_first.swapped()).then_some(right));
        picked.map(Outcome::Replace)
    }

    fn saturating(&mut self, intrinsic: Intrinsic) -> Option<Outcome> {
        let (left, right, facts) = (self.operand(1), self.operand(2), self.facts());
        let opcode =
            if matches!(intrinsic, Intrinsic::UAddSat | Intrinsic::SAddSat) { Opcode::Add } else { Opcode::Sub };
        let signed = matches!(intrinsic, Intrinsic::SAddSat | Intrinsic::SSubSat);
        let is_exact = !facts.range(left)?.may_overflow(opcode, signed, facts.range(right)?)
            || (intrinsic == Intrinsic::USubSat && facts.compare(Predicate::Uge, left, right) == Some(true));
        is_exact
            .then(|| Outcome::Replace(self.binary(opcode, if signed { Flags::NSW } else { Flags::NUW }, left, right)))
    }
}
