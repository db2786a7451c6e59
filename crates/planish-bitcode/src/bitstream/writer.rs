//! Writing blocks and records.

use super::*;

/// By an integer's highest bit: the continuation bits of its 6-bit chunks, and their total width.
const VBR6_SHAPES: [(u32, u32); 32] = {
    let (mut shapes, mut bit) = ([(0, 0); 32], 0);
    while bit < 20 {
        let leading = bit as u32 / 5 * 6;
        shapes[bit] = (VBR6_CONTINUATIONS & ((1 << leading) - 1), leading + 6);
        bit += 1;
    }
    shapes
};

/// A record layout, with the id that it has in its block.
pub(crate) struct Abbreviation {
    pub id: u32,
    /// The record's code, then its leading operands.
    pub scalars: &'static [Scalar],
    pub tail: Tail,
}

/// Accumulates a run of bits.
pub(crate) struct BitWriter {
    bytes: Vec<u8>,
    /// The last `used` bits, always fewer than 64.
    pending: u64,
    used: u32,
    /// The width of abbreviation ids in the current block.
    width: u32,
}

impl BitWriter {
    /// A writer of what stands outside every block.
    pub fn top_level() -> Self {
        Self::inside(TOP_LEVEL_WIDTH)
    }

    /// A writer of entries that belong in a block whose abbreviation ids are `width` bits wide.
    pub fn inside(width: u32) -> Self {
        Self { bytes: Vec::new(), pending: 0, used: 0, width }
    }

    pub fn position(&self) -> usize {
        self.bytes.len() * 8 + self.used as usize
    }

    /// Makes room for this many more bytes.
    pub fn reserve(&mut self, length: usize) {
        self.bytes.reserve(length);
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        (self.pending, self.used) = (0, 0);
    }

    /// Pads to a 32-bit boundary and gives everything written.
    pub fn finish(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }

    /// Writes up to 64 bits. The value must fit.
    #[inline(always)]
    pub fn fixed(&mut self, value: u64, width: u32) {
        debug_assert!(width == 64 || value >> width == 0, "{value} does not fit in {width} bits");
        self.pending |= value << self.used;
        let total = self.used + width;
        if total >= 64 {
            self.bytes.extend_from_slice(&self.pending.to_le_bytes());
            self.pending = (value >> 1) >> (63 - self.used);
        }
        self.used = total % 64;
    }

    #[inline(always)]
    pub fn vbr(&mut self, value: u64, width: u32) {
        if value >> (width - 1) == 0 { self.fixed(value, width) } else { self.long_vbr(value, width) }
    }

    fn long_vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    /// Writes an integer in 6-bit chunks without branching on its length.
    #[inline(always)]
    pub fn vbr6(&mut self, value: u64) {
        if value >> 20 != 0 {
            return self.long_vbr(value, 6);
        }
        let value = value as u32;
        let pairs = (value & 0x3ff) | ((value << 2) & 0x3f_f000);
        let chunks = (pairs & 0x1_f01f) | ((pairs << 1) & 0x7c_07c0);
        let (continuations, width) = VBR6_SHAPES[(value | 1).ilog2() as usize];
        self.fixed((chunks | continuations).into(), width);
    }

    /// Pads to a 32-bit boundary, which leaves nothing pending.
    fn align(&mut self) {
        let length = self.used.next_multiple_of(32) as usize / 8;
        self.bytes.extend_from_slice(&self.pending.to_le_bytes()[..length]);
        (self.pending, self.used) = (0, 0);
    }

    /// Appends all that another writer holds. Unless both are aligned, it must hold no block and no blob.
    pub fn append(&mut self, other: &Self) {
        self.bytes.reserve(other.bytes.len() + 8);
        let (words, rest) = other.bytes.as_chunks();
        words.iter().for_each(|word| self.fixed(u64::from_le_bytes(*word), 64));
        rest.iter().for_each(|&byte| self.fixed(byte.into(), 8));
        self.fixed(other.pending, other.used);
    }

    /// Opens a block whose contents will be `length` bytes, written elsewhere.
    pub fn block_header(&mut self, id: u32, width: u32, length: usize) {
        self.fixed(ENTER_BLOCK.into(), self.width);
        self.vbr(id.into(), 8);
        self.vbr(width.into(), 4);
        self.align();
        self.bytes.extend_from_slice(&((length / 4) as u32).to_le_bytes());
    }

    /// Closes the current block.
    pub fn end_block(&mut self) {
        self.fixed(END_BLOCK.into(), self.width);
        self.align();
    }

    /// Writes a whole block.
    pub fn block<T>(&mut self, id: u32, width: u32, contents: impl FnOnce(&mut Self) -> T) -> T {
        self.block_header(id, width, 0);
        let start = self.bytes.len();
        let outer_width = std::mem::replace(&mut self.width, width);
        let result = contents(self);
        self.end_block();
        self.width = outer_width;
        let words = ((self.bytes.len() - start) / 4) as u32;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
        result
    }

    /// Writes the block that gives other blocks their abbreviations.
    pub fn block_info(&mut self, blocks: &[(u32, &[&Abbreviation])]) {
        self.block(BLOCK_INFO, 2, |out| {
            for &(id, abbreviations) in blocks {
                out.record(SELECT_BLOCK, &[id.into()]);
                out.define(abbreviations);
            }
        });
    }

    /// Defines a block's abbreviations, which must be numbered in order from the first id.
    pub fn define(&mut self, abbreviations: &[&Abbreviation]) {
        for (id, abbreviation) in (FIRST_ABBREVIATION..).zip(abbreviations) {
            debug_assert_eq!(id, abbreviation.id);
            let tail_items = match abbreviation.tail {
                Tail::None => 0,
                Tail::Blob => 1,
                Tail::Array(_) => 2,
            };
            self.fixed(DEFINE_ABBREVIATION.into(), self.width);
            self.vbr(abbreviation.scalars.len() as u64 + tail_items, 5);
            abbreviation.scalars.iter().for_each(|&scalar| self.define_scalar(scalar));
            match abbreviation.tail {
                Tail::None => {}
                Tail::Blob => self.define_encoding(encoding::BLOB),
                Tail::Array(element) => {
                    self.define_encoding(encoding::ARRAY);
                    self.define_scalar(element);
                }
            }
        }
    }

    fn define_encoding(&mut self, kind: u64) {
        self.fixed(kind << 1, 4);
    }

    fn define_scalar(&mut self, scalar: Scalar) {
        match scalar {
            Scalar::Literal(value) => {
                self.fixed(1, 1);
                self.vbr(value, 8);
            }
            Scalar::Fixed(width) | Scalar::Vbr(width) => {
                self.define_encoding(if matches!(scalar, Scalar::Fixed(_)) { encoding::FIXED } else { encoding::VBR });
                self.vbr(width.into(), 5);
            }
            Scalar::Char6 => self.define_encoding(encoding::CHAR6),
        }
    }

    /// Writes a record without an abbreviation.
    pub fn record(&mut self, code: u32, operands: &[u64]) {
        self.record_header(code, operands.len());
        operands.iter().for_each(|&operand| self.vbr6(operand));
    }

    /// Writes a record of some leading operands and then one operand per byte, without an abbreviation.
    pub fn text_record(&mut self, code: u32, leading: &[u64], text: &[u8]) {
        self.record_header(code, leading.len() + text.len());
        leading.iter().for_each(|&operand| self.vbr6(operand));
        text.iter().for_each(|&byte| self.vbr6(byte.into()));
    }

    /// Starts a record without an abbreviation. Exactly `length` calls of [`Self::vbr6`] must follow.
    #[inline(always)]
    pub fn record_header(&mut self, code: u32, length: usize) {
        self.fixed(UNABBREVIATED.into(), self.width);
        self.vbr(code.into(), 6);
        self.vbr(length as u64, 6);
    }

    /// Writes an abbreviated record up to its tail. `values` has one value for each scalar that is not a literal.
    ///
    /// Abbreviations are constants, so once inlined this is straight-line code.
    #[inline(always)]
    pub fn abbreviated(&mut self, abbreviation: &Abbreviation, values: &[u64]) {
        self.fixed(abbreviation.id.into(), self.width);
        let mut next = 0;
        for &scalar in abbreviation.scalars {
            if !matches!(scalar, Scalar::Literal(_)) {
                self.scalar(scalar, values[next]);
                next += 1;
            }
        }
        debug_assert_eq!(next, values.len());
    }

    /// Writes an abbreviated record that ends in an array.
    #[inline(always)]
    pub fn with_array<T: Copy + Into<u64>>(&mut self, abbreviation: &Abbreviation, values: &[u64], elements: &[T]) {
        let Tail::Array(encoding) = abbreviation.tail else { unreachable!("the abbreviation has no array") };
        self.abbreviated(abbreviation, values);
        self.vbr(elements.len() as u64, 6);
        elements.iter().for_each(|&element| self.scalar(encoding, element.into()));
    }

    /// Starts an abbreviated record that ends in a blob. The blob's bytes must follow, padded to a 32-bit boundary.
    pub fn blob_header(&mut self, abbreviation: &Abbreviation, values: &[u64], length: usize) {
        self.abbreviated(abbreviation, values);
        self.vbr(length as u64, 6);
        self.align();
    }

    /// Writes bytes between two 32-bit boundaries.
    pub fn aligned_bytes(&mut self, bytes: &[u8]) {
        self.align();
        self.bytes.extend_from_slice(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: Scalar, value: u64) {
        match encoding {
            Scalar::Literal(_) => {}
            Scalar::Fixed(width) => self.fixed(value, width),
            Scalar::Vbr(6) => self.vbr6(value),
            Scalar::Vbr(width) => self.vbr(value, width),
            Scalar::Char6 => self.fixed(CHAR6_CODES[value as usize].into(), 6),
        }
    }
}
