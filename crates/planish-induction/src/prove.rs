//! Proving linear inequalities: by the ranges of the atoms, after cancelling a few atoms against known sums.

use planish_analysis::value_facts::predicate_implies;
use planish_ir::{Block, Opcode, Predicate, Value};

use crate::facts::Comparisons;
use crate::linear::Atom;
use crate::{Induction, Linear, Reading};

/// How many known sums one proof may combine.
const MAX_STEPS: u32 = 3;
/// How many combinations are tried for one goal.
const MAX_ATTEMPTS: u32 = 24;

impl Induction<'_> {
    /// A number that an exact sum is never below.
    pub fn lower_bound(&mut self, sum: &Linear) -> Option<i128> {
        self.bound(sum, false)
    }

    /// A number that an exact sum is never above.
    pub fn upper_bound(&mut self, sum: &Linear) -> Option<i128> {
        self.bound(sum, true)
    }

    fn bound(&mut self, sum: &Linear, is_upper: bool) -> Option<i128> {
        sum.terms.iter().try_fold(sum.constant, |total, &(atom, factor)| {
            let wants_greatest = is_upper == (factor > 0);
            let extreme = match atom {
                Atom::Iteration if wants_greatest => self.max_backedge_count()?.into(),
                Atom::Iteration => 0,
                Atom::Value { value, reading, width } => {
                    let (least, greatest) = self.range(value, width.into()).bounds(reading == Reading::Signed);
                    reading.of(if wants_greatest { greatest } else { least })
                }
            };
            total.checked_add(extreme.checked_mul(factor.into())?)
        })
    }

    /// Whether an exact sum is sure not to be negative once the loop is entered.
    pub fn is_non_negative(&mut self, sum: &Linear) -> bool {
        self.follows_from(sum, &[])
    }

    /// Whether an exact sum is sure not to exceed `limit` once the loop is entered.
    pub fn is_at_most(&mut self, sum: &Linear, limit: i128) -> bool {
        Linear::constant(limit).minus(sum).is_some_and(|room| self.is_non_negative(&room))
    }

    /// Whether an exact sum is sure to be among the numbers of a width.
    pub fn fits(&mut self, sum: &Linear, reading: Reading, width: u32) -> bool {
        let (least, greatest) = reading.limits(width);
        sum.offset(-least).is_some_and(|room| self.is_non_negative(&room)) && self.is_at_most(sum, greatest)
    }

    /// Whether both readings of a value agree in every iteration.
    pub fn has_clear_sign(&mut self, value: Value) -> bool {
        let sum = self.exact(value, Reading::Signed).and_then(|form| form.in_any_iteration());
        sum.is_some_and(|sum| self.is_non_negative(&sum))
    }

    /// Whether an `add`, `sub`, `mul` or `shl` of two values gives the true result whenever `block`, which is in the loop,
    /// runs.
    pub fn cannot_wrap(&mut self, opcode: Opcode, operands: [Value; 2], reading: Reading, block: Block) -> bool {
        let mut prove = || {
            let width = self.width(operands[0])?;
            let [left, right] = operands.map(|operand| self.exact(operand, reading)?.in_any_iteration());
            let result = match opcode {
                Opcode::Add => left?.plus(&right?),
                Opcode::Sub => left?.minus(&right?),
                Opcode::Mul => left?.product(&right?),
                Opcode::Shl => left?.times(1 << right?.as_constant().filter(|it| (0..width.into()).contains(it))?),
                _ => None,
            }?;
            let ((least, greatest), assumed) = (reading.limits(width), self.sums_in(block));
            let rooms = [result.offset(-least)?, Linear::constant(greatest).minus(&result)?];
            Some(rooms.iter().all(|room| self.follows_from(room, &assumed)))
        };
        prove() == Some(true)
    }

    /// Whether `goal` is not negative, given also that the `assumed` sums are not.
    fn follows_from(&mut self, goal: &Linear, assumed: &[Linear]) -> bool {
        if self.lower_bound(goal).is_some_and(|bound| bound >= 0) {
            return true;
        }
        if self.upper_bound(goal).is_some_and(|bound| bound < 0) {
            return false;
        }
        let mut attempts = MAX_ATTEMPTS;
        self.cancel(goal, assumed, MAX_STEPS, &mut attempts)
    }

    fn cancel(&mut self, goal: &Linear, assumed: &[Linear], steps: u32, attempts: &mut u32) -> bool {
        goal.terms.iter().for_each(|term| self.explain(term.0));
        let known = self.facts.sums.len();
        // The latest facts are the nearest to the loop, and so the likeliest to help.
        for index in (0..known + assumed.len()).rev() {
            let fact = if index < known { &self.facts.sums[index] } else { &assumed[index - known] };
            let Some(rest) = remainder(goal, fact) else { continue };
            let Some(left) = attempts.checked_sub(1) else { break };
            *attempts = left;
            if self.lower_bound(&rest).is_some_and(|bound| bound >= 0)
                || (steps > 1 && self.cancel(&rest, assumed, steps - 1, attempts))
            {
                return true;
            }
        }
        false
    }

    /// The outcome that an integer comparison has whenever `block`, which is in the loop, runs.
    pub fn decide(&mut self, predicate: Predicate, left: Value, right: Value, block: Block) -> Option<bool> {
        use Predicate::*;
        let readings: &[Reading] = match predicate {
            Eq | Ne if !self.f.type_of(left).is_pointer() => &[Reading::Unsigned, Reading::Signed],
            _ => &[Reading::signed_if(predicate.is_signed())],
        };
        let mut assumed = None;
        readings.iter().find_map(|&reading| {
            let up = self.gap(left, right, reading)?;
            let (down, assumed) = (up.times(-1)?, assumed.get_or_insert_with(|| self.sums_in(block)));
            let implied = |claim: Predicate| {
                predicate_implies(if reading == Reading::Signed { claim.flip_signedness() } else { claim }, predicate)
            };
            [(Ule, Ult, up), (Uge, Ugt, down)].into_iter().find_map(|(loose, strict, gap)| {
                let goal = gap.offset(if implied(loose).is_some() { 0 } else { -1 })?;
                implied(strict).filter(|_| self.follows_from(&goal, assumed))
            })
        })
    }

    /// What the branches between the header and `block` say about the current iteration.
    fn sums_in(&mut self, block: Block) -> Vec<Linear> {
        let mut comparisons = Comparisons::new();
        self.comparisons_before(block, self.header(), &mut comparisons);
        comparisons.into_iter().rev().flat_map(|comparison| self.sums_of(comparison)).collect()
    }
}

/// A sum with one atom fewer that, if it is not negative either, makes `goal` follow from `fact`.
fn remainder(goal: &Linear, fact: &Linear) -> Option<Linear> {
    let shared = |&(atom, factor): &(Atom, i64)| {
        let theirs = fact.factor_of(atom);
        (theirs.signum() == factor.signum()).then(|| (i128::from(factor).abs(), i128::from(theirs).abs()))
    };
    let iteration = goal.terms.iter().filter(|term| term.0 == Atom::Iteration);
    let (ours, theirs) = iteration.chain(&goal.terms).find_map(shared)?;
    // An integer is not negative if `theirs` times it is above `-theirs`.
    goal.times(theirs)?.plus_times(fact, -ours)?.offset(theirs - 1)
}
