//! The order in which blocks are written.

use planish_analysis::LoopForest;
use planish_ir::{Block, Dominators};

/// The reachable blocks in reverse post-order, but with those of each loop together. So most jumps fall through or go
/// forward, and the rest close loops.
pub fn block_order<'a>(dominators: &'a Dominators, loops: &'a LoopForest) -> Vec<Block> {
    let with_its_loop = |block: &'a Block| match loops.innermost(*block) {
        None => std::slice::from_ref(block),
        Some(_) => loops.headed_by(*block).filter(|&it| loops.depth(it) == 1).map_or(&[][..], |it| loops.blocks(it)),
    };
    dominators.reverse_postorder().iter().flat_map(with_its_loop).copied().collect()
}
