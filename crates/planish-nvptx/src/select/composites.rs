//! Vectors and aggregates. Their words are kept apart, so most operations on them cost no instruction.

use std::ops::Range;

use planish_ir::{Opcode, Operation, Predicate, Type, Value};
use planish_pass::PassResult;

use super::{Fill, Selector, Word, Words};
use crate::layout;

impl Selector<'_> {
    pub(super) fn rearrange(&mut self, operation: Operation, operands: &[Value]) -> PassResult<Words> {
        let ty = self.type_of(operands[0]);
        match (operation.opcode, operands) {
            (Opcode::ExtractValue, [whole, indices @ ..]) => {
                let range = self.field_range(ty, indices)?;
                self.words_in(*whole, range)
            }
            (Opcode::InsertValue, [whole, part, indices @ ..]) => {
                let (range, part) = (self.field_range(ty, indices)?, self.words(*part)?);
                let mut words = self.words_to_edit(*whole)?;
                words[range].copy_from_slice(&part);
                Ok(words)
            }
            (Opcode::ExtractElement, &[vector, index]) => self.extract_element(vector, index),
            (Opcode::InsertElement, &[vector, element, index]) => self.insert_element(vector, element, index),
            _ => self.shuffle(operands[0], operands[1], operands[2]),
        }
    }

    fn words_in(&mut self, value: Value, range: Range<usize>) -> PassResult<Words> {
        Ok(match value.as_inst() {
            Some(inst) => Words::from_slice(&self.values[inst][range]),
            None => Words::from_slice(&self.constant(value)?[range]),
        })
    }

    /// Takes the words away if nothing else needs them, so that a chain of insertions is not quadratic.
    fn words_to_edit(&mut self, value: Value) -> PassResult<Words> {
        match value.as_inst().filter(|&inst| self.body.has_one_use(inst)) {
            Some(inst) => Ok(std::mem::take(&mut self.values[inst])),
            None => self.words(value),
        }
    }

    fn word_count(&self, ty: Type) -> PassResult<usize> {
        Ok(layout::leaves(self.m, ty)?.iter().map(|leaf| (leaf.lanes * leaf.lane_bits.div_ceil(64)) as usize).sum())
    }

    /// Which words of an aggregate a field is.
    fn field_range(&self, mut ty: Type, indices: &[Value]) -> PassResult<Range<usize>> {
        let mut start = 0;
        for &index in indices {
            let index = self.m.as_u64(index).unwrap_or(0);
            let field = self.m.element_type(ty, index).ok_or_else(|| layout::unsupported_type(self.m, ty))?;
            start += match self.m.struct_body(ty) {
                Some(body) => {
                    body.fields[..index as usize].iter().map(|&it| self.word_count(it)).sum::<PassResult<usize>>()?
                }
                None => self.word_count(field)? * index as usize,
            };
            ty = field;
        }
        Ok(start..start + self.word_count(ty)?)
    }

    /// The words in each lane of a vector, and its number of lanes.
    fn lanes_of(&self, vector: Value) -> PassResult<(usize, usize)> {
        let leaf = layout::leaves(self.m, self.type_of(vector))?[0];
        Ok((leaf.lane_bits.div_ceil(64) as usize, leaf.lanes as usize))
    }

    fn is_lane(&mut self, index: Word, lane: usize) -> Word {
        let index = self.resize(index, 32, Fill::Zero);
        self.compare(Predicate::Eq, &[index], &[Word::constant(32, lane as u64)])
    }

    fn extract_element(&mut self, vector: Value, index: Value) -> PassResult<Words> {
        let ((length, lanes), index) = (self.lanes_of(vector)?, self.word(index)?);
        if let Some(lane) = index.as_constant() {
            let start = lane as usize % lanes * length;
            return self.words_in(vector, start..start + length);
        }
        let words = self.words(vector)?;
        let mut result = Words::from_slice(&words[..length]);
        for (lane, candidate) in words.chunks(length).enumerate().skip(1) {
            let is_meant = self.is_lane(index, lane);
            result
                .iter_mut()
                .zip(candidate)
                .for_each(|(word, &candidate)| *word = self.choose(is_meant, candidate, *word));
        }
        Ok(result)
    }

    fn insert_element(&mut self, vector: Value, element: Value, index: Value) -> PassResult<Words> {
        let ((length, lanes), element, index) = (self.lanes_of(vector)?, self.words(element)?, self.word(index)?);
        let mut words = self.words_to_edit(vector)?;
        if let Some(lane) = index.as_constant() {
            words[lane as usize % lanes * length..][..length].copy_from_slice(&element);
            return Ok(words);
        }
        for (lane, old) in words.chunks_mut(length).enumerate() {
            let is_meant = self.is_lane(index, lane);
            old.iter_mut().zip(&element).for_each(|(word, &new)| *word = self.choose(is_meant, new, *word));
        }
        Ok(words)
    }

    fn shuffle(&mut self, first: Value, second: Value, mask: Value) -> PassResult<Words> {
        let (length, _) = self.lanes_of(first)?;
        let mut both = self.words(first)?;
        both.extend(self.words(second)?);
        let lanes = self.words(mask)?.into_iter().map(|lane| lane.as_constant().unwrap_or(0) as usize);
        Ok(lanes.flat_map(|lane| &both[lane * length..][..length]).copied().collect())
    }

    /// A `select`.
    pub(super) fn choice(&mut self, ty: Type, operands: &[Value]) -> PassResult<Words> {
        let choose_all = |this: &mut Self, condition, if_true: &[Word], if_false: &[Word]| {
            Words::from_iter(if_true.iter().zip(if_false).map(|(&a, &b)| this.choose(condition, a, b)))
        };
        if self.type_of(operands[0]).is_vector() {
            return self.lanewise(operands, |this, lanes| Ok(choose_all(this, lanes[0][0], lanes[1], lanes[2])));
        }
        let (condition, if_true, if_false) =
            (self.word(operands[0])?, self.packed(operands[1])?, self.packed(operands[2])?);
        let chosen = choose_all(self, condition, &if_true, &if_false);
        self.unpacked(&chosen, ty)
    }

    /// A value in the words of [`layout::packed_widths`].
    pub(super) fn packed(&mut self, value: Value) -> PassResult<Words> {
        let (words, widths) = (self.words(value)?, layout::packed_widths(self.m, self.type_of(value))?);
        Ok(self.repack(&words, widths))
    }

    pub(super) fn unpacked(&mut self, words: &[Word], ty: Type) -> PassResult<Words> {
        Ok(self.repack(words, layout::widths(self.m, ty)?))
    }
}
