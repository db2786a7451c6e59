//! Making, moving, changing and erasing instructions. Nothing here touches an edge.

use smallvec::SmallVec;

use super::{Block, Body, Inst, InstData};
use crate::{Attachments, Flags, Md, MdKind, Module, Opcode, Operation, Symbol, Value};

/// The distance between the order numbers of instructions appended to a block.
pub(super) const ORDER_STRIDE: u32 = 256;

impl Body {
    /// An instruction that is in no block yet.
    #[inline]
    pub(super) fn create(&mut self, operation: Operation, operands: &[Value]) -> Inst {
        let inst = self.insts.push(InstData {
            operation,
            first_operand: 0,
            operand_count: 0,
            first_use: None.into(),
            block: None.into(),
            prev: None.into(),
            next: None.into(),
            order: 0,
            attachments: Attachments::EMPTY,
            name: Symbol::EMPTY,
        });
        self.allocate_operands(inst, operands);
        inst
    }

    /// A new instruction at the end of a block. A terminator gets its successors from [`Body::add_edge`].
    #[inline]
    pub fn append(&mut self, block: Block, operation: Operation, operands: &[Value]) -> Inst {
        let inst = self.create(operation, operands);
        self.attach(inst, block, None);
        inst
    }

    /// A new instruction before another, with no name, metadata or location. The [`Builder`](crate::Builder) is handier.
    #[inline]
    pub fn insert_before(&mut self, next: Inst, operation: Operation, operands: &[Value]) -> Inst {
        let inst = self.create(operation, operands);
        self.attach(inst, self.block_of(next), Some(next));
        inst
    }

    /// A new phi at the start of a block, with one value for each predecessor.
    pub fn add_phi(&mut self, block: Block, ty: crate::Type, incoming: &[Value]) -> Inst {
        debug_assert_eq!(incoming.len(), self.predecessors(block).len());
        let phi = self.create(Operation::new(Opcode::Phi, ty), incoming);
        self.attach(phi, block, self.first_inst(block));
        phi
    }

    /// A copy of `inst`, with its name, metadata and location and with mapped operands, in `block` before `next` or else
    /// at the end.
    pub fn duplicate(&mut self, inst: Inst, block: Block, next: Option<Inst>, map: impl FnMut(Value) -> Value) -> Inst {
        let operands: SmallVec<[Value; 8]> = self.operands(inst).iter().copied().map(map).collect();
        let InstData { operation, attachments, name, .. } = self.insts[inst];
        let copy = self.create(operation, &operands);
        (self.insts[copy].attachments, self.insts[copy].name) = (attachments, name);
        self.set_location(copy, self.location(inst));
        self.attach(copy, block, next);
        copy
    }

    /// Moves an instruction before another. The debug records before it stay behind.
    pub fn move_before(&mut self, inst: Inst, next: Inst) {
        self.detach(inst);
        self.attach(inst, self.block_of(next), Some(next));
    }

    /// Erases an instruction that has no uses. A terminator must have lost its successors.
    #[inline]
    pub fn erase(&mut self, inst: Inst) {
        self.unlink_operands(inst);
        debug_assert!(!self.has_uses(inst) && self.opcode(inst) != Opcode::Argument, "cannot erase {inst}");
        self.detach(inst);
    }

    /// Makes every use of `inst` use `value`, and erases `inst`.
    pub fn replace(&mut self, inst: Inst, value: Value) {
        self.replace_uses(inst, value);
        self.erase(inst);
    }

    /// Erases an instruction, and gives `poison` to whatever still uses it.
    pub fn discard(&mut self, m: &Module, inst: Inst) {
        if self.has_uses(inst) {
            let ty = self.ty(inst);
            self.replace_uses(inst, if ty == crate::Type::TOKEN { m.zero(ty) } else { m.poison(ty) });
        }
        self.erase(inst);
    }

    /// Changes what an instruction does. If debug records name it, it must still compute the same value.
    #[inline]
    pub fn set_operation(&mut self, inst: Inst, operation: Operation) {
        let old = std::mem::replace(&mut self.insts[inst].operation, operation);
        if old != operation {
            self.version += 1;
            self.unsettle(inst);
        }
    }

    /// Changes an instruction's flags.
    #[inline]
    pub fn set_flags(&mut self, inst: Inst, flags: Flags) {
        self.set_operation(inst, self.operation(inst).with_flags(flags));
    }

    /// Names an instruction or argument.
    #[inline]
    pub fn set_name(&mut self, inst: Inst, name: Symbol) {
        self.insts[inst].name = name;
    }

    /// Names a block.
    #[inline]
    pub fn set_block_name(&mut self, block: Block, name: Symbol) {
        self.blocks[block].name = name;
    }

    /// Removes the names of all arguments, instructions and blocks.
    pub fn discard_names(&mut self) {
        self.insts.values_mut().for_each(|data| data.name = Symbol::EMPTY);
        self.blocks.values_mut().for_each(|data| data.name = Symbol::EMPTY);
    }

    /// Replaces the metadata attached to an instruction.
    #[inline]
    pub fn set_attachments(&mut self, inst: Inst, attachments: Attachments) {
        let old = std::mem::replace(&mut self.insts[inst].attachments, attachments);
        self.version += u64::from(old != attachments);
    }

    /// Attaches a node under one kind, or with [`Md::NULL`] removes that kind.
    pub fn set_attached(&mut self, m: &Module, inst: Inst, kind: MdKind, node: Md) {
        if self.attached(m, inst, kind).unwrap_or_default() != node {
            let old = m.attached(self.attachments(inst)).iter().copied();
            self.set_attachments(inst, m.attachments(old.chain([(kind, node)])));
        }
    }

    #[inline]
    pub(super) fn attach(&mut self, inst: Inst, block: Block, next: Option<Inst>) {
        let before = match next {
            Some(next) => &mut self.insts[next].prev,
            None => &mut self.blocks[block].last,
        };
        let prev = std::mem::replace(before, inst.into());
        match prev.expand() {
            Some(prev) => self.insts[prev].next = inst.into(),
            None => self.blocks[block].first = inst.into(),
        }
        let data = &mut self.insts[inst];
        (data.block, data.prev, data.next) = (block.into(), prev, next.into());
        self.blocks[block].is_settled = false;
        self.live_inst_count += 1;
        self.version += 1;

        let low = prev.expand().map_or(0, |prev| self.insts[prev].order);
        let high = next.map_or(low.saturating_add(2 * ORDER_STRIDE), |next| self.insts[next].order);
        self.insts[inst].order = low + (high - low) / 2;
        if high - low < 2 {
            self.spread_order_numbers(inst, low);
        }
        if next.is_none() {
            self.adopt_trailing_records(inst, block);
        }
    }

    #[inline]
    pub(super) fn detach(&mut self, inst: Inst) {
        let (block, InstData { prev, next, .. }) = (self.block_of(inst), self.insts[inst]);
        self.leave_records_behind(inst, block, next.expand());
        match prev.expand() {
            Some(prev) => self.insts[prev].next = next,
            None => self.blocks[block].first = next,
        }
        match next.expand() {
            Some(next) => self.insts[next].prev = prev,
            None => self.blocks[block].last = prev,
        }
        self.insts[inst].block = None.into();
        self.live_inst_count -= 1;
        self.version += 1;
    }

    /// Renumbers the shortest run from `first` whose span exceeds the square of its length. That keeps insertion at
    /// amortised logarithmic cost wherever it happens.
    #[cold]
    fn spread_order_numbers(&mut self, mut first: Inst, mut low: u32) {
        let run = |first| std::iter::successors(Some(first), |&inst| self.next_inst(inst));
        let span = |inst: Inst| u64::from(self.insts[inst].order - low);
        let (count, step) = match run(first).zip(0u64..).skip(1).find(|&(end, count)| span(end) > count * count) {
            Some((end, count)) => (count, span(end) / (count + 1)),
            None => {
                let mut count = run(first).count() as u64;
                if u64::from(low) + count * u64::from(ORDER_STRIDE) > u32::MAX.into() {
                    (first, low) = (self.first_inst(self.block_of(first)).unwrap_or(first), 0);
                    count = run(first).count() as u64;
                }
                (count, u64::from(ORDER_STRIDE).min(u64::from(u32::MAX / 2) / count))
            }
        };
        let mut cursor = first;
        for position in 1..=count {
            self.insts[cursor].order = low + (position * step) as u32;
            cursor = self.next_inst(cursor).unwrap_or(cursor);
        }
    }
}
