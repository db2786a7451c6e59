//! Selects of any type.

use planish_ir::{Opcode, Predicate, Type, Value};

use super::{Outcome, Rewriter};

impl Rewriter<'_> {
    fn arms(&self) -> (Value, Value, Value) {
        (self.operand(0), self.operand(1), self.operand(2))
    }

    /// What must be settled before the rules see a `select`.
    pub(super) fn trivial_select(&mut self) -> Option<Outcome> {
        let (condition, if_true, if_false) = self.arms();
        let gives_way = |arm: Value, other: Value| {
            arm == other || arm.is_poison() || (arm.is_undef() && self.facts().poison_implies(other, condition))
        };
        let kept = gives_way(if_false, if_true)
            .then_some(if_true)
            .or_else(|| gives_way(if_true, if_false).then_some(if_false));
        kept.map(Outcome::Replace)
    }

    pub(super) fn select(&mut self) -> Option<Outcome> {
        let (condition, if_true, if_false) = self.arms();
        if let Some(neutral) = [true, false].into_iter().find(|&it| self.facts().parts(self.inst.into(), it).is_some())
        {
            return self.join_conditions(neutral);
        }
        if let Some(negated) = self.facts().negated(condition) {
            self.body.swap_branch_weights(self.m, self.inst);
            return self.set_operands(&[negated, if_false, if_true]);
        }
        self.decide_arm(1, true)
            .or_else(|| self.decide_arm(2, false))
            .or_else(|| self.select_null())
            .or_else(|| self.share_operation())
            .or_else(|| self.clamp())
    }

    /// Where both arms do the same to one value, chooses the other operand first.
    fn share_operation(&mut self) -> Option<Outcome> {
        let (condition, if_true, if_false) = self.arms();
        let [first, second] = [if_true, if_false].map(|arm| arm.as_inst().filter(|&inst| self.body.has_one_use(inst)));
        let (operation, other) = (self.body.operation(first?), self.body.operation(second?));
        let opcode = operation.opcode;
        let is_cheap = matches!(
            opcode,
            Opcode::GetElementPtr | Opcode::Sub | Opcode::Mul | Opcode::And | Opcode::Or | Opcode::Xor
        );
        if !is_cheap || operation.with_flags(other.flags) != other || operation.ty.is_vector() {
            return None;
        }
        let (mut operands, others) = (self.matching::<2>(if_true, opcode)?, self.matching::<2>(if_false, opcode)?);
        let differing = usize::from(operands[0] == others[0]);
        // A choice that involves a constant is split up again, and constant offsets are free in an address.
        let choices = [operands[differing], others[differing]];
        if operands[1 - differing] != others[1 - differing]
            || choices.iter().any(|it| it.is_constant())
            || self.type_of(choices[0]) != self.type_of(choices[1])
        {
            return None;
        }
        let (chosen, attachments) =
            (self.builder().select(condition, choices[0], choices[1]), self.body.attachments(self.inst));
        self.body.set_attachments(chosen.as_inst()?, attachments);
        operands[differing] = chosen;
        self.turn_into(operation.with_flags(operation.flags & other.flags), &operands)
    }

    /// An arm is needed only when the condition is `truth`, which may decide a `select` there.
    fn decide_arm(&mut self, index: usize, truth: bool) -> Option<Outcome> {
        let [inner, if_true, if_false] = self.matching(self.operand(index), Opcode::Select)?;
        let chosen = if self.facts().implies(self.operand(0), truth, inner)? { if_true } else { if_false };
        self.set_operand(index, chosen)
    }

    /// `p == null ? null : p`.
    fn select_null(&mut self) -> Option<Outcome> {
        let (condition, if_true, if_false) = self.arms();
        let test =
            self.facts().comparison(condition, true).filter(|test| test.right.is_zero() && self.ty() == Type::PTR)?;
        let is_identity = match test.predicate {
            Predicate::Eq => (if_true, if_false) == (test.right, test.left),
            Predicate::Ne => (if_true, if_false) == (test.left, test.right),
            _ => false,
        };
        is_identity.then_some(Outcome::Replace(test.left))
    }
}
