//! "And" and "or" of two conditions, whether bitwise or spelled as a `select`.

use planish_analysis::value_facts::{Comparison, Range, predicate_implies};
use planish_ir::{Flags, Int, Opcode, Predicate, Value};

use super::{Outcome, Rewriter};

/// One condition that can stand for two.
enum Joined {
    Existing(Value),
    Constant(bool),
    Compare(Comparison),
    /// The value, less the bits of the second field, lies in the range.
    InRange(Value, Int, Range),
}

impl Rewriter<'_> {
    /// `neutral` is true for "and" and false for "or". Both are treated as the statement that each part is `neutral`.
    pub(super) fn join_conditions(&mut self, neutral: bool) -> Option<Outcome> {
        let [first, second] = self.facts().parts(self.inst.into(), neutral)?;
        let is_select = self.operation().opcode == Opcode::Select;
        let opcode = if neutral { Opcode::And } else { Opcode::Or };
        if let Some(joined) = self.join(first, second, neutral, is_select) {
            return Some(Outcome::Replace(self.build_joined(joined, neutral)));
        }
        if is_select {
            let is_safe = self.facts().poison_implies(second, first);
            return is_safe.then(|| self.turn_into_plain(opcode, Flags::empty(), &[first, second]))?;
        }
        let regrouped = |(pair, other): (Value, Value)| {
            let [a, b] = self.matching(pair, opcode).filter(|_| self.once(pair))?;
            [(a, b), (b, a)].into_iter().find_map(|(kept, part)| Some((kept, self.join(part, other, neutral, false)?)))
        };
        let (kept, joined) = [(first, second), (second, first)].into_iter().find_map(regrouped)?;
        let joined = self.build_joined(joined, neutral);
        self.turn_into_plain(opcode, Flags::empty(), &[kept, joined])
    }

    /// With `is_guarded`, poison in `second` must not show unless `first` is neutral.
    fn join(&self, first: Value, second: Value, neutral: bool, is_guarded: bool) -> Option<Joined> {
        let facts = self.facts();
        for (known, other) in [(first, second), (second, first)] {
            match facts.implies(known, neutral, other) {
                Some(truth) if truth != neutral => return Some(Joined::Constant(!neutral)),
                Some(_) if known == first || !is_guarded || facts.poison_implies(second, first) => {
                    return Some(Joined::Existing(known));
                }
                _ => {}
            }
        }
        let (a, b) = (facts.comparison(first, neutral)?, facts.comparison(second, neutral)?);
        if let Some(other) = b.between(a.left, a.right) {
            return conjunction(a.predicate, other).map(|predicate| Joined::Compare(Comparison { predicate, ..a }));
        }
        let ((value, a), (same, b)) = (facts.range_test(a)?, facts.range_test(b)?);
        let (outside_a, outside_b) = (a.complement().filter(|_| value == same)?, b.complement()?);
        if let Some(outside) = outside_a.exact_union(outside_b) {
            let no_bits = Int::zero(a.width());
            return Some(
                outside.complement().map_or(Joined::Constant(!neutral), |it| Joined::InRange(value, no_bits, it)),
            );
        }
        // Two ranges that differ in one bit, such as the letters of either case.
        let bit = outside_a.first() ^ outside_b.first();
        let is_twin = bit.exact_log2().is_some()
            && outside_a.last() ^ outside_b.last() == bit
            && outside_a.span() == outside_b.span();
        let is_plain = |range: Range| {
            range.span() < bit.unsigned()
                && (range.first() & bit) == (range.last() & bit)
                && range.bounds(false).0 == range.first()
        };
        let lower = if (outside_a.first() & bit).is_zero() { outside_a } else { outside_b };
        (is_twin && is_plain(outside_a) && is_plain(outside_b) && self.once(first) && self.once(second))
            .then(|| Some(Joined::InRange(value, bit, lower.complement()?)))?
    }

    /// The value that is `neutral` just when `joined` holds.
    fn build_joined(&mut self, joined: Joined, neutral: bool) -> Value {
        let Comparison { predicate, left, right } = match joined {
            Joined::Existing(value) => return value,
            Joined::Constant(truth) => return self.m.splat(self.ty(), Value::bool(truth)),
            Joined::Compare(comparison) => comparison,
            Joined::InRange(value, ignored, range) => {
                let masked = if ignored.is_zero() {
                    value
                } else {
                    self.binary(Opcode::And, Flags::empty(), value, self.constant(!ignored))
                };
                self.range_comparison(masked, range)
            }
        };
        self.builder().compare(if neutral { predicate } else { predicate.inverse() }, left, right)
    }

    /// A comparison that holds when `value` is in `range`, which is not full.
    fn range_comparison(&mut self, value: Value, range: Range) -> Comparison {
        use Predicate::*;
        let (before, after) = (range.first() - Int::one(range.width()), range.last() + Int::one(range.width()));
        let direct = [(Eq, range.first()), (Ne, after), (Ult, after), (Ugt, before), (Slt, after), (Sgt, before)];
        let (predicate, left, int) =
            match direct.into_iter().find(|&(it, int)| Range::satisfying(it, int) == Some(range)) {
                Some((predicate, int)) => (predicate, value, int),
                None => (
                    Ult,
                    self.binary(Opcode::Add, Flags::empty(), value, self.constant(-range.first())),
                    after - range.first(),
                ),
            };
        Comparison { predicate, left, right: self.constant(int) }
    }
}

/// The predicate that holds when both do, where neither implies nor excludes the other.
fn conjunction(first: Predicate, second: Predicate) -> Option<Predicate> {
    if first.is_float() {
        return Some(Predicate::FLOAT[first as usize & second as usize]);
    }
    let follows = |from, to| predicate_implies(from, to) == Some(true);
    let mixes_signs = (first.is_signed() && second.is_unsigned()) || (first.is_unsigned() && second.is_signed());
    Predicate::INT.iter().copied().find(|&both| !mixes_signs && follows(both, first) && follows(both, second))
}
