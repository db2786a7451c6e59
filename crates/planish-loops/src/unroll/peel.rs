//! Peeling off the first iterations of a loop, where the rest are simpler without them.

use std::fmt;

use planish_analysis::LoopHints;
use planish_induction::Reading;
use planish_ir::{Block, Edge, Inst, Int, Opcode, Value};
use smallvec::SmallVec;

use super::{Candidate, Copier, Request};
use crate::deletion::has_no_effect;

/// The most iterations that are peeled off.
const MAX_ITERATIONS: u32 = 2;
/// The hint that a loop has been peeled.
const PEELED: &str = "llvm.loop.peeled.count";

pub(super) struct Plan {
    iterations: u32,
    /// The comparisons whose outcome is the same in all later iterations.
    settled: SmallVec<[(Inst, bool); 2]>,
    /// The instructions that later iterations take from the first.
    reused: SmallVec<[Inst; 4]>,
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "peeled {} of the loop's iterations", self.iterations)
    }
}

impl Plan {
    pub fn apply(&self, copier: &mut Copier<'_>, hints: LoopHints<'_>) {
        (0..self.iterations).for_each(|_| copier.add_iteration([]));
        self.settled.iter().for_each(|&(compare, outcome)| copier.body.replace(compare, Value::bool(outcome)));
        if copier.entry.is_some() {
            self.reused.iter().for_each(|&inst| copier.body.replace(inst, copier.cloner.value(inst.into())));
        }
        hints.with(PEELED, Some(self.iterations)).attach(copier.m, copier.body, copier.latch);
    }
}

impl Candidate<'_> {
    pub(super) fn plan_peeling(&mut self) -> Option<Plan> {
        let is_allowed = self.options.peeling && self.request == Request::Nothing && !self.hints.has(PEELED);
        let room =
            (self.options.threshold / self.bulk.size.max(1)).saturating_sub(1).min(MAX_ITERATIONS as usize) as u32;
        (is_allowed && room > 0 && self.may_branch_around()).then_some(())?;
        let body = self.f.body;
        let reused = self.invariants_behind_checks();
        let mut plan = Plan { iterations: (!reused.is_empty()).into(), settled: SmallVec::new(), reused };
        for inst in self.blocks.iter().flat_map(|&block| body.insts(block)) {
            if body.opcode(inst) == Opcode::Phi && body.block_of(inst) == self.blocks[0] && self.is_set_once(inst) {
                plan.iterations = plan.iterations.max(1);
            } else if let Some((iterations, outcome)) = self.settling(inst).filter(|it| it.0 <= room) {
                plan.iterations = plan.iterations.max(iterations);
                plan.settled.push((inst, outcome));
            }
        }
        (plan.iterations > 0).then_some(plan)
    }

    /// The invariant loads, and what follows from them, that could not be hoisted past checks which hardly ever fail. Once
    /// an iteration has passed those, a loop that writes nothing need not load again.
    fn invariants_behind_checks(&self) -> SmallVec<[Inst; 4]> {
        let (body, forest, latch) = (self.f.body, &self.snapshot.forest, self.induction.latch());
        let mut found = SmallVec::<[Inst; 4]>::new();
        let always_run = self.blocks[1..].iter().filter(|&&block| self.snapshot.dominators.dominates(block, latch));
        for inst in always_run.flat_map(|&block| body.insts(block)) {
            let is_found = |value: Value| found.iter().any(|&it| value == it);
            let is_known = |&value: &Value| forest.is_invariant(body, self.this, value) || is_found(value);
            let follows = body.opcode(inst).is_pure() && body.operands(inst).iter().any(|&operand| is_found(operand));
            if (follows || body.opcode(inst) == Opcode::Load) && body.operands(inst).iter().all(is_known) {
                found.push(inst);
            }
        }
        let is_check =
            |(from, to): (Block, Edge)| from == latch || body.opcode(body.terminator(to.block)) == Opcode::Unreachable;
        let pays = || {
            forest.exits(body, self.this).all(is_check) && has_no_effect(self.f, self.snapshot.insts(body, self.this))
        };
        if !found.is_empty() && pays() { found } else { SmallVec::new() }
    }

    /// Whether a phi has one constant from the second iteration on, as a flag `is_first` does.
    fn is_set_once(&self, phi: Inst) -> bool {
        let (first, next) = self.induction.first_and_next(phi);
        next.is_constant() && first != next && !first.is_undef_or_poison() && !next.is_undef_or_poison()
    }

    /// After how many iterations a comparison of a counter stops changing, and its outcome from then on.
    fn settling(&mut self, compare: Inst) -> Option<(u32, bool)> {
        let body = self.f.body;
        let (left, right) = (body.operand(body.defined_by(compare.into(), Opcode::ICmp)?, 0), body.operand(compare, 1));
        let (predicate, width) = (body.operation(compare).predicate(), self.induction.width(left)?);
        let distance = self.induction.affine(left)?.start.minus(&self.induction.affine(right)?.start)?;
        distance.wrapped(width).as_constant()?;
        self.induction.uncounted_tests().iter().all(|test| test.condition != compare).then_some(())?;

        let readings = [Reading::Signed, Reading::Unsigned].into_iter();
        let mut readings =
            readings.filter(|&it| predicate.is_equality() || it == Reading::signed_if(predicate.is_signed()));
        let lead = readings
            .find_map(|it| self.induction.exact(left, it)?.plus_times(&self.induction.exact(right, it)?, -1))?;
        let (start, stride) = (lead.start.as_constant()?, i128::from(lead.stride()?));
        let sign_at = |iteration: u32| (start + stride * i128::from(iteration)).signum();
        let outcome = |sign: i128| predicate.holds(Int::from_signed(8, 1 + sign), Int::one(8));
        let last = outcome(stride.signum());
        (sign_at(MAX_ITERATIONS + 1) == stride.signum()).then_some(())?;
        Some(((0..=MAX_ITERATIONS).rfind(|&iteration| outcome(sign_at(iteration)) != last)? + 1, last))
    }
}
