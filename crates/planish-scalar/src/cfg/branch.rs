//! Conditional branches: those that are decided, and pairs that share a target.

use planish_ir::{AttrKind, Block, Body, Constant, Inst, MdKind, Module, Opcode, Operation, Position, Value, same_as};

use super::edges::carry_the_same;
use super::{Cleaner, cost};
use crate::dead_code::{erase_if_dead, erase_with_operands};

/// What may be run needlessly to merge two branches, the second one's comparison included.
const MAX_MERGED_COST: u32 = 2;

/// The edge that a terminator takes if its first operand is `value`, if that decides it.
pub fn edge_for(m: &Module, body: &Body, block: Block, value: Value) -> Option<usize> {
    let terminator = body.terminator(block);
    match body.opcode(terminator) {
        Opcode::Br if value.is_undef_or_poison() => Some(1),
        Opcode::Switch if value.is_undef_or_poison() => Some(0),
        Opcode::IndirectBr => {
            let &Constant::BlockAddress(_, label) = m.constant_data(value)? else { return None };
            body.successors(block).iter().position(|edge| body.label(edge.block) == Some(label))
        }
        _ => body.taken_edge(m, terminator, value),
    }
}

/// The edge that a terminator with a constant condition takes.
#[inline]
pub fn decided_edge(m: &Module, body: &Body, block: Block) -> Option<usize> {
    let condition = body.operands(body.terminator(block)).first().copied();
    edge_for(m, body, block, condition.filter(|condition| condition.is_constant())?)
}

impl Cleaner<'_> {
    pub(super) fn fold_constant_terminator(&mut self, block: Block) -> bool {
        decided_edge(self.m, self.body, block).map(|index| self.keep_only_edge(block, index)).is_some()
    }

    pub(super) fn improve_branch(&mut self, block: Block) -> bool {
        let branch = self.body.terminator(block);
        let condition = self.body.operand(branch, 0);
        if self.body.successor(block, 0) == self.body.successor(block, 1) {
            self.keep_only_edge(block, 0);
            return true;
        }
        self.fold_constant_terminator(block)
            || self.avoid_dead_end(block, condition)
            || self.forward_edges(block)
            || self.thread(block)
            || self.branch_to_switch(block)
            || self.absorb_test(block)
            || (self.options.merges_common_code && self.hoist_common_code(block))
            || (!self.is_for_fuzzing()
                && (self.form_selects(block) || (0..2).any(|index| self.merge_with_next_branch(block, index))))
    }

    /// Whether every branch is to stay, since a fuzzer sees its progress by them.
    fn is_for_fuzzing(&self) -> bool {
        self.view().kinds(Position::Function).has(AttrKind::OptForFuzzing)
    }

    /// Moves all of `block` but its terminator before `place`. Assumptions would not hold there, so they go.
    pub(super) fn speculate(&mut self, block: Block, place: Inst) {
        let (m, end) = (self.m, self.body.terminator(block));
        while let Some(inst) = self.body.first_inst(block).filter(|&inst| inst != end) {
            if cost::is_assumption(m, self.body, inst) {
                erase_with_operands(m, self.body, inst);
                continue;
            }
            self.body.move_before(inst, place);
            self.body.prepare_to_speculate(m, inst);
            self.body.forget_line(inst);
        }
    }

    /// Turns `if a { if b { x } else { y } } else { y }` into `if a && b { x } else { y }`, in all four arrangements.
    fn merge_with_next_branch(&mut self, block: Block, index: usize) -> bool {
        let (m, body) = (self.m, &*self.body);
        let (next, shared) = (body.successor(block, index), body.successor(block, 1 - index));
        let Some(second) = body.single_predecessor(next).and_then(|_| body.branch_condition(next)) else {
            return false;
        };
        let Some(shared_index) = (0..2).find(|&at| body.successor(next, at) == shared) else { return false };
        let (branch, next_branch, onward) = (body.terminator(block), body.terminator(next), 1 - shared_index);
        let target = body.successors(next)[onward];
        let hints = [branch, next_branch].map(|branch| body.attached(m, branch, MdKind::LOOP));
        let is_possible = next != block
            && target.block != shared
            && body.label(next).is_none()
            && (hints[0].is_none() || hints[1].is_none())
            && cost::predicted_edge(m, body, branch) != Some(1 - index)
            && carry_the_same(body, (block, 1 - index), (next, shared_index))
            && cost::of_speculating(self.view(), next, branch, MAX_MERGED_COST, false).is_some();
        if !is_possible {
            return false;
        }
        let weights = self.merged_weights(branch, index, next_branch, onward);
        self.speculate(next, branch);
        let first = self.body.operand(branch, 0);
        let second = if onward == index { second } else { self.inverted(second, branch) };
        let (yes, no) = if index == 0 { (second, Value::FALSE) } else { (Value::TRUE, second) };
        let both = self.body.before(m, branch).select(first, yes, no);
        self.body.set_operand(branch, 0, both);
        self.body.redirect_edge(block, index, target.block, same_as(target.index));
        hints[1].into_iter().for_each(|hints| self.body.set_attached(m, branch, MdKind::LOOP, hints));
        weights.into_iter().for_each(|weights| self.body.set_branch_weights(m, branch, &cost::fit_weights(&weights)));
        let old = self.body.operand(next_branch, 0);
        self.delete(next);
        erase_if_dead(m, self.body, old);
        true
    }

    /// The weights of a branch whose edge `index` is taken only when the second branch's edge `onward` is too.
    fn merged_weights(&self, first: Inst, index: usize, second: Inst, onward: usize) -> Option<[u64; 2]> {
        let weights =
            [first, second].map(|branch| self.body.branch_weights(self.m, branch).filter(|all| all.len() == 2));
        weights.iter().any(Option::is_some).then_some(())?;
        let [a, b] = weights.map(|weights| weights.map_or([1, 1], |all| [all[0], all[1]].map(u128::from)));
        let through = a[index] * b[onward];
        let rest = (a[0] + a[1]) * (b[0] + b[1]) - through;
        let excess = 64u32.saturating_sub((through | rest).leading_zeros());
        Some(if index == 0 { [through, rest] } else { [rest, through] }.map(|weight| (weight >> excess) as u64))
    }

    /// The opposite of a condition, computed before `place`.
    fn inverted(&mut self, condition: Value, place: Inst) -> Value {
        let compare = self.body.defined_by(condition, Opcode::ICmp).filter(|&compare| self.body.has_one_use(compare));
        let Some(compare) = compare else { return self.body.before(self.m, place).not(condition) };
        let (operation, operands) = (self.body.operation(compare), self.body.operands(compare));
        let operands = [operands[0], operands[1]];
        let inverse = Operation::compare(operation.predicate().inverse(), operation.ty).with_flags(operation.flags);
        self.body.before(self.m, place).emit(inverse, &operands).into()
    }
}
