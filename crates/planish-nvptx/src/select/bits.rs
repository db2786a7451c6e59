//! Moving bits between words: extending, cutting and joining.

use planish_codegen::{Operand, Register, Role};

use super::word::{Source, mask, number, sign_extend, size_of};
use super::{CLASS_TYPES, Fill, Selector, Word, Words};

impl Selector<'_> {
    /// The word in a register, for the places where PTX takes no constant.
    pub(super) fn in_register(&mut self, word: Word) -> Word {
        let ty = CLASS_TYPES[usize::from(super::word::class_of(word.width).0)];
        if word.as_constant().is_some() { op!(self, word.width, "mov.{ty}", word) } else { word }
    }

    /// Copies a word into a register that may be written elsewhere too.
    pub(super) fn copy(&mut self, to: Word, from: Word) {
        let ty = CLASS_TYPES[usize::from(super::word::class_of(to.width).0)];
        self.emit(Role::Value, compact_str::format_compact!("mov.{ty}"), &[to.def(), from.into()]);
    }

    /// The word extended to fill a register that has arithmetic.
    pub(super) fn widened(&mut self, word: Word, fill: Fill) -> Word {
        self.resize(word, word.size().max(16), fill)
    }

    /// The word truncated, or else extended with `fill`.
    pub(super) fn resize(&mut self, word: Word, width: u32, fill: Fill) -> Word {
        match word.source {
            _ if width == word.width => word,
            Source::Constant(bits) if fill == Fill::Sign => Word::constant(width, sign_extend(bits, word.width) as u64),
            Source::Constant(bits) => Word::constant(width, bits),
            Source::Register(_) if width < word.width => self.slice(word, 0, width),
            Source::Register(_) => self.extend(word, width, fill),
        }
    }

    fn extend(&mut self, word: Word, width: u32, fill: Fill) -> Word {
        let (from, to, letter) = (word.size(), size_of(width), fill.letter());
        let extended = match word.origin {
            _ if word.width == 1 => {
                op!(self, to, "selp.b{to}", number(if fill == Fill::Sign { -1 } else { 1 }), number(0), word)
            }
            Some((whole, offset)) if to == 32 && word.width <= 8 && self.size_of_register(whole) == 32 => {
                op!(self, 32, "bfe.{letter}32", Operand::Use(whole), number(offset), number(word.width))
            }
            _ if word.width == 8 && fill == Fill::Sign => op!(self, to, "cvt.s{to}.s8", word),
            _ => {
                let filled = self.fill_register(word, fill);
                if from == to { filled } else { op!(self, to, "cvt.{letter}{to}.{letter}{from}", filled) }
            }
        };
        extended.with_width(width, fill)
    }

    fn fill_register(&mut self, word: Word, fill: Fill) -> Word {
        let (size, spare) = (word.size(), word.size() - word.width);
        match fill {
            _ if spare == 0 || fill == word.fill => word,
            Fill::Junk => word,
            Fill::Zero => op!(self, size, "and.b{size}", word, Word::constant(size, mask(word.width))),
            Fill::Sign => {
                op!(self, size, "shr.s{size}", op!(self, size, "shl.b{size}", word, number(spare)), number(spare))
            }
        }
    }

    fn size_of_register(&self, register: Register) -> u32 {
        8 << self.function.registers[register].0
    }

    /// `width` bits of a word, from bit `offset` up.
    pub(super) fn slice(&mut self, word: Word, offset: u32, width: u32) -> Word {
        let register = match word.source {
            _ if width == word.width => return word,
            Source::Constant(bits) => return Word::constant(width, bits >> offset),
            Source::Register(register) => register,
        };
        let (from, to) = (word.size(), size_of(width));
        let piece = if width == 1 {
            let bit = op!(self, from, "and.b{from}", word, Word::constant(from, 1 << offset));
            op!(self, 1, "setp.ne.b{from}", bit, number(0))
        } else if offset == width && from == 2 * width && width == to {
            let halves = [self.fresh(width), self.fresh(width)];
            let text = compact_str::format_compact!("mov.b{from} {{$0, $1}}, $2");
            self.emit(Role::Value, text, &[halves[0].def(), halves[1].def(), word.into()]);
            halves[1]
        } else {
            let moved = if offset == 0 { word } else { op!(self, from, "shr.u{from}", word, number(offset)) };
            if from == to { moved } else { op!(self, to, "cvt.u{to}.u{from}", moved) }
        };
        let (whole, start) = word.origin.unwrap_or((register, 0));
        Word { origin: Some((whole, start + offset as u8)), ..piece.with_width(width, Fill::Junk) }
    }

    /// One word of all these, the first lowest.
    pub(super) fn join(&mut self, pieces: &[Word]) -> Word {
        let width: u32 = pieces.iter().map(|piece| piece.width).sum();
        if let Some(whole) = self.rejoin(pieces, width) {
            return whole;
        }
        let is_even = pieces.len().is_power_of_two() && pieces.iter().all(|piece| piece.width == pieces[0].width);
        match *pieces {
            [a, b, c, d] if is_even && width == 32 => {
                let [a, b, c, d] = [a, b, c, d].map(|byte| self.resize(byte, 32, Fill::Junk));
                let low = op!(self, 32, "prmt.b32", a, b, number(0x3340));
                op!(self, 32, "prmt.b32", low, op!(self, 32, "prmt.b32", c, d, number(0x3340)), number(0x5410))
            }
            _ if is_even && matches!(width, 32 | 64) => {
                let (low, high) = pieces.split_at(pieces.len() / 2);
                let [low, high] = [low, high].map(|half| {
                    let half = self.join(half);
                    self.in_register(half)
                });
                op!(self, width, "mov.b{width} $0, {{$1, $2}}", low, high)
            }
            _ => {
                let (size, mut offset) = (size_of(width), 0);
                let mut whole = Word::constant(size, 0);
                for &piece in pieces {
                    let mut wide = self.resize(piece, size, Fill::Zero);
                    if offset > 0 && !wide.is_zero() {
                        wide = op!(self, size, "shl.b{size}", wide, number(offset));
                    }
                    (whole, offset) = (self.or(whole, wide), offset + piece.width);
                }
                self.resize(whole, width, Fill::Junk)
            }
        }
    }

    /// The joined word, if the pieces are all constants or were cut from it.
    fn rejoin(&mut self, pieces: &[Word], width: u32) -> Option<Word> {
        if let [only] = *pieces {
            return Some(only);
        }
        let add_below = |bits: u64, piece: &Word| Some(bits.unbounded_shl(piece.width) | piece.as_constant()?);
        if let Some(bits) = pieces.iter().rev().try_fold(0, add_below) {
            return Some(Word::constant(width, bits));
        }
        let (register, start) = pieces[0].origin?;
        pieces.iter().try_fold(start, |offset, piece| {
            (piece.origin == Some((register, offset))).then(|| offset + piece.width as u8)
        })?;
        Some(self.slice(Word::in_register(register, self.size_of_register(register)), start.into(), width))
    }

    /// The same bits, cut into words of other widths. Bits left over are dropped, and those lacking are zero.
    pub(super) fn repack(&mut self, words: &[Word], widths: impl IntoIterator<Item = u32>) -> Words {
        let (mut rest, mut used) = (words, 0);
        let mut next_word = |width: u32| {
            let (mut pieces, mut lacking) = (smallvec::SmallVec::<[Word; 4]>::new(), width);
            while let Some(&word) = rest.first().filter(|_| lacking > 0) {
                let taken = lacking.min(word.width - used);
                pieces.push(self.slice(word, used, taken));
                (lacking, used) = (lacking - taken, used + taken);
                if used == word.width {
                    (rest, used) = (&rest[1..], 0);
                }
            }
            let joined = if pieces.is_empty() { Word::constant(width, 0) } else { self.join(&pieces) };
            self.resize(joined, width, Fill::Zero)
        };
        widths.into_iter().map(&mut next_word).collect()
    }
}
