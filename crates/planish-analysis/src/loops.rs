//! The forest of natural loops.

use planish_ir::{Block, Body, Dominators, Edge, EntityRef, Module, PrimaryMap, Value};

use crate::{Analyses, Analysis};

/// A loop of one [`LoopForest`]. Inner loops have lower ids than the loops around them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop(u32);
cranelift_entity::entity_impl!(Loop, "loop");

#[derive(Clone, Copy)]
struct LoopData {
    header: Block,
    parent: Option<Loop>,
    depth: u32,
    is_innermost: bool,
    /// The loop's blocks are the `size` entries of the forest's list from `start`.
    start: u32,
    size: u32,
}

#[derive(Clone, Copy, Default)]
struct Membership {
    innermost: Option<Loop>,
    position: u32,
}

/// Which blocks are in which loops, as of one moment. Blocks added since are in none. Irreducible cycles are not loops.
#[derive(Default)]
pub struct LoopForest {
    loops: PrimaryMap<Loop, LoopData>,
    members: Vec<Membership>,
    blocks: Vec<Block>,
}

impl Analysis for LoopForest {
    const SEES_ONLY_CFG: bool = true;

    fn compute(m: &Module, body: &Body, analyses: &Analyses) -> LoopForest {
        if body.last_block() == Block::ENTRY {
            return LoopForest::default();
        }
        LoopForest::new(body, &analyses.get::<Dominators>(m, body))
    }
}

impl LoopForest {
    /// Finds the loops, in near-linear time however deeply they nest.
    pub fn new(body: &Body, dominators: &Dominators) -> LoopForest {
        let (mut forest, mut outermost, mut stack) = (LoopForest::default(), PrimaryMap::new(), Vec::new());
        for &header in dominators.preorder().iter().rev() {
            let sources = body.predecessors(header).iter().map(|edge| edge.block);
            stack.extend(sources.filter(|&from| dominators.dominates(header, from) && dominators.is_reachable(from)));
            if !stack.is_empty() {
                forest.members.resize(body.block_count(), Membership::default());
                forest.discover(body, dominators, header, &mut stack, &mut outermost);
            }
        }
        if !forest.is_empty() {
            forest.list_blocks(dominators);
        }
        forest
    }

    /// Walks back from the latches on `stack`. `outermost` is a union-find over the loops found so far.
    fn discover(
        &mut self,
        body: &Body,
        dominators: &Dominators,
        header: Block,
        stack: &mut Vec<Block>,
        outermost: &mut PrimaryMap<Loop, Loop>,
    ) {
        let this = self.loops.push(LoopData { header, parent: None, depth: 1, is_innermost: true, start: 0, size: 1 });
        outermost.push(this);
        self.members[header.index()].innermost = Some(this);
        while let Some(mut block) = stack.pop() {
            if let Some(mut inner) = self.innermost(block) {
                while outermost[inner] != inner {
                    outermost[inner] = outermost[outermost[inner]];
                    inner = outermost[inner];
                }
                if inner == this {
                    continue;
                }
                (outermost[inner], self.loops[inner].parent, block) = (this, Some(this), self.header(inner));
                self.loops[this].size += self.loops[inner].size;
                self.loops[this].is_innermost = false;
            } else {
                self.members[block.index()].innermost = Some(this);
                self.loops[this].size += 1;
            }
            stack
                .extend(body.predecessors(block).iter().map(|edge| edge.block).filter(|&b| dominators.is_reachable(b)));
        }
    }

    /// Lists the blocks in reverse post-order, but with those of each loop together.
    fn list_blocks(&mut self, dominators: &Dominators) {
        let mut next_free = vec![0; self.loops.len()];
        for &block in dominators.reverse_postorder() {
            let Some(this) = self.innermost(block) else { continue };
            let LoopData { header, parent, size, .. } = self.loops[this];
            if block == header {
                let start = parent.map_or(self.blocks.len() as u32, |parent| next_free[parent.index()]);
                match parent {
                    Some(parent) => next_free[parent.index()] += size,
                    None => self.blocks.resize((start + size) as usize, block),
                }
                self.loops[this].depth = parent.map_or(1, |parent| self.depth(parent) + 1);
                (self.loops[this].start, next_free[this.index()]) = (start, start);
            }
            let position = next_free[this.index()];
            next_free[this.index()] += 1;
            (self.blocks[position as usize], self.members[block.index()].position) = (block, position);
        }
    }

    /// Whether there is no loop.
    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// All loops, each after the loops inside it.
    pub fn inner_first(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + use<> {
        self.loops.keys()
    }

    /// The innermost loop around a block.
    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.members.get(block.index())?.innermost
    }

    /// The loop whose header this block is.
    #[inline]
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost(block).filter(|&this| self.header(this) == block)
    }

    /// How many loops are around a block.
    pub fn block_depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |this| self.depth(this))
    }

    /// The block through which a loop is entered.
    #[inline]
    pub fn header(&self, this: Loop) -> Block {
        self.loops[this].header
    }

    /// The loop directly around a loop.
    pub fn parent(&self, this: Loop) -> Option<Loop> {
        self.loops[this].parent
    }

    /// 1 for an outermost loop, and one more for each loop around it.
    pub fn depth(&self, this: Loop) -> u32 {
        self.loops[this].depth
    }

    /// Whether there is no loop inside.
    pub fn is_innermost(&self, this: Loop) -> bool {
        self.loops[this].is_innermost
    }

    /// A loop's blocks, those of inner loops included, each after the blocks that dominate it.
    #[inline]
    pub fn blocks(&self, this: Loop) -> &[Block] {
        &self.blocks[self.loops[this].start as usize..][..self.loops[this].size as usize]
    }

    /// The blocks of all loops, with those of each loop together and in its order.
    pub fn all_blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// A loop's blocks that are in no inner loop, in the same order. Inner loops are skipped in constant time.
    pub fn own_blocks(&self, this: Loop) -> impl Iterator<Item = Block> + '_ {
        let mut rest = self.blocks(this);
        std::iter::from_fn(move || {
            while let Some(inner) = self.innermost(*rest.first()?).filter(|&inner| inner != this) {
                rest = &rest[self.loops[inner].size as usize..];
            }
            rest.split_off_first().copied()
        })
    }

    /// Whether a block is in a loop, or in one inside it.
    #[inline]
    pub fn contains(&self, this: Loop, block: Block) -> bool {
        let LoopData { start, size, .. } = self.loops[this];
        let is_inside = |member: &Membership| member.innermost.is_some() && member.position.wrapping_sub(start) < size;
        self.members.get(block.index()).is_some_and(is_inside)
    }

    /// Whether a value is defined outside a loop.
    #[inline]
    pub fn is_invariant(&self, body: &Body, this: Loop, value: Value) -> bool {
        value.as_inst().is_none_or(|inst| !self.contains(this, body.block_of(inst)))
    }

    /// The edges into a loop's header from inside, as its predecessor list has them.
    pub fn back_edges<'a>(&'a self, body: &'a Body, this: Loop) -> impl Iterator<Item = Edge> + 'a {
        body.predecessors(self.header(this)).iter().copied().filter(move |edge| self.contains(this, edge.block))
    }

    /// The edges into a loop's header from outside, as its predecessor list has them.
    pub fn entry_edges<'a>(&'a self, body: &'a Body, this: Loop) -> impl Iterator<Item = Edge> + 'a {
        body.predecessors(self.header(this)).iter().copied().filter(move |edge| !self.contains(this, edge.block))
    }

    /// The source of the only back edge.
    pub fn latch(&self, body: &Body, this: Loop) -> Option<Block> {
        only(self.back_edges(body, this)).map(|edge| edge.block)
    }

    /// The source of the only edge into the loop, if it is a plain jump.
    pub fn preheader(&self, body: &Body, this: Loop) -> Option<Block> {
        only(self.entry_edges(body, this)).map(|edge| edge.block).filter(|&block| body.jump_target(block).is_some())
    }

    /// The edges that leave a loop, each as its source and its target.
    pub fn exits<'a>(&'a self, body: &'a Body, this: Loop) -> impl Iterator<Item = (Block, Edge)> + 'a {
        let edges = self.blocks(this).iter().flat_map(|&from| body.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(move |(_, to)| !self.contains(this, to.block))
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
