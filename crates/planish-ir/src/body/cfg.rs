//! Blocks and edges: the primitives that keep predecessors, successors and phis in step.

use smallvec::SmallVec;

use super::{Block, BlockData, Body, Inst, Label};
use crate::{Module, Opcode, Value};

/// One end of an edge, seen from the other. A `switch` can give several edges between two blocks; a phi has the same
/// value on all of them.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Edge {
    /// The block at the far end.
    pub block: Block,
    /// The edge's position over there: among the predecessors of a successor, or the successors of a predecessor.
    pub index: u32,
}

/// The incoming values of a new edge into a block that has no phis.
pub fn no_phis(_: &Body, phi: Inst) -> Value {
    panic!("the new edge needs a value for the phi {phi}")
}

/// The incoming values of a new edge that carries what the target's predecessor number `index` does.
pub fn same_as(index: u32) -> impl Fn(&Body, Inst) -> Value + Copy {
    move |body, phi| body.operand(phi, index as usize)
}

impl Body {
    /// The edges into a block, in the order of its phis' operands.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Edge] {
        &self.blocks[block].predecessors
    }

    /// The edges out of a block, as [`Opcode`] lists them for its terminator.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Edge] {
        &self.blocks[block].successors
    }

    /// The target of one edge out of a block.
    #[inline]
    pub fn successor(&self, block: Block, index: usize) -> Block {
        self.successors(block)[index].block
    }

    /// The source of the only edge into a block.
    #[inline]
    pub fn single_predecessor(&self, block: Block) -> Option<Block> {
        if let [only] = self.predecessors(block) { Some(only.block) } else { None }
    }

    /// The target of a block that ends in an unconditional `br`.
    #[inline]
    pub fn jump_target(&self, block: Block) -> Option<Block> {
        match self.successors(block) {
            [only] if self.opcode(self.terminator(block)) == Opcode::Br => Some(only.block),
            _ => None,
        }
    }

    /// The condition of a block that ends in a conditional `br`.
    #[inline]
    pub fn branch_condition(&self, block: Block) -> Option<Value> {
        let terminator = self.terminator(block);
        self.operands(terminator).first().copied().filter(|_| self.opcode(terminator) == Opcode::Br)
    }

    /// The successor that a conditional `br` or a `switch` takes if its condition is `key`, if that is an integer.
    pub fn taken_edge(&self, m: &Module, terminator: Inst, key: Value) -> Option<usize> {
        let cases = m.as_int(key).and(self.operands(terminator).get(1..))?;
        match self.opcode(terminator) {
            Opcode::Br => Some(usize::from(key == Value::FALSE)),
            Opcode::Switch => Some(cases.iter().position(|&case| case == key).map_or(0, |case| case + 1)),
            _ => None,
        }
    }

    /// The values of a phi, each with the block that it comes from.
    pub fn incoming(&self, phi: Inst) -> impl Iterator<Item = (Value, Block)> + Clone + '_ {
        self.operands(phi).iter().zip(self.predecessors(self.block_of(phi))).map(|(&value, edge)| (value, edge.block))
    }

    /// A new empty block, placed after another.
    pub fn add_block_after(&mut self, prev: Block) -> Block {
        let block = self.blocks.push(BlockData::default());
        self.place_block(block, prev);
        block
    }

    /// A new empty block at the end of the layout.
    pub fn add_block(&mut self) -> Block {
        self.add_block_after(self.last_block)
    }

    /// Moves a block other than the entry to another place in the layout.
    pub fn move_block_after(&mut self, block: Block, prev: Block) {
        self.unplace_block(block);
        self.place_block(block, prev);
    }

    /// Marks a block as one whose address is taken.
    pub fn set_label(&mut self, block: Block, label: Label) {
        self.blocks[block].label = Some(label);
    }

    pub(super) fn place_block(&mut self, block: Block, prev: Block) {
        let next = std::mem::replace(&mut self.blocks[prev].next, block.into());
        match next.expand() {
            Some(next) => self.blocks[next].prev = block.into(),
            None => self.last_block = block,
        }
        let data = &mut self.blocks[block];
        (data.prev, data.next, data.is_placed) = (prev.into(), next, true);
        self.cfg_version += 1;
    }

    pub(super) fn unplace_block(&mut self, block: Block) {
        let (prev, next) = (self.blocks[block].prev.expect("the entry block stays first"), self.blocks[block].next);
        self.blocks[prev].next = next;
        match next.expand() {
            Some(next) => self.blocks[next].prev = prev.into(),
            None => self.last_block = prev,
        }
        self.blocks[block].is_placed = false;
        self.cfg_version += 1;
    }

    /// Adds a last successor to `from`. `incoming` gives each phi of `to` its value: see [`no_phis`] and [`same_as`].
    pub fn add_edge(&mut self, from: Block, to: Block, incoming: impl FnMut(&Body, Inst) -> Value) {
        let index = self.successors(from).len();
        let edge = self.add_predecessor(to, Edge { block: from, index: index as u32 }, incoming);
        self.blocks[from].successors.push(edge);
    }

    /// Adds a case to the `switch` that ends `from`.
    pub fn add_case(&mut self, from: Block, value: Value, to: Block, incoming: impl FnMut(&Body, Inst) -> Value) {
        self.push_operand(self.terminator(from), value);
        self.add_edge(from, to, incoming);
    }

    /// Points successor number `index` of `from` at `to`. `incoming` sees the graph as it was. In the old target, the last
    /// predecessor takes the position of the removed one.
    pub fn redirect_edge(&mut self, from: Block, index: usize, to: Block, incoming: impl FnMut(&Body, Inst) -> Value) {
        let edge = self.add_predecessor(to, Edge { block: from, index: index as u32 }, incoming);
        let old = std::mem::replace(&mut self.blocks[from].successors[index], edge);
        self.remove_predecessor(old);
    }

    /// Removes successor number `index` of `from`, and a `switch`'s case value with it. The last successor takes its
    /// position, so branch weights are the caller's to mend.
    pub fn remove_edge(&mut self, from: Block, index: usize) {
        self.remove_predecessor(self.successors(from)[index]);
        if let Some(switch) = self.last_inst(from).filter(|&last| self.opcode(last) == Opcode::Switch && index > 0) {
            self.swap_remove_operand(switch, index);
        }
        self.blocks[from].successors.swap_remove(index);
        if index < self.successors(from).len() {
            self.point_back_at_successor(from, index);
        }
    }

    /// Removes every edge out of a block.
    pub fn remove_successors(&mut self, block: Block) {
        while let Some(&last) = self.successors(block).last() {
            self.remove_predecessor(last);
            self.blocks[block].successors.pop();
        }
    }

    /// Exchanges two successors of a block, and nothing else about its terminator.
    pub fn swap_edges(&mut self, block: Block, first: usize, second: usize) {
        self.blocks[block].successors.swap(first, second);
        self.point_back_at_successor(block, first);
        self.point_back_at_successor(block, second);
    }

    /// Hands all edges out of `from` to `to`, which has none. Their targets' phis stay as they are.
    pub(super) fn move_successors(&mut self, from: Block, to: Block) {
        debug_assert!(self.successors(to).is_empty());
        self.blocks[to].successors = std::mem::take(&mut self.blocks[from].successors);
        (0..self.successors(to).len()).for_each(|index| self.point_back_at_successor(to, index));
    }

    /// Mends the far end of an edge after its near end has moved.
    pub(super) fn point_back_at_successor(&mut self, block: Block, index: usize) {
        let far = self.successors(block)[index];
        self.blocks[far.block].predecessors[far.index as usize] = Edge { block, index: index as u32 };
        self.cfg_version += 1;
    }

    pub(super) fn point_back_at_predecessor(&mut self, block: Block, index: usize) {
        let far = self.predecessors(block)[index];
        self.blocks[far.block].successors[far.index as usize] = Edge { block, index: index as u32 };
    }

    fn add_predecessor(&mut self, block: Block, source: Edge, mut incoming: impl FnMut(&Body, Inst) -> Value) -> Edge {
        let values: SmallVec<[(Inst, Value); 8]> = self.phis(block).map(|phi| (phi, incoming(self, phi))).collect();
        values.into_iter().for_each(|(phi, value)| self.push_operand(phi, value));
        self.blocks[block].predecessors.push(source);
        self.blocks[block].is_settled = false;
        self.cfg_version += 1;
        Edge { block, index: self.predecessors(block).len() as u32 - 1 }
    }

    fn remove_predecessor(&mut self, Edge { block, index }: Edge) {
        let index = index as usize;
        let mut cursor = self.first_inst(block);
        while let Some(phi) = cursor.filter(|&inst| self.opcode(inst) == Opcode::Phi) {
            self.swap_remove_operand(phi, index);
            cursor = self.next_inst(phi);
        }
        self.blocks[block].predecessors.swap_remove(index);
        self.blocks[block].is_settled = false;
        if index < self.predecessors(block).len() {
            self.point_back_at_predecessor(block, index);
        }
        self.cfg_version += 1;
    }
}
