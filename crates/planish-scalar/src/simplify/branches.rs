//! Branches: what taking one says, and what goes when it is never taken.

use planish_analysis::value_facts::{Comparison, Range, ValueFacts};
use planish_ir::{Block, Dominators, Edge, Flags, Inst, Int, Opcode, Predicate, Type, Value};
use smallvec::SmallVec;

use super::Simplifier;

/// How many parts of one condition are learnt from.
const MAX_PARTS: usize = 12;

/// The most edges into one block, and cases of one `switch`, that are learnt from.
const MAX_EDGES: usize = 12;

/// How many casts and additions a range is followed back through.
const MAX_RANGE_DEPTH: usize = 3;

impl Simplifier<'_> {
    pub(super) fn value_facts(&self) -> ValueFacts<'_> {
        ValueFacts::new(self.m, self.body, self.id).on_path(&self.scratch.facts)
    }

    /// Learns what holds in a block because of the only branch that leads into it.
    pub(super) fn learn_on_entry(&mut self, tree: &Dominators, block: Block) {
        let edges: SmallVec<[Edge; MAX_EDGES]> = match *self.body.predecessors(block) {
            [only] => SmallVec::from_slice(&[only]),
            ref all if all.len() > MAX_EDGES => return,
            ref all => all.iter().copied().filter(|edge| !tree.dominates(block, edge.block)).collect(),
        };
        let Some(from) = edges.first().map(|edge| edge.block) else { return };
        if edges.iter().any(|edge| edge.block != from) {
            return;
        }
        let terminator = self.body.terminator(from);
        match (self.body.opcode(terminator), self.body.operands(terminator), &edges[..]) {
            (Opcode::Br, &[condition], [only]) => self.learn_condition(condition, only.index == 0),
            (Opcode::Switch, ..) => self.learn_cases(terminator, &edges),
            _ => {}
        }
    }

    fn learn_cases(&mut self, switch: Inst, edges: &[Edge]) {
        let left = self.body.operand(switch, 0);
        let case =
            |edge: &Edge| self.m.as_int(self.body.operand(switch, edge.index as usize)).filter(|_| edge.index > 0);
        if let [Edge { index: 0, .. }] = edges {
            for index in 1..self.body.operands(switch).len().min(MAX_EDGES) {
                let right = self.body.operand(switch, index);
                self.learn_comparison(Comparison { predicate: Predicate::Ne, left, right });
            }
        } else if let Some(Some(range)) =
            edges.iter().map(|edge| case(edge).map(Range::single)).reduce(|all, one| Some(all?.union(one?)))
        {
            self.learn_range(left, range);
        }
    }

    pub(super) fn learn_assumption(&mut self, assume: Inst) {
        self.learn_condition(self.body.operand(assume, 1), true);
        let Some(call) = self.body.call(self.m, assume) else { return };
        for (tag, operands) in call.bundles() {
            if let (b"nonnull", &[left]) = (self.m.bytes(tag), operands) {
                let right = self.m.zero(self.body.type_of(self.m, left));
                self.scratch.facts.add_comparison(Comparison { predicate: Predicate::Ne, left, right });
            }
        }
    }

    fn learn_condition(&mut self, condition: Value, truth: bool) {
        let mut parts = SmallVec::<[(Value, bool); MAX_PARTS]>::from_slice(&[(condition, truth)]);
        for next in 0..MAX_PARTS {
            let Some(&(condition, truth)) = parts.get(next) else { break };
            let Some(inst) = condition.as_inst() else { continue };
            let facts = self.value_facts();
            if let Some(comparison) = facts.comparison(condition, truth) {
                self.scratch.facts.add_equality(inst, Value::bool(truth));
                self.learn_comparison(comparison);
                if self.body.flags(inst).contains(Flags::SAME_SIGN) && !comparison.predicate.is_equality() {
                    self.learn_comparison(Comparison {
                        predicate: comparison.predicate.flip_signedness(),
                        ..comparison
                    });
                }
                continue;
            }
            parts.extend(facts.negated(condition).map(|negated| (negated, !truth)));
            parts.extend(facts.parts(condition, truth).into_iter().flatten().map(|part| (part, truth)));
            self.learn_range(condition, Range::single(Int::new(1, truth.into())));
        }
    }

    pub(super) fn learn_comparison(&mut self, comparison: Comparison) {
        let Comparison { predicate, left, right } = comparison;
        if left.is_undef() || right.is_undef() {
            return;
        }
        self.scratch.facts.add_comparison(comparison);
        if let Some(int) = self.m.as_int(right) {
            Range::satisfying(predicate, int).into_iter().for_each(|range| self.learn_range(left, range));
        } else if predicate == Predicate::Eq {
            self.learn_equal(left, right);
        } else if predicate != Predicate::Ne && self.body.type_of(self.m, left).is_int() {
            for (value, predicate, bound) in [(left, predicate, right), (right, predicate.swapped(), left)] {
                let range = self.value_facts().range(bound).and_then(|bound| Range::allowed_by(predicate, bound));
                range.filter(|range| !range.is_full()).into_iter().for_each(|range| self.learn_range(value, range));
            }
        }
    }

    /// Equal pointers may differ in what they can access, so only null stands in for one.
    fn learn_equal(&mut self, left: Value, right: Value) {
        let Some(inst) = left.as_inst() else { return };
        match right.as_inst() {
            Some(other) if other != inst && self.body.ty(inst).is_int() => {
                let is_older = match self.body.opcode(inst) == Opcode::Argument {
                    true => self.body.opcode(other) != Opcode::Argument || inst < other,
                    false => self.dominates(inst, other),
                };
                let (newer, older) = if is_older { (other, left) } else { (inst, right) };
                self.scratch.facts.add_equality(newer, older);
            }
            None if right == Value::NULL && self.can_stand_for_null(inst) => {
                self.scratch.facts.add_equality(inst, right)
            }
            _ => {}
        }
    }

    fn can_stand_for_null(&self, pointer: Inst) -> bool {
        let f = planish_analysis::FunctionView::new(self.m, self.id, self.body);
        !f.null_is_valid(self.body.ty(pointer)) && self.body.opcode(pointer) != Opcode::Alloca
    }

    /// Learns the range of a value, and that of what it is made from without loss.
    fn learn_range(&mut self, mut value: Value, mut range: Range) {
        for _ in 0..MAX_RANGE_DEPTH {
            let Some(inst) = value.as_inst() else { return };
            let Some(narrowed) = self.scratch.facts.add_range(inst, range) else { return };
            if let Some(int) = narrowed.as_single() {
                self.scratch.facts.add_equality(inst, self.m.int(int));
            }
            let Some(source) = self.range_of_source(inst, narrowed) else { return };
            (value, range) = source;
        }
    }

    fn range_of_source(&self, inst: Inst, range: Range) -> Option<(Value, Range)> {
        let (operation, operands) = (self.body.operation(inst), self.body.operands(inst));
        let width = || self.body.type_of(self.m, operands[0]).int_width().filter(|&width| width <= Int::MAX_WIDTH);
        let source = match operation.opcode {
            Opcode::Add => range.shifted(-self.m.as_int(operands[1])?),
            Opcode::Trunc if !operation.flags.is_empty() => {
                range.resize(width()?, !operation.flags.contains(Flags::NUW))
            }
            Opcode::ZExt | Opcode::SExt => {
                let reachable = Range::full(width()?).resize(range.width(), operation.opcode == Opcode::SExt);
                range.intersect(reachable)?.resize(width()?, false)
            }
            _ => return None,
        };
        Some((operands[0], source))
    }

    /// Gives the phis after a block the truth values that are known on the way to them, which lets jumps be threaded.
    pub(super) fn leave_block(&mut self, block: Block) {
        if self.body.successors(block).len() > 2 {
            return;
        }
        for index in 0..self.body.successors(block).len() {
            let edge = self.body.successors(block)[index];
            let is_plain_fork =
                self.body.successors(block).iter().filter(|other| other.block == edge.block).count() == 1;
            let phis = self.body.phis(edge.block).take(MAX_PARTS).filter(|&phi| self.body.ty(phi) == Type::I1);
            for phi in phis.filter(|_| is_plain_fork).collect::<SmallVec<[Inst; 4]>>() {
                let value = self.body.operand(phi, edge.index as usize);
                let on_edge = (self.body.branch_condition(block) == Some(value)).then(|| Value::bool(index == 0));
                let known = on_edge.or_else(|| self.scratch.facts.known_value(self.body, value));
                if let Some(known) =
                    known.filter(|_| self.body.operands(phi).iter().take(MAX_EDGES).any(|&other| other != value))
                {
                    self.body.set_operand(phi, edge.index as usize, known);
                    self.enqueue(phi);
                }
            }
        }
    }

    pub(super) fn visit_branch(&mut self, branch: Inst) {
        let Some(&condition) = self.body.operands(branch).first() else { return };
        let block = self.body.block_of(branch);
        if let Some(taken) = self.taken_edge(branch, condition) {
            if self.block.is_some() && self.may_fold_branches {
                self.fold_branch(block, taken);
            } else {
                self.has_branch_to_fold = true;
            }
        } else if let Some(negated) =
            self.value_facts().negated(condition).filter(|_| self.body.opcode(branch) == Opcode::Br)
        {
            self.body.swap_branch_targets(self.m, block);
            self.set_operand(branch, 0, negated);
        }
    }

    /// The only successor that a `br` or `switch` can go to.
    fn taken_edge(&self, branch: Inst, condition: Value) -> Option<usize> {
        let cases = &self.body.operands(branch)[1..];
        if self.body.opcode(branch) == Opcode::Br {
            return self.m.as_int(condition).map(|truth| usize::from(truth.is_zero()));
        }
        let range = self.value_facts().range(condition).filter(|_| !condition.is_undef())?;
        let is_possible = |&index: &usize| self.m.as_int(cases[index]).is_none_or(|case| range.contains(case));
        match (0..cases.len()).find(is_possible) {
            Some(index) => range.as_single().map(|_| index + 1),
            None => Some(0),
        }
    }

    fn fold_branch(&mut self, block: Block, taken: usize) {
        let mut cut_off: SmallVec<[Block; 8]> = self.body.successors(block).iter().map(|edge| edge.block).collect();
        self.body.keep_only_edge(self.m, block, taken);
        self.has_removed_edges = true;
        let Some(tree) = self.dominators.clone() else { return };
        while let Some(target) = cut_off.pop() {
            let sources = || self.body.predecessors(target).iter().map(|edge| edge.block);
            if !self.body.is_block_live(target) {
                continue;
            } else if sources().any(|source| tree.rank(source) < tree.rank(target)) {
                self.enqueue_phis(target);
            } else if sources().all(|source| tree.dominates(target, source)) {
                let dead = tree.subtree(target).iter().copied().filter(|&dead| self.body.is_block_live(dead));
                let dead: SmallVec<[Block; 8]> = dead.collect();
                let exits = dead.iter().flat_map(|&dead| self.body.successors(dead)).map(|edge| edge.block);
                cut_off.extend(exits.filter(|&exit| !tree.dominates(target, exit)));
                self.body.delete_blocks(self.m, &dead);
            } else {
                // Only a search can tell whether a cycle with several entries is still reached. One is allowed.
                self.body.delete_unreachable_blocks(self.m);
                self.may_fold_branches = false;
                return;
            }
        }
    }

    fn enqueue_phis(&mut self, block: Block) {
        if self.scratch.entered.contains(block) {
            self.body.phis(block).collect::<SmallVec<[Inst; 8]>>().into_iter().for_each(|phi| self.enqueue(phi));
        }
    }
}
