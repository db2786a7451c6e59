//! Arithmetic on integers of several words.

use std::fmt::Write;

use planish_codegen::{Operand, Role};
use planish_ir::{Opcode, Predicate};
use planish_pass::PassResult;

use super::word::number;
use super::{Fill, Selector, Word, Words};
use crate::layout::limb_widths;
use crate::unsupported;

impl Selector<'_> {
    /// An integer of any width, truncated or else extended with `fill`.
    pub(super) fn resize_integer(&mut self, words: &[Word], width: u32, fill: Fill) -> Words {
        let top = words[words.len() - 1];
        let limb = |(index, width): (usize, u32)| match words.get(index) {
            Some(&word) => self.resize(word, width, fill),
            None if fill == Fill::Sign => {
                let sign = op!(self, 64, "shr.s64", self.resize(top, 64, fill), number(63));
                self.resize(sign, width, fill)
            }
            None => Word::constant(width, 0),
        };
        limb_widths(width).enumerate().map(limb).collect()
    }

    fn whole_limbs(&mut self, words: &[Word], fill: Fill) -> Words {
        self.resize_integer(words, 64 * words.len() as u32, fill)
    }

    pub(super) fn wide_arithmetic(&mut self, opcode: Opcode, left: &[Word], right: &[Word]) -> PassResult<Words> {
        use Opcode::*;
        let width = left.iter().map(|word| word.width).sum();
        let fill = match opcode {
            And | Or | Xor => {
                return Ok(left.iter().zip(right).map(|(&a, &b)| self.arithmetic(opcode, a, b)).collect());
            }
            LShr | AShr => Fill::of(opcode == AShr),
            _ => Fill::Junk,
        };
        let (left, right) = (self.whole_limbs(left, fill), self.whole_limbs(right, Fill::Junk));
        let result = match opcode {
            Add | Sub => self.carry_chain(opcode, &left, &right),
            Mul => self.wide_multiply(&left, &right),
            Shl | LShr | AShr => self.wide_shift(opcode, &left, right[0]),
            _ => {
                return Err(unsupported(format_args!("'{}' of i{width} without 'expand-operations'", opcode.name())));
            }
        };
        Ok(self.resize_integer(&result, width, Fill::Junk))
    }

    /// A sum or difference. The carry flag links the instructions, so they are one in the machine IR.
    fn carry_chain(&mut self, opcode: Opcode, left: &[Word], right: &[Word]) -> Words {
        let carries_nothing = |(a, b): &(&Word, &Word)| b.is_zero() || opcode == Opcode::Add && a.is_zero();
        let quiet = left.iter().zip(right).take_while(carries_nothing).count();
        let apart = if quiet + 1 >= left.len() { left.len() } else { quiet };
        let mut result: Words = (0..apart).map(|index| self.arithmetic(opcode, left[index], right[index])).collect();
        let (mut text, mut operands) = (String::new(), Vec::<Operand>::new());
        for index in apart..left.len() {
            let (first, limb) = (operands.len(), self.fresh(64));
            let (separator, carry_in) = if index == apart { ("", "") } else { (";\n\t", "c") };
            let (name, carry_out) = (opcode.name(), if index + 1 < left.len() { ".cc" } else { "" });
            let _ = write!(text, "{separator}{name}{carry_in}{carry_out}.s64 ${first}, ${}, ${}", first + 1, first + 2);
            operands.extend([limb.def(), left[index].into(), right[index].into()]);
            result.push(limb);
        }
        if !operands.is_empty() {
            self.emit(Role::Value, text, &operands);
        }
        result
    }

    fn wide_multiply(&mut self, left: &[Word], right: &[Word]) -> Words {
        let zeros = Words::from_elem(Word::constant(64, 0), left.len());
        let mut total = zeros.clone();
        for (row, &factor) in left.iter().enumerate().filter(|(_, factor)| !factor.is_zero()) {
            for (name, shift) in [("lo", row), ("hi", row + 1)] {
                let mut partial = zeros.clone();
                for (limb, &other) in partial[shift..].iter_mut().zip(right).filter(|(_, other)| !other.is_zero()) {
                    *limb = op!(self, 64, "mul.{name}.u64", factor, other);
                }
                total = self.carry_chain(Opcode::Add, &total, &partial);
            }
        }
        total
    }

    /// Moves whole limbs by each bit of the count in turn, and then bits. PTX shifts everything out at a count of 64.
    fn wide_shift(&mut self, opcode: Opcode, value: &[Word], count: Word) -> Words {
        let (is_left, mut limbs) = (opcode == Opcode::Shl, Words::from_slice(value));
        let filler = match opcode {
            Opcode::AShr => op!(self, 64, "shr.s64", value[value.len() - 1], number(63)),
            _ => Word::constant(64, 0),
        };
        // With the limbs reversed, a left shift draws on later ones as a right shift does.
        if is_left {
            limbs.reverse();
        }
        let count = self.resize(count, 32, Fill::Junk);
        for power in 0..limbs.len().next_power_of_two().ilog2() {
            let moves = self.slice(count, 6 + power, 1);
            for index in 0..limbs.len() {
                limbs[index] =
                    self.choose(moves, limbs.get(index + (1 << power)).copied().unwrap_or(filler), limbs[index]);
            }
        }
        let [near, far] = match count.as_constant() {
            Some(count) => [count % 64, 64 - count % 64].map(|bits| Word::constant(32, bits)),
            None => {
                let near = op!(self, 32, "and.b32", count, number(63));
                [near, op!(self, 32, "sub.s32", number(64), near)]
            }
        };
        let [forth, back] = if is_left { ["shl.b64", "shr.u64"] } else { ["shr.u64", "shl.b64"] };
        for index in (0..limbs.len()).filter(|_| !near.is_zero()) {
            let mut shift =
                |name, limb: Word, count| if limb.is_zero() { limb } else { op!(self, 64, "{name}", limb, count) };
            let (own, next) =
                (shift(forth, limbs[index], near), shift(back, limbs.get(index + 1).copied().unwrap_or(filler), far));
            limbs[index] = self.or(own, next);
        }
        if is_left {
            limbs.reverse();
        }
        limbs
    }

    /// The highest limb that differs decides.
    pub(super) fn wide_compare(&mut self, predicate: Predicate, left: &[Word], right: &[Word]) -> Word {
        let unsigned = if predicate.is_signed() { predicate.flip_signedness() } else { predicate };
        let mut outcome = self.compare(unsigned, &left[..1], &right[..1]);
        for index in 1..left.len() {
            let (a, b) = (&left[index..=index], &right[index..=index]);
            let here = self.compare(if index + 1 == left.len() { predicate } else { unsigned }, a, b);
            outcome = match predicate {
                Predicate::Eq => self.and(here, outcome),
                Predicate::Ne => self.or(here, outcome),
                _ => {
                    let is_tied = self.compare(Predicate::Eq, a, b);
                    self.choose(is_tied, outcome, here)
                }
            };
        }
        outcome
    }
}
