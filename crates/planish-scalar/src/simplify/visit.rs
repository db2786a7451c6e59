//! One visit to one instruction, and the edits that keep the walk and the work list in step.

use planish_analysis::fold::fold_expression;
use planish_ir::{Block, EntityRef, Inst, Intrinsic, MemoryEffects, ModRef, Opcode, Type, Value};
use smallvec::SmallVec;

use super::{Loads, Simplifier};
use crate::combine::Outcome;

impl Simplifier<'_> {
    pub(super) fn visit(&mut self, inst: Inst) {
        let Some(visits_left) = self.scratch.visits_left.checked_sub(1) else { return };
        self.scratch.visits_left = visits_left;
        let opcode = self.body.opcode(inst);
        if opcode == Opcode::Call {
            return self.visit_call(inst);
        } else if self.is_dead(inst) {
            return self.erase(inst);
        } else if opcode != Opcode::Phi {
            self.use_known_values(inst);
        } else if self.simplify_phi(inst) {
            return;
        } else if self.loads == Loads::PartlyRedundant && self.block.is_some() {
            self.learn_from_edges(inst);
        }
        match opcode {
            Opcode::Br => self.visit_branch(inst),
            Opcode::Invoke => self.note_invoke(inst),
            _ if !self.combiner.is_settled(self.body, inst) && self.combine(inst) => {}
            _ if opcode.is_pure() || opcode == Opcode::Phi => self.number(inst),
            Opcode::Load => self.visit_load(inst),
            Opcode::Store => self.visit_store(inst),
            Opcode::Switch => self.visit_branch(inst),
            _ => {}
        }
    }

    #[inline]
    fn is_dead(&self, inst: Inst) -> bool {
        let opcode = self.body.opcode(inst);
        !self.body.has_uses(inst)
            && opcode != Opcode::Store
            && !opcode.is_terminator()
            && self.body.effects(self.m, inst).is_removable()
    }

    /// Replaces the operands that the path has shown to equal simpler values.
    #[inline]
    fn use_known_values(&mut self, inst: Inst) {
        let known = |this: &Self, operand| this.scratch.facts.known_value(this.body, operand);
        if self.scratch.facts.is_empty()
            || self.body.operands(inst).iter().all(|&operand| known(self, operand).is_none())
        {
            return;
        }
        for index in 0..self.body.operands(inst).len() {
            if let Some(value) = known(self, self.body.operand(inst, index)) {
                self.set_operand(inst, index, value);
            }
        }
    }

    fn visit_call(&mut self, inst: Inst) {
        let intrinsic = self.body.intrinsic(self.m, inst);
        // These are most of the calls in C++ and Rust, and there is nothing to do about them here.
        if let Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd | Intrinsic::NoAliasScopeDecl) = intrinsic {
            return;
        }
        let memory = self.body.call(self.m, inst).map_or(MemoryEffects::ANY, |call| call.memory());
        let writes = memory.overall().contains(ModRef::WRITE);
        if !writes && self.is_dead(inst) {
            return self.erase(inst);
        }
        self.use_known_values(inst);
        match intrinsic {
            _ if self.combine(inst) => {}
            Some(Intrinsic::Assume) if self.block.is_some() => self.learn_assumption(inst),
            _ if writes => self.note_writes_of_call(inst, memory),
            _ => self.number_call(inst),
        }
    }

    fn note_invoke(&mut self, inst: Inst) {
        let memory = self.body.call(self.m, inst).map_or(MemoryEffects::ANY, |call| call.memory());
        self.note_writes_of_call(inst, memory);
    }

    /// Applies one peephole rule, if any fits. What is left of the instruction is visited again.
    fn combine(&mut self, inst: Inst) -> bool {
        let (first_new, mut has_expressions) = (self.body.inst_count(), false);
        self.scratch.old_operands.clear();
        // A loop, as a call of `memcpy` costs more than the few operands that most instructions have.
        for operand in self.body.operands(inst) {
            match operand.as_inst() {
                Some(source) => self.scratch.old_operands.push(source),
                None => has_expressions |= self.m.as_expr(*operand).is_some(),
            }
        }
        if has_expressions {
            self.body.map_operands(inst, |operand| fold_expression(self.m, operand).unwrap_or(operand));
        }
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
        self.scratch.maybe_dead.append(&mut self.scratch.old_operands);
        self.release();
        true
    }

    /// Sees that the instructions from `first_new` on, made in the visit to `inst`, are visited too.
    pub(super) fn schedule_new(&mut self, first_new: usize, inst: Inst) {
        if first_new == self.body.inst_count() {
            return;
        }
        if self.block.is_some() {
            let earlier = self.body.insts_before(inst);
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
        if !is_behind {
            self.body.unsettle(inst);
        } else if self.scratch.is_pending.insert(inst) {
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
        self.scratch.maybe_dead.extend(self.body.operand(inst, index).as_inst());
        self.body.set_operand(inst, index, value);
        self.release();
    }

    pub(super) fn replace(&mut self, inst: Inst, value: Value) {
        self.enqueue_users(inst);
        self.body.replace_uses(inst, value);
        self.erase(inst);
    }

    /// Erases an unused instruction, and whatever only that used.
    pub(super) fn erase(&mut self, inst: Inst) {
        self.erase_one(inst);
        self.release();
    }

    fn erase_one(&mut self, inst: Inst) {
        if self.cursor == Some(inst) {
            self.cursor = self.body.next_inst(inst);
        }
        self.scratch.maybe_dead.extend(self.body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
        self.body.erase(inst);
    }

    /// Deals with values that may have lost a use: an unused one is erased, and rules may now fit a sole user.
    fn release(&mut self) {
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
            let unused =
                self.body.insts(block).filter(|&inst| !self.body.has_uses(inst) && self.body.ty(inst) != Type::VOID);
            self.scratch.maybe_dead.extend(unused);
        }
        self.release();
    }
}
