//! The casts.

use planish_ir::{Opcode, Operation, Predicate, Value};
use planish_pass::PassResult;

use super::floats::Float;
use super::word::number;
use super::{Fill, Selector, Word, Words};
use crate::{layout, unsupported};

/// The first processor that converts between `bfloat` and every other type.
const ALL_BRAIN_CONVERSIONS: u32 = 90;

impl Selector<'_> {
    pub(super) fn convert(&mut self, operation: Operation, value: Value) -> PassResult<Words> {
        use Opcode::*;
        let (opcode, from, to) = (operation.opcode, self.type_of(value), operation.ty);
        let widths = layout::widths(self.m, to)?;
        if opcode == BitCast {
            let words = self.words(value)?;
            return Ok(self.repack(&words, widths));
        }
        let (from, to) = (self.m.scalar_type(from), self.m.scalar_type(to));
        let width = self.m.bit_size(to).unwrap_or(0) as u32;
        let fill = Fill::of(matches!(opcode, SExt | FpToSi | SiToFp));
        self.lanewise(&[value], |this, lanes| {
            Ok(match (opcode, lanes[0]) {
                (Trunc | ZExt | SExt | PtrToInt | PtrToAddr | IntToPtr, words) => {
                    this.resize_integer(words, width, fill)
                }
                (AddrSpaceCast, words) => this.cast_pointer(words[0], from, to)?.into(),
                (FpTrunc | FpExt, words) => {
                    this.convert_float(words[0], this.float_kind(from)?, this.float_kind(to)?).into()
                }
                (FpToUi | FpToSi, words) => match this.float_kind(from)? {
                    kind if width <= 64 => this.float_to_integer(words[0], kind, "rzi", width, fill).into(),
                    _ => return Err(unsupported(format_args!("conversion to i{width} without 'expand-operations'"))),
                },
                (_, words) => match (this.float_kind(to)?, words) {
                    (kind, &[word]) => this.integer_to_float(word, fill, kind).into(),
                    _ => return Err(unsupported("conversion of a wide integer without 'expand-operations'")),
                },
            })
        })
    }

    pub(super) fn convert_float(&mut self, word: Word, from: Float, to: Float) -> Word {
        let (source, result) = (from.name(), to.name());
        let is_indirect = self.target.sm() < ALL_BRAIN_CONVERSIONS;
        match (from, to) {
            _ if from == to => word,
            (Float::Brain, _) if is_indirect => {
                let single = self.join(&[Word::constant(16, 0), word]);
                self.convert_float(single, Float::Single, to)
            }
            (Float::Double, Float::Brain) if is_indirect => {
                let exact = self.float_operand(from, word);
                let cut = op!(self, 32, "cvt.rz.f32.f64", exact);
                let is_inexact = op!(self, 1, "setp.ne.f64", op!(self, 64, "cvt.f64.f32", cut), exact);
                self.round_cut_single(cut, is_inexact)
            }
            (Float::Single, Float::Brain) if self.target.sm() < 80 => self.round_to_brain(word),
            _ => {
                let rounding = if to.width() < from.width() { ".rn" } else { "" };
                let flush = if from.width().min(to.width()) == 32 { self.flush(Float::Single) } else { "" };
                op!(self, to.width(), "cvt{rounding}{flush}.{result}.{source}", self.in_register(word))
            }
        }
    }

    /// A `bfloat` from a `float` that was rounded towards zero. Marking its last bit makes the two roundings one.
    fn round_cut_single(&mut self, cut: Word, is_inexact: Word) -> Word {
        let sticky = self.resize(is_inexact, 32, Fill::Zero);
        let odd = self.or(cut, sticky);
        self.convert_float(odd, Float::Single, Float::Brain)
    }

    /// Rounds a `float` to the nearest even `bfloat`, by integer arithmetic.
    fn round_to_brain(&mut self, single: Word) -> Word {
        let single = self.in_register(single);
        let is_odd = op!(self, 32, "bfe.u32", single, number(16), number(1));
        let rounded = op!(self, 32, "add.s32", op!(self, 32, "add.s32", single, is_odd), number(0x7fff));
        let is_nan = op!(self, 1, "setp.nan.f32", single, single);
        let result = self.choose(is_nan, Word::constant(32, 0x7fff_0000), rounded);
        self.slice(result, 16, 16)
    }

    /// The instruction saturates, but gives no set value for a NaN.
    pub(super) fn float_to_integer(&mut self, word: Word, kind: Float, rounding: &str, width: u32, fill: Fill) -> Word {
        let computed =
            if kind == Float::Brain && self.target.sm() < ALL_BRAIN_CONVERSIONS { Float::Single } else { kind };
        let word = self.convert_float(word, kind, computed);
        let (size, letter, flush, source) =
            (width.next_power_of_two().max(32), fill.letter(), self.flush(kind), computed.name());
        let integer = op!(self, size, "cvt.{rounding}{flush}.{letter}{size}.{source}", self.in_register(word));
        self.resize(integer, width, fill)
    }

    fn integer_to_float(&mut self, word: Word, fill: Fill, kind: Float) -> Word {
        let word = self.widened(word, fill);
        let (word, size, letter, result) = (self.in_register(word), word.width, fill.letter(), kind.name());
        if kind == Float::Brain && self.target.sm() < ALL_BRAIN_CONVERSIONS {
            let cut = op!(self, 32, "cvt.rz.f32.{letter}{size}", word);
            let back = op!(self, size, "cvt.rzi.{letter}{size}.f32", cut);
            let is_inexact = self.compare(Predicate::Ne, &[back], &[word]);
            return self.round_cut_single(cut, is_inexact);
        }
        op!(self, kind.width(), "cvt.rn.{result}.{letter}{size}", word)
    }
}
