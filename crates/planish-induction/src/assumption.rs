//! Taking it that counters behave, for a caller that will test this at run time: that narrow ones do not wrap, that
//! they do not step over their ends, and that a variable step is one.

use planish_ir::Value;

use crate::{Affine, Induction, Linear, Reading};

/// The widths of the counters that are trusted. Narrower ones are usually meant to wrap.
const WIDTHS: std::ops::RangeInclusive<u32> = 16..=32;
/// A start that is nearer to zero than this can be tested in 64 bits.
const MAX_START: i128 = 1 << 62;

/// That `start + stride × iteration` stays within limits. The stride fits in 32 bits, and the start in 63.
#[derive(Clone, PartialEq, Debug)]
pub struct Assumption {
    /// An exact sum.
    pub start: Linear,
    /// What each iteration adds.
    pub stride: i64,
    /// The least and the greatest value.
    pub limits: (i128, i128),
}

/// That a counter meets its end, since the distance to it is a whole number of strides.
#[derive(Clone, PartialEq, Debug)]
pub struct WholeStrides {
    /// A sum modulo `2^width`.
    pub distance: Linear,
    /// The bits of the counter.
    pub width: u32,
    /// The size of each step.
    pub stride: i64,
}

impl Induction<'_> {
    /// Makes a new analysis assume that a counter does not wrap wherever that would let it be extended. Its results
    /// then hold only for as many iterations as all its [assumptions](Self::assumptions) do, and only if its
    /// [distances](Self::assumed_distances) and [steps](Self::assumed_steps) are as assumed.
    #[must_use]
    pub fn assuming(self) -> Self {
        Induction { assumptions: Some(Vec::new()), ..self }
    }

    /// The distances that counts have been derived from so far.
    pub fn assumed_distances(&self) -> &[WholeStrides] {
        &self.assumed_distances
    }

    /// The variable steps that counts have been derived from so far, each with the value that it must have.
    pub fn assumed_steps(&self) -> &[(Linear, i64)] {
        &self.assumed_steps
    }

    /// A counter that rises by one, in place of one whose step is a plain variable.
    pub(crate) fn with_assumed_step(&mut self, counter: Affine) -> Affine {
        let is_variable = counter.step.constant_part() == 0 && matches!(counter.step.terms[..], [(_, 1)]);
        if self.assumptions.is_none() || !is_variable {
            return counter;
        }
        self.assumed_steps.push((counter.step, 1));
        Affine { step: Linear::constant(1), ..counter }
    }

    /// Fails if nothing may be assumed.
    pub(crate) fn assume_whole(&mut self, distance: WholeStrides) -> Option<()> {
        let may_hold = self.assumptions.is_some() && distance.distance.as_constant().is_none();
        may_hold.then(|| self.assumed_distances.push(distance))
    }

    /// What has been assumed so far.
    pub fn assumptions(&self) -> &[Assumption] {
        self.assumptions.as_deref().unwrap_or_default()
    }

    /// The exact form of a value that is about to be extended.
    pub(crate) fn extended(&mut self, value: Value, reading: Reading, depth: u32) -> Option<Affine> {
        self.evolve(value, Some(reading), depth).or_else(|| self.assume_exact(value, reading, depth))
    }

    fn assume_exact(&mut self, value: Value, reading: Reading, depth: u32) -> Option<Affine> {
        let width = self.width(value).filter(|width| self.assumptions.is_some() && WIDTHS.contains(width))?;
        let modular = self.evolve(value, None, depth)?;
        let (start, stride) = (self.reread(&modular.start, reading, width)?, modular.stride()?);
        (self.lower_bound(&start)? > -MAX_START && self.upper_bound(&start)? < MAX_START).then_some(())?;
        let assumption = Assumption { start: start.clone(), stride, limits: reading.limits(width) };
        let assumptions = self.assumptions.as_mut()?;
        if !assumptions.contains(&assumption) {
            assumptions.push(assumption);
        }
        Some(Affine { start, ..modular })
    }
}
