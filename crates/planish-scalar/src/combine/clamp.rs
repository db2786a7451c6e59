//! A `select` that holds a value to a limit, though its condition tests an earlier step of that value's computation.
//!
//! `(x + 128) >> 8 < 0 ? 0 : (x + 128) >> 8` has become `x < -128 ? 0 : ...` by the time that its branches are a `select`.

use planish_analysis::value_facts::Range;
use planish_ir::{Flags, Int, Intrinsic, Opcode, Value};
use smallvec::SmallVec;

use super::{Outcome, Rewriter};

const MAX_STEPS: usize = 4;

/// An operation with a constant.
#[derive(Clone, Copy)]
enum Step {
    Binary(Opcode, Flags, Int),
    /// A minimum, or else a maximum, and whether it is signed.
    Limit {
        is_minimum: bool,
        is_signed: bool,
        limit: Int,
    },
}

impl Step {
    /// The signed form of the step, if that does the same to these values.
    fn signed(self, values: Range) -> Option<Step> {
        match self {
            Step::Binary(Opcode::LShr, _, by) => {
                values.is_non_negative().then_some(Step::Binary(Opcode::AShr, Flags::empty(), by))
            }
            Step::Limit { is_minimum, is_signed, limit } => {
                let is_same = is_signed || (values.is_non_negative() && !limit.is_negative());
                is_same.then_some(Step::Limit { is_minimum, is_signed: true, limit })
            }
            Step::Binary(..) => Some(self),
        }
    }

    /// The results of a signed step, trusting only the `trusted` among its flags.
    fn results(self, values: Range, trusted: Flags) -> Range {
        match self {
            Step::Binary(opcode, flags, int) => values.binary(opcode, flags & trusted, Range::single(int)),
            Step::Limit { is_minimum, limit, .. } => {
                let limited = |int: Int| if (int.signed() < limit.signed()) == is_minimum { int } else { limit };
                Range::inclusive(limited(values.bounds(true).0), limited(values.bounds(true).1))
            }
        }
    }
}

impl Rewriter<'_> {
    pub(super) fn clamp(&mut self) -> Option<Outcome> {
        let is_constant_if = self.operand(1).is_constant();
        let (constant, computed) =
            (self.operand(2 - usize::from(is_constant_if)), self.operand(1 + usize::from(is_constant_if)));
        let constant = self.m.as_int(constant).filter(|int| int.width() > 1 && self.once(computed))?;
        let test =
            self.facts().comparison(self.operand(0), is_constant_if).filter(|test| !test.predicate.is_equality())?;
        let clamping = Range::satisfying(test.predicate, self.m.as_int(test.right)?)?;
        let wide = self.matching::<1>(computed, Opcode::Trunc).map_or(computed, |[wide]| wide);
        let (first, mut steps) = self.steps_from(test.left, wide)?;

        let all = self.facts().range(test.left)?;
        let (width, is_signed) = (self.facts().width(first)?, self.body.defined_by(first, Opcode::SExt).is_some());
        let [mut clamped, mut passed] =
            [all.intersect(clamping)?, all.intersect(clamping.complement()?)?].map(|it| it.resize(width, is_signed));
        for step in &mut steps {
            *step = step.signed(passed)?;
            (clamped, passed) = (step.results(clamped, Flags::empty()), step.results(passed, Flags::all()));
        }
        let are_ordered = |low: Range, limit: Int, high: Range| {
            (low.bounds(true).1.signed()..=high.bounds(true).0.signed()).contains(&limit.signed())
        };
        let limits = [constant.resize_unsigned(width), constant.resize_signed(width)];
        let (is_minimum, limit) = limits.into_iter().find_map(|limit| {
            let is_minimum = are_ordered(passed, limit, clamped);
            (is_minimum || are_ordered(clamped, limit, passed)).then_some((is_minimum, limit))
        })?;
        steps.push(Step::Limit { is_minimum, is_signed: true, limit });
        // The `select` hid the extension from the values that are clamped.
        if let Some(extension) = first.as_inst().filter(|_| first != test.left) {
            self.body.set_flags(extension, Flags::empty());
        }
        let result = steps.into_iter().fold(first, |value, step| self.take_step(value, step));
        Some(Outcome::Replace(self.resize(Opcode::SExt, result, self.ty())))
    }

    /// The steps that compute `last` from `tested` or an extension of it, if they include a shift or a limit, and which
    /// of the two they start from.
    fn steps_from(&self, tested: Value, mut last: Value) -> Option<(Value, SmallVec<[Step; MAX_STEPS + 1]>)> {
        use Intrinsic::*;
        let mut steps = SmallVec::<[Step; MAX_STEPS + 1]>::new();
        let is_extension =
            |value| [Opcode::ZExt, Opcode::SExt].iter().any(|&it| self.matching(value, it) == Some([tested]));
        while last != tested && !is_extension(last) {
            let inst = last.as_inst().filter(|_| steps.len() < MAX_STEPS)?;
            let (step, earlier) =
                match (self.body.opcode(inst), self.body.intrinsic(self.m, inst), self.body.operands(inst)) {
                    (opcode @ (Opcode::Add | Opcode::LShr | Opcode::AShr), _, &[earlier, int]) => {
                        (Step::Binary(opcode, self.body.flags(inst), self.m.as_int(int)?), earlier)
                    }
                    (_, Some(which @ (SMin | SMax | UMin | UMax)), &[_, earlier, limit]) => {
                        let (is_minimum, is_signed) = (matches!(which, SMin | UMin), matches!(which, SMin | SMax));
                        (Step::Limit { is_minimum, is_signed, limit: self.m.as_int(limit)? }, earlier)
                    }
                    _ => return None,
                };
            steps.insert(0, step);
            last = earlier;
        }
        steps.iter().any(|step| !matches!(step, Step::Binary(Opcode::Add, ..))).then_some((last, steps))
    }

    fn take_step(&mut self, value: Value, step: Step) -> Value {
        match step {
            Step::Binary(opcode, _, int) => self.binary(opcode, Flags::empty(), value, self.m.int(int)),
            Step::Limit { is_minimum, limit, .. } => {
                let (which, arguments) =
                    (if is_minimum { Intrinsic::SMin } else { Intrinsic::SMax }, [value, self.m.int(limit)]);
                self.builder().intrinsic(which, &[limit.ty()], &arguments)
            }
        }
    }
}
