//! Taking a record's operands apart, with a check at every step.

use planish_ir::{Align, Module, Symbol, Type, Value};
use smallvec::SmallVec;

use crate::codes::decode_signed;
use crate::error::{ReadError, Result, ensure, invalid, unknown};

/// The operands of a record that have not been taken yet.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a [u64]);

impl<'a> Fields<'a> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    #[inline]
    pub fn next(&mut self) -> Result<u64> {
        self.optional().ok_or_else(too_short)
    }

    /// An operand that older releases leave out.
    #[inline]
    pub fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u64; N]> {
        let (head, rest) = self.0.split_first_chunk().ok_or_else(too_short)?;
        self.0 = rest;
        Ok(*head)
    }

    pub fn take(&mut self, count: u64) -> Result<&'a [u64]> {
        usize::try_from(count).ok().and_then(|count| self.0.split_off(..count)).ok_or_else(too_short)
    }

    /// Text up to a zero byte, which is dropped.
    pub fn terminated(&mut self) -> Result<&'a [u64]> {
        let text = self.take(self.0.iter().position(|&operand| operand as u8 == 0).ok_or_else(too_short)? as u64)?;
        self.optional();
        Ok(text)
    }

    /// A length and that many operands.
    pub fn counted(&mut self) -> Result<&'a [u64]> {
        let count = self.next()?;
        self.take(count)
    }

    pub fn rest(&mut self) -> &'a [u64] {
        std::mem::take(&mut self.0)
    }

    /// One of `choices` by its position, the first if the operand is left out.
    #[inline]
    pub fn choice<T: Copy>(&mut self, choices: &[T], what: &str) -> Result<T> {
        let number = self.or_zero();
        entry(choices, number).ok_or_else(|| unknown(what, number))
    }

    /// The two bounds of a range of integers of one type.
    pub fn range(&mut self, m: &Module, ty: Type) -> Result<(Value, Value)> {
        let counts = if ty.int_width() > Some(64) { self.next()? } else { 1 << 32 | 1 };
        Ok((wide_int(m, ty, self.take(counts & 0xffff_ffff)?), wide_int(m, ty, self.take(counts >> 32)?)))
    }

    /// A range whose bounds must fit in 64 bits.
    pub fn small_range(&mut self, m: &Module, ty: Type) -> Result<(i64, i64)> {
        let (low, high) = self.range(m, ty)?;
        m.as_i64(low).zip(m.as_i64(high)).ok_or_else(|| invalid("the bounds of a range do not fit in 64 bits"))
    }
}

#[cold]
fn too_short() -> ReadError {
    invalid("a record has too few operands")
}

#[inline]
fn entry<T: Copy>(table: &[T], index: u64) -> Option<T> {
    table.get(usize::try_from(index).ok()?).copied()
}

/// An entry of one of the file's tables.
#[inline]
pub fn lookup<T: Copy>(table: &[T], index: u64, what: &str) -> Result<T> {
    entry(table, index).ok_or_else(|| undefined(what, index))
}

/// An entry named by its index plus one, with zero for none.
#[inline]
pub fn lookup_optional<T: Copy>(table: &[T], number: u64, what: &str) -> Result<Option<T>> {
    number.checked_sub(1).map(|index| lookup(table, index, what)).transpose()
}

#[cold]
pub fn undefined(what: &str, index: u64) -> ReadError {
    invalid(format!("{what} {index} is not defined"))
}

/// The text that has one operand per byte.
pub fn bytes(operands: &[u64]) -> SmallVec<[u8; 64]> {
    operands.iter().map(|&operand| operand as u8).collect()
}

pub fn symbol(m: &Module, operands: &[u64]) -> Symbol {
    m.symbol(bytes(operands))
}

/// The name of a type, comdat, global or local. Text could not spell one with a NUL byte.
pub fn checked_name(m: &Module, text: &[u8]) -> Result<Symbol> {
    ensure(!text.contains(&0), "a name contains a NUL byte").map(|()| m.symbol(text))
}

#[inline]
pub fn alignment(field: u64) -> Result<Option<Align>> {
    let align = |log2: u64| u32::try_from(log2).ok().and_then(Align::from_log2);
    field.checked_sub(1).map(|log2| align(log2).ok_or_else(|| invalid("an alignment is too large"))).transpose()
}

pub fn int_type(width: u64) -> Result<Type> {
    ensure((1..=Type::MAX_INT_WIDTH.into()).contains(&width), "an integer's width is out of range")?;
    Ok(Type::int(width as u32))
}

pub fn address_space(number: u64) -> Result<u32> {
    ensure(number <= Type::MAX_ADDRESS_SPACE.into(), "an address space is out of range")?;
    Ok(number as u32)
}

/// The integer of type `ty` with these sign-encoded words.
pub fn wide_int(m: &Module, ty: Type, words: &[u64]) -> Value {
    m.wide_int(ty, &words.iter().map(|&word| decode_signed(word) as u64).collect::<SmallVec<[u64; 4]>>())
}

/// Records that are kept for later.
#[derive(Default)]
pub struct SavedRecords {
    operands: Vec<u64>,
    /// Each record's code, and where its operands end.
    ends: Vec<(u32, usize)>,
}

impl SavedRecords {
    /// Keeps a record and gives its index.
    pub fn push(&mut self, code: u32, operands: &[u64]) -> usize {
        self.operands.extend_from_slice(operands);
        self.ends.push((code, self.operands.len()));
        self.ends.len() - 1
    }

    pub fn get(&self, index: usize) -> (u32, Fields<'_>) {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous].1);
        let (code, end) = self.ends[index];
        (code, Fields(&self.operands[start..end]))
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, Fields<'_>)> {
        (0..self.ends.len()).map(|index| self.get(index))
    }
}
