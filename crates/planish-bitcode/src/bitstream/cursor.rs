//! Reading integers at any bit position.

use super::VBR6_CONTINUATIONS;

/// A position in a run of bits.
///
/// Reading never fails: past the end it gives zeros, and a malformed integer moves the cursor past the end. The caller
/// asks [`overran`](Self::overran) once per record instead of checking every integer.
#[derive(Clone, Copy)]
pub(crate) struct BitCursor<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitCursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// Moves to a bit position, which may be any number.
    pub fn seek(&mut self, position: usize) {
        self.position = position.min(self.end() + 1);
    }

    fn end(&self) -> usize {
        self.bytes.len() * 8
    }

    pub fn overran(&self) -> bool {
        self.position > self.end()
    }

    pub fn remaining_bits(&self) -> usize {
        self.end().saturating_sub(self.position)
    }

    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8).and_then(<[u8]>::first_chunk) {
            Some(word) => u64::from_le_bytes(*word),
            None => last_word(self.bytes, start),
        };
        word >> (self.position % 8)
    }

    /// Reads up to 32 bits.
    #[inline(always)]
    pub fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    /// Fills `out` with what `decode` makes of fields of up to 8 bits.
    #[inline(always)]
    pub fn fixed_run(&mut self, width: u32, out: &mut [u64], decode: impl Fn(u64) -> u64) {
        for group in out.chunks_mut(7) {
            let mut word = self.peek();
            self.position += group.len() * width as usize;
            for slot in group {
                *slot = decode(word & ((1 << width) - 1));
                word >>= width;
            }
        }
    }

    /// Reads an integer in chunks of 2 to 32 bits.
    #[inline(always)]
    pub fn vbr(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let mut chunk = self.fixed(width);
        let mut value = chunk & (more - 1);
        let mut shift = 0;
        while chunk & more != 0 {
            shift += width - 1;
            if shift >= 64 {
                self.position = self.end() + 1;
                break;
            }
            chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
        }
        value
    }

    /// Reads an integer in 6-bit chunks, as most are stored. Lengths are erratic, so this does not branch on them.
    #[inline(always)]
    pub fn vbr6(&mut self) -> u64 {
        let word = self.peek() as u32;
        let stops = !word & VBR6_CONTINUATIONS;
        if stops == 0 {
            let value;
            (value, *self) = self.long_vbr6();
            return value;
        }
        self.position += stops.trailing_zeros() as usize + 1;
        let chunks = word & (stops ^ (stops - 1));
        let pairs = (chunks & 0x1_f01f) | ((chunks & 0x7c_07c0) >> 1);
        ((pairs & 0x3ff) | ((pairs & 0x3f_f000) >> 2)).into()
    }

    /// It takes the cursor by value, which lets the caller keep its own in registers.
    #[inline(never)]
    fn long_vbr6(mut self) -> (u64, Self) {
        (self.vbr(6), self)
    }

    /// Moves to the next 32-bit boundary and takes `length` bytes, then moves to the boundary after them.
    pub fn aligned_bytes(&mut self, length: u64) -> Option<&'a [u8]> {
        self.align();
        let bytes = self.bytes.get(self.position / 8..)?.get(..usize::try_from(length).ok()?)?;
        self.position += bytes.len() * 8;
        self.align();
        Some(bytes)
    }

    pub fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

#[inline(never)]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    bytes.get(start..).unwrap_or_default().iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}
