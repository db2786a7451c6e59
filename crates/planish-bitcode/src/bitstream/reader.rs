//! Reading blocks and records.

use super::*;
use crate::error::{Result, ensure, invalid};

/// Literals take no bits, so without a limit a small file could hold enormous records. LLVM's longest has 16 scalars.
const MAX_ABBREVIATION_LENGTH: u64 = 128;

/// A record layout that the file defines.
#[derive(Clone, Debug)]
struct Layout {
    code: Scalar,
    operands: Vec<Scalar>,
    tail: Tail,
}

/// The abbreviations that every block of a kind starts with.
#[derive(Default)]
pub(crate) struct BlockInfo {
    layouts: Vec<Vec<Layout>>,
}

impl BlockInfo {
    /// Blocks with higher ids are never entered, so their abbreviations are not kept.
    const KEPT_BLOCKS: usize = 32;

    /// Reads a block of id [`BLOCK_INFO`].
    pub fn read(block: Block<'_>) -> Result<Self> {
        let mut layouts = vec![Vec::new(); Self::KEPT_BLOCKS];
        let mut reader = block.enter_alone();
        let mut operands = Operands::default();
        let mut selected = None;
        loop {
            let entry = reader.next(&mut operands)?;
            if !reader.own.is_empty() {
                let id = selected.ok_or_else(|| invalid("an abbreviation for no particular block"))?;
                let defined = std::mem::take(&mut reader.own);
                if let Some(kept) = usize::try_from(id).ok().and_then(|id| layouts.get_mut(id)) {
                    kept.extend(defined);
                }
            }
            match entry {
                Entry::Record(SELECT_BLOCK) => selected = operands.first().copied(),
                Entry::Record(_) | Entry::Block(_) => {}
                Entry::End => return Ok(Self { layouts }),
            }
        }
    }
}

/// A block that has not been entered.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub id: u32,
    width: u32,
    contents: &'a [u8],
}

impl<'a> Block<'a> {
    /// The length of the contents in bytes.
    pub fn len(&self) -> usize {
        self.contents.len()
    }

    /// Starts reading, with the abbreviations that `info` holds for this kind of block.
    pub fn enter(self, info: &'a BlockInfo) -> BlockReader<'a> {
        let inherited = info.layouts.get(self.id as usize).map_or(&[][..], Vec::as_slice);
        BlockReader { inherited, ..self.enter_alone() }
    }

    /// Starts reading a block that defines all of its own abbreviations.
    pub fn enter_alone(self) -> BlockReader<'a> {
        let cursor = BitCursor::new(self.contents);
        BlockReader { cursor, width: self.width, inherited: &[], own: Vec::new(), blob: &[] }
    }
}

/// The operands of the record that was read last. The buffer never shrinks, so it need not be initialised again.
#[derive(Default)]
pub(crate) struct Operands {
    buffer: Vec<u64>,
    length: usize,
}

impl Operands {
    /// Room for `count` operands after the first `kept`.
    #[inline(always)]
    fn room(&mut self, kept: usize, count: usize) -> &mut [u64] {
        self.length = kept + count;
        if self.buffer.len() < self.length {
            self.grow();
        }
        &mut self.buffer[kept..self.length]
    }

    #[cold]
    fn grow(&mut self) {
        self.buffer.resize(self.length.max(32), 0);
    }
}

impl std::ops::Deref for Operands {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        &self.buffer[..self.length]
    }
}

/// What comes next in a block.
pub(crate) enum Entry<'a> {
    /// A record with this code.
    Record(u32),
    /// A nested block, which the reader has already moved past.
    Block(Block<'a>),
    End,
}

/// Reads the entries of one block.
#[derive(Clone)]
pub(crate) struct BlockReader<'a> {
    cursor: BitCursor<'a>,
    width: u32,
    inherited: &'a [Layout],
    own: Vec<Layout>,
    blob: &'a [u8],
}

impl<'a> BlockReader<'a> {
    /// Reads the blocks that follow a file's magic number. They have no end marker: ask [`Self::remaining_bits`].
    pub fn top_level(bytes: &'a [u8]) -> Self {
        Block { id: 0, width: TOP_LEVEL_WIDTH, contents: bytes }.enter_alone()
    }

    /// The number of bits before the next entry, counted from the start of the block's contents.
    pub fn position(&self) -> usize {
        self.cursor.position()
    }

    pub fn seek(&mut self, position: usize) {
        self.cursor.seek(position);
    }

    pub fn remaining_bits(&self) -> usize {
        self.cursor.remaining_bits()
    }

    /// The blob of the last record that had one.
    pub fn blob(&self) -> &'a [u8] {
        self.blob
    }

    /// Reads the next entry. A record's operands replace the contents of `operands`.
    #[inline]
    pub fn next(&mut self, operands: &mut Operands) -> Result<Entry<'a>> {
        loop {
            // A local copy stays in registers while the operands are stored.
            let mut cursor = self.cursor;
            let code = match cursor.fixed(self.width) as u32 {
                UNABBREVIATED => {
                    let code = cursor.vbr(6);
                    let count = array_length(&mut cursor, 6)?;
                    for operand in operands.room(0, count) {
                        *operand = cursor.vbr6();
                    }
                    code
                }
                id @ FIRST_ABBREVIATION.. => self.abbreviated(id, &mut cursor, operands)?,
                id => {
                    self.cursor = cursor;
                    match self.structure(id)? {
                        Some(entry) => return Ok(entry),
                        None => continue,
                    }
                }
            };
            self.cursor = cursor;
            ensure(!cursor.overran(), "a record runs past the end of its block")?;
            return Ok(Entry::Record(u32::try_from(code).unwrap_or(u32::MAX)));
        }
    }

    /// Reads the next record and gives its code, passing over nested blocks.
    #[inline]
    pub fn next_record(&mut self, operands: &mut Operands) -> Result<Option<u32>> {
        loop {
            match self.next(operands)? {
                Entry::Record(code) => return Ok(Some(code)),
                Entry::Block(_) => {}
                Entry::End => return Ok(None),
            }
        }
    }

    #[inline(always)]
    fn abbreviated(&mut self, id: u32, cursor: &mut BitCursor<'a>, operands: &mut Operands) -> Result<u64> {
        let index = (id - FIRST_ABBREVIATION) as usize;
        let layout = self.inherited.get(index).or_else(|| self.own.get(index - self.inherited.len()));
        let layout = layout.ok_or_else(|| invalid("a record uses an abbreviation that is not defined"))?;
        let code = scalar(cursor, layout.code);
        for (operand, &encoding) in operands.room(0, layout.operands.len()).iter_mut().zip(&layout.operands) {
            *operand = scalar(cursor, encoding);
        }
        match layout.tail {
            Tail::None => {}
            Tail::Array(element) => array(cursor, element, operands)?,
            Tail::Blob => {
                let length = cursor.vbr(6);
                self.blob = cursor.aligned_bytes(length).ok_or_else(|| invalid("a blob is longer than its block"))?;
            }
        }
        Ok(code)
    }

    /// Reads an entry that is not a record. A definition of an abbreviation gives nothing.
    fn structure(&mut self, id: u32) -> Result<Option<Entry<'a>>> {
        let entry = match id {
            END_BLOCK => Some(Entry::End),
            ENTER_BLOCK => Some(Entry::Block(self.nested_block()?)),
            _ => {
                let layout = self.layout()?;
                self.own.push(layout);
                None
            }
        };
        ensure(!self.cursor.overran(), "a block ends too early")?;
        Ok(entry)
    }

    fn nested_block(&mut self) -> Result<Block<'a>> {
        let id = u32::try_from(self.cursor.vbr(8)).unwrap_or(u32::MAX);
        let width = self.cursor.vbr(4);
        self.cursor.align();
        let words = self.cursor.fixed(32);
        let contents = self.cursor.aligned_bytes(words * 4);
        let contents = contents.ok_or_else(|| invalid("a block is cut short: the file may be truncated"))?;
        ensure((1..=32).contains(&width), "a block has an impossible abbreviation width")?;
        Ok(Block { id, width: width as u32, contents })
    }

    fn layout(&mut self) -> Result<Layout> {
        let mut left = self.cursor.vbr(5);
        ensure((1..=MAX_ABBREVIATION_LENGTH).contains(&left), "an abbreviation is empty or too long")?;
        let mut scalars = Vec::new();
        let mut tail = Tail::None;
        while left > 0 {
            left -= 1;
            match self.layout_item()? {
                Item::Scalar(scalar) => scalars.push(scalar),
                Item::Blob if left == 0 => tail = Tail::Blob,
                Item::Array if left == 1 => {
                    left = 0;
                    tail = match self.layout_item()? {
                        Item::Scalar(element) if !matches!(element, Scalar::Literal(_)) => Tail::Array(element),
                        _ => return Err(invalid("an abbreviation's array has no element encoding")),
                    };
                }
                _ => return Err(invalid("an abbreviation has an array or a blob before its end")),
            }
        }
        ensure(!scalars.is_empty(), "an abbreviation has no record code")?;
        Ok(Layout { code: scalars.remove(0), operands: scalars, tail })
    }

    fn layout_item(&mut self) -> Result<Item> {
        if self.cursor.fixed(1) == 1 {
            return Ok(Item::Scalar(Scalar::Literal(self.cursor.vbr(8))));
        }
        Ok(match self.cursor.fixed(3) {
            kind @ (encoding::FIXED | encoding::VBR) => Item::Scalar(match (kind, self.cursor.vbr(5)) {
                (_, 0) => Scalar::Literal(0),
                (encoding::FIXED, width @ ..=32) => Scalar::Fixed(width as u32),
                (encoding::VBR, width @ 2..=32) => Scalar::Vbr(width as u32),
                _ => return Err(invalid("an abbreviation has a field of an impossible width")),
            }),
            encoding::CHAR6 => Item::Scalar(Scalar::Char6),
            encoding::ARRAY => Item::Array,
            encoding::BLOB => Item::Blob,
            _ => return Err(invalid("an abbreviation has an unknown encoding")),
        })
    }
}

/// One item of an abbreviation's definition.
enum Item {
    Scalar(Scalar),
    Array,
    Blob,
}

#[inline(always)]
fn scalar(cursor: &mut BitCursor<'_>, encoding: Scalar) -> u64 {
    match encoding {
        Scalar::Literal(value) => value,
        Scalar::Fixed(width) => cursor.fixed(width),
        Scalar::Vbr(6) => cursor.vbr6(),
        Scalar::Vbr(width) => cursor.vbr(width),
        Scalar::Char6 => u64::from(CHAR6[cursor.fixed(6) as usize]),
    }
}

/// Reads a count of elements that take at least `width` bits each.
#[inline(always)]
fn array_length(cursor: &mut BitCursor<'_>, width: u32) -> Result<usize> {
    let count = cursor.vbr(6);
    let fits = count.saturating_mul(u64::from(width)) <= cursor.remaining_bits() as u64;
    ensure(fits, "a record claims more operands than its block can hold")?;
    Ok(count as usize)
}

#[inline(always)]
fn array(cursor: &mut BitCursor<'_>, element: Scalar, operands: &mut Operands) -> Result<()> {
    let width = match element {
        Scalar::Fixed(width) | Scalar::Vbr(width) => width,
        Scalar::Char6 | Scalar::Literal(_) => 6,
    };
    let count = array_length(cursor, width)?;
    let room = operands.room(operands.length, count);
    match element {
        // Text comes in bulk, so as many characters as fit are taken from each word.
        Scalar::Char6 => cursor.fixed_run(6, room, |code| CHAR6[code as usize % CHAR6.len()].into()),
        Scalar::Fixed(width @ ..=8) => cursor.fixed_run(width, room, |value| value),
        _ => room.iter_mut().for_each(|operand| *operand = scalar(cursor, element)),
    }
    Ok(())
}
