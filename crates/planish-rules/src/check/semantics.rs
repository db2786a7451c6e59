//! What each operation means, following the LLVM Language Reference.

use super::formula::{Formula, Term};
use crate::syntax::{Flag, Op, Predicate};

impl Formula {
    /// The bits of `op` on `x`, whether or not it is poison. Constant expressions mean just this.
    pub(super) fn bits(&mut self, op: Op, predicate: Predicate, x: &[Term], width: u32) -> Term {
        match op {
            _ if op <= Op::Xor => self.binary(op, x[0], x[1]),
            _ if op.gives_float() => self.float_bits(op, x, width),
            Op::ICmp | Op::FCmp => self.compare(predicate, x[0], x[1]),
            Op::Select => self.choose(x[0], x[1], x[2]),
            Op::Trunc | Op::ZExt | Op::SExt => self.resize(x[0], width, op == Op::SExt),
            Op::UMin => self.pick(Predicate::Ult, x[0], x[1]),
            Op::UMax => self.pick(Predicate::Ugt, x[0], x[1]),
            Op::SMin => self.pick(Predicate::Slt, x[0], x[1]),
            Op::SMax => self.pick(Predicate::Sgt, x[0], x[1]),
            Op::UAddSat => {
                let room = self.not(x[0]);
                let added = self.pick(Predicate::Ult, x[1], room);
                self.binary(Op::Add, x[0], added)
            }
            Op::USubSat => {
                let taken = self.pick(Predicate::Ult, x[0], x[1]);
                self.binary(Op::Sub, x[0], taken)
            }
            Op::UCmp => self.three_way(Predicate::Ult, x[0], x[1], width),
            Op::SCmp => self.three_way(Predicate::Slt, x[0], x[1], width),
            Op::Abs => {
                let zero = self.number(width, 0);
                let negated = self.binary(Op::Sub, zero, x[0]);
                self.pick(Predicate::Sgt, x[0], negated)
            }
            Op::Fshl | Op::Fshr => self.funnel_shift(op, x, width),
            _ => self.count_bits(op, x[0], width),
        }
    }

    /// Whether `op` makes poison of operands that are not, with no flags.
    pub(super) fn makes_poison(&mut self, op: Op, x: &[Term], width: u32) -> Term {
        if !matches!(op, Op::Shl | Op::LShr | Op::AShr) {
            return self.truth(false);
        }
        let in_range = self.with_number(Predicate::Ult, x[1], width.into());
        self.not(in_range)
    }

    /// Whether `flag` makes `op` poison, given its operands and its `result`.
    pub(super) fn violates(&mut self, flag: Flag, op: Op, x: &[Term], result: Term) -> Term {
        let signed = flag == Flag::Nsw;
        let (restored, original) = match (flag, op) {
            (Flag::NNan | Flag::NInf, _) => return self.breaks_fast_math(flag, op, x, result),
            (Flag::NNeg, _) => return self.with_number(Predicate::Slt, x[0], 0),
            (_, Op::Abs) => return self.with_number(Predicate::Slt, result, 0),
            (Flag::Disjoint, _) => (self.binary(Op::Xor, x[0], x[1]), result),
            (_, Op::UDiv | Op::SDiv) => (self.binary(Op::Mul, result, x[1]), x[0]),
            (_, Op::LShr | Op::AShr) => (self.binary(Op::Shl, result, x[1]), x[0]),
            (_, Op::Shl) => (self.binary(if signed { Op::AShr } else { Op::LShr }, result, x[1]), x[0]),
            (_, Op::Trunc) => (self.resize(result, self.width(x[0]), signed), x[0]),
            _ => {
                let width = self.width(result);
                let wide = if op == Op::Mul { 2 * width } else { width + 1 };
                let operands = [self.resize(x[0], wide, signed), self.resize(x[1], wide, signed)];
                (self.bits(op, Predicate::Eq, &operands, wide), self.resize(result, wide, signed))
            }
        };
        self.differ(restored, original)
    }

    /// Whether `op` has undefined behaviour, given its operands and whether each is poison.
    pub(super) fn is_undefined(&mut self, op: Op, x: &[Term], poison: &[Term]) -> Term {
        if !matches!(op, Op::UDiv | Op::URem | Op::SDiv | Op::SRem) {
            return self.truth(false);
        }
        let by_zero = self.with_number(Predicate::Eq, x[1], 0);
        let bad_divisor = self.or(by_zero, poison[1]);
        if matches!(op, Op::UDiv | Op::URem) {
            return bad_divisor;
        }
        let minimum = self.signed_min(self.width(x[0]));
        let is_minimum = self.binary(Predicate::Eq, x[0], minimum);
        let may_be_minimum = self.or(is_minimum, poison[0]);
        let by_minus_one = self.with_number(Predicate::Eq, x[1], -1);
        let overflows = self.and(may_be_minimum, by_minus_one);
        self.or(bad_divisor, overflows)
    }

    pub(super) fn signed_min(&mut self, width: u32) -> Term {
        let one = self.number(width, 1);
        self.with_number(Op::Shl, one, i64::from(width) - 1)
    }

    fn compare(&mut self, predicate: Predicate, a: Term, b: Term) -> Term {
        let (op, a, b, negated) = match predicate {
            Predicate::Eq | Predicate::Ne => (Predicate::Eq, a, b, predicate == Predicate::Ne),
            Predicate::Ult | Predicate::Uge => (Predicate::Ult, a, b, predicate == Predicate::Uge),
            Predicate::Ugt | Predicate::Ule => (Predicate::Ult, b, a, predicate == Predicate::Ule),
            Predicate::Slt | Predicate::Sge => (Predicate::Slt, a, b, predicate == Predicate::Sge),
            Predicate::Sgt | Predicate::Sle => (Predicate::Slt, b, a, predicate == Predicate::Sle),
            _ => return self.compare_floats(predicate, a, b),
        };
        let result = self.binary(op, a, b);
        if negated { self.not(result) } else { result }
    }

    fn pick(&mut self, predicate: Predicate, a: Term, b: Term) -> Term {
        let first = self.compare(predicate, a, b);
        self.choose(first, a, b)
    }

    fn three_way(&mut self, less: Predicate, a: Term, b: Term, width: u32) -> Term {
        let (below, above) = (self.binary(less, a, b), self.binary(less, b, a));
        let (below, above) = (self.resize(below, width, false), self.resize(above, width, false));
        self.binary(Op::Sub, above, below)
    }

    fn funnel_shift(&mut self, op: Op, x: &[Term], width: u32) -> Term {
        let full = self.number(width, width.into());
        let amount = self.binary(Op::URem, x[2], full);
        let rest = self.binary(Op::Sub, full, amount);
        let (left, right) = if op == Op::Fshl { (amount, rest) } else { (rest, amount) };
        let (high, low) = (self.binary(Op::Shl, x[0], left), self.binary(Op::LShr, x[1], right));
        self.binary(Op::Or, high, low)
    }

    /// Each of the three counts is the number of shift amounts that pass a test.
    fn count_bits(&mut self, op: Op, x: Term, width: u32) -> Term {
        let mut count = self.number(width, 0);
        for amount in 0..i64::from(width) {
            let shifted = self.with_number(if op == Op::Cttz { Op::Shl } else { Op::LShr }, x, amount);
            let counted = match op {
                Op::CtPop => self.resize(shifted, 1, false),
                _ => self.with_number(Predicate::Eq, shifted, 0),
            };
            let step = self.resize(counted, width, false);
            count = self.binary(Op::Add, count, step);
        }
        count
    }
}
