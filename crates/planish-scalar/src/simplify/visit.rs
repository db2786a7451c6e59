//! One visit to one instruction, and the edits that keep the walk and the work list in step.

use planish_ir::{Block, EntityRef, Inst, Intrinsic, Opcode, Value};
use smallvec::SmallVec;

use super::Simplifier;
use crate::combine::Outcome;

impl Simplifier<'_> {
    pub(super) fn visit(&mut self, inst: Inst) {
        let Some(visits_left) = self.scratch.visits_left.checked_sub(1) else { return };
        self.scratch.visits_left = visits_left;
        if self.is_dead(inst) {
            return self.erase(inst);
        }
        let opcode = self.body.opcode(inst);
        if opcode == Opcode::Phi {
            if self.simplify_phi(inst) {
                return;
            }
        } else if self.scratch.facts.has_equalities() {
            self.use_known_values(inst);
        }
        if self.combine(inst) {
            return;
        }
        match opcode {
            _ if opcode.is_pure() || opcode == Opcode::Phi => drop(self.number(inst)),
            Opcode::Load => self.visit_load(inst),
            Opcode::Store => self.visit_store(inst),
            Opcode::Call => self.visit_call(inst),
            Opcode::Br | Opcode::Switch => self.visit_branch(inst),
            _ => {}
        }
    }

    #[inline]
    fn is_dead(&self, inst: Inst) -> bool {
        !self.body.has_uses(inst) && self.body.effects(self.m, inst).is_removable()
    }

    /// Replaces the operands that the path has shown to equal simpler values.
    fn use_known_values(&mut self, inst: Inst) {
        for index in 0..self.body.operands(inst).len() {
            if let Some(known) = self.scratch.facts.known_value(self.body, self.body.operand(inst, index)) {
                self.set_operand(inst, index, known);
            }
        }
    }

    fn visit_call(&mut self, call: Inst) {
        match self.body.intrinsic(self.m, call) {
            Some(Intrinsic::Assume) if self.block.is_some() => self.learn_assumption(call),
            _ if self.number_call(call) => {}
            _ => self.note_written_by_call(call),
        }
    }

    /// Applies one peephole rule, if any fits. What is left of the instruction is visited again.
    fn combine(&mut self, inst: Inst) -> bool {
        let first_new = self.body.inst_count();
        let operands = SmallVec::<[Value; 8]>::from_slice(self.body.operands(inst));
        match self.combiner.combine(self.body, inst, &self.scratch.facts) {
            Outcome::Unchanged => return false,
            Outcome::ChangedInPlace => {
                match self.block {
                    Some(_) => self.cursor = Some(inst),
                    None => self.enqueue(inst),
                }
                self.schedule_new(first_new, inst);
                self.enqueue_users(inst);
            }
            Outcome::Replace(value) => {
                self.schedule_new(first_new, inst);
                self.replace(inst, value);
            }
            Outcome::Erase => {
                self.schedule_new(first_new, inst);
                self.erase(inst);
            }
        }
        self.release(&operands);
        true
    }

    /// Sees that the instructions from `first_new` on, made in the visit to `inst`, are visited too.
    pub(super) fn schedule_new(&mut self, first_new: usize, inst: Inst) {
        if first_new == self.body.inst_count() {
            return;
        }
        if self.block.is_some() {
            let earlier = std::iter::successors(self.body.prev_inst(inst), |&later| self.body.prev_inst(later));
            self.cursor = earlier.take_while(|earlier| earlier.index() >= first_new).last().or(self.cursor);
        }
        for new in (first_new..self.body.inst_count()).map(Inst::new) {
            if self.body.is_live(new) {
                self.enqueue(new);
            }
        }
    }

    /// Puts a live instruction on the work list, unless the walk has yet to reach it.
    #[inline]
    pub(super) fn enqueue(&mut self, inst: Inst) {
        let block = self.body.block_of(inst);
        let is_behind = match self.block {
            Some(current) if current == block => self.cursor.is_none_or(|next| self.body.comes_before(inst, next)),
            Some(_) => self.scratch.entered.contains(block),
            None => true,
        };
        if is_behind && self.scratch.is_pending.insert(inst) {
            self.scratch.pending.push(inst);
        }
    }

    fn enqueue_users(&mut self, inst: Inst) {
        let is_walking = self.block.is_some();
        let may_be_behind = |&user: &Inst| !is_walking || self.body.opcode(user) == Opcode::Phi;
        let users: SmallVec<[Inst; 8]> = self.body.users(inst).filter(may_be_behind).collect();
        users.into_iter().for_each(|user| self.enqueue(user));
    }

    pub(super) fn set_operand(&mut self, inst: Inst, index: usize, value: Value) {
        let old = self.body.operand(inst, index);
        self.body.set_operand(inst, index, value);
        self.release(&[old]);
    }

    pub(super) fn replace(&mut self, inst: Inst, value: Value) {
        self.enqueue_users(inst);
        self.body.replace_uses(inst, value);
        self.erase(inst);
    }

    /// Erases an unused instruction, and whatever only that used.
    pub(super) fn erase(&mut self, inst: Inst) {
        self.erase_one(inst);
        self.release(&[]);
    }

    fn erase_one(&mut self, inst: Inst) {
        if self.cursor == Some(inst) {
            self.cursor = self.body.next_inst(inst);
        }
        self.scratch.maybe_dead.extend(self.body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
        self.body.erase(inst);
    }

    /// Deals with values that may have lost a use: an unused one is erased, and rules may now fit a sole user.
    pub(super) fn release(&mut self, values: &[Value]) {
        self.scratch.maybe_dead.extend(values.iter().filter_map(|value| value.as_inst()));
        while let Some(inst) = self.scratch.maybe_dead.pop() {
            if !self.body.is_live(inst) {
                continue;
            }
            if self.is_dead(inst) {
                self.erase_one(inst);
            } else if self.body.has_one_use(inst) && self.body.opcode(inst) != Opcode::Argument {
                let user = self.body.users(inst).next();
                user.into_iter().for_each(|user| self.enqueue(user));
            }
        }
    }

    /// Erases what deleted blocks and edges were the last to use.
    pub(super) fn erase_all_dead(&mut self, blocks: &[Block]) {
        for &block in blocks {
            let unused = self.body.insts(block).filter(|&inst| !self.body.has_uses(inst));
            self.scratch.maybe_dead.extend(unused);
        }
        self.release(&[]);
    }
}
