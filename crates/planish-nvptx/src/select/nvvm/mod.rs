//! The `llvm.nvvm.*` intrinsics, from a table.

mod pattern;
mod rows;

use compact_str::CompactString;
use planish_codegen::{Operand, Role};
use planish_ir::{Inst, Type, Value};
use planish_pass::{PassError, PassResult};

use self::pattern::Captures;
use super::floats::Float;
use super::{Operands, Selector, Word, Words};
use crate::layout;

/// A family of intrinsics that are each one instruction.
struct Row {
    /// The [`pattern`] of their names, after `llvm.nvvm.`.
    name: &'static str,
    /// A letter for each word of the result, `=`, and one for each word of the arguments. `p` is a predicate; `h`, `r` and
    /// `l` have 16, 32 and 64 bits; `a` is an address; `i` is a constant; all that are `t` have one type.
    shape: &'static str,
    /// The text of the machine instruction. `#1` is the first capture, `#t` the type of `t` and `#w` its width.
    /// `#z` is `.ftz` if the function flushes denormal values, and `#[a,b]` is chosen by the first constant.
    text: &'static str,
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
        let Some(row) = rows.find(|row| pattern::matches(row.name, name, &mut captures)) else { return Ok(None) };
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
        let overloaded = row.check(&words, results.len()).ok_or_else(misfit)?;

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
        let is_set =
            row.letters().zip(&words).find(|(letter, _)| *letter == 'i').is_some_and(|(_, (word, _))| !word.is_zero());
        let text = self.fill_in(row.text, &captures, overloaded, is_set);
        self.emit(role, text, &operands);
        self.unpacked(&results, ty).map(Some)
    }

    fn fill_in(&self, text: &str, captures: &Captures, (word, ty): (Word, Type), is_set: bool) -> CompactString {
        let mut pieces = text.split('#');
        let mut filled = CompactString::from(pieces.next().unwrap_or_default());
        for (key, mut rest) in pieces.map(|piece| piece.split_at(1)) {
            match (key, Float::of(self.m.scalar_type(ty))) {
                ("t", Some(kind)) => filled.extend([kind.name(), if ty.is_vector() { "x2" } else { "" }]),
                ("t", None) => filled.extend(["b", itoa::Buffer::new().format(word.width)]),
                ("w", _) => filled += itoa::Buffer::new().format(word.width),
                ("[", _) => {
                    let choices;
                    (choices, rest) = rest.split_once(']').unwrap_or_default();
                    filled += choices.split(',').nth(is_set.into()).unwrap_or_default();
                }
                ("z", _) => filled += self.flush(Float::Single),
                _ => filled += captures[usize::from(key.as_bytes()[0] - b'1')],
            }
            filled += rest;
        }
        filled
    }
}

impl Row {
    fn letters(&self) -> impl Iterator<Item = char> {
        self.shape.chars().filter(|&letter| letter != '=')
    }

    /// If the words have the row's shape, one that is `t`, or else any.
    fn check(&self, words: &[(Word, Type)], result_count: usize) -> Option<(Word, Type)> {
        let overloaded = self.letters().zip(words).find(|(letter, _)| *letter == 't').map(|(_, &word)| word);
        let overloaded = overloaded.unwrap_or((Word::truth(false), Type::VOID));
        let fits = |(letter, (word, ty)): (char, &(Word, Type))| match letter {
            'p' => word.width == 1,
            'h' => word.size() == 16,
            'r' => word.width == 32,
            'l' => word.width == 64,
            'a' => ty.is_pointer(),
            'i' => word.as_constant().is_some(),
            _ => word.width == overloaded.0.width && word.width > 1,
        };
        let has_counts = self.shape.find('=') == Some(result_count) && self.letters().count() == words.len();
        (has_counts && self.letters().zip(words).all(fits)).then_some(overloaded)
    }
}
