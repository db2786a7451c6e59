//! Replacing a loop with copies of all its iterations.

use std::fmt;

use planish_analysis::fold::fold_instruction;
use planish_analysis::{Loop, LoopForest};
use planish_induction::{ExitTest, Induction};
use planish_ir::{Block, Body, Inst, Opcode, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Candidate, Copier, FORCED_SIZE, Request};
use crate::size::size_of;

/// The most iterations of a loop that is unrolled on an upper bound alone.
const MAX_BOUNDED_ITERATIONS: u64 = 8;
/// A loop of up to this many iterations may exceed the threshold by as much as unrolling saves, up to [`MAX_BOOST`] times.
const MAX_BOOSTED_ITERATIONS: u64 = 10;
const MAX_BOOST: usize = 4;

pub(super) struct Plan {
    iterations: u64,
    /// The exit tests with constant counts: the condition, the value with which the loop goes on, and the count.
    tests: SmallVec<[(Inst, bool, u64); 2]>,
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unrolled all {} iterations of the loop", self.iterations)
    }
}

impl Plan {
    fn outcomes(&self, iteration: u64) -> impl Iterator<Item = (Inst, Value)> + '_ {
        self.tests.iter().map(move |&(test, stays_if, count)| (test, Value::bool(stays_if == (iteration < count))))
    }

    pub fn apply(&self, copier: &mut Copier<'_>) {
        (0..self.iterations).for_each(|iteration| copier.add_iteration(self.outcomes(iteration)));
        if copier.entry.is_some() {
            copier.body.make_unreachable(copier.m, copier.body.first_non_phi(copier.blocks[0]));
        }
    }
}

/// A run of the loop on what is constant, as its copies will be folded.
#[derive(Default)]
struct Trial {
    constants: FxHashMap<Inst, Value>,
    /// The blocks that the iteration reaches, with the position of the edge if there is only one.
    arrivals: FxHashMap<Block, Option<u32>>,
    /// The size of all that is reached, and of the part of it that does not fold.
    reached: usize,
    left: usize,
    has_decided_exit: bool,
}

impl Trial {
    fn value(&self, value: Value) -> Value {
        value.as_inst().and_then(|inst| self.constants.get(&inst).copied()).unwrap_or(value)
    }
}

/// A quick check that most loops fail.
pub(super) fn may_have_constant_count(
    body: &Body,
    forest: &LoopForest,
    this: Loop,
    induction: &mut Induction<'_>,
) -> bool {
    induction.exit_tests().iter().any(|test| test.count.is_some() || may_fold(body, forest, this, test))
}

/// Whether a test that has no count might become constant in the copies, as in `for (i = 1; i < 99; i *= 2)`.
fn may_fold(body: &Body, forest: &LoopForest, this: Loop, test: &ExitTest) -> bool {
    let is_open = |&value: &Value| value.is_constant() || !forest.is_invariant(body, this, value);
    let is_call = |&value: &Value| value.as_inst().is_some_and(|inst| body.opcode(inst).is_call());
    body.defined_by(test.condition, Opcode::ICmp)
        .map_or(&[test.condition][..], |compare| body.operands(compare))
        .iter()
        .all(|it| is_open(it) && !is_call(it))
}

impl Candidate<'_> {
    pub(super) fn plan_full(&mut self) -> Option<Plan> {
        let counted = self.induction.exit_tests().iter();
        let tests =
            counted.filter_map(|it| Some((it.condition.as_inst()?, it.stays_if, it.count.as_ref()?.as_constant()?)));
        let mut plan = Plan { iterations: 0, tests: tests.collect() };
        let is_forced = self.request != Request::Nothing;
        let threshold = if is_forced { FORCED_SIZE } else { self.options.threshold.max(self.bulk.size) };
        let most =
            if let Request::Times(count) = self.request { count.min(FORCED_SIZE as u64) } else { threshold as u64 };

        let bound = self.induction.max_backedge_count().filter(|&count| count < most).map(|count| count + 1);
        let may_guess = |&bound: &u64| is_forced || (self.options.upper_bound && bound <= MAX_BOUNDED_ITERATIONS);
        let bound = if plan.tests.is_empty() { bound.filter(may_guess) } else { Some(bound?) };
        let header_phis = self.f.body.phis(self.blocks[0]);
        let mut values: SmallVec<[(Inst, Value); 4]> =
            header_phis.map(|it| (it, self.induction.first_and_next(it).0)).collect();
        let is_unexplained =
            |test: &ExitTest| test.count.is_none() && may_fold(self.f.body, &self.snapshot.forest, self.this, test);
        let may_still_fold =
            values.iter().any(|it| it.1.is_constant()) && self.induction.exit_tests().iter().any(is_unexplained);
        (bound.is_some() || may_still_fold).then_some(())?;

        let mut trial = Trial::default();
        loop {
            trial.constants.clear();
            trial.constants.extend(values.iter().copied().filter(|it| it.1.is_constant()));
            trial.constants.extend(plan.outcomes(plan.iterations));
            let goes_on = self.try_iteration(&mut trial);
            plan.iterations += 1;
            let is_boosted = plan.iterations <= MAX_BOOSTED_ITERATIONS && !is_forced && self.options.threshold > 0;
            let size = if is_boosted { trial.left } else { trial.left + plan.iterations as usize };
            (size <= threshold * if is_boosted { MAX_BOOST } else { 1 }).then_some(())?;
            (trial.reached <= threshold * MAX_BOOST * MAX_BOOST).then_some(())?;
            if !goes_on || Some(plan.iterations) == bound {
                return (size <= threshold || size * size <= threshold * trial.reached).then_some(plan);
            }
            (plan.iterations < most && (bound.is_some() || std::mem::take(&mut trial.has_decided_exit)))
                .then_some(())?;
            values.iter_mut().for_each(|(phi, value)| *value = trial.value(self.induction.first_and_next(*phi).1));
        }
    }

    /// Follows one iteration, and says whether it may take the back edge.
    fn try_iteration(&self, trial: &mut Trial) -> bool {
        let (m, body, header) = (self.f.module, self.f.body, self.blocks[0]);
        trial.arrivals.clear();
        for &block in self.blocks {
            let Some(arrival) = trial.arrivals.get(&block).copied().or((block == header).then_some(None)) else {
                continue;
            };
            let mut chosen = None;
            for inst in body.insts(block) {
                let operands: SmallVec<[Value; 4]> = body.operands(inst).iter().map(|&it| trial.value(it)).collect();
                let folded = match body.opcode(inst) {
                    _ if trial.constants.contains_key(&inst) => trial.constants.get(&inst).copied(),
                    Opcode::Phi => arrival.map(|position| operands[position as usize]),
                    opcode if opcode.is_terminator() => None,
                    _ => fold_instruction(m, body, inst, &operands),
                };
                trial.constants.extend(folded.filter(|value| value.is_constant()).map(|value| (inst, value)));
                chosen = operands.first().and_then(|&key| body.taken_edge(m, inst, key));
                let is_fixed_offset =
                    body.opcode(inst) == Opcode::GetElementPtr && operands[1..].iter().all(|it| it.is_constant());
                let size = size_of(m, body, inst);
                trial.reached += size;
                trial.left += if folded.is_some() || chosen.is_some() || is_fixed_offset { 0 } else { size };
            }
            for (index, edge) in body.successors(block).iter().enumerate() {
                if chosen.is_none_or(|chosen| chosen == index) {
                    trial.arrivals.entry(edge.block).and_modify(|only| *only = None).or_insert(Some(edge.index));
                } else {
                    trial.has_decided_exit |= !self.blocks.contains(&edge.block);
                }
            }
        }
        trial.arrivals.contains_key(&header)
    }
}
