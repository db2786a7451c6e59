//! What is known to whoever comes along one edge, and what that makes of the values in the block that it enters.

use planish_analysis::FunctionView;
use planish_analysis::fold::fold_operation;
use planish_analysis::value_facts::{Comparison, PathFacts, Range, ValueFacts, predicate_implies};
use planish_ir::{Block, Edge, Flags, Inst, Module, Opcode, Predicate, Type, Value};
use smallvec::SmallVec;

use super::branch::edge_for;
use super::cost::is_assumption;

/// How many branches before the edge are consulted, and how many facts are kept.
const MAX_BRANCHES: usize = 4;
const MAX_FACTS: usize = 12;
/// A switch with more cases says nothing about its default edge, and is decided by constants alone.
const MAX_CASES: usize = 6;
/// How many instructions deep a condition is evaluated.
const MAX_DEPTH: u32 = 4;

pub struct EdgeFacts<'a> {
    f: FunctionView<'a>,
    /// The block that is entered, and the edge's position among its predecessors.
    block: Block,
    position: usize,
    known: SmallVec<[Comparison; MAX_FACTS]>,
}

impl<'a> EdgeFacts<'a> {
    /// What holds on predecessor number `position` of `block`. The way out of a loop's header cannot be asked for.
    pub fn new(f: FunctionView<'a>, block: Block, position: usize) -> EdgeFacts<'a> {
        let mut facts = EdgeFacts { f, block, position, known: SmallVec::new() };
        let only_way_in = |edge: &Edge| if let [only] = *f.body.predecessors(edge.block) { Some(only) } else { None };
        let edges = std::iter::successors(Some(f.body.predecessors(block)[position]), only_way_in);
        edges.take(MAX_BRANCHES).for_each(|edge| facts.learn_from(edge));
        facts
    }

    fn plain_facts(&self) -> ValueFacts<'a> {
        ValueFacts::new(self.f.module, self.f.body, self.f.id)
    }

    fn add(&mut self, predicate: Predicate, left: Value, right: Value) {
        if self.known.len() < MAX_FACTS {
            self.known.push(Comparison { predicate, left, right });
        }
    }

    fn learn_from(&mut self, Edge { block, index }: Edge) {
        let terminator = self.f.body.terminator(block);
        match (self.f.body.opcode(terminator), self.f.body.operands(terminator)) {
            (Opcode::Br, &[condition]) => self.learn(condition, index == 0),
            (Opcode::Switch, operands) if index > 0 => self.add(Predicate::Eq, operands[0], operands[index as usize]),
            (Opcode::Switch, &[value, ref cases @ ..]) if cases.len() <= MAX_CASES => {
                cases.iter().for_each(|&case| self.add(Predicate::Ne, value, case));
            }
            _ => {}
        }
    }

    fn learn(&mut self, condition: Value, truth: bool) {
        if self.known.len() >= MAX_FACTS {
            return;
        }
        self.add(Predicate::Eq, condition, Value::bool(truth));
        let (facts, body) = (self.plain_facts(), self.f.body);
        if let Some(Comparison { predicate, left, right }) = facts.comparison(condition, truth) {
            self.add(predicate, left, right);
        } else if let Some(parts) = facts.parts(condition, truth) {
            parts.into_iter().for_each(|part| self.learn(part, truth));
        } else if let Some(trunc) = body.defined_by(condition, Opcode::Trunc)
            && body.flags(trunc).contains(Flags::NUW)
        {
            let wide = body.operand(trunc, 0);
            self.add(Predicate::Eq, wide, self.f.module.int_of(self.f.type_of(wide), truth.into()));
        }
    }

    /// The constant that a value from before the edge equals, or else that value.
    fn settled(&self, value: Value) -> Value {
        let is_definite = |constant: Value| constant == Value::NULL || self.f.module.as_int(constant).is_some();
        let equal =
            |fact: &&Comparison| fact.predicate == Predicate::Eq && fact.left == value && is_definite(fact.right);
        self.known.iter().find(equal).map_or(value, |fact| fact.right)
    }

    /// What `value` is in the block: a constant, a value from before the edge, or else itself.
    fn evaluate(&self, value: Value, depth: u32) -> Value {
        let (m, body) = (self.f.module, self.f.body);
        let Some(inst) = value.as_inst() else { return value };
        let (operation, operands) = (body.operation(inst), body.operands(inst));
        if body.block_of(inst) != self.block {
            return self.decide_from_branches(self.settled(value));
        }
        if operation.opcode == Opcode::Phi {
            return self.decide_from_branches(self.settled(operands[self.position]));
        }
        if depth == 0 || !operation.opcode.is_pure() || operands.len() > 3 {
            return value;
        }
        if operation.opcode == Opcode::Freeze {
            // Folding picks a value for `undef` and for poison, which the other users of the `freeze` would not see.
            let frozen = self.evaluate(operands[0], 0);
            return if frozen.is_constant() && self.plain_facts().is_well_defined(frozen) { frozen } else { value };
        }
        let values: SmallVec<[Value; 3]> = operands.iter().map(|&operand| self.evaluate(operand, depth - 1)).collect();
        if values[..] == *operands {
            return self.decide_from_branches(value);
        }
        fold_operation(m, operation, &values).or_else(|| self.compare(inst, &values)).unwrap_or(value)
    }

    /// The simplifier has done what it can for a comparison that the edge does not change, so only what the branches
    /// say of its operands is tried.
    fn decide_from_branches(&self, value: Value) -> Value {
        let outcome = || {
            let facts = (!self.known.is_empty()).then(|| self.plain_facts())?;
            let asked = facts.comparison(value, true).filter(|_| self.f.type_of(value) == Type::I1)?;
            self.stated(asked.predicate, asked.left, asked.right).or_else(|| {
                let (tested, wanted) = facts.range_test(asked)?;
                let possible = self.range(tested)?;
                (wanted.includes(possible) || !wanted.overlaps(possible)).then(|| wanted.overlaps(possible))
            })
        };
        outcome().map_or(value, Value::bool)
    }

    fn stated(&self, predicate: Predicate, left: Value, right: Value) -> Option<bool> {
        self.known.iter().find_map(|fact| predicate_implies(fact.between(left, right)?, predicate))
    }

    /// Decides an `icmp` with the operands that the edge gives it.
    fn compare(&self, inst: Inst, operands: &[Value]) -> Option<Value> {
        let operation = self.f.body.operation(inst);
        let (Opcode::ICmp, Type::I1, &[left, right]) = (operation.opcode, operation.ty, operands) else { return None };
        let (facts, predicate) = (self.plain_facts().on_path(self), operation.predicate());
        let outcome = match left.is_constant() {
            true => facts.compare(predicate.swapped(), right, left),
            false => facts.compare(predicate, left, right),
        };
        outcome.map(Value::bool)
    }

    /// The edge by which the block is left.
    pub fn way_out(&self) -> Option<usize> {
        let (m, body) = (self.f.module, self.f.body);
        let terminator = body.terminator(self.block);
        let (&condition, cases) = body.operands(terminator).split_first()?;
        let value = self.evaluate(condition, MAX_DEPTH);
        if value.is_constant() {
            return edge_for(m, body, self.block, value);
        }
        let is_excluded = |&case: &Value| self.excludes(value, case);
        ((1..=MAX_CASES).contains(&cases.len()) && cases.iter().all(is_excluded)).then_some(0)
    }

    /// Whether the branches before the edge show that a value from before it is not this constant.
    pub fn excludes(&self, value: Value, constant: Value) -> bool {
        let is_outside = |range: Range| self.f.module.as_int(constant).is_some_and(|int| !range.contains(int));
        self.truth(Predicate::Eq, value, constant) == Some(false) || self.range(value).is_some_and(is_outside)
    }

    /// Whether an `llvm.assume` just before the edge says that a pointer is not null.
    fn is_assumed_non_null(&self, m: &Module, pointer: Value) -> bool {
        let (body, Some(definition)) = (self.f.body, pointer.as_inst()) else { return false };
        let source = body.predecessors(self.block)[self.position].block;
        let is_assumed = |test: Inst| {
            let is_here = |user: Inst| body.block_of(user) == source && is_assumption(m, body, user);
            let is_test = body.opcode(test) == Opcode::ICmp && body.operation(test).predicate() == Predicate::Ne;
            is_test && body.operand(test, 1).is_zero() && body.users(test).take(MAX_FACTS).any(is_here)
        };
        body.users(definition).take(MAX_FACTS).any(is_assumed)
    }
}

impl PathFacts for EdgeFacts<'_> {
    fn range(&self, value: Value) -> Option<Range> {
        let about = self.known.iter().filter(|fact| fact.left == value && !fact.predicate.is_float());
        let ranges = about.filter_map(|fact| Range::satisfying(fact.predicate, self.f.module.as_int(fact.right)?));
        ranges.reduce(|range, other| range.intersect(other).unwrap_or(range))
    }

    fn truth(&self, predicate: Predicate, left: Value, right: Value) -> Option<bool> {
        let is_null_test = right == Value::NULL && predicate.is_equality();
        let assumed =
            || (is_null_test && self.is_assumed_non_null(self.f.module, left)).then_some(predicate == Predicate::Ne);
        self.stated(predicate, left, right).or_else(assumed)
    }
}
