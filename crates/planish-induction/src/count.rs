//! How often a back edge is taken.

use planish_ir::{Builder, Flags, Int, Intrinsic, Opcode, Predicate, Type, Value};

use crate::Linear;

/// How often the back edge is taken before one exit test fails, if nothing else ends the loop first. The loop's body
/// starts once more than that, which may not fit in [`Count::width`] bits.
///
/// The count is poison only if the test is. So code that acts on it where the test may never be reached must freeze it.
#[derive(Clone, PartialEq, Debug)]
pub struct Count {
    /// A number of bits that hold the count.
    pub width: u32,
    /// The count is this, modulo `2^width`, divided by `divisor`.
    distance: Linear,
    divisor: u64,
    /// Whether the distance is right without the modulus.
    is_exact: bool,
    /// Whether the division leaves no remainder.
    is_whole: bool,
    /// Whether one is added to the quotient.
    adds_one: bool,
    /// A comparison of modular sums. Where it fails, the count is zero.
    condition: Option<(Predicate, Linear, Linear)>,
}

impl Count {
    /// An exact sum that fits in `width` bits, divided and rounded down.
    pub(crate) fn exact(width: u32, distance: Linear, divisor: i64) -> Count {
        let (distance, divisor) = distance.floor_divided(divisor).map_or((distance, divisor as u64), |sum| (sum, 1));
        Count { width, distance, divisor, is_exact: true, is_whole: false, adds_one: false, condition: None }
    }

    /// A modular sum, divided and rounded down.
    pub(crate) fn modular(width: u32, distance: &Linear, divisor: i64) -> Count {
        let distance = distance.wrapped(width);
        match distance.as_constant() {
            Some(bits) => Count::exact(width, Linear::constant(bits.rem_euclid(1 << width)), divisor),
            None => Count {
                width,
                distance,
                divisor: divisor as u64,
                is_exact: false,
                is_whole: false,
                adds_one: false,
                condition: None,
            },
        }
    }

    pub(crate) fn without_remainder(self) -> Count {
        Count { is_whole: true, ..self }
    }

    pub(crate) fn plus_one(self) -> Count {
        match self.distance.offset(1).filter(|_| self.divisor == 1) {
            Some(distance) => Count { distance, ..self },
            None => Count { adds_one: true, ..self },
        }
    }

    /// This count where a comparison of modular sums holds, and otherwise zero.
    pub(crate) fn only_if(self, predicate: Predicate, left: Linear, right: Linear) -> Count {
        let int = |sum: &Linear| sum.as_constant().map(|bits| Int::from_signed(self.width, bits));
        match int(&left).zip(int(&right)).map(|(left, right)| predicate.holds(left, right)) {
            Some(true) => self,
            Some(false) => Count::exact(self.width, Linear::default(), 1),
            None => Count { condition: Some((predicate, left, right)), ..self },
        }
    }

    /// The count as a sum that is right modulo `2^width`.
    pub fn as_modular(&self) -> Option<&Linear> {
        (self.divisor == 1 && self.condition.is_none()).then_some(&self.distance)
    }

    /// The count as an exact sum.
    pub fn as_linear(&self) -> Option<&Linear> {
        self.as_modular().filter(|_| self.is_exact)
    }

    /// `factor` times the count, as a sum that is right modulo `2^width`.
    pub fn times(&self, factor: i128, width: u32) -> Option<Linear> {
        let divisor = i128::from(self.divisor);
        let divides = divisor == 1 || (self.is_whole && factor % divisor == 0);
        let is_linear = divides && self.condition.is_none() && (self.is_exact || width <= self.width);
        is_linear.then(|| self.distance.times(factor / divisor))?
    }

    /// The count, if it is constant.
    pub fn as_constant(&self) -> Option<u64> {
        self.as_linear()?.as_constant()?.try_into().ok()
    }

    /// About how many simple instructions compute the count.
    pub fn cost(&self) -> usize {
        let division = if self.divisor.is_power_of_two() { usize::from(self.divisor > 1) } else { 3 };
        self.distance.term_count() + division + 2 * usize::from(self.condition.is_some())
    }

    /// Emits code for the count, modulo the width of the integer type `ty`.
    pub fn expand(&self, b: &mut Builder<'_>, ty: Type) -> Value {
        let (m, own) = (b.module, Type::int(self.width));
        let is_wider = ty.int_width() > Some(self.width);
        let working = if self.is_exact && is_wider { ty } else { own };
        let mut count = self.distance.expand(b, working);
        let mut apply = |opcode, operand: u64| {
            count = b.binary(opcode, Flags::empty(), count, m.int_of(working, operand.into()));
        };
        match self.divisor {
            1 => {}
            divisor if divisor.is_power_of_two() => apply(Opcode::LShr, divisor.ilog2().into()),
            divisor => apply(Opcode::UDiv, divisor),
        }
        if self.adds_one {
            apply(Opcode::Add, 1);
        }
        if let Some((predicate, left, right)) = &self.condition {
            let (left, right) = (left.expand(b, own), right.expand(b, own));
            let holds = b.compare(*predicate, left, right);
            count = b.select(holds, count, m.zero(working));
        }
        b.resize(Opcode::ZExt, count, ty)
    }

    /// Emits code for the least of some counts, at least one, in a type that holds them all. Each of several is frozen.
    pub fn expand_least(counts: &[Count], b: &mut Builder<'_>, ty: Type) -> Value {
        let mut least = None;
        for count in counts {
            let value = count.expand(b, ty);
            let value = if counts.len() > 1 && !value.is_constant() { b.freeze(value) } else { value };
            least = Some(least.map_or(value, |least| b.intrinsic(Intrinsic::UMin, &[ty], &[least, value])));
        }
        least.expect("there is a count")
    }
}
