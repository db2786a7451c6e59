//! The `llvm.nvvm.*` intrinsics, from a table.

mod images;
mod matrices;
mod pattern;
mod rows;
mod transfers;

use std::borrow::Cow;

use compact_str::CompactString;
use planish_codegen::{Operand, Role};
use planish_ir::{Inst, Type, Value};
use planish_pass::{PassError, PassResult};

use self::pattern::Captures;
use super::floats::Float;
use super::{Operands, Selector, Word, Words};
use crate::layout;
use crate::space::Space;

/// A family of intrinsics that are each one instruction.
#[derive(Clone)]
struct Row {
    /// The [`pattern`] of their names, after `llvm.nvvm.`.
    name: &'static str,
    /// A letter for each word of the result, `=`, and one for each word of the arguments. `p` is a predicate; `h`, `r`
    /// and `l` have 16, 32 and 64 bits; `a` is an address; `i` is a constant; all that are `t` have one type.
    shape: Cow<'static, str>,
    /// The text of the machine instruction. `#1` is the first capture, `#t` the float type of `t` and `#w` its width.
    /// `#s` is the space of the address, `#z` is `.ftz` if the function flushes denormal values, and `#[2:a|b]` is
    /// `a` if operand 2 is zero and `b` if it is one.
    text: Cow<'static, str>,
    /// The first processor that has it.
    sm: u32,
    /// The first PTX version that has it.
    version: u32,
    /// If there are any, the only processors that have it.
    only: &'static [&'static str],
}

impl Selector<'_> {
    /// Selects the intrinsic of this name, if the table has it.
    pub(super) fn nvvm_intrinsic(&mut self, inst: Inst, name: &str, arguments: &[Value]) -> PassResult<Option<Words>> {
        let mut captures = Captures::new();
        let mut rows = rows::TABLES.iter().copied().flatten();
        let listed = rows.find(|row| pattern::matches(row.name, name, &mut captures)).cloned();
        let worked_out =
            || matrices::row(name).or_else(|| images::row(name)).or_else(|| transfers::row(name, arguments.len()));
        let Some(row) = listed.or_else(worked_out) else { return Ok(None) };
        self.require(format_args!("@llvm.nvvm.{name}"), row.sm, row.version)?;
        if !row.only.is_empty() && !row.only.contains(&self.target.processor().short_name()) {
            return Err(PassError::new(format_args!("@llvm.nvvm.{name} needs one of sm_{}", row.only.join(", sm_"))));
        }
        let ty = self.body.ty(inst);
        let misfit =
            || PassError::new(format_args!("@llvm.nvvm.{name} is called with the wrong types, or needs a constant"));
        let results: Words = layout::packed_widths(self.m, ty)?.into_iter().map(|width| self.fresh(width)).collect();
        let mut words = Vec::from_iter(results.iter().map(|&word| (word, ty)));
        for &argument in arguments {
            let ty = self.type_of(argument);
            words.extend(self.packed(argument)?.into_iter().map(|word| (word, ty)));
        }
        row.fits(&words, results.len()).then_some(()).ok_or_else(misfit)?;

        let mut operands: Operands = results.iter().map(|word| word.def()).collect();
        for (letter, &(word, ty)) in row.letters().zip(&words).skip(results.len()) {
            operands.push(match (letter, Float::of(ty)) {
                ('i', _) => Operand::Int(word.as_constant().unwrap_or(0) as i64),
                ('r' | 'l', None) if ty.is_int() => word.into(),
                _ => self.in_register(word).into(),
            });
        }
        let role = if self.body.effects(self.m, inst).is_removable() && !results.is_empty() {
            Role::Value
        } else {
            Role::Effect
        };
        let text = self.fill_in(&row, &captures, &words)?;
        self.emit(role, text, &operands);
        self.unpacked(&results, ty).map(Some)
    }

    fn fill_in(&self, row: &Row, captures: &Captures, words: &[(Word, Type)]) -> PassResult<CompactString> {
        let mut pieces = row.text.split('#');
        let mut filled = CompactString::from(pieces.next().unwrap_or_default());
        let first = |letter| row.first(letter, words).expect("a row's text names only what its shape has");
        for (key, mut rest) in pieces.map(|piece| piece.split_at(1)) {
            match key {
                "t" => filled += self.float_kind(first('t').1)?.name(),
                "w" => filled += itoa::Buffer::new().format(first('t').0.width),
                "s" => filled += Space::of(first('a').1.address_space().unwrap_or(0))?.suffix(),
                "z" => filled += self.flush(Float::Single),
                "[" => {
                    let (choice, after) = rest.split_once(']').unwrap_or_default();
                    let (operand, choices) = choice.split_once(':').unwrap_or_default();
                    let flag = operand.parse().ok().and_then(|index: usize| words[index].0.as_constant());
                    let chosen = flag.and_then(|flag| choices.split('|').nth(flag as usize));
                    filled +=
                        chosen.ok_or_else(|| PassError::new("an intrinsic is given a flag that is out of range"))?;
                    rest = after;
                }
                _ => filled += captures[usize::from(key.as_bytes()[0] - b'1')],
            }
            filled += rest;
        }
        Ok(filled)
    }
}

impl Row {
    /// The row of one intrinsic, worked out from its name.
    fn new(shape: String, text: String, sm: u32, version: u32) -> Row {
        Row { name: "", shape: shape.into(), text: text.into(), sm, version, only: &[] }
    }

    fn letters(&self) -> impl Iterator<Item = char> {
        self.shape.chars().filter(|&letter| letter != '=')
    }

    /// The first of the words that has a letter.
    fn first(&self, wanted: char, words: &[(Word, Type)]) -> Option<(Word, Type)> {
        self.letters().zip(words).find(|&(letter, _)| letter == wanted).map(|(_, &word)| word)
    }

    fn fits(&self, words: &[(Word, Type)], result_count: usize) -> bool {
        let fits = |(letter, (word, ty)): (char, &(Word, Type))| match letter {
            'p' => word.width == 1,
            'h' => word.size() == 16,
            'r' => word.width == 32,
            'l' => word.width == 64,
            'a' => ty.is_pointer(),
            'i' => word.as_constant().is_some(),
            _ => {
                matches!(word.width, 8 | 16 | 32 | 64)
                    && self.first('t', words).is_some_and(|it| it.0.width == word.width)
            }
        };
        self.shape.find('=') == Some(result_count)
            && self.letters().count() == words.len()
            && self.letters().zip(words).all(fits)
    }
}

/// The text of a vector of consecutive operands.
fn group(first: usize, count: usize) -> String {
    format!("{{{}}}", super::holes(first..first + count))
}
