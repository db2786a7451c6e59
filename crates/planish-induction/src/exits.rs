//! The tests that end a loop, and after how many iterations each does.

use planish_analysis::value_facts::Comparison;
use planish_ir::{Block, Effects, Opcode, Predicate, Value};
use smallvec::SmallVec;

use crate::linear::Atom;
use crate::{Affine, Count, Induction, Linear, Reading, WholeStrides};

/// How many blocks between the latch and the header are searched for tests.
const MAX_TEST_BLOCKS: usize = 24;
/// A loop with more blocks than this is taken to have exits that were not seen.
const MAX_BLOCKS: usize = 100;

/// A condition that every iteration must meet before it goes round again. A branch on an `and` has two.
#[derive(Clone, Debug)]
pub struct ExitTest {
    /// The block whose branch leaves the loop.
    pub block: Block,
    /// The condition of the branch, or a part of it.
    pub condition: Value,
    /// The value of the condition with which the loop goes on.
    pub stays_if: bool,
    /// How often the back edge is taken before the test fails.
    pub count: Option<Count>,
}

#[derive(Default)]
pub(crate) struct Exits {
    is_listed: bool,
    is_counted: bool,
    /// From the latch upwards.
    tests: Vec<ExitTest>,
    /// Whether no other edge leaves the loop.
    are_all_tests: bool,
    max_count: Option<u64>,
    wants_only_constants: bool,
}

/// A test `left predicate right` that holds while the loop goes on.
struct Staying {
    comparison: Comparison,
    left: Affine,
    right: Affine,
    width: u32,
}

impl Induction<'_> {
    /// The tests that every iteration makes, last first. The loop may have other exits.
    pub fn exit_tests(&mut self) -> &[ExitTest] {
        self.find_exits();
        &self.exits.tests
    }

    /// The same tests without their counts, which are most of the work.
    pub fn uncounted_tests(&mut self) -> SmallVec<[ExitTest; 2]> {
        self.list_tests();
        self.exits.tests.iter().map(|test| ExitTest { count: None, ..*test }).collect()
    }

    /// The count of one of those tests.
    pub fn count_for(&mut self, test: &ExitTest) -> Option<Count> {
        let is_same = |it: &&ExitTest| (it.condition, it.stays_if) == (test.condition, test.stays_if);
        self.exit_tests().iter().find(is_same)?.count.clone()
    }

    /// The same analysis, but one that saves time by counting only tests whose sides start a constant distance apart.
    #[must_use]
    pub fn for_constant_counts(mut self) -> Self {
        self.exits.wants_only_constants = true;
        self
    }

    /// Whether no edge leaves the loop but those of its [tests](Self::exit_tests).
    pub fn leaves_only_by_tests(&mut self) -> bool {
        self.list_tests();
        self.exits.are_all_tests
    }

    /// The count of each test, if no other edge leaves the loop. The least is how often the back edge is taken, unless a
    /// call does not return.
    pub fn backedge_counts(&mut self) -> Option<SmallVec<[Count; 1]>> {
        self.leaves_only_by_tests().then(|| self.exit_tests().iter().map(|test| test.count.clone()).collect())?
    }

    /// How often the back edge of a loop with one exit test is taken, unless a call does not return.
    pub fn backedge_count(&mut self) -> Option<Count> {
        self.backedge_counts().filter(|counts| counts.len() == 1)?.pop()
    }

    /// A number of times that the back edge is never taken more than.
    pub fn max_backedge_count(&mut self) -> Option<u64> {
        self.find_exits();
        self.exits.max_count
    }

    pub(crate) fn find_exits(&mut self) {
        if std::mem::replace(&mut self.exits.is_counted, true) {
            return;
        }
        self.list_tests();
        for index in 0..self.exits.tests.len() {
            let ExitTest { condition, stays_if, .. } = self.exits.tests[index];
            self.exits.tests[index].count = self.count_of(condition, stays_if);
            // What wraps as far as was known may now be bounded.
            self.forms.retain(|_, form| form.is_some());
        }
    }

    fn list_tests(&mut self) {
        if std::mem::replace(&mut self.exits.is_listed, true) {
            return;
        }
        let (body, forest, this, header) = (self.f.body, self.forest, self.this, self.header());
        let above = |&block: &Block| self.dominators.parent(block).filter(|_| block != header);
        let (mut tests, mut branches) = (Vec::new(), 0);
        for block in std::iter::successors(Some(self.latch()), above).take(MAX_TEST_BLOCKS) {
            let stays = |index| forest.contains(this, body.successor(block, index));
            if let Some(condition) = body.branch_condition(block)
                && forest.innermost(block) == Some(this)
                && stays(0) != stays(1)
            {
                branches += 1;
                let parts = self
                    .conjuncts(condition, stays(0))
                    .into_iter()
                    .filter(|&(part, truth)| part != Value::bool(truth) || part == condition);
                tests.extend(parts.map(|(condition, stays_if)| ExitTest { block, condition, stays_if, count: None }));
            }
        }
        self.exits.are_all_tests = !tests.is_empty()
            && forest.blocks(this).len() <= MAX_BLOCKS
            && forest.exits(body, this).nth(branches).is_none();
        self.exits.tests = tests;
    }

    /// Whether the loop has one test, and nothing happens in it that could end it or be seen if that never failed.
    /// Calls that write count as seen if `even_by_writing`.
    fn depends_on_only_test(&self, even_by_writing: bool) -> bool {
        let (m, body) = (self.f.module, self.f.body);
        let is_quiet = |inst| {
            let effects = body.effects(m, inst);
            let may_print = even_by_writing && effects.contains(Effects::WRITES) && body.opcode(inst).is_call();
            effects.always_continues()
                && !effects.intersects(Effects::VOLATILE | Effects::SYNCHRONISES)
                && !(may_print && body.intrinsic(m, inst).is_none())
        };
        self.exits.are_all_tests
            && self.exits.tests.len() == 1
            && self.forest.blocks(self.this).iter().flat_map(|&block| body.insts(block)).all(is_quiet)
    }

    /// Whether the only test must fail before its counter has gone all the way round. With such a stride the counter
    /// would meet the same values again, and the loop would never end.
    fn ends_in_first_lap(&self, stride: i64) -> bool {
        stride.unsigned_abs().is_power_of_two()
            && self.forest.must_progress(self.f, self.this)
            && self.depends_on_only_test(true)
    }

    fn count_of(&mut self, condition: Value, stays_if: bool) -> Option<Count> {
        self.f.body.defined_by(condition, Opcode::ICmp)?;
        let comparison = self.value_facts().comparison(condition, stays_if)?;
        let (left, right) = (self.affine(comparison.left)?, self.affine(comparison.right)?);
        let width = self.width(comparison.left)?;
        let is_index = right.is_invariant() && width <= self.f.module.data_layout().index_width(0);
        let left = if is_index { self.with_assumed_step(left) } else { left };
        let test = Staying { width, comparison, left, right };
        if self.exits.wants_only_constants {
            test.left.start.minus(&test.right.start)?.wrapped(test.width).as_constant()?;
        }
        let count = match comparison.predicate {
            Predicate::Eq => self.count_while_equal(test),
            Predicate::Ne => self.count_until_equal(&test),
            _ => self.count_while_ordered(test),
        }?;
        count.as_constant().inspect(|&count| self.limit_count(count.into()));
        Some(count)
    }

    fn limit_count(&mut self, limit: i128) {
        self.exits.max_count = self.exits.max_count.into_iter().chain(u64::try_from(limit.max(0)).ok()).min();
    }

    /// Learns that `stride × iteration` never exceeds an exact sum.
    fn limit_travel(&mut self, distance: &Linear, stride: i64) {
        self.upper_bound(distance).inspect(|bound| self.limit_count(bound / i128::from(stride)));
        if distance.as_constant().is_none() {
            self.facts.sums.extend(distance.plus_times(&Linear::of(Atom::Iteration), (-stride).into()));
        }
    }

    fn count_while_equal(&mut self, Staying { left, right, width, .. }: Staying) -> Option<Count> {
        left.step.minus(&right.step)?.wrapped(width).as_constant().filter(|&stride| stride != 0)?;
        self.limit_count(1);
        Some(Count::exact(width, Linear::constant(1), 1).only_if(Predicate::Eq, left.start, right.start))
    }

    fn count_until_equal(&mut self, test: &Staying) -> Option<Count> {
        let (width, gap) = (test.width, test.right.plus_times(&test.left, -1)?.wrapped(test.width));
        let sign = -i128::from(gap.stride()?.signum());
        let stride = gap.stride()?.checked_abs().filter(|&stride| stride != 0)?;
        let distance = gap.start.times(sign)?.wrapped(width);
        let is_aligned = stride.count_ones() == 1 && self.trailing_zeros(&distance) >= stride.trailing_zeros();

        if let Some(exact) = self.exact_distance(test, &distance, (sign, stride), is_aligned) {
            self.limit_count((1 << width) - 1);
            self.limit_travel(&exact, stride);
            return Some(Count::exact(width, exact, stride).without_remainder());
        }
        if !is_aligned && !self.ends_in_first_lap(stride) {
            self.assume_whole(WholeStrides { distance: distance.clone(), width, stride })?;
        }
        self.limit_count(((1 << width) - 1) / i128::from(stride));
        Some(Count::modular(width, &distance, stride).without_remainder())
    }

    /// The exact distance that a test for equality waits for, if it is a whole number of strides.
    fn exact_distance(
        &mut self,
        test: &Staying,
        modular: &Linear,
        (sign, stride): (i128, i64),
        is_aligned: bool,
    ) -> Option<Linear> {
        let Comparison { left, right, .. } = test.comparison;
        let is_pointer = self.f.type_of(left).is_pointer();
        for reading in [Reading::Unsigned, Reading::Signed].into_iter().take(if is_pointer { 1 } else { 2 }) {
            let guess = self.reread(modular, reading, test.width)?;
            if (is_aligned || guess.divided(stride).is_some()) && self.fits(&guess, Reading::Unsigned, test.width) {
                return Some(guess);
            }
            let Some(gap) = self.gap(left, right, reading).and_then(|gap| gap.times(sign)) else { continue };
            let distance = gap.plus_times(&Linear::of(Atom::Iteration), stride.into())?;
            if distance.factor_of(Atom::Iteration) != 0 {
                continue;
            }
            // Neither side wraps, so two that never met would end as poison, on which the loop would branch. But a side
            // that is only assumed not to wrap goes round, and may meet the other in a later lap.
            let must_meet = self.assumptions().is_empty() && self.depends_on_only_test(false);
            let is_whole = is_aligned || distance.divided(stride).is_some();
            if must_meet || (is_whole && self.is_non_negative(&distance)) {
                return Some(distance);
            }
        }
        None
    }

    /// How many of the lowest bits of a sum are clear.
    fn trailing_zeros(&self, sum: &Linear) -> u32 {
        let of_term = |&(atom, factor): &(Atom, i64)| {
            let Atom::Value { value, .. } = atom else { return 0 };
            factor.trailing_zeros() + self.value_facts().known_bits(value).map_or(0, |bits| bits.trailing_zeros())
        };
        sum.terms.iter().map(of_term).fold(sum.constant.trailing_zeros(), u32::min)
    }

    fn count_while_ordered(&mut self, mut test: Staying) -> Option<Count> {
        use Predicate::*;
        if matches!(test.comparison.predicate, Ugt | Uge | Sgt | Sge) {
            let comparison = test.comparison.swapped();
            test = Staying { comparison, left: test.right, right: test.left, width: test.width };
        }
        let (predicate, width) = (test.comparison.predicate, test.width);
        let (reading, margin) = (Reading::signed_if(predicate.is_signed()), i128::from(matches!(predicate, Ult | Slt)));
        let stride = test.left.stride()?.checked_sub(test.right.stride()?).filter(|&stride| stride > 0)?;
        // The test holds while `stride × iteration` is at most the room.
        let room = self.first_gap(&test, reading, stride, margin)?.and_then(|gap| gap.offset(-margin));
        let greatest = (1 << width) - 1;
        let most_room =
            room.as_ref().and_then(|room| self.upper_bound(room)).unwrap_or(greatest).min(greatest - margin);
        let most = most_room.div_euclid(stride.into()) + 1;
        self.limit_count(most);

        let travel = room.as_ref().and_then(|room| room.offset(stride.into()));
        let travel = travel.filter(|travel| self.is_non_negative(travel));
        travel.iter().for_each(|travel| self.limit_travel(travel, stride));
        (most <= greatest || self.depends_on_only_test(false)).then_some(())?;
        if most <= 0 {
            return Some(Count::exact(width, Linear::default(), 1));
        }
        if let Some(travel) = travel
            && (travel.floor_divided(stride).is_some() || self.is_at_most(&travel, greatest))
        {
            return Some(Count::exact(width, travel, stride));
        }
        if let Some(room) = room.filter(|room| self.is_non_negative(room)) {
            return Some(Count::exact(width, room, stride).plus_one());
        }
        let room = test.right.start.minus(&test.left.start)?.offset(-margin)?;
        Some(Count::modular(width, &room, stride).plus_one().only_if(predicate, test.left.start, test.right.start))
    }

    /// Fails if a side of `left < right` may wrap before the test fails. Otherwise it gives `right - left` in the first
    /// iteration, if that has an exact form.
    fn first_gap(&mut self, test: &Staying, reading: Reading, stride: i64, margin: i128) -> Option<Option<Linear>> {
        let Comparison { left, right, .. } = test.comparison;
        if let Some(gap) = self.gap(left, right, reading).filter(|gap| gap.factor_of(Atom::Iteration) == -stride) {
            return Some(gap.plus_times(&Linear::of(Atom::Iteration), stride.into()));
        }
        let rises = test.right.is_invariant();
        let (counter, limit) = if rises { (&test.left, right) } else { (&test.right, left) };
        let limit = self.exact(limit, reading).filter(Affine::is_invariant)?.start;
        let (overshoot, (least, greatest)) = (i128::from(stride) - margin, reading.limits(test.width));
        let has_room = match rises {
            true => self.is_at_most(&limit, greatest - overshoot),
            false => self.is_non_negative(&limit.offset(-least - overshoot)?),
        };
        (overshoot == 0 || has_room || self.ends_in_first_lap(stride)).then_some(())?;
        let first = self.reread(&counter.start, reading, test.width).filter(|it| self.fits(it, reading, test.width));
        Some(first.and_then(|first| if rises { limit.minus(&first) } else { first.minus(&limit) }))
    }
}
