//! Linear sums of opaque values, and the code that computes them.

use planish_ir::{Builder, Flags, Int, Opcode, Type, Value};
use smallvec::{SmallVec, smallvec};

/// A sum with more terms than this is not worth following.
const MAX_TERMS: usize = 6;

/// Which number the bits of a value stand for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
pub enum Reading {
    Signed,
    Unsigned,
}

impl Reading {
    /// The signed reading if `is_signed`, and else the unsigned one.
    pub fn signed_if(is_signed: bool) -> Reading {
        if is_signed { Reading::Signed } else { Reading::Unsigned }
    }

    /// The other reading.
    pub fn other(self) -> Reading {
        Reading::signed_if(self == Reading::Unsigned)
    }

    /// The cast that keeps this reading.
    pub fn extension(self) -> Opcode {
        if self == Reading::Signed { Opcode::SExt } else { Opcode::ZExt }
    }

    /// The flag which promises that an operation does not wrap in this reading.
    pub fn no_wrap(self) -> Flags {
        if self == Reading::Signed { Flags::NSW } else { Flags::NUW }
    }

    /// The least and the greatest number of a width.
    pub fn limits(self, width: u32) -> (i128, i128) {
        if self == Reading::Signed { (-1 << (width - 1), (1 << (width - 1)) - 1) } else { (0, (1 << width) - 1) }
    }

    /// The number that a constant of up to 64 bits stands for.
    pub fn of(self, int: Int) -> i128 {
        if self == Reading::Signed { int.signed() } else { int.unsigned() as i128 }
    }
}

/// A number that is not looked into.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Atom {
    /// How often the back edge has been taken. Only the prover's sums have it.
    Iteration,
    /// An integer, or the address of a pointer.
    Value { value: Value, reading: Reading, width: u8 },
}

/// A constant plus multiples of values that a loop does not change. Arithmetic fails where the sum grows too large.
#[derive(Default, Debug)]
pub struct Linear {
    pub(crate) constant: i128,
    /// In the order in which they were met, each atom once and no factor zero.
    pub(crate) terms: SmallVec<[(Atom, i64); 2]>,
}

impl Clone for Linear {
    /// The derived one copies term by term, and is several times as slow.
    fn clone(&self) -> Linear {
        Linear { constant: self.constant, terms: SmallVec::from_slice(&self.terms) }
    }
}

impl PartialEq for Linear {
    fn eq(&self, other: &Linear) -> bool {
        (self.constant, self.terms.len()) == (other.constant, other.terms.len())
            && self.terms.iter().all(|term| other.terms.contains(term))
    }
}

impl Linear {
    /// A sum with no terms.
    pub fn constant(constant: i128) -> Linear {
        Linear { constant, terms: SmallVec::new() }
    }

    pub(crate) fn of(atom: Atom) -> Linear {
        Linear { constant: 0, terms: smallvec![(atom, 1)] }
    }

    /// The value of a sum that has no terms.
    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The part of the sum that is constant.
    pub fn constant_part(&self) -> i128 {
        self.constant
    }

    /// How many values the sum is made of.
    pub fn term_count(&self) -> usize {
        self.terms.len()
    }

    pub(crate) fn factor_of(&self, atom: Atom) -> i64 {
        self.terms.iter().find(|term| term.0 == atom).map_or(0, |term| term.1)
    }

    /// `self + factor × other`.
    pub fn plus_times(&self, other: &Linear, factor: i128) -> Option<Linear> {
        let added = match (i64::try_from(other.constant), i64::try_from(factor)) {
            (Ok(constant), Ok(factor)) => i128::from(constant) * i128::from(factor),
            _ => other.constant.checked_mul(factor)?,
        };
        let mut sum = self.offset(added)?;
        for &(atom, scale) in &other.terms {
            sum.add_term(atom, scale.checked_mul(factor.try_into().ok()?)?)?;
        }
        (sum.terms.len() <= MAX_TERMS).then_some(sum)
    }

    fn add_term(&mut self, atom: Atom, factor: i64) -> Option<()> {
        match self.terms.iter().position(|term| term.0 == atom) {
            Some(index) => match self.terms[index].1.checked_add(factor)? {
                0 => _ = self.terms.remove(index),
                sum => self.terms[index].1 = sum,
            },
            None if factor != 0 => self.terms.push((atom, factor)),
            None => {}
        }
        Some(())
    }

    /// `self + other`.
    pub fn plus(&self, other: &Linear) -> Option<Linear> {
        self.plus_times(other, 1)
    }

    /// `self - other`.
    pub fn minus(&self, other: &Linear) -> Option<Linear> {
        self.plus_times(other, -1)
    }

    /// `factor × self`.
    pub fn times(&self, factor: i128) -> Option<Linear> {
        Linear::default().plus_times(self, factor)
    }

    /// `self × other`, if one of them is constant.
    pub fn product(&self, other: &Linear) -> Option<Linear> {
        other.as_constant().map_or_else(|| other.times(self.as_constant()?), |factor| self.times(factor))
    }

    /// `self + constant`.
    pub fn offset(&self, constant: i128) -> Option<Linear> {
        Some(Linear { constant: self.constant.checked_add(constant)?, ..self.clone() })
    }

    /// The sum divided by a positive number and rounded down, if that divides every term.
    pub(crate) fn floor_divided(&self, divisor: i64) -> Option<Linear> {
        let terms = self.terms.iter().map(|&(atom, factor)| (factor % divisor == 0).then(|| (atom, factor / divisor)));
        Some(Linear { constant: self.constant.div_euclid(divisor.into()), terms: terms.collect::<Option<_>>()? })
    }

    /// The sum divided by a positive number, if that leaves no remainder.
    pub fn divided(&self, divisor: i64) -> Option<Linear> {
        self.floor_divided(divisor).filter(|_| self.constant % i128::from(divisor) == 0)
    }

    /// The sum with each atom exchanged for one that stands for the same number, or the same modulo the width in use.
    pub(crate) fn map_atoms(&self, mut map: impl FnMut(Atom) -> Atom) -> Option<Linear> {
        let mut sum = Linear::constant(self.constant);
        self.terms.iter().try_for_each(|&(atom, factor)| sum.add_term(map(atom), factor))?;
        Some(sum)
    }

    /// The normal form of the sum modulo `2^width`, in which constants and factors are signed.
    #[must_use]
    pub fn wrapped(&self, width: u32) -> Linear {
        let wrap = |number| Int::from_signed(width, number).signed();
        let mut sum = Linear::constant(wrap(self.constant));
        for &(mut atom, factor) in &self.terms {
            if let Atom::Value { reading, width: own, .. } = &mut atom
                && u32::from(*own) >= width
            {
                *reading = Reading::Unsigned;
            }
            let factor = wrap(i128::from(factor) + i128::from(sum.factor_of(atom))) as i64;
            if let Some(index) = sum.terms.iter().position(|term| term.0 == atom) {
                sum.terms.remove(index);
            }
            sum.add_term(atom, factor);
        }
        sum
    }

    /// The values that the sum is made of.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.terms.iter().filter_map(|&(atom, _)| match atom {
            Atom::Value { value, .. } => Some(value),
            Atom::Iteration => None,
        })
    }

    /// Emits code for the sum modulo the width of the integer type `ty`. A modular form must be at least that wide.
    pub fn expand(&self, b: &mut Builder<'_>, ty: Type) -> Value {
        let (m, mut sum) = (b.module, None);
        let mut form = self.wrapped(ty.int_width().expect("a sum is an integer"));
        form.terms.sort_by_key(|term| term.1 < 0);
        if form.terms.first().is_none_or(|term| term.1 < 0) {
            sum = Some(m.int_of(ty, std::mem::take(&mut form.constant)));
        }
        for &(atom, factor) in &form.terms {
            let value = atom.expand(b, ty);
            let term = scaled(b, value, factor.unsigned_abs());
            let opcode = if factor < 0 { Opcode::Sub } else { Opcode::Add };
            sum = Some(sum.map_or(term, |sum| b.binary(opcode, Flags::empty(), sum, term)));
        }
        let sum = sum.expect("there is a term or a constant");
        if form.constant == 0 { sum } else { b.binary(Opcode::Add, Flags::empty(), sum, m.int_of(ty, form.constant)) }
    }

    /// Emits code for the pointer that is derived from `base` and has this sum as its address.
    pub fn expand_pointer(&self, b: &mut Builder<'_>, base: Value) -> Value {
        let ty = b.module.index_type(b.type_of(base));
        let width = ty.int_width().expect("an index is an integer");
        let mut offset = self.clone();
        offset.terms.push((Atom::Value { value: base, reading: Reading::Unsigned, width: width as u8 }, -1));
        let offset = offset.expand(b, ty);
        if offset.is_zero() { base } else { b.gep(Flags::empty(), Type::I8, base, &[offset]) }
    }
}

fn scaled(b: &mut Builder<'_>, value: Value, factor: u64) -> Value {
    let (opcode, operand) = match factor {
        1 => return value,
        _ if factor.is_power_of_two() => (Opcode::Shl, factor.ilog2().into()),
        _ => (Opcode::Mul, factor.into()),
    };
    b.binary(opcode, Flags::empty(), value, b.module.int_of(b.type_of(value), operand))
}

impl Atom {
    fn expand(self, b: &mut Builder<'_>, ty: Type) -> Value {
        let Atom::Value { value, reading, width } = self else { unreachable!("only invariant sums are handed out") };
        let integer = b.cast(Opcode::PtrToInt, value, Type::int(width.into()));
        b.resize(reading.extension(), integer, ty)
    }
}

/// A value that is `start + step × n` after the back edge has been taken `n` times.
#[derive(Clone, PartialEq, Debug)]
pub struct Affine {
    /// The value in the first iteration. For a pointer it is the whole address.
    pub start: Linear,
    /// What each iteration adds.
    pub step: Linear,
    /// For a pointer, the invariant one that it is derived from.
    pub base: Option<Value>,
}

impl From<Linear> for Affine {
    fn from(start: Linear) -> Affine {
        Affine { start, step: Linear::default(), base: None }
    }
}

impl Affine {
    /// The step, if it is constant.
    pub fn stride(&self) -> Option<i64> {
        self.step.as_constant()?.try_into().ok()
    }

    /// Whether the value is the same in every iteration.
    pub fn is_invariant(&self) -> bool {
        self.stride() == Some(0)
    }

    /// The value after the back edge has been taken `iteration` times, if that is linear.
    pub fn at(&self, iteration: &Linear) -> Option<Linear> {
        self.start.plus(&self.step.product(iteration)?)
    }

    /// The value as a sum for the prover.
    pub(crate) fn in_any_iteration(&self) -> Option<Linear> {
        self.at(&Linear::of(Atom::Iteration))
    }

    /// `self + factor × other`, with the base of `self`.
    pub fn plus_times(&self, other: &Affine, factor: i128) -> Option<Affine> {
        let (start, step) = (self.start.plus_times(&other.start, factor)?, self.step.plus_times(&other.step, factor)?);
        Some(Affine { start, step, base: self.base })
    }

    /// The same operation on the start and on the step, as an integer.
    pub(crate) fn map(&self, mut map: impl FnMut(&Linear) -> Option<Linear>) -> Option<Affine> {
        Some(Affine { start: map(&self.start)?, step: map(&self.step)?, base: None })
    }

    /// The normal form modulo `2^width`.
    #[must_use]
    pub fn wrapped(&self, width: u32) -> Affine {
        Affine { start: self.start.wrapped(width), step: self.step.wrapped(width), base: self.base }
    }

    /// Emits code for the value of type `ty` in the first iteration.
    pub fn expand_start(&self, b: &mut Builder<'_>, ty: Type) -> Value {
        match self.base {
            Some(base) => self.start.expand_pointer(b, base),
            None => self.start.expand(b, ty),
        }
    }
}
