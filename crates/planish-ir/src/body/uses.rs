//! Operands and the use lists threaded through them.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, entity_impl};
use smallvec::SmallVec;

use super::{Block, Body, Inst};
use crate::{Opcode, Value};

/// A place in the operand arena.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Slot(u32);
entity_impl!(Slot, "slot");

/// Whose a slot is, and its neighbours among the uses of its value. A slot past the end of its owner's operands is
/// spare room for it to grow into.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub user: Inst,
    pub prev: PackedOption<Slot>,
    pub next: PackedOption<Slot>,
}

/// One operand of one instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Use {
    /// The instruction.
    pub user: Inst,
    /// The operand's position.
    pub index: usize,
}

impl Body {
    #[inline]
    fn use_slots(&self, inst: Inst) -> impl Iterator<Item = Slot> + Clone + '_ {
        std::iter::successors(self.insts[inst].first_use.expand(), |slot| self.links[slot.index()].next.expand())
    }

    /// The uses of an instruction or argument. Debug records do not count.
    #[inline]
    pub fn uses(&self, inst: Inst) -> impl Iterator<Item = Use> + Clone + '_ {
        self.use_slots(inst).map(|slot| {
            let user = self.links[slot.index()].user;
            Use { user, index: (slot.0 - self.insts[user].first_operand) as usize }
        })
    }

    /// The user of each use, so one that has two uses comes twice.
    #[inline]
    pub fn users(&self, inst: Inst) -> impl Iterator<Item = Inst> + Clone + '_ {
        self.use_slots(inst).map(|slot| self.links[slot.index()].user)
    }

    /// Whether there is any use.
    #[inline]
    pub fn has_uses(&self, inst: Inst) -> bool {
        self.insts[inst].first_use.is_some()
    }

    /// Whether there is exactly one use.
    #[inline]
    pub fn has_one_use(&self, inst: Inst) -> bool {
        self.insts[inst].first_use.expand().is_some_and(|slot| self.links[slot.index()].next.is_none())
    }

    /// The block in which a use needs its value: for a phi, the predecessor.
    #[inline]
    pub fn use_block(&self, Use { user, index }: Use) -> Block {
        let block = self.block_of(user);
        if self.opcode(user) == Opcode::Phi { self.predecessors(block)[index].block } else { block }
    }

    #[inline]
    pub(super) fn link(&mut self, slot: usize) {
        let Some(definition) = self.operands[slot].as_inst() else { return };
        let next = std::mem::replace(&mut self.insts[definition].first_use, Slot::new(slot).into());
        let link = &mut self.links[slot];
        (link.prev, link.next) = (None.into(), next);
        if let Some(next) = next.expand() {
            self.links[next.index()].prev = Slot::new(slot).into();
        }
    }

    #[inline]
    fn unlink(&mut self, slot: usize) {
        let Some(definition) = self.operands[slot].as_inst() else { return };
        let Link { prev, next, .. } = self.links[slot];
        match prev.expand() {
            Some(prev) => self.links[prev.index()].next = next,
            None => self.insts[definition].first_use = next,
        }
        if let Some(next) = next.expand() {
            self.links[next.index()].prev = prev;
        }
    }

    #[inline]
    fn slots(&self, inst: Inst) -> std::ops::Range<usize> {
        let data = &self.insts[inst];
        data.first_operand as usize..(data.first_operand + data.operand_count) as usize
    }

    /// Takes the operands off their use lists. They stay readable, which salvaging debug values relies on.
    #[inline]
    pub(super) fn unlink_operands(&mut self, inst: Inst) {
        self.slots(inst).for_each(|slot| self.unlink(slot));
    }

    /// Gives an instruction with no linked operands new ones at the end of the arena.
    #[inline]
    pub(super) fn allocate_operands(&mut self, user: Inst, operands: &[Value]) {
        let data = &mut self.insts[user];
        (data.first_operand, data.operand_count) = (self.operands.len() as u32, operands.len() as u32);
        for &operand in operands {
            self.operands.push(operand);
            self.links.push(Link { user, prev: None.into(), next: None.into() });
            self.link(self.operands.len() - 1);
        }
    }

    #[inline]
    fn set_slot(&mut self, slot: usize, value: Value) {
        if self.operands[slot] != value {
            self.unlink(slot);
            self.operands[slot] = value;
            self.link(slot);
            self.version += 1;
            self.unsettle(self.links[slot].user);
        }
    }

    /// Changes one operand of a live instruction.
    #[inline]
    pub fn set_operand(&mut self, inst: Inst, index: usize, value: Value) {
        let data = &self.insts[inst];
        debug_assert!(index < data.operand_count as usize && data.block.is_some());
        self.set_slot(data.first_operand as usize + index, value);
    }

    /// Changes all operands of a live instruction, and perhaps their number.
    pub fn set_operands(&mut self, inst: Inst, operands: &[Value]) {
        self.version += 1;
        self.unsettle(inst);
        self.unlink_operands(inst);
        if operands.len() > self.slots(inst).len() {
            return self.allocate_operands(inst, operands);
        }
        self.insts[inst].operand_count = operands.len() as u32;
        for (slot, &operand) in self.slots(inst).zip(operands) {
            self.operands[slot] = operand;
            self.link(slot);
        }
    }

    /// Passes each operand of a live instruction through `map`.
    #[inline]
    pub fn map_operands(&mut self, inst: Inst, mut map: impl FnMut(Value) -> Value) {
        for slot in self.slots(inst) {
            self.set_slot(slot, map(self.operands[slot]));
        }
    }

    /// Adds an operand at the end, in amortised constant time.
    pub(super) fn push_operand(&mut self, user: Inst, value: Value) {
        let end = self.slots(user).end;
        if self.links.get(end).is_none_or(|link| link.user != user) {
            let operands = SmallVec::<[Value; 8]>::from_slice(self.operands(user));
            self.unlink_operands(user);
            self.allocate_operands(user, &operands);
            let room = self.operands.len() + operands.len().max(2);
            self.operands.resize(room, Value::FALSE);
            self.links.resize(room, Link { user, prev: None.into(), next: None.into() });
        }
        let slot = self.slots(user).end;
        self.insts[user].operand_count += 1;
        self.operands[slot] = value;
        self.link(slot);
    }

    /// Removes an operand by moving the last one into its place.
    pub(super) fn swap_remove_operand(&mut self, inst: Inst, index: usize) {
        let last = self.slots(inst).end - 1;
        self.set_operand(inst, index, self.operands[last]);
        self.unlink(last);
        self.insts[inst].operand_count -= 1;
    }

    /// Makes every use of `inst` use `value`. Debug records follow once `inst` is erased.
    pub fn replace_uses(&mut self, inst: Inst, value: Value) {
        if value != inst {
            self.note_replacement(inst, value);
            while let Some(slot) = self.insts[inst].first_use.expand() {
                self.set_slot(slot.index(), value);
            }
        }
    }

    /// Makes the uses of `inst` that `accept` picks use `value`.
    pub fn replace_uses_if(&mut self, inst: Inst, value: Value, mut accept: impl FnMut(&Body, Use) -> bool) {
        let picked: SmallVec<[Use; 8]> = self.uses(inst).filter(|&one| accept(self, one)).collect();
        picked.into_iter().for_each(|Use { user, index }| self.set_operand(user, index, value));
    }

    /// Passes every constant operand, and the personality, through `map`, which must give constants.
    pub fn map_constants(&mut self, mut map: impl FnMut(Value) -> Value) {
        self.version += 1;
        let constants = self.operands.iter_mut().chain(&mut self.personality).filter(|value| value.is_constant());
        constants.for_each(|value| *value = map(*value));
    }
}
