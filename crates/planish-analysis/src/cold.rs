//! A guess at which blocks hardly ever run.

use planish_ir::{AttrKind, Block, Body, Dominators, Edge, EntitySet, Module, Opcode};

use crate::{Analyses, Analysis};

/// An edge is rare if it has less than one in so many of its branch's weight.
const RARE_EDGE_RATIO: u64 = 50;

/// The blocks that are reached only by unwinding or along unlikely edges, or that lead only to a `cold` call or to
/// `unreachable`.
#[derive(Default)]
pub struct ColdBlocks(EntitySet<Block>);

impl Analysis for ColdBlocks {
    fn compute(m: &Module, body: &Body, analyses: &Analyses) -> ColdBlocks {
        if body.last_block() == Block::ENTRY {
            return ColdBlocks::default();
        }
        ColdBlocks::new(m, body, &analyses.get::<Dominators>(m, body))
    }
}

impl ColdBlocks {
    /// Finds the cold blocks.
    pub fn new(m: &Module, body: &Body, dominators: &Dominators) -> ColdBlocks {
        let mut doomed = EntitySet::new();
        for &block in dominators.reverse_postorder().iter().rev() {
            let is_doomed = match body.successors(block) {
                [] => body.opcode(body.terminator(block)) == Opcode::Unreachable,
                [normal, _] if body.opcode(body.terminator(block)) == Opcode::Invoke => doomed.contains(normal.block),
                edges => edges.iter().all(|edge| doomed.contains(edge.block)),
            };
            let is_cold_call = |inst| body.call(m, inst).is_some_and(|call| call.has(AttrKind::Cold));
            if is_doomed || body.insts(block).any(is_cold_call) {
                doomed.insert(block);
            }
        }
        // Where all paths are doomed, as in a `main` that ends in `exit`, being so says nothing.
        let has_hope = !doomed.contains(Block::ENTRY);
        let mut cold = EntitySet::new();
        for &block in &dominators.reverse_postorder()[1..] {
            let is_forward = |edge: &&Edge| dominators.rank(edge.block) < dominators.rank(block);
            let mut entries = body.predecessors(block).iter().filter(is_forward);
            if (has_hope && doomed.contains(block))
                || entries.all(|edge| cold.contains(edge.block) || is_rare(m, body, edge))
            {
                cold.insert(block);
            }
        }
        ColdBlocks(cold)
    }

    /// Whether a block hardly ever runs.
    #[inline]
    pub fn contains(&self, block: Block) -> bool {
        self.0.contains(block)
    }
}

fn is_rare(m: &Module, body: &Body, source: &Edge) -> bool {
    let terminator = body.terminator(source.block);
    match body.opcode(terminator) {
        Opcode::Invoke => source.index == 1,
        Opcode::Br => body.branch_weights(m, terminator).is_some_and(|weights| {
            let total: u64 = weights.iter().map(|&weight| u64::from(weight)).sum();
            weights.get(source.index as usize).is_some_and(|&weight| u64::from(weight) * RARE_EDGE_RATIO < total)
        }),
        _ => false,
    }
}
