//! Tests of one value against several constants, gathered into a switch.

use planish_ir::{Block, Body, MdKind, Module, Opcode, Operation, Predicate, Type, Value, same_as};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Cleaner;
use super::edges::carry_the_same;
use crate::dead_code::erase_if_dead;

/// The fewest and the most equalities in one condition that make a switch.
const MIN_ALTERNATIVES: usize = 3;
const MAX_ALTERNATIVES: usize = 64;
/// A switch with more cases takes in no more, which keeps a long chain of tests linear.
const MAX_CASES: usize = 128;

/// The value and the constant that are equal when `condition` is `truth`, if it says just that.
fn equality(m: &Module, body: &Body, condition: Value, truth: bool) -> Option<(Value, Value)> {
    let compare = body.defined_by(condition, Opcode::ICmp)?;
    let (value, constant) = (body.operand(compare, 0), body.operand(compare, 1));
    let predicate = if truth { Predicate::Eq } else { Predicate::Ne };
    (body.operation(compare).predicate() == predicate && m.as_int(constant).is_some()).then_some((value, constant))
}

/// Whether a block has one way in, and does nothing but choose among its ways out.
fn is_bare(body: &Body, block: Block) -> bool {
    let is_condition = |last| body.prev_inst(last).is_none() && body.branch_condition(block) == Some(last.into());
    body.successors(block).len() > 1
        && body.predecessors(block).len() == 1
        && body.prev_inst(body.terminator(block)).is_none_or(is_condition)
}

/// A terminator that picks its edge by comparing one value with constants.
#[derive(Clone, Copy)]
struct Test {
    value: Value,
    default: usize,
    /// For a branch, its one case.
    only_case: Option<Value>,
}

impl Test {
    fn of(m: &Module, body: &Body, block: Block) -> Option<Test> {
        let terminator = body.terminator(block);
        match (body.opcode(terminator), body.operands(terminator)) {
            (Opcode::Switch, &[value, ..]) => Some(Test { value, default: 0, only_case: None }),
            (Opcode::Br, &[condition]) => [false, true].into_iter().find_map(|truth| {
                let (value, case) = equality(m, body, condition, truth)?;
                let is_only_use = body.has_one_use(condition.as_inst()?);
                is_only_use.then_some(Test { value, default: truth.into(), only_case: Some(case) })
            }),
            _ => None,
        }
    }

    /// The constant for an edge other than the default.
    fn case(self, body: &Body, block: Block, index: usize) -> Value {
        self.only_case.unwrap_or_else(|| body.operand(body.terminator(block), index))
    }
}

impl Cleaner<'_> {
    /// Turns a conditional branch into a switch whose default is its edge `default`.
    fn become_switch(&mut self, block: Block, value: Value, case: Value, default: usize) {
        let branch = self.body.terminator(block);
        let condition = self.body.operand(branch, 0);
        if default == 1 {
            self.body.swap_branch_targets(self.m, block);
        }
        self.body.set_operation(branch, Operation::new(Opcode::Switch, Type::VOID));
        self.body.set_operands(branch, &[value, case]);
        erase_if_dead(self.m, self.body, condition);
    }

    /// The value and the constants of a condition that is `truth` exactly when the value is one of them.
    fn alternatives(&self, condition: Value, truth: bool) -> Option<(Value, SmallVec<[Value; 8]>)> {
        let facts = self.facts();
        let mut stack = SmallVec::<[Value; 8]>::from_slice(&facts.parts(condition, !truth)?);
        let (mut tested, mut cases) = (None, SmallVec::new());
        for _ in 0..2 * MAX_ALTERNATIVES {
            let Some(part) = stack.pop() else { return Some((tested?, cases)) };
            if let Some(parts) = facts.parts(part, !truth) {
                stack.extend(parts);
                continue;
            }
            let (value, case) = equality(self.m, self.body, part, truth)?;
            (*tested.get_or_insert(value) == value).then_some(())?;
            if !cases.contains(&case) {
                cases.push(case);
            }
        }
        None
    }

    /// Turns a branch on `x == a || x == b || ...`, or on its opposite, into a switch.
    pub(super) fn branch_to_switch(&mut self, block: Block) -> bool {
        let condition = self.body.operand(self.body.terminator(block), 0);
        let is_logic = |inst| matches!(self.body.opcode(inst), Opcode::And | Opcode::Or | Opcode::Select);
        if !condition.as_inst().is_some_and(|inst| is_logic(inst) && self.body.has_one_use(inst)) {
            return false;
        }
        let found = [true, false].into_iter().find_map(|truth| Some((truth, self.alternatives(condition, truth)?)));
        let Some((truth, (value, cases))) = found.filter(|found| found.1.1.len() >= MIN_ALTERNATIVES) else {
            return false;
        };
        self.become_switch(block, value, cases[0], truth.into());
        let (edge, count) = (self.body.successors(block)[1], cases.len());
        let weights = self
            .weights(block)
            .map(|old| (0..=count).map(|at| if at == 0 { old[0] * count as u64 } else { old[1] }).collect());
        cases[1..].iter().for_each(|&case| self.body.add_case(block, case, edge.block, same_as(edge.index)));
        self.set_weights(block, weights);
        true
    }

    /// Whether the test in `next` can be merged into the test of `block` that leads to it.
    fn can_absorb(&self, block: Block, next: Block) -> bool {
        let (m, body, end) = (self.m, &*self.body, self.body.terminator(next));
        let (own, others) = (body.successors(block), body.successors(next));
        let agrees = |index: usize| {
            let twin = own.iter().position(|edge| edge.block == others[index].block);
            twin.is_none_or(|twin| carry_the_same(body, (block, twin), (next, index)))
        };
        next != block
            && body.label(next).is_none()
            && body.attached(m, end, MdKind::LOOP).is_none()
            && own.len().max(others.len()) <= MAX_CASES
            && (0..others.len()).all(agrees)
    }

    /// Merges into a block's test the test of the same value that its default leads to.
    pub(super) fn absorb_test(&mut self, block: Block) -> bool {
        let (m, body) = (self.m, &*self.body);
        let may_be_test = |edge: &planish_ir::Edge| is_bare(body, edge.block);
        let outer = body.successors(block).iter().take(2).any(may_be_test).then(|| Test::of(m, body, block));
        let Some(outer) = outer.flatten() else { return false };
        let next = body.successor(block, outer.default);
        let inner = is_bare(body, next).then(|| Test::of(m, body, next)).flatten();
        let Some(inner) = inner.filter(|inner| inner.value == outer.value && self.can_absorb(block, next)) else {
            return false;
        };
        if let Some(case) = outer.only_case {
            self.become_switch(block, outer.value, case, outer.default);
        }
        let (own_weights, next_weights) = (self.weights(block), self.weights(next));
        let is_weighted = own_weights.is_some() || next_weights.is_some();
        let even = |block| SmallVec::from_elem(1, self.body.successors(block).len());
        let (mut weights, shares) =
            (own_weights.unwrap_or_else(|| even(block)), next_weights.unwrap_or_else(|| even(next)));
        let (reach, total) = (weights[0], shares.iter().sum::<u64>());
        weights.iter_mut().for_each(|weight| *weight = weight.saturating_mul(total));

        let taken: FxHashSet<Value> = self.body.operands(self.body.terminator(block))[1..].iter().copied().collect();
        for (index, share) in shares.into_iter().enumerate() {
            let edge = self.body.successors(next)[index];
            if index == inner.default {
                self.body.redirect_edge(block, 0, edge.block, same_as(edge.index));
                weights[0] = reach * share;
            } else if !taken.contains(&inner.case(self.body, next, index)) {
                self.body.add_case(block, inner.case(self.body, next, index), edge.block, same_as(edge.index));
                weights.push(reach * share);
            }
        }
        self.set_weights(block, is_weighted.then_some(weights));
        self.delete(next);
        true
    }
}
