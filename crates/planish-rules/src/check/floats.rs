//! Floats, as the bits of IEEE 754's binary formats. Only rounding is left to the solver.

use super::formula::{Formula, Node, Term};
use crate::syntax::{Flag, Op, Predicate};

/// The widths of `half`, `float` and `double`.
pub const FLOAT_WIDTHS: [u32; 3] = [16, 32, 64];

/// A float of 8 bits is no type of LLVM's, but the solver may finish with it where it gives up on `half`.
pub(super) fn is_float_width(width: u32) -> bool {
    width == 8 || FLOAT_WIDTHS.contains(&width)
}

/// The widths of a float's fields.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub exponent: u32,
    pub fraction: u32,
}

impl Format {
    pub fn of(width: u32) -> Format {
        let exponent = [4, 5, 8, 11][(width / 8).ilog2() as usize];
        Format { exponent, fraction: width - 1 - exponent }
    }

    pub fn width(self) -> u32 {
        1 + self.exponent + self.fraction
    }

    fn infinity(self) -> i64 {
        ((1 << self.exponent) - 1) << self.fraction
    }

    /// The bits of zero or of a normal number that the format holds, given those of an `f64`.
    pub fn encode(self, bits: u64) -> i64 {
        let (double, magnitude) = (Format::of(64), bits << 1 >> 1);
        let bias = |format: Format| (1 << (format.exponent - 1)) - 1;
        let rebiased = magnitude.saturating_sub((bias(double) - bias(self)) << double.fraction);
        (bits >> 63 << (self.width() - 1) | rebiased >> (double.fraction - self.fraction)) as i64
    }
}

impl Formula {
    pub(super) fn float_bits(&mut self, op: Op, x: &[Term], width: u32) -> Term {
        match op {
            Op::FAbs => self.magnitude(x[0]),
            Op::FNeg => {
                let sign = self.signed_min(width);
                self.binary(Op::Xor, x[0], sign)
            }
            // IEEE 754 defines subtraction, and the signs of products and quotients, in these ways.
            Op::FSub => {
                let negated = self.float_bits(Op::FNeg, &x[1..], width);
                self.rounded(Op::FAdd, &[x[0], negated], width)
            }
            Op::FMul | Op::FDiv => {
                let (magnitudes, signs) = ([x[0], x[1]].map(|it| self.magnitude(it)), self.binary(Op::Xor, x[0], x[1]));
                let (magnitude, is_negative) =
                    (self.rounded(op, &magnitudes, width), self.with_number(Predicate::Slt, signs, 0));
                let negated = self.float_bits(Op::FNeg, &[magnitude], width);
                self.choose(is_negative, negated, magnitude)
            }
            _ => self.rounded(op, x, width),
        }
    }

    fn rounded(&mut self, op: Op, x: &[Term], width: u32) -> Term {
        self.term(Node::Rounded(op, [0, 1, 2].map(|index| x[index.min(x.len() - 1)])), width)
    }

    fn magnitude(&mut self, x: Term) -> Term {
        let below_sign = self.resize(x, self.width(x) - 1, false);
        self.resize(below_sign, self.width(x), false)
    }

    pub(super) fn is_nan(&mut self, x: Term) -> Term {
        let (magnitude, infinity) =
            (self.magnitude(x), self.number(self.width(x), Format::of(self.width(x)).infinity()));
        self.binary(Predicate::Ult, infinity, magnitude)
    }

    pub(super) fn is_zero_float(&mut self, x: Term) -> Term {
        let magnitude = self.magnitude(x);
        self.with_number(Predicate::Eq, magnitude, 0)
    }

    /// A signed integer that is ordered as the float is.
    fn rank(&mut self, x: Term) -> Term {
        let (is_negative, magnitude) = (self.with_number(Predicate::Slt, x, 0), self.magnitude(x));
        let negated = self.with_number(Op::Mul, magnitude, -1);
        self.choose(is_negative, negated, magnitude)
    }

    pub(super) fn compare_floats(&mut self, predicate: Predicate, a: Term, b: Term) -> Term {
        let relations = predicate.relations().expect("floats are compared");
        let [if_equal, if_greater, if_less, if_unordered] = [1, 2, 4, 8].map(|one| self.truth(relations & one != 0));
        let (x, y, nans) = (self.rank(a), self.rank(b), [self.is_nan(a), self.is_nan(b)]);
        let (is_equal, is_less) = (self.binary(Predicate::Eq, x, y), self.binary(Predicate::Slt, x, y));
        let if_unequal = self.choose(is_less, if_less, if_greater);
        let (if_ordered, is_unordered) = (self.choose(is_equal, if_equal, if_unequal), self.or(nans[0], nans[1]));
        self.choose(is_unordered, if_unordered, if_ordered)
    }

    /// Whether `nnan` or `ninf` makes `op` poison.
    pub(super) fn breaks_fast_math(&mut self, flag: Flag, op: Op, x: &[Term], result: Term) -> Term {
        let mut any = self.truth(false);
        for &float in x.iter().chain(op.gives_float().then_some(&result)) {
            let (magnitude, infinity) = (self.magnitude(float), Format::of(self.width(float)).infinity());
            let breaks = match flag {
                Flag::NNan => self.is_nan(float),
                _ => self.with_number(Predicate::Eq, magnitude, infinity),
            };
            any = self.or(any, breaks);
        }
        any
    }
}
