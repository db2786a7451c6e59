//! What each operation means, following the LLVM Language Reference.

use super::formula::{Binary, Formula, Term};
use crate::syntax::{Flag, Op, Predicate};

impl Formula {
    /// The bits of `op` on `x`, whether or not it is poison. Constant expressions mean just this.
    pub(super) fn bits(&mut self, op: Op, predicate: Predicate, x: &[Term], width: u32) -> Term {
        if let Some(binary) = primitive(op) {
            return self.binary(binary, x[0], x[1]);
        }
        match op {
            Op::ICmp => self.compare(predicate, x[0], x[1]),
            Op::Select => self.choose(x[0], x[1], x[2]),
            Op::Trunc | Op::ZExt | Op::SExt => self.resize(x[0], width, op == Op::SExt),
            Op::UMin => self.pick(Predicate::Ult, x[0], x[1]),
            Op::UMax => self.pick(Predicate::Ugt, x[0], x[1]),
            Op::SMin => self.pick(Predicate::Slt, x[0], x[1]),
            Op::SMax => self.pick(Predicate::Sgt, x[0], x[1]),
            Op::UAddSat => {
                let room = self.not(x[0]);
                let added = self.pick(Predicate::Ult, x[1], room);
                self.binary(Binary::Add, x[0], added)
            }
            Op::USubSat => {
                let taken = self.pick(Predicate::Ult, x[0], x[1]);
                self.binary(Binary::Sub, x[0], taken)
            }
            Op::UCmp => self.three_way(Binary::Ult, x[0], x[1], width),
            Op::SCmp => self.three_way(Binary::Slt, x[0], x[1], width),
            Op::Abs => {
                let zero = self.number(width, 0);
                let negated = self.binary(Binary::Sub, zero, x[0]);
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
        let in_range = self.with_number(Binary::Ult, x[1], width.into());
        self.not(in_range)
    }

    /// Whether `flag` makes `op` poison, given its operands and its `result`.
    pub(super) fn violates(&mut self, flag: Flag, op: Op, x: &[Term], result: Term) -> Term {
        let signed = flag == Flag::Nsw;
        let (restored, original) = match (flag, op) {
            (Flag::NNeg, _) => return self.with_number(Binary::Slt, x[0], 0),
            (_, Op::Abs) => return self.with_number(Binary::Slt, result, 0),
            (Flag::Disjoint, _) => (self.binary(Binary::Xor, x[0], x[1]), result),
            (_, Op::UDiv | Op::SDiv) => (self.binary(Binary::Mul, result, x[1]), x[0]),
            (_, Op::LShr | Op::AShr) => (self.binary(Binary::Shl, result, x[1]), x[0]),
            (_, Op::Shl) => (self.binary(if signed { Binary::AShr } else { Binary::LShr }, result, x[1]), x[0]),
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
        let by_zero = self.with_number(Binary::Equal, x[1], 0);
        let bad_divisor = self.or(by_zero, poison[1]);
        if matches!(op, Op::UDiv | Op::URem) {
            return bad_divisor;
        }
        let minimum = self.signed_min(self.width(x[0]));
        let is_minimum = self.binary(Binary::Equal, x[0], minimum);
        let may_be_minimum = self.or(is_minimum, poison[0]);
        let by_minus_one = self.with_number(Binary::Equal, x[1], -1);
        let overflows = self.and(may_be_minimum, by_minus_one);
        self.or(bad_divisor, overflows)
    }

    pub(super) fn signed_min(&mut self, width: u32) -> Term {
        let one = self.number(width, 1);
        self.with_number(Binary::Shl, one, i64::from(width) - 1)
    }

    fn compare(&mut self, predicate: Predicate, a: Term, b: Term) -> Term {
        let (op, a, b, negated) = match predicate {
            Predicate::Eq | Predicate::Ne => (Binary::Equal, a, b, predicate == Predicate::Ne),
            Predicate::Ult | Predicate::Uge => (Binary::Ult, a, b, predicate == Predicate::Uge),
            Predicate::Ugt | Predicate::Ule => (Binary::Ult, b, a, predicate == Predicate::Ule),
            Predicate::Slt | Predicate::Sge => (Binary::Slt, a, b, predicate == Predicate::Sge),
            Predicate::Sgt | Predicate::Sle => (Binary::Slt, b, a, predicate == Predicate::Sle),
        };
        let result = self.binary(op, a, b);
        if negated { self.not(result) } else { result }
    }

    fn pick(&mut self, predicate: Predicate, a: Term, b: Term) -> Term {
        let first = self.compare(predicate, a, b);
        self.choose(first, a, b)
    }

    fn three_way(&mut self, less: Binary, a: Term, b: Term, width: u32) -> Term {
        let (below, above) = (self.binary(less, a, b), self.binary(less, b, a));
        let (below, above) = (self.resize(below, width, false), self.resize(above, width, false));
        self.binary(Binary::Sub, above, below)
    }

    fn funnel_shift(&mut self, op: Op, x: &[Term], width: u32) -> Term {
        let full = self.number(width, width.into());
        let amount = self.binary(Binary::URem, x[2], full);
        let rest = self.binary(Binary::Sub, full, amount);
        let (left, right) = if op == Op::Fshl { (amount, rest) } else { (rest, amount) };
        let (high, low) = (self.binary(Binary::Shl, x[0], left), self.binary(Binary::LShr, x[1], right));
        self.binary(Binary::Or, high, low)
    }

    /// Each of the three counts is the number of shift amounts that pass a test.
    fn count_bits(&mut self, op: Op, x: Term, width: u32) -> Term {
        let mut count = self.number(width, 0);
        for amount in 0..i64::from(width) {
            let shifted = self.with_number(if op == Op::Cttz { Binary::Shl } else { Binary::LShr }, x, amount);
            let counted = match op {
                Op::CtPop => self.resize(shifted, 1, false),
                _ => self.with_number(Binary::Equal, shifted, 0),
            };
            let step = self.resize(counted, width, false);
            count = self.binary(Binary::Add, count, step);
        }
        count
    }
}

fn primitive(op: Op) -> Option<Binary> {
    Some(match op {
        Op::Add => Binary::Add,
        Op::Sub => Binary::Sub,
        Op::Mul => Binary::Mul,
        Op::UDiv => Binary::UDiv,
        Op::SDiv => Binary::SDiv,
        Op::URem => Binary::URem,
        Op::SRem => Binary::SRem,
        Op::Shl => Binary::Shl,
        Op::LShr => Binary::LShr,
        Op::AShr => Binary::AShr,
        Op::And => Binary::And,
        Op::Or => Binary::Or,
        Op::Xor => Binary::Xor,
        _ => return None,
    })
}
