//! Building a body in the order in which a file states it, with references to what comes later.

use std::ops::{Deref, DerefMut, Range};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Block, BlockData, Body, Edge, Inst};
use crate::{Module, Opcode, Operation, Type, Value};

/// For phis whose entries were not written in the order of their block's predecessors: the operand index of each entry.
#[derive(Clone, Default)]
pub(super) struct WrittenPhiOrder {
    orders: FxHashMap<Inst, Box<[u32]>>,
    cfg_version: u64,
}

/// A phi whose entries are not one for each edge into its block.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("a phi must have one entry for each edge into its block")]
pub struct PhiMismatch {
    /// The phi.
    pub phi: Inst,
}

/// A body that a reader is filling. Use the loader's methods for blocks, phis and successors, and the body's
/// ([`Body::append`], [`Body::append_record`], [`Body::set_name`], ...) for the rest.
pub struct BodyLoader {
    body: Body,
    phis: Vec<(Inst, Range<usize>)>,
    sources: Vec<Block>,
}

impl Deref for BodyLoader {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        &self.body
    }
}

impl DerefMut for BodyLoader {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        &mut self.body
    }
}

impl BodyLoader {
    /// Starts a body, with [`Block::ENTRY`] placed and room for about `expected_insts` instructions.
    pub fn new(parameters: &[Type], expected_insts: usize) -> BodyLoader {
        let mut body = Body::new(parameters);
        body.reserve(expected_insts, 2 * expected_insts, expected_insts / 8);
        BodyLoader { body, phis: Vec::new(), sources: Vec::new() }
    }

    /// A block that has no place in the layout yet. It must get one before [`BodyLoader::finish`].
    #[inline]
    pub fn reserve_block(&mut self) -> Block {
        self.body.blocks.push(BlockData::default())
    }

    /// Puts a reserved block at the end of the layout.
    #[inline]
    pub fn place(&mut self, block: Block) {
        self.body.place_block(block, self.body.last_block);
    }

    /// A stand-in for a value that is defined later. It must be resolved before [`BodyLoader::finish`].
    pub fn placeholder(&mut self, ty: Type) -> Inst {
        self.body.create(Operation::new(Opcode::Freeze, ty), &[])
    }

    /// Puts the real value wherever its stand-in was used, debug records included.
    pub fn resolve(&mut self, placeholder: Inst, value: Value) {
        self.body.replace_uses(placeholder, value);
    }

    /// Appends a phi with its entries as written.
    pub fn append_phi(&mut self, block: Block, operation: Operation, values: &[Value], sources: &[Block]) -> Inst {
        let (phi, start) = (self.body.append(block, operation, values), self.sources.len());
        self.sources.extend_from_slice(sources);
        self.phis.push((phi, start..self.sources.len()));
        phi
    }

    /// Gives the terminator of `from` its next successor.
    #[inline]
    pub fn add_successor(&mut self, from: Block, to: Block) {
        let blocks = &mut self.body.blocks;
        let source = Edge { block: from, index: blocks[from].successors.len() as u32 };
        let target = Edge { block: to, index: blocks[to].predecessors.len() as u32 };
        blocks[from].successors.push(target);
        blocks[to].predecessors.push(source);
    }

    /// Lines every phi up with its block's predecessors, and hands the body over.
    pub fn finish(self, m: &Module) -> Result<Body, PhiMismatch> {
        let BodyLoader { mut body, phis, sources } = self;
        let mut previous_block = None;
        for (phi, range) in phis {
            let (block, written) = (body.block_of(phi), &sources[range]);
            let is_first = previous_block.replace(block) != Some(block);
            if body.predecessors(block).iter().map(|edge| edge.block).eq(written.iter().copied()) {
                continue;
            }
            let order = match_entries(written, body.predecessors(block)).ok_or(PhiMismatch { phi })?;
            if is_first { body.reorder_predecessors(block, &order) } else { body.reorder_phi(phi, order) }
        }
        body.written_phi_order.cfg_version = body.cfg_version;
        body.resolve_records(m);
        body.shrink_to_fit();
        Ok(body)
    }
}

/// For each written entry, the position of a predecessor of its own with the same block.
fn match_entries(written: &[Block], predecessors: &[Edge]) -> Option<Box<[u32]>> {
    let sorted = |blocks: &mut dyn Iterator<Item = Block>| {
        let mut entries: SmallVec<[(Block, u32); 8]> = blocks.zip(0..).collect();
        entries.sort_unstable();
        entries
    };
    let (entries, edges) =
        (sorted(&mut written.iter().copied()), sorted(&mut predecessors.iter().map(|edge| edge.block)));
    if !entries.iter().map(|entry| entry.0).eq(edges.iter().map(|edge| edge.0)) {
        return None;
    }
    let mut order = vec![0; written.len()];
    entries.iter().zip(&edges).for_each(|(entry, edge)| order[entry.1 as usize] = edge.1);
    Some(order.into())
}

impl Body {
    fn reorder_predecessors(&mut self, block: Block, order: &[u32]) {
        self.blocks[block].predecessors = order.iter().map(|&old| self.predecessors(block)[old as usize]).collect();
        (0..order.len()).for_each(|index| self.point_back_at_predecessor(block, index));
    }

    fn reorder_phi(&mut self, phi: Inst, order: Box<[u32]>) {
        let values = SmallVec::<[Value; 8]>::from_slice(self.operands(phi));
        order.iter().zip(values).for_each(|(&index, value)| self.set_operand(phi, index as usize, value));
        self.written_phi_order.orders.insert(phi, order);
    }

    /// The entries of a phi in the order in which to write them: as they were read, until the CFG is edited.
    pub fn incoming_as_written(&self, phi: Inst) -> impl ExactSizeIterator<Item = (Value, Block)> + '_ {
        let WrittenPhiOrder { orders, cfg_version } = &self.written_phi_order;
        let order = (!orders.is_empty() && *cfg_version == self.cfg_version).then(|| orders.get(&phi)).flatten();
        let (values, edges) = (self.operands(phi), self.predecessors(self.block_of(phi)));
        (0..values.len().min(edges.len())).map(move |entry| {
            let index = order.map_or(entry, |order| order[entry] as usize);
            (values[index], edges[index].block)
        })
    }
}
