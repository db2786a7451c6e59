//! Words: the pieces of at most 64 bits that values are made of.

use planish_codegen::{Operand, Register, RegisterClass};
use smallvec::{SmallVec, smallvec};

/// The prefix of the registers of each class.
pub(crate) const CLASS_NAMES: [&str; 5] = ["p", "rs", "r", "rd", "rq"];
/// The PTX type of each class. Floats share the classes of integers.
pub(crate) const CLASS_TYPES: [&str; 5] = ["pred", "b16", "b32", "b64", "b128"];

/// The size of the registers that hold words of a width.
pub(super) fn size_of(width: u32) -> u32 {
    if width == 1 { 1 } else { width.next_power_of_two().max(16) }
}

pub(super) fn class_of(width: u32) -> RegisterClass {
    RegisterClass(size_of(width).ilog2().saturating_sub(3) as u8)
}

pub(super) type Words = SmallVec<[Word; 1]>;

/// What a register holds above the bits of its word.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Fill {
    Junk,
    Zero,
    Sign,
}

impl Fill {
    pub fn of(signed: bool) -> Fill {
        if signed { Fill::Sign } else { Fill::Zero }
    }

    /// The letter of the integer types that extend so.
    pub fn letter(self) -> char {
        if self == Fill::Sign { 's' } else { 'u' }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Source {
    Register(Register),
    /// With zeros above the word's bits.
    Constant(u64),
}

/// The low `width` bits of a register or constant.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Word {
    pub source: Source,
    pub width: u32,
    pub fill: Fill,
    /// The wider register that it was cut from, and at which bit. Joining the pieces again then costs nothing.
    pub origin: Option<(Register, u8)>,
}

impl Word {
    pub fn constant(width: u32, bits: u64) -> Word {
        Word { source: Source::Constant(bits & mask(width)), width, fill: Fill::Zero, origin: None }
    }

    pub fn truth(truth: bool) -> Word {
        Word::constant(1, truth.into())
    }

    pub fn in_register(register: Register, width: u32) -> Word {
        Word { source: Source::Register(register), width, fill: Fill::Junk, origin: None }
    }

    /// The size of its register.
    pub fn size(self) -> u32 {
        size_of(self.width)
    }

    pub fn as_constant(self) -> Option<u64> {
        if let Source::Constant(bits) = self.source { Some(bits) } else { None }
    }

    pub fn as_signed(self) -> Option<i64> {
        self.as_constant().map(|bits| sign_extend(bits, self.width))
    }

    pub fn as_register(self) -> Option<Register> {
        if let Source::Register(register) = self.source { Some(register) } else { None }
    }

    pub fn is_zero(self) -> bool {
        self.as_constant() == Some(0)
    }

    /// Another number of the same register's bits.
    pub fn with_width(self, width: u32, fill: Fill) -> Word {
        debug_assert_eq!(self.size(), size_of(width));
        Word { width, fill, origin: self.origin.filter(|_| width <= self.width), ..self }
    }

    /// The operand that writes a word which [`fresh`](super::Selector::fresh) has made.
    pub fn def(self) -> Operand {
        Operand::Def(self.as_register().expect("only registers are written"))
    }
}

pub(super) fn mask(width: u32) -> u64 {
    !u64::MAX.unbounded_shl(width)
}

pub(super) fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

impl From<Word> for Operand {
    fn from(word: Word) -> Operand {
        match word.source {
            Source::Register(register) => Operand::Use(register),
            Source::Constant(bits) => Operand::Int(sign_extend(bits, word.size())),
        }
    }
}

impl From<Word> for Words {
    fn from(word: Word) -> Words {
        smallvec![word]
    }
}

/// A small number as an operand.
pub(super) fn number(value: impl Into<i64>) -> Operand {
    Operand::Int(value.into())
}
