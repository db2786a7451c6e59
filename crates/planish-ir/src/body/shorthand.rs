//! Small questions and edits that many passes have in common.

use std::iter::successors;

use smallvec::SmallVec;

use crate::{Block, Body, Inst, Module, Opcode, TailKind, Value};

impl Body {
    /// The instructions before `inst` in its block, nearest first.
    #[inline]
    pub fn insts_before(&self, inst: Inst) -> impl Iterator<Item = Inst> + Clone + '_ {
        successors(self.prev_inst(inst), |&inst| self.prev_inst(inst))
    }

    /// The instructions after `inst` in its block.
    #[inline]
    pub fn insts_after(&self, inst: Inst) -> impl Iterator<Item = Inst> + Clone + '_ {
        successors(self.next_inst(inst), |&inst| self.next_inst(inst))
    }

    /// What runs before `inst` on every path, nearest first, back to the last join. In unreachable code it may not end.
    #[inline]
    pub fn insts_since_join(&self, inst: Inst) -> impl Iterator<Item = Inst> + Clone + '_ {
        let step = |&inst: &Inst| {
            self.prev_inst(inst).or_else(|| Some(self.terminator(self.single_predecessor(self.block_of(inst))?)))
        };
        successors(step(&inst), step)
    }

    /// The `ret` instructions.
    pub fn returns(&self) -> impl Iterator<Item = Inst> + Clone + '_ {
        self.blocks().map(|block| self.terminator(block)).filter(|&end| self.opcode(end) == Opcode::Ret)
    }

    /// The tail marker of a `call`. Other instructions have none.
    #[inline]
    pub fn tail_kind(&self, inst: Inst) -> TailKind {
        let operation = self.operation(inst);
        if operation.opcode == Opcode::Call { operation.tail() } else { TailKind::None }
    }

    /// Withdraws the promise of a `tail` call to leave this function's stack alone.
    #[inline]
    pub fn clear_tail_mark(&mut self, inst: Inst) {
        if self.tail_kind(inst) == TailKind::Tail {
            self.set_operation(inst, self.operation(inst).with_tail(TailKind::None));
        }
    }

    /// The pointer of a load or store, and the value that it moves.
    #[inline]
    pub fn pointer_and_value(&self, inst: Inst) -> Option<(Value, Value)> {
        match self.opcode(inst) {
            Opcode::Load => Some((self.operand(inst, 0), inst.into())),
            Opcode::Store => Some((self.operand(inst, 1), self.operand(inst, 0))),
            _ => None,
        }
    }

    /// Turns the end of a block into a jump, if it branches on a constant integer.
    pub fn fold_branch(&mut self, m: &Module, block: Block) {
        let terminator = self.terminator(block);
        if let Some(index) = self.operands(terminator).first().and_then(|&key| self.taken_edge(m, terminator, key)) {
            self.keep_only_edge(m, block, index);
        }
    }

    /// In the debug records before `inst`, replaces each value or address for which `successor` has another.
    pub fn rename_in_records(&mut self, inst: Inst, mut successor: impl FnMut(&Body, Value) -> Option<Value>) {
        let named = self.records(inst).flat_map(|it| it.values.iter().copied().chain(it.assignment.map(|it| it.1)));
        let changes: SmallVec<[_; 4]> = named.filter_map(|old| Some((old, successor(self, old)?))).collect();
        if !changes.is_empty() {
            self.retain_records(inst, |record| {
                for value in record.values_mut() {
                    *value = changes.iter().find(|change| *value == change.0).map_or(*value, |change| change.1);
                }
                true
            });
        }
    }
}
