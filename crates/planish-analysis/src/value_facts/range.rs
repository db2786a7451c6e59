//! Intervals of integers that may wrap around.

use planish_ir::{Flags, Int, Intrinsic, Opcode, Predicate};

use crate::fold::{int_binary, int_intrinsic, overflows};

/// The integers met when counting up from a first one to a last, perhaps past the largest. Never empty.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Range {
    first: u128,
    /// One less than the number of values.
    span: u128,
    width: u32,
}

impl Range {
    /// Every integer of this width.
    #[inline]
    pub fn full(width: u32) -> Range {
        Range { first: 0, span: Int::all_ones(width).unsigned(), width }
    }

    /// One integer.
    #[inline]
    pub fn single(int: Int) -> Range {
        Range { first: int.unsigned(), span: 0, width: int.width() }
    }

    /// From `first` to `last`, both included.
    #[inline]
    pub fn inclusive(first: Int, last: Int) -> Range {
        let (span, width) = (last - first, first.width());
        Range { first: if span.is_all_ones() { 0 } else { first.unsigned() }, span: span.unsigned(), width }
    }

    /// The values `x` for which `x predicate int` holds, if there are any.
    pub fn satisfying(predicate: Predicate, int: Int) -> Option<Range> {
        Range::allowed_by(predicate, Range::single(int))
    }

    /// The values `x` for which `x predicate y` holds for some `y` in `other`, if there are any.
    pub fn allowed_by(predicate: Predicate, other: Range) -> Option<Range> {
        use Predicate::*;
        let (signed, one) = (predicate.is_signed(), Int::one(other.width));
        let ((lowest, highest), (min, max)) = (Range::full(other.width).bounds(signed), other.bounds(signed));
        match predicate {
            Eq => Some(other),
            Ult | Slt => (max != lowest).then(|| Range::inclusive(lowest, max - one)),
            Ule | Sle => Some(Range::inclusive(lowest, max)),
            Ugt | Sgt => (min != highest).then(|| Range::inclusive(min + one, highest)),
            Uge | Sge => Some(Range::inclusive(min, highest)),
            _ if other.span == 0 => other.complement(),
            _ => Some(Range::full(other.width)),
        }
    }

    /// The width of the integers.
    #[inline]
    pub fn width(self) -> u32 {
        self.width
    }

    /// Where counting starts.
    #[inline]
    pub fn first(self) -> Int {
        Int::new(self.width, self.first)
    }

    /// Where counting ends.
    #[inline]
    pub fn last(self) -> Int {
        Int::new(self.width, self.first.wrapping_add(self.span))
    }

    /// One less than the number of values.
    #[inline]
    pub fn span(self) -> u128 {
        self.span
    }

    /// Whether it says nothing.
    #[inline]
    pub fn is_full(self) -> bool {
        Int::new(self.width, self.span).is_all_ones()
    }

    /// The only value, if there is just one.
    #[inline]
    pub fn as_single(self) -> Option<Int> {
        (self.span == 0).then(|| self.first())
    }

    /// Whether `int` is one of the values.
    #[inline]
    pub fn contains(self, int: Int) -> bool {
        (int - self.first()).unsigned() <= self.span
    }

    /// Whether every value of `other` is one of these.
    pub fn includes(self, other: Range) -> bool {
        self.is_full()
            || (other.span <= self.span && (other.first() - self.first()).unsigned() <= self.span - other.span)
    }

    /// Whether some value is in both.
    pub fn overlaps(self, other: Range) -> bool {
        self.contains(other.first()) || other.contains(self.first())
    }

    /// The smallest and the largest value, read as signed or unsigned.
    #[inline]
    pub fn bounds(self, signed: bool) -> (Int, Int) {
        let lowest = if signed { Int::signed_min(self.width) } else { Int::zero(self.width) };
        let wraps = self.first() != lowest && self.contains(lowest);
        if wraps { (lowest, !lowest) } else { (self.first(), self.last()) }
    }

    /// Whether no value has its sign bit set.
    pub fn is_non_negative(self) -> bool {
        !self.bounds(true).0.is_negative()
    }

    /// All other values, if there are any.
    pub fn complement(self) -> Option<Range> {
        let one = Int::one(self.width);
        (!self.is_full()).then(|| Range::inclusive(self.last() + one, self.first() - one))
    }

    /// A smallest range with the values that are in both, if there are any.
    pub fn intersect(self, other: Range) -> Option<Range> {
        let (narrow, wide) = if self.span <= other.span { (self, other) } else { (other, self) };
        match (self.contains(other.first()), other.contains(self.first())) {
            (false, false) => None,
            (true, true) => Some(narrow),
            _ if wide.includes(narrow) => Some(narrow),
            (true, false) => Some(Range::inclusive(other.first(), self.last())),
            (false, true) => Some(Range::inclusive(self.first(), other.last())),
        }
    }

    /// A smallest range with the values of both.
    pub fn union(self, other: Range) -> Range {
        let joined = [Range::inclusive(self.first(), other.last()), Range::inclusive(other.first(), self.last())];
        let covering = [self, other].into_iter().chain(joined).filter(|it| it.includes(self) && it.includes(other));
        covering.min_by_key(|range| range.span).unwrap_or(Range::full(self.width))
    }

    /// The range with just the values of both, if there is one.
    pub fn exact_union(self, other: Range) -> Option<Range> {
        let one = Int::one(self.width);
        let touch = self.last() + one == other.first() || other.last() + one == self.first();
        (touch || self.overlaps(other)).then(|| self.union(other))
    }

    /// The outcome of `x predicate y`, if it is the same for all `x` in this range and `y` in `other`.
    pub fn compare(self, predicate: Predicate, other: Range) -> Option<bool> {
        if predicate.is_equality() {
            let is_same = self.span == 0 && self == other;
            return (is_same || !self.overlaps(other)).then_some(is_same == (predicate == Predicate::Eq));
        }
        let ((min, max), (other_min, other_max)) =
            (self.bounds(predicate.is_signed()), other.bounds(predicate.is_signed()));
        let (at_one_extreme, at_the_other) = (predicate.holds(min, other_max), predicate.holds(max, other_min));
        (at_one_extreme == at_the_other).then_some(at_one_extreme)
    }

    /// Each value plus `int`.
    #[inline]
    pub fn shifted(self, int: Int) -> Range {
        Range::inclusive(self.first() + int, self.last() + int)
    }

    /// The values truncated, or extended as signed or unsigned.
    pub fn resize(self, width: u32, signed: bool) -> Range {
        if width <= self.width {
            return Range::with_span(self.first().resize_unsigned(width), Some(self.span));
        }
        let extend = |int: Int| if signed { int.resize_signed(width) } else { int.resize_unsigned(width) };
        let (min, max) = self.bounds(signed);
        Range::inclusive(extend(min), extend(max))
    }

    fn with_span(first: Int, span: Option<u128>) -> Range {
        let full = Range::full(first.width());
        span.filter(|&span| span < full.span).map_or(full, |span| Range { first: first.unsigned(), span, ..full })
    }

    fn up_to(last: Int) -> Range {
        Range::inclusive(Int::zero(last.width()), last)
    }

    /// Whether an `add`, `sub` or `mul` of values of the two ranges can wrap.
    pub fn may_overflow(self, opcode: Opcode, signed: bool, other: Range) -> bool {
        self.corners(other, signed).into_iter().any(|(left, right)| overflows(opcode, signed, left, right))
    }

    fn corners(self, other: Range, signed: bool) -> [(Int, Int); 4] {
        let ((a, b), (c, d)) = (self.bounds(signed), other.bounds(signed));
        [(a, c), (a, d), (b, c), (b, d)]
    }

    /// The results of an integer instruction on values of the two ranges, leaving out those that are poison.
    pub fn binary(self, opcode: Opcode, flags: Flags, other: Range) -> Range {
        let full = Range::full(self.width);
        let is_sum = matches!(opcode, Opcode::Add | Opcode::Sub);
        if self.is_full() && (other.is_full() || (is_sum && flags.is_empty())) {
            return full;
        }
        let ((min, max), (other_min, other_max)) = (self.bounds(false), other.bounds(false));
        let result = match opcode {
            Opcode::Add | Opcode::Sub => {
                let first =
                    if opcode == Opcode::Add { self.first() + other.first() } else { self.first() - other.last() };
                let wrapping = Range::with_span(first, self.span.checked_add(other.span));
                let promises = [(Flags::NUW, false), (Flags::NSW, true)].into_iter().filter(|it| flags.contains(it.0));
                promises.map(|(_, signed)| self.saturating(opcode, signed, other)).try_fold(wrapping, Range::intersect)
            }
            Opcode::Mul => [false, true]
                .into_iter()
                .find(|&signed| !self.may_overflow(opcode, signed, other))
                .and_then(|signed| self.between_corners(opcode, signed, other))
                .or_else(|| {
                    let keeps_sign = flags.contains(Flags::NSW) && self.is_non_negative() && other.is_non_negative();
                    keeps_sign.then(|| Range::up_to(Int::signed_max(self.width)))
                }),
            Opcode::UDiv if other_min.is_zero() => Some(Range::up_to(max)),
            Opcode::UDiv => self.between_corners(opcode, false, other),
            Opcode::SDiv if other.bounds(true).0.signed() > 0 => self.between_corners(opcode, true, other),
            Opcode::URem => Some(Range::up_to(smaller(max, other_max - Int::one(self.width)))),
            Opcode::SRem if other.is_non_negative() && !other_max.is_zero() => {
                let limit = other_max - Int::one(self.width);
                Some(if self.is_non_negative() { Range::up_to(limit) } else { Range::inclusive(-limit, limit) })
            }
            Opcode::And => Some(Range::up_to(smaller(max, other_max))),
            Opcode::Or if flags.contains(Flags::DISJOINT) => Some(self.binary(Opcode::Add, Flags::NUW, other)),
            Opcode::Or | Opcode::Xor => {
                let last = Int::all_ones(self.width).shift_right_unsigned((max | other_max).leading_zeros());
                let first = if opcode == Opcode::Or { !smaller(!min, !other_min) } else { Int::zero(self.width) };
                Some(Range::inclusive(first, last))
            }
            Opcode::Shl | Opcode::LShr | Opcode::AShr => self.shift(opcode, flags, other),
            _ => None,
        };
        result.unwrap_or(full)
    }

    fn shift(self, opcode: Opcode, flags: Flags, amount: Range) -> Option<Range> {
        let amount = amount.intersect(Range::up_to(Int::new(self.width, (self.width - 1).into())))?;
        if opcode != Opcode::Shl {
            return self.between_corners(opcode, opcode == Opcode::AShr, amount);
        }
        let factor = Range::single(Int::one(self.width)).between_corners(opcode, false, amount)?;
        Some(self.binary(Opcode::Mul, flags, factor))
    }

    /// For an operation that is monotonic in each operand and does not wrap.
    fn between_corners(self, opcode: Opcode, signed: bool, other: Range) -> Option<Range> {
        let bias = if signed { Int::signed_min(self.width) } else { Int::zero(self.width) };
        let (mut min, mut max) = (u128::MAX, 0);
        for (left, right) in self.corners(other, signed) {
            let result = (int_binary(opcode, left, right)? ^ bias).unsigned();
            (min, max) = (min.min(result), max.max(result));
        }
        Some(Range::inclusive(Int::new(self.width, min) ^ bias, Int::new(self.width, max) ^ bias))
    }

    /// The sums or differences, with those that would wrap held at the limits.
    pub(super) fn saturating(self, opcode: Opcode, signed: bool, other: Range) -> Range {
        use planish_ir::Intrinsic::{SAddSat, SSubSat, UAddSat, USubSat};
        let ((min, max), (low, high)) = (self.bounds(signed), other.bounds(signed));
        let (intrinsic, low, high) = match opcode {
            Opcode::Add => (if signed { SAddSat } else { UAddSat }, low, high),
            _ => (if signed { SSubSat } else { USubSat }, high, low),
        };
        let apply = |left, right| crate::fold::int_intrinsic(intrinsic, self.width, &[left, right]).expect("it folds");
        Range::inclusive(apply(min, low), apply(max, high))
    }

    /// The results of `umin`, `umax`, `smin` or `smax`.
    pub fn extreme(self, which: Intrinsic, other: Range) -> Option<Range> {
        let signed = matches!(which, Intrinsic::SMin | Intrinsic::SMax);
        let (left, right) = (self.bounds(signed), other.bounds(signed));
        let pick = |left: Int, right| int_intrinsic(which, left.width(), &[left, right]);
        Some(Range::inclusive(pick(left.0, right.0)?, pick(left.1, right.1)?))
    }
}

fn smaller(left: Int, right: Int) -> Int {
    std::cmp::min_by_key(left, right, |int| int.unsigned())
}
