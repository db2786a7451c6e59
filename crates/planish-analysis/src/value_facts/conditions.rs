//! Deciding comparisons, outright or given another condition.

use planish_ir::{Flags, Int, Opcode, Predicate, Type, Value};

use super::{Range, ValueFacts};

/// An `icmp` or `fcmp`, as a statement.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub struct Comparison {
    pub predicate: Predicate,
    pub left: Value,
    pub right: Value,
}

impl Comparison {
    /// The same statement with its sides exchanged.
    pub fn swapped(self) -> Comparison {
        Comparison { predicate: self.predicate.swapped(), left: self.right, right: self.left }
    }

    /// The predicate with which this compares `left` to `right`, if it is about those two.
    pub fn between(self, left: Value, right: Value) -> Option<Predicate> {
        let is_swapped = (self.right, self.left) == (left, right);
        ((self.left, self.right) == (left, right))
            .then_some(self.predicate)
            .or(is_swapped.then(|| self.predicate.swapped()))
    }
}

/// The outcome of `x asked y`, if it follows from `x known y`. Both are of `icmp`, or both of `fcmp`.
pub fn predicate_implies(known: Predicate, asked: Predicate) -> Option<bool> {
    let (known, asked) = (outcomes(known), outcomes(asked));
    if known & !asked == 0 { Some(true) } else { (known & asked == 0).then_some(false) }
}

/// The ways in which two values can relate that make a predicate true. For integers these are: equal, and the four
/// mixes of less and greater as unsigned and as signed.
fn outcomes(predicate: Predicate) -> u8 {
    use Predicate::*;
    match predicate {
        Eq => 0b00001,
        Ult => 0b00110,
        Ugt => 0b11000,
        Slt => 0b01010,
        Sgt => 0b10100,
        Ne | Uge | Ule | Sge | Sle => 0b11111 ^ outcomes(predicate.inverse()),
        float => float as u8,
    }
}

impl ValueFacts<'_> {
    /// The comparison that holds when `condition` is `truth`, if `condition` is one.
    #[inline]
    pub fn comparison(&self, condition: Value, truth: bool) -> Option<Comparison> {
        let inst = condition.as_inst().filter(|&inst| matches!(self.body.opcode(inst), Opcode::ICmp | Opcode::FCmp))?;
        let predicate = self.body.operation(inst).predicate();
        let (left, right) = (self.body.operand(inst, 0), self.body.operand(inst, 1));
        Some(Comparison { predicate: if truth { predicate } else { predicate.inverse() }, left, right })
    }

    /// A comparison with a constant, as a value and exactly the range of it for which the comparison holds.
    /// A constant added to the value is looked through.
    pub fn range_test(&self, Comparison { predicate, left, right }: Comparison) -> Option<(Value, Range)> {
        let range = Range::satisfying(predicate, self.m.as_splat_int(right)?)?;
        let add = self.body.defined_by(left, Opcode::Add);
        match add.and_then(|add| Some((self.body.operand(add, 0), self.m.as_splat_int(self.body.operand(add, 1))?))) {
            Some((value, added)) => Some((value, range.shifted(-added))),
            None => Some((left, range)),
        }
    }

    /// The outcome of an `icmp`, if it is sure. A constant operand should be on the right.
    pub fn compare(&self, predicate: Predicate, left: Value, right: Value) -> Option<bool> {
        if left == right {
            return predicate_implies(Predicate::Eq, predicate);
        }
        if let Some(truth) = self.path.truth(predicate, left, right) {
            return Some(truth);
        }
        if predicate.is_equality() && right.is_zero() && self.is_built_non_zero(left) {
            return Some(predicate == Predicate::Ne);
        }
        let left_range = self.range(left)?;
        let needs_right = right.is_constant() || !(predicate.is_equality() && left_range.is_full());
        let right_range = if needs_right { self.range(right)? } else { left_range };
        left_range.compare(predicate, right_range).or_else(|| match right_range.as_single() {
            Some(int) => self.compare_bits(predicate, left, int),
            None if predicate.is_equality() => self.compare_offset(predicate, left, right),
            None => {
                let signs_agree = left_range.is_non_negative() && right_range.is_non_negative();
                let flipped = signs_agree.then(|| self.path.truth(predicate.flip_signedness(), left, right)).flatten();
                flipped.or_else(|| self.compare_offset(predicate, left, right))
            }
        })
    }

    fn compare_bits(&self, predicate: Predicate, left: Value, right: Int) -> Option<bool> {
        use Opcode::*;
        let makes_gaps = |inst| matches!(self.body.opcode(inst), And | Or | Shl | Mul | PtrToInt);
        let bits =
            self.known_bits(left.as_inst().filter(|&inst| predicate.is_equality() && makes_gaps(inst))?.into())?;
        (!(bits.zeros & right | bits.ones & !right).is_zero()).then_some(predicate == Predicate::Ne)
    }

    /// Decides `x + 1 <= y` and the like from `x < y`.
    fn compare_offset(&self, predicate: Predicate, left: Value, right: Value) -> Option<bool> {
        let one_way = |asked: Predicate, left: Value, right: Value| {
            let add = self.body.defined_by(left, Opcode::Add)?;
            let (base, step) = (self.body.operand(add, 0), self.m.as_splat_int(self.body.operand(add, 1))?);
            let (less, at_most) =
                if asked.is_signed() { (Predicate::Slt, Predicate::Sle) } else { (Predicate::Ult, Predicate::Ule) };
            let holds = |predicate| self.path.truth(predicate, base, right) == Some(true);
            let cannot_wrap = || match asked.is_signed() {
                true => self.body.flags(add).contains(Flags::NSW),
                false => self.range(base).is_some_and(|range| range.bounds(false).0.unsigned() >= (-step).unsigned()),
            };
            if step.is_negative() {
                ((base == right || holds(at_most)) && cannot_wrap()).then(|| predicate_implies(less, asked))?
            } else {
                (step.is_one() && holds(less)).then(|| predicate_implies(at_most, asked))?
            }
        };
        one_way(predicate, left, right).or_else(|| one_way(predicate.swapped(), right, left))
    }

    /// The value of the condition `asked`, if it follows from the condition `known` being `truth`.
    pub fn implies(&self, known: Value, truth: bool, asked: Value) -> Option<bool> {
        if known == asked {
            return Some(truth);
        }
        if self.body.type_of(self.m, known) != self.body.type_of(self.m, asked) {
            return None;
        }
        let facts = self.deeper()?;
        if let Some(negated) = self.negated(known) {
            return facts.implies(negated, !truth, asked);
        }
        if let Some(parts) = self.parts(known, truth) {
            return parts.into_iter().find_map(|part| facts.implies(part, truth, asked));
        }
        if let Some(negated) = self.negated(asked) {
            return facts.implies(known, truth, negated).map(|outcome| !outcome);
        }
        let (known, asked) = (self.comparison(known, truth)?, self.comparison(asked, true)?);
        if let Some(predicate) = known.between(asked.left, asked.right) {
            return predicate_implies(predicate, asked.predicate);
        }
        let ((tested, allowed), (value, wanted)) = (self.range_test(known)?, self.range_test(asked)?);
        let is_decided = tested == value && (wanted.includes(allowed) || !wanted.overlaps(allowed));
        is_decided.then(|| wanted.overlaps(allowed))
    }

    /// The operand of a `not`.
    #[inline]
    pub fn negated(&self, value: Value) -> Option<Value> {
        let xor = self.body.defined_by(value, Opcode::Xor)?;
        self.m.as_splat_int(self.body.operand(xor, 1))?.is_all_ones().then(|| self.body.operand(xor, 0))
    }

    /// The two conditions that are both `truth` when `condition` is: those of an "and" if true, of an "or" if false.
    #[inline]
    pub fn parts(&self, condition: Value, truth: bool) -> Option<[Value; 2]> {
        let inst = condition.as_inst().filter(|&inst| self.m.scalar_type(self.body.ty(inst)) == Type::I1)?;
        let is_lanewise = |first| self.body.type_of(self.m, first) == self.body.ty(inst);
        let is_true = |value| self.m.as_splat_int(value).is_some_and(Int::is_one);
        match (self.body.opcode(inst), self.body.operands(inst), truth) {
            (Opcode::And, &[a, b], true) | (Opcode::Or, &[a, b], false) => Some([a, b]),
            (Opcode::Select, &[a, b, no], true) if no.is_zero() && is_lanewise(a) => Some([a, b]),
            (Opcode::Select, &[a, yes, b], false) if is_true(yes) && is_lanewise(a) => Some([a, b]),
            _ => None,
        }
    }
}
