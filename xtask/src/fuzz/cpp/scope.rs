//! What the generator may mention at a point in a program.

use std::fmt;

use fastrand::Rng;

/// An integer type of the prelude.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Int {
    pub bits: u32,
    pub is_signed: bool,
}

impl Int {
    pub fn random(rng: &mut Rng) -> Int {
        let widths = [8, 8, 16, 16, 32, 32, 32, 32, 64, 64, 64, 128];
        Int { bits: widths[rng.usize(..widths.len())], is_signed: rng.bool() }
    }

    pub fn unsigned(self) -> Int {
        Int { is_signed: false, ..self }
    }

    /// A type at least as wide whose arithmetic wraps, since C++ does not promote it to `int`.
    pub fn wrapping(self) -> Int {
        Int { bits: self.bits.max(32), is_signed: false }
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_signed { 'i' } else { 'u' }, self.bits)
    }
}

/// An array or a pointer with at least [`super::SPAN`] elements.
#[derive(Clone)]
pub struct Array {
    pub name: String,
    pub element: Int,
    /// It has two halves that pointers may be made into.
    pub is_global: bool,
}

/// The names in sight, and the statements that enclose them.
#[derive(Clone, Default)]
pub struct Scope {
    /// Integers that may be assigned to.
    pub variables: Vec<String>,
    /// Integers that may only be read.
    pub constants: Vec<String>,
    /// Loop counters, each with a bound that it stays below.
    pub counters: Vec<(String, usize)>,
    pub arrays: Vec<Array>,
    pub records: Vec<String>,
    pub vectors: Vec<String>,
    /// Expressions made earlier, to repeat.
    pub expressions: Vec<String>,
    /// Conditions made earlier, to repeat.
    pub conditions: Vec<String>,
    /// Statements that leave an enclosing one, such as `break`.
    pub exits: Vec<String>,
    pub depth: usize,
    pub is_sealed: bool,
    pub returns_record: bool,
}

impl Scope {
    /// How often the enclosing loops run a statement, at most.
    pub fn repeats(&self) -> usize {
        self.counters.iter().map(|(_, bound)| bound).product()
    }
}
