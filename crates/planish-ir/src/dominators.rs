//! The dominator tree, by the Semi-NCA algorithm. It lives here because the verifier needs it too.

use cranelift_entity::EntityRef;

use crate::{Block, Body, Inst, Opcode, Use, Value};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    parent: Block,
    /// The position in reverse post-order, or `NONE` if the block is unreachable.
    rank: u32,
    /// The position in the tree's pre-order. The subtree is the `size` blocks from there.
    enter: u32,
    size: u32,
    depth: u32,
}

const UNREACHED: Node = Node { parent: Block::ENTRY, rank: NONE, enter: NONE, size: 0, depth: 0 };

/// Which blocks dominate which, as of one moment. Blocks added since count as unreachable.
#[derive(Clone, Default)]
pub struct Dominators {
    nodes: Vec<Node>,
    reverse_postorder: Vec<Block>,
    preorder: Vec<Block>,
}

/// A block in the depth-first search. All links are positions in the search's pre-order.
#[derive(Clone, Copy)]
struct Visit {
    block: Block,
    /// First the parent in the search, then the immediate dominator.
    parent: u32,
    ancestor: u32,
    semi: u32,
    /// The least `semi` on the compressed path to `ancestor`.
    best: u32,
}

impl Dominators {
    /// Computes the tree.
    pub fn new(body: &Body) -> Dominators {
        let mut tree = Dominators { nodes: vec![UNREACHED; body.block_count()], ..Dominators::default() };
        let mut visits = tree.search(body);
        tree.find_parents(body, &mut visits);
        tree.number();
        tree
    }

    /// Searches depth-first. For now, each node's `enter` is its place in the result.
    fn search(&mut self, body: &Body) -> Vec<Visit> {
        let mut visits = Vec::with_capacity(body.block_count());
        self.reverse_postorder.reserve(body.block_count());
        let mut enter = |nodes: &mut [Node], block: Block, parent| {
            let number = visits.len() as u32;
            nodes[block.index()].enter = number;
            visits.push(Visit { block, parent, ancestor: parent, semi: number, best: number });
            // Taking the last successor first puts the first one first in reverse post-order.
            (block, number, body.successors(block).iter().rev())
        };
        let mut stack = smallvec::SmallVec::<[_; 32]>::new();
        stack.push(enter(&mut self.nodes, Block::ENTRY, 0));
        while let Some((block, number, successors)) = stack.last_mut() {
            if let Some(edge) = successors.find(|edge| self.nodes[edge.block.index()].enter == NONE) {
                let frame = enter(&mut self.nodes, edge.block, *number);
                stack.push(frame);
            } else {
                self.reverse_postorder.push(*block);
                stack.pop();
            }
        }
        self.reverse_postorder.reverse();
        visits
    }

    fn find_parents(&mut self, body: &Body, visits: &mut [Visit]) {
        let mut path = Vec::new();
        for current in (1..visits.len()).rev() {
            let mut semi = visits[current].parent;
            for edge in body.predecessors(visits[current].block) {
                match self.nodes[edge.block.index()].enter {
                    NONE => {}
                    source if source as usize <= current => semi = semi.min(source),
                    source => semi = semi.min(least_semi_above(visits, source as usize, current, &mut path)),
                }
            }
            (visits[current].semi, visits[current].best) = (semi, semi);
        }
        for current in 1..visits.len() {
            let mut parent = visits[current].parent;
            while parent > visits[current].semi {
                parent = visits[parent as usize].parent;
            }
            visits[current].parent = parent;
            self.nodes[visits[current].block.index()].parent = visits[parent as usize].block;
        }
    }

    /// Lays the tree out in pre-order, with siblings in reverse post-order.
    fn number(&mut self) {
        let Dominators { nodes, reverse_postorder, preorder } = self;
        for &block in reverse_postorder[1..].iter().rev() {
            nodes[block.index()].size += 1;
            let Node { parent, size, .. } = nodes[block.index()];
            nodes[parent.index()].size += size;
        }
        preorder.resize(reverse_postorder.len(), Block::ENTRY);
        // While this runs, `size` counts the part of each subtree that has been placed.
        nodes[0] = Node { rank: 0, enter: 0, size: 1, ..UNREACHED };
        for (&block, rank) in reverse_postorder.iter().zip(0..).skip(1) {
            let Node { parent, size, .. } = nodes[block.index()];
            let above = &mut nodes[parent.index()];
            let (enter, depth) = (above.enter + above.size, above.depth + 1);
            above.size += size;
            nodes[block.index()] = Node { parent, rank, enter, size: 1, depth };
            preorder[enter as usize] = block;
        }
    }

    #[inline]
    fn node(&self, block: Block) -> &Node {
        self.nodes.get(block.index()).unwrap_or(&UNREACHED)
    }

    /// The reachable blocks in reverse post-order.
    #[inline]
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// The reachable blocks in the tree's pre-order. In a reducible graph each comes after all its predecessors but
    /// for those of back edges.
    #[inline]
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// A block's position in reverse post-order. Unreachable blocks come last.
    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.node(block).rank
    }

    /// Where the blocks that a reachable block dominates lie in [`Dominators::preorder`].
    #[inline]
    pub fn span(&self, block: Block) -> std::ops::Range<u32> {
        let node = self.node(block);
        node.enter..node.enter + node.size
    }

    /// The blocks that a reachable block dominates, itself first, in pre-order.
    pub fn subtree(&self, block: Block) -> &[Block] {
        &self.preorder[self.node(block).enter as usize..][..self.node(block).size as usize]
    }

    /// The blocks that a reachable block immediately dominates.
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        let mut rest = &self.subtree(block)[1..];
        std::iter::from_fn(move || {
            rest.first().copied().inspect(|&child| rest = &rest[self.node(child).size as usize..])
        })
    }

    /// Whether the entry leads to the block.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.node(block).rank != NONE
    }

    /// The immediate dominator, which the entry and unreachable blocks lack.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        (self.depth(block) > 0).then_some(self.node(block).parent)
    }

    /// The distance from the entry in the tree.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.node(block).depth
    }

    /// Whether every path to `block` goes through `dominator`. That holds if they are the same or `block` is unreachable.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let (above, below) = (self.node(dominator), self.node(block));
        below.enter.wrapping_sub(above.enter) < above.size || below.rank == NONE
    }

    /// The deepest block that dominates two reachable blocks.
    pub fn common_dominator(&self, mut first: Block, second: Block) -> Block {
        while !self.dominates(first, second) {
            first = self.node(first).parent;
        }
        first
    }

    /// Whether every path to `block` takes successor number `index` of `from`.
    pub fn edge_dominates(&self, body: &Body, from: Block, index: usize, block: Block) -> bool {
        let edge = body.successors(from)[index];
        let is_this_or_back =
            |(other, at): (&crate::Edge, u32)| at == edge.index || self.dominates(edge.block, other.block);
        self.dominates(edge.block, block) && body.predecessors(edge.block).iter().zip(0..).all(is_this_or_back)
    }

    /// Whether `value` can be an operand of an instruction that stands just before `inst`.
    #[inline]
    pub fn is_available_at(&self, body: &Body, value: Value, inst: Inst) -> bool {
        let (Some(definition), block) = (value.as_inst(), body.block_of(inst)) else { return true };
        let home = body.block_of(definition);
        if body.opcode(definition) == Opcode::Invoke {
            self.edge_dominates(body, home, 0, block) || !self.is_reachable(block)
        } else if home == block {
            body.comes_before(definition, inst) || !self.is_reachable(block)
        } else {
            self.dominates(home, block)
        }
    }

    /// Whether `value` can be the operand of this use. A phi needs it on the edge that it comes along.
    #[inline]
    pub fn is_available_for(&self, body: &Body, value: Value, Use { user, index }: Use) -> bool {
        if body.opcode(user) != Opcode::Phi {
            return self.is_available_at(body, value, user);
        }
        let edge = body.predecessors(body.block_of(user))[index];
        let terminator = body.terminator(edge.block);
        let is_made_on_edge = value == terminator && (edge.index == 0 || body.opcode(terminator) != Opcode::Invoke);
        is_made_on_edge || self.is_available_at(body, value, terminator)
    }
}

/// The least semidominator on the search path from `start` up through the blocks numbered above `current`.
fn least_semi_above(visits: &mut [Visit], start: usize, current: usize, path: &mut Vec<usize>) -> u32 {
    let mut top = start;
    while visits[top].ancestor as usize > current {
        path.push(top);
        top = visits[top].ancestor as usize;
    }
    while let Some(below) = path.pop() {
        (visits[below].ancestor, visits[below].best) = (visits[top].ancestor, visits[below].best.min(visits[top].best));
        top = below;
    }
    visits[start].best
}
