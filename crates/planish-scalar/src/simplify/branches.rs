//! What taking a branch, or passing an assumption, says of values.

use planish_analysis::FunctionView;
use planish_analysis::value_facts::{Comparison, PathFacts, Range, ValueFacts};
use planish_ir::{Block, Dominators, Edge, Flags, Inst, Int, Opcode, Predicate, Use, Value};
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
        let all = match *self.body.predecessors(block) {
            [only] => return self.learn_along(&[only]),
            ref all if all.len() > MAX_EDGES => return,
            ref all => all,
        };
        let edges: SmallVec<[Edge; MAX_EDGES]> =
            all.iter().copied().filter(|edge| !tree.dominates(block, edge.block)).collect();
        let is_simple_loop = all.len() == 2 && edges.len() == 1;
        if !edges.is_empty() && edges.iter().all(|edge| edge.block == edges[0].block) {
            self.learn_along(&edges);
        }
        if is_simple_loop {
            self.learn_counter_bound(tree, block);
        }
    }

    /// Learns what holds on some edges out of one block, each given by that block and its position there.
    pub(super) fn learn_along(&mut self, edges: &[Edge]) {
        let terminator = self.body.terminator(edges[0].block);
        match (self.body.opcode(terminator), self.body.operands(terminator), edges) {
            (Opcode::Br, &[condition], [only]) => self.learn_condition(condition, only.index == 0),
            (Opcode::Switch, ..) => self.learn_cases(terminator, edges),
            _ => {}
        }
    }

    /// Learns that a loop's counter is within its bound on every trip, if it starts so and the latch tests it.
    fn learn_counter_bound(&mut self, tree: &Dominators, header: Block) -> Option<()> {
        let (body, facts) = (&*self.body, self.value_facts());
        let back = body.predecessors(header).iter().position(|edge| tree.dominates(header, edge.block))?;
        let latch = body.predecessors(header)[back];
        let test = facts.comparison(body.branch_condition(latch.block)?, latch.index == 0)?;
        let (phi, next, predicate, bound) = body.phis(header).take(MAX_PARTS).find_map(|phi| {
            let next = body.operand(phi, back);
            let bound = if test.left == next { test.right } else { test.left };
            Some((phi, next, test.between(next, bound).filter(|it| !it.is_float())?, bound))
        })?;
        bound.as_inst().is_none_or(|inst| !tree.dominates(header, body.block_of(inst))).then_some(())?;
        let counts_by_one = body.defined_by(next, Opcode::Add).is_some_and(|add| {
            body.operand(add, 0) == phi && self.m.as_int(body.operand(add, 1)).is_some_and(Int::is_one)
        });
        let candidates = match predicate {
            Predicate::Ne if counts_by_one => &[Predicate::Ult, Predicate::Slt, Predicate::Ne][..],
            _ => &[predicate],
        };
        let start = body.operand(phi, 1 - back);
        let holds_at_start = |&predicate: &Predicate| match start.is_constant() {
            true => !start.is_undef() && facts.compare(predicate.swapped(), bound, start) == Some(true),
            false => facts.compare(predicate, start, bound) == Some(true),
        };
        let predicate = candidates.iter().copied().find(holds_at_start)?;
        self.learn_comparison(Comparison { predicate, left: phi.into(), right: bound });
        Some(())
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

    /// Learns that the base of a pointer that has been accessed is not null.
    #[inline]
    pub(super) fn learn_accessed(&mut self, pointer: Value, base: Value) {
        let f = FunctionView::new(self.m, self.id, self.body);
        let is_in_bounds = |gep| f.body.flags(gep).contains(Flags::INBOUNDS) && f.body.operand(gep, 0) == base;
        let is_tied = pointer == base || f.body.defined_by(pointer, Opcode::GetElementPtr).is_some_and(is_in_bounds);
        let may_be_tested =
            |inst| !matches!(f.body.opcode(inst), Opcode::Alloca | Opcode::GetElementPtr) && !f.body.has_one_use(inst);
        if self.block.is_some()
            && is_tied
            && base.as_inst().is_some_and(may_be_tested)
            && !f.null_is_valid(f.type_of(base))
            && self.scratch.facts.truth(Predicate::Ne, base, Value::NULL).is_none()
        {
            self.scratch.facts.add_comparison(Comparison { predicate: Predicate::Ne, left: base, right: Value::NULL });
        }
    }

    fn learn_condition(&mut self, condition: Value, truth: bool) {
        let mut parts = SmallVec::<[(Value, bool); MAX_PARTS]>::from_slice(&[(condition, truth)]);
        for next in 0..MAX_PARTS {
            let Some(&(condition, truth)) = parts.get(next) else { break };
            let Some(inst) = condition.as_inst() else { continue };
            self.learn_choices(inst, truth);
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

    /// Learns which value the `select`s on a condition have.
    fn learn_choices(&mut self, condition: Inst, truth: bool) {
        for Use { user, index } in self.body.uses(condition).take(MAX_PARTS) {
            if index == 0 && self.body.opcode(user) == Opcode::Select {
                self.scratch.facts.add_equality(user, self.body.operand(user, if truth { 1 } else { 2 }));
            }
        }
    }

    fn learn_comparison(&mut self, comparison: Comparison) {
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
            // Only another use could gain from a range.
            let is_shared = |value: Value| {
                value.as_inst().is_some_and(|inst| !self.body.has_one_use(inst) || self.body.opcode(inst).is_pure())
            };
            let sides =
                [(left, predicate, right), (right, predicate.swapped(), left)].map(|it| is_shared(it.0).then_some(it));
            for (value, predicate, bound) in sides.into_iter().flatten() {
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
        let f = FunctionView::new(self.m, self.id, self.body);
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
}
