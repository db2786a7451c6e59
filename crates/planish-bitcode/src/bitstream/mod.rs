//! The container under bitcode: nested blocks of records, each record a code and a list of integers.
//!
//! A block states its length, so it can be skipped, handed to another thread, or written apart and spliced in.

mod cursor;
mod reader;
mod writer;

pub(crate) use cursor::BitCursor;
pub(crate) use reader::{Block, BlockInfo, BlockReader, Entry, Operands};
pub(crate) use writer::{Abbreviation, BitWriter};

/// The abbreviation ids that every block has.
const END_BLOCK: u32 = 0;
const ENTER_BLOCK: u32 = 1;
const DEFINE_ABBREVIATION: u32 = 2;
const UNABBREVIATED: u32 = 3;
/// The id of a block's first abbreviation of its own.
pub(crate) const FIRST_ABBREVIATION: u32 = 4;

/// The width of abbreviation ids outside any block.
const TOP_LEVEL_WIDTH: u32 = 2;

/// The block that defines abbreviations on behalf of other blocks, and its record that selects one of those.
pub(crate) const BLOCK_INFO: u32 = 0;
const SELECT_BLOCK: u32 = 1;

/// How an abbreviation's definition names each encoding.
mod encoding {
    pub const FIXED: u64 = 1;
    pub const VBR: u64 = 2;
    pub const ARRAY: u64 = 3;
    pub const CHAR6: u64 = 4;
    pub const BLOB: u64 = 5;
}

/// How an abbreviation stores one integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    /// Not stored: it is always this value.
    Literal(u64),
    /// In this many bits.
    Fixed(u32),
    /// In chunks of this many bits, the top bit of each saying that another follows.
    Vbr(u32),
    /// As one of the 64 characters of [`CHAR6`].
    Char6,
}

/// What follows an abbreviation's scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tail {
    None,
    Array(Scalar),
    Blob,
}

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

const NOT_CHAR6: u8 = 64;
const CHAR6_CODES: [u8; 256] = {
    let mut codes = [NOT_CHAR6; 256];
    let mut code = 0;
    while code < CHAR6.len() {
        codes[CHAR6[code] as usize] = code as u8;
        code += 1;
    }
    codes
};

/// Whether every byte can be stored as [`Scalar::Char6`].
pub(crate) fn is_char6(text: &[u8]) -> bool {
    text.iter().all(|&byte| CHAR6_CODES[usize::from(byte)] != NOT_CHAR6)
}

/// The continuation bits of four consecutive 6-bit chunks, which is enough for nearly every operand.
const VBR6_CONTINUATIONS: u32 = 0x82_0820;

#[cfg(test)]
mod tests;
