//! Splitting, merging and deleting blocks, and changing terminators.

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use super::{Block, Body, Edge, Inst, no_phis};
use crate::{Md, MdKind, Module, Opcode, Operation, TailKind, Type, Value};

const BR: Operation = Operation::new(Opcode::Br, Type::VOID);
const UNREACHABLE: Operation = Operation::new(Opcode::Unreachable, Type::VOID);

impl Body {
    /// Ends an open block with a jump.
    pub fn append_jump(&mut self, from: Block, to: Block, incoming: impl FnMut(&Body, Inst) -> Value) -> Inst {
        self.add_edge(from, to, incoming);
        self.append(from, BR, &[])
    }

    /// Moves `first` and all after it, with the edges out, to a new block that the old one jumps to. Takes time in
    /// proportion to what is moved.
    pub fn split_block(&mut self, first: Inst) -> Block {
        let head = self.block_of(first);
        let tail = self.add_block_after(head);
        self.move_tail(first, tail);
        self.move_successors(head, tail);
        let jump = self.append_jump(head, tail, no_phis);
        self.set_location(jump, self.location(first));
        tail
    }

    /// Splits a block before `first`, which is no phi or pad, and returns the two halves, the first ending in a jump to
    /// the second. Either may be the new block: the shorter moves, so that splitting at every instruction stays cheap.
    pub fn split_block_evenly(&mut self, first: Inst) -> (Block, Block) {
        let block = self.block_of(first);
        let is_head_shorter = || {
            self.insts(block)
                .zip(self.insts_reversed(block))
                .find(|ends| ends.0 == first || ends.1 == first)
                .is_some_and(|ends| ends.1 != first)
        };
        let Some(prev) = self.prev_block(block).filter(|_| self.label(block).is_none() && is_head_shorter()) else {
            return (block, self.split_block(first));
        };
        let head = self.add_block_after(prev);
        self.blocks[head].name = std::mem::take(&mut self.blocks[block].name);
        self.blocks[head].predecessors = std::mem::take(&mut self.blocks[block].predecessors);
        (0..self.predecessors(head).len()).for_each(|index| self.point_back_at_predecessor(head, index));
        while let Some(inst) = self.first_inst(block).filter(|&inst| inst != first) {
            self.move_with_records(inst, head, None);
        }
        let jump = self.append_jump(head, block, no_phis);
        self.set_location(jump, self.location(first));
        (head, block)
    }

    /// Moves `first` and all after it, with their debug records, to the end of another block.
    pub(super) fn move_tail(&mut self, first: Inst, to: Block) {
        let mut cursor = Some(first);
        while let Some(inst) = cursor {
            cursor = self.next_inst(inst);
            self.move_with_records(inst, to, None);
        }
    }

    /// Moves an instruction and the debug records before it into `block`, before `next` or else to the end.
    pub fn move_with_records(&mut self, inst: Inst, block: Block, next: Option<Inst>) {
        let records = self.take_records(inst);
        self.detach(inst);
        self.restore_records(inst, records);
        self.attach(inst, block, next);
    }

    /// Puts a new block on successor number `index` of `from`. The edge keeps its position at both ends. It must not
    /// lead to a pad, nor leave an `indirectbr`.
    pub fn split_edge(&mut self, from: Block, index: usize) -> Block {
        let (middle, far) = (self.add_block_after(from), self.successors(from)[index]);
        self.blocks[middle].successors.push(far);
        self.point_back_at_successor(middle, 0);
        self.blocks[middle].predecessors.push(Edge { block: from, index: index as u32 });
        self.point_back_at_predecessor(middle, 0);
        let jump = self.append(middle, BR, &[]);
        self.set_location(jump, self.location(self.terminator(from)));
        middle
    }

    /// Leads some of the edges into `block`, at least one, through a new block, with phis where their values differ.
    /// `block` must not be a pad, and no edge may leave an `indirectbr`.
    pub fn split_predecessors(&mut self, block: Block, edges: &[Edge]) -> Block {
        let funnel = self.add_block_after(self.prev_block(block).unwrap_or(block));
        let value_on = |body: &Body, phi, edge: &Edge| {
            body.operand(phi, body.successors(edge.block)[edge.index as usize].index as usize)
        };
        let mut merged = SmallVec::<[Value; 8]>::new();
        let mut unplaced = SmallVec::<[Inst; 8]>::new();
        for phi in self.phis(block).collect::<SmallVec<[Inst; 8]>>() {
            let values: SmallVec<[Value; 8]> = edges.iter().map(|edge| value_on(self, phi, edge)).collect();
            if values.iter().all(|&value| value == values[0]) {
                merged.push(values[0]);
            } else {
                let inner = self.create(self.operation(phi), &values);
                unplaced.push(inner);
                merged.push(inner.into());
            }
        }
        edges.iter().for_each(|edge| self.redirect_edge(edge.block, edge.index as usize, funnel, no_phis));
        unplaced.into_iter().for_each(|phi| self.attach(phi, funnel, None));
        let mut merged = merged.into_iter();
        let jump = self.append_jump(funnel, block, |_, _| merged.next().expect("one value for each phi"));
        self.set_location(jump, self.location(self.first_non_phi(block)));
        funnel
    }

    /// Whether [`Body::merge_into_predecessor`] applies.
    pub fn can_merge_into_predecessor(&self, block: Block) -> bool {
        let jumps_here = |pred: Block| pred != block && self.jump_target(pred).is_some();
        self.single_predecessor(block).is_some_and(jumps_here) && self.label(block).is_none()
    }

    /// Appends a reachable block to its only predecessor, which ends in a jump, and returns that predecessor.
    pub fn merge_into_predecessor(&mut self, block: Block) -> Block {
        debug_assert!(self.can_merge_into_predecessor(block));
        let pred = self.predecessors(block)[0].block;
        while let Some(phi) = self.first_inst(block).filter(|&inst| self.opcode(inst) == Opcode::Phi) {
            self.replace(phi, self.operand(phi, 0));
        }
        self.remove_successors(pred);
        self.erase(self.terminator(pred));
        self.move_tail(self.first_non_phi(block), pred);
        self.move_successors(block, pred);
        self.unplace_block(block);
        pred
    }

    /// Turns a block's terminator into a jump along its successor number `index`. An `invoke` is dropped, not kept as a
    /// call: see [`Body::invoke_to_call`].
    pub fn keep_only_edge(&mut self, m: &Module, block: Block, index: usize) {
        let terminator = self.terminator(block);
        self.set_operation(terminator, BR);
        self.set_operands(terminator, &[]);
        let kept = m.filter_attachments(self.attachments(terminator), |kind, _| kind == MdKind::LOOP);
        self.set_attachments(terminator, kept);
        self.swap_edges(block, 0, index);
        (1..self.successors(block).len()).rev().for_each(|last| self.remove_edge(block, last));
    }

    /// Turns an `invoke` into a `call` with the same id, followed by a jump to the normal target.
    pub fn invoke_to_call(&mut self, m: &Module, invoke: Inst) {
        let block = self.block_of(invoke);
        let mut operation = self.operation(invoke);
        operation.opcode = Opcode::Call;
        self.set_operation(invoke, operation);
        self.remove_edge(block, 1);
        let jump = self.append(block, BR, &[]);
        self.set_location(jump, self.location(invoke));
        if self.branch_weights(m, invoke).is_some() {
            self.set_attached(m, invoke, MdKind::PROF, Md::NULL);
        }
    }

    /// Turns a `call` into an `invoke` with the same id that unwinds to `pad`, and returns the new block that holds what
    /// followed the call.
    pub fn call_to_invoke(&mut self, call: Inst, pad: Block, incoming: impl FnMut(&Body, Inst) -> Value) -> Block {
        let block = self.block_of(call);
        let rest = self.split_block(self.next_inst(call).expect("a call does not end a block"));
        self.erase(self.terminator(block));
        let mut operation = self.operation(call).with_tail(TailKind::None).with_flags(Default::default());
        operation.opcode = Opcode::Invoke;
        self.set_operation(call, operation);
        self.add_edge(block, pad, incoming);
        rest
    }

    /// Replaces `first` and the rest of its block with `unreachable`.
    pub fn make_unreachable(&mut self, m: &Module, first: Inst) {
        let (block, location) = (self.block_of(first), self.location(first));
        self.remove_successors(block);
        while self.is_live(first) {
            self.discard(m, self.terminator(block));
        }
        let end = self.append(block, UNREACHABLE, &[]);
        self.set_location(end, location);
    }

    /// Deletes blocks that only each other lead to. One whose address is taken stays, holding just `unreachable`.
    pub fn delete_blocks(&mut self, m: &Module, blocks: &[Block]) {
        blocks.iter().for_each(|&block| self.remove_successors(block));
        for &block in blocks {
            debug_assert!(self.predecessors(block).is_empty(), "{block} is still reached");
            while let Some(last) = self.last_inst(block) {
                self.take_records(last);
                self.discard(m, last);
            }
            match self.label(block) {
                Some(_) => drop(self.append(block, UNREACHABLE, &[])),
                None => self.unplace_block(block),
            }
        }
    }

    /// Deletes the blocks that the entry does not lead to, and says whether there were any.
    pub fn delete_unreachable_blocks(&mut self, m: &Module) -> bool {
        if self.last_block == Block::ENTRY {
            return false;
        }
        let mut reached = EntitySet::with_capacity(self.block_count());
        let mut stack = SmallVec::<[Block; 32]>::from_slice(&[Block::ENTRY]);
        reached.insert(Block::ENTRY);
        while let Some(block) = stack.pop() {
            stack.extend(self.successors(block).iter().map(|edge| edge.block).filter(|&next| reached.insert(next)));
        }
        let is_stub = |block| {
            self.label(block).is_some() && self.insts(block).all(|inst| self.opcode(inst) == Opcode::Unreachable)
        };
        let dead: Vec<_> = self.blocks().filter(|&block| !reached.contains(block) && !is_stub(block)).collect();
        self.delete_blocks(m, &dead);
        !dead.is_empty()
    }
}
