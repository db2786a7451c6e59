//! What the prover knows: the ranges of atoms, and sums that are not negative.

use planish_analysis::value_facts::{Comparison, PathFacts, Range, ValueFacts};
use planish_ir::{Block, Edge, Flags, Intrinsic, Opcode, Predicate, Use, Value};
use smallvec::{SmallVec, smallvec};

use crate::linear::Atom;
use crate::{Induction, Linear, Reading};

/// How many dominators are searched for branches.
const MAX_DOMINATORS: usize = 20;
/// How many comparisons are taken from one search, or from one condition.
pub(crate) const MAX_COMPARISONS: usize = 10;
/// How many instructions deep a value is looked for in a guard.
const MAX_GUARD_DEPTH: u32 = 4;
/// How many users of a value are searched for assumptions.
const MAX_USERS: usize = 12;
/// How many atoms have their definitions looked at.
const MAX_EXPLAINED: usize = 16;

pub(crate) type Comparisons = SmallVec<[Comparison; 4]>;

#[derive(Default)]
struct GuardedRanges(SmallVec<[(Value, Range); 4]>);

impl PathFacts for GuardedRanges {
    fn range(&self, value: Value) -> Option<Range> {
        let ranges = self.0.iter().filter(|entry| entry.0 == value).map(|entry| entry.1);
        ranges.reduce(|all, one| all.intersect(one).unwrap_or(all))
    }

    fn truth(&self, _: Predicate, _: Value, _: Value) -> Option<bool> {
        None
    }
}

#[derive(Default)]
pub(crate) struct Facts {
    /// What the branches before the loop say about single values, once they have been found.
    guarded: Option<GuardedRanges>,
    /// The comparisons of those branches that are not yet among `sums`, nearest first.
    guards: Comparisons,
    ranges: Vec<(Value, Range)>,
    /// The atoms whose definitions have been turned into sums.
    explained: SmallVec<[Atom; 4]>,
    /// Exact sums that are not negative in any iteration.
    pub sums: Vec<Linear>,
}

impl Induction<'_> {
    pub(crate) fn value_facts(&self) -> ValueFacts<'_> {
        ValueFacts::new(self.f.module, self.f.body, self.f.id)
    }

    /// The conditions that each have their truth value exactly when `condition` is `truth`.
    pub(crate) fn conjuncts(&self, condition: Value, truth: bool) -> SmallVec<[(Value, bool); 4]> {
        let (facts, mut next) = (self.value_facts(), 0);
        let mut found: SmallVec<[(Value, bool); 4]> = smallvec![(condition, truth)];
        for _ in 0..MAX_COMPARISONS {
            let Some(&(condition, truth)) = found.get(next) else { break };
            if let Some(negated) = facts.negated(condition) {
                found[next] = (negated, !truth);
            } else if let Some([first, second]) = facts.parts(condition, truth) {
                found[next] = (first, truth);
                found.push((second, truth));
            } else {
                next += 1;
            }
        }
        found
    }

    /// Adds the integer comparisons that hold on an edge, given by its source.
    fn comparisons_on(&self, edge: Edge, found: &mut Comparisons) {
        let Some(condition) = self.f.body.branch_condition(edge.block) else { return };
        let parts = self.conjuncts(condition, edge.index == 0).into_iter();
        let comparisons = parts.filter_map(|(part, truth)| self.value_facts().comparison(part, truth));
        let comparisons = comparisons.map(|it| if it.left.is_constant() { it.swapped() } else { it });
        let room = MAX_COMPARISONS.saturating_sub(found.len());
        found.extend(comparisons.filter(|comparison| self.width(comparison.left).is_some()).take(room));
    }

    /// Adds the comparisons that hold in `block` because of the branches after `limit`, nearest first.
    pub(crate) fn comparisons_before(&self, block: Block, limit: Block, found: &mut Comparisons) {
        let body = self.f.body;
        // A block that is newer than the dominators still has its only predecessor as one.
        let above = |&block: &Block| body.single_predecessor(block).or_else(|| self.dominators.parent(block));
        for block in std::iter::successors(Some(block), above).take(MAX_DOMINATORS).take_while(|&it| it != limit) {
            if let &[edge] = body.predecessors(block) {
                self.comparisons_on(edge, found);
            }
        }
    }

    fn find_guards(&mut self) {
        if self.facts.guarded.is_some() {
            return;
        }
        let mut guards = Comparisons::new();
        self.comparisons_on(self.entry, &mut guards);
        self.comparisons_before(self.entry.block, Block::ENTRY, &mut guards);
        let ranges = guards.iter().filter_map(|&guard| self.value_facts().range_test(guard)).collect();
        (self.facts.guarded, self.facts.guards) = (Some(GuardedRanges(ranges)), guards);
    }

    /// The values that an invariant can have when the loop is entered.
    pub(crate) fn range(&mut self, value: Value, width: u32) -> Range {
        if let Some(&(_, known)) = self.facts.ranges.iter().rev().take(32).find(|entry| entry.0 == value) {
            return known;
        }
        self.find_guards();
        let guarded = self.facts.guarded.as_ref().expect("the guards have been found");
        let range = self.value_facts().on_path(guarded).range(value).unwrap_or(Range::full(width));
        let range = self.assumed_ranges(value).fold(range, |all, one| all.intersect(one).unwrap_or(all));
        self.facts.ranges.push((value, range));
        range
    }

    /// What `llvm.assume` says of a value before the loop, as rustc's does of every vector's length.
    fn assumed_ranges(&self, value: Value) -> impl Iterator<Item = Range> {
        let (m, body, facts, header) = (self.f.module, self.f.body, self.value_facts(), self.header());
        let is_earlier_assumption = move |call| {
            let block = body.block_of(call);
            body.intrinsic(m, call) == Some(Intrinsic::Assume)
                && block != header
                && self.dominators.dominates(block, header)
        };
        let users = value.as_inst().into_iter().flat_map(|inst| body.users(inst).take(MAX_USERS));
        let compares = users.filter(|&user| body.opcode(user) == Opcode::ICmp);
        let is_condition = move |one: Use| one.index == 1 && is_earlier_assumption(one.user);
        let assumed = compares.filter(move |&compare| body.uses(compare).take(MAX_USERS).any(is_condition));
        let tests = assumed.filter_map(move |compare| facts.range_test(facts.comparison(compare.into(), true)?));
        tests.filter(move |test| test.0 == value).map(|test| test.1)
    }

    /// The one atom for both readings of a value that is not negative.
    pub(crate) fn canonical(&mut self, atom: Atom) -> Atom {
        match atom {
            Atom::Value { value, reading: Reading::Signed, width }
                if self.range(value, width.into()).is_non_negative() =>
            {
                Atom::Value { value, reading: Reading::Unsigned, width }
            }
            _ => atom,
        }
    }

    /// Turns into sums the guards that may be about a value. Most are never needed.
    fn learn_guards_on(&mut self, value: Value) {
        self.find_guards();
        let is_about = |guard: &Comparison| {
            [guard.left, guard.right].iter().any(|&it| self.is_made_of(it, value, MAX_GUARD_DEPTH))
        };
        let (relevant, rest): (Comparisons, _) = self.facts.guards.iter().copied().partition(is_about);
        self.facts.guards = rest;
        for guard in relevant.into_iter().rev() {
            let sums = self.sums_of(guard);
            self.facts.sums.extend(sums);
        }
    }

    fn is_made_of(&self, whole: Value, part: Value, depth: u32) -> bool {
        let is_inside = |inst| {
            let mut operands = self.f.body.operands(inst).iter();
            self.f.body.opcode(inst).is_pure() && operands.any(|&it| self.is_made_of(it, part, depth - 1))
        };
        whole == part || (depth > 0 && whole.as_inst().is_some_and(is_inside))
    }

    /// `right - left` in one reading, for the prover.
    pub(crate) fn gap(&mut self, left: Value, right: Value, reading: Reading) -> Option<Linear> {
        let left = self.exact(left, reading)?;
        self.exact(right, reading)?.plus_times(&left, -1)?.in_any_iteration()
    }

    /// Sums that are not negative where a comparison holds.
    pub(crate) fn sums_of(&mut self, Comparison { predicate, left, right }: Comparison) -> SmallVec<[Linear; 2]> {
        use Predicate::*;
        let Some(up) = self.gap(left, right, Reading::signed_if(predicate.is_signed())) else { return smallvec![] };
        let Some(down) = up.times(-1) else { return smallvec![] };
        let mut sums: SmallVec<[Linear; 2]> = match predicate {
            Eq => smallvec![up, down],
            Ne => {
                [up, down].into_iter().filter(|gap| self.is_non_negative(gap)).flat_map(|gap| gap.offset(-1)).collect()
            }
            Ule | Sle => smallvec![up],
            Uge | Sge => smallvec![down],
            Ult | Slt => up.offset(-1).into_iter().collect(),
            _ => down.offset(-1).into_iter().collect(),
        };
        sums.retain(|sum| sum.as_constant().is_none());
        sums
    }

    /// Learns what the guards and its definition say about an atom.
    pub(crate) fn explain(&mut self, atom: Atom) {
        if self.facts.explained.len() < MAX_EXPLAINED && !self.facts.explained.contains(&atom) {
            self.facts.explained.push(atom);
            self.learn_definition(atom);
        }
    }

    fn learn_definition(&mut self, atom: Atom) -> Option<()> {
        let Atom::Value { value, reading, width } = atom else { return None };
        self.learn_guards_on(value);
        let (m, body, inst, itself) = (self.f.module, self.f.body, value.as_inst()?, Linear::of(atom));
        let (operands, is_unsigned) = (body.operands(inst), reading == Reading::Unsigned);
        let has_sign = !is_unsigned || self.range(value, width.into()).is_non_negative();
        let (limits, order, factor) = match (body.opcode(inst), body.intrinsic(m, inst)) {
            (Opcode::Phi, _) => return self.learn_outer_counter(value, &itself, reading),
            (_, Some(Intrinsic::UMin)) if is_unsigned => (&operands[1..], Reading::Unsigned, 1),
            (_, Some(Intrinsic::UMax)) if is_unsigned => (&operands[1..], Reading::Unsigned, -1),
            (_, Some(Intrinsic::SMin)) if has_sign => (&operands[1..], Reading::Signed, 1),
            (_, Some(Intrinsic::SMax)) if has_sign => (&operands[1..], Reading::Signed, -1),
            (_, Some(Intrinsic::USubSat)) if is_unsigned => (&operands[1..2], Reading::Unsigned, 1),
            (Opcode::And, _) if is_unsigned => (operands, Reading::Unsigned, 1),
            (Opcode::UDiv, _) if is_unsigned => (&operands[..1], Reading::Unsigned, m.as_u64(operands[1])?.into()),
            (Opcode::LShr, _) if is_unsigned && !body.flags(inst).contains(Flags::EXACT) => {
                (&operands[..1], Reading::Unsigned, 1 << m.as_u64(operands[1]).filter(|&amount| amount < 63)?)
            }
            _ => return None,
        };
        // `limit >= factor × atom`, or `atom >= limit`. A compound limit is left out: it may be poison, and the sum
        // would then say something false about its parts.
        for &limit in limits {
            let limit = self.exact(limit, order)?.start;
            if limit.constant == 0 && matches!(limit.terms[..], [(_, 1)]) {
                self.facts.sums.push(limit.times(i128::signum(factor))?.plus_times(&itself, -factor)?);
            }
        }
        Some(())
    }

    /// Learns between which sums the counter of an outer loop stays.
    fn learn_outer_counter(&mut self, phi: Value, itself: &Linear, reading: Reading) -> Option<()> {
        let outer = self.forest.headed_by(self.f.body.block_of(phi.as_inst()?))?;
        let outer_levels = self.outer_levels.checked_sub(1).filter(|_| self.forest.contains(outer, self.header()))?;
        let mut outer = Induction { outer_levels, ..Induction::new(self.f, self.forest, self.dominators, outer)? };
        let form = outer.exact(phi, reading)?;
        let stride = i128::from(form.stride().filter(|&stride| stride != 0)?);
        // This is the outer iteration times the size of the stride.
        let travelled = itself.minus(&form.start)?.times(stride.signum())?;
        outer.find_exits();
        let limits = outer.facts.sums.iter().filter(|sum| sum.factor_of(Atom::Iteration) < 0).filter_map(|sum| {
            let factor = i128::from(sum.factor_of(Atom::Iteration));
            let rest = sum.plus_times(&Linear::of(Atom::Iteration), -factor)?;
            rest.times(stride.abs())?.plus_times(&travelled, factor)
        });
        for sum in limits.chain([travelled.clone()]) {
            let sum = sum.map_atoms(|atom| self.canonical(atom))?;
            self.facts.sums.push(sum);
        }
        Some(())
    }
}
