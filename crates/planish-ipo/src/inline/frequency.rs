//! A guess at how often each block runs for one call of its function.

use planish_analysis::{Analyses, Analysis, ColdBlocks, Loop, LoopForest};
use planish_ir::{Block, Body, Dominators, Edge, Module, SecondaryMap};

/// The trips that a loop with one exit is taken to make, and the fewest for one with many.
const TRIPS: f32 = 32.0;
const FEWEST_TRIPS: f32 = 4.0;

/// Runs for each call of the function.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Frequency(f32);

impl Frequency {
    pub const ONCE: Frequency = Frequency(1.0);
    /// Deep nests stop counting here, so that products stay finite.
    const MOST: f32 = 1e9;

    pub fn is_cold(self) -> bool {
        self.0 < 0.02
    }

    pub fn is_hot(self) -> bool {
        self.0 >= 60.0
    }
}

impl std::ops::Mul for Frequency {
    type Output = Frequency;

    fn mul(self, other: Frequency) -> Frequency {
        Frequency((self.0 * other.0).min(Frequency::MOST))
    }
}

/// Branches split evenly, or by their weights, and cold blocks get nothing. What enters a loop leaves it again in equal
/// parts through its exits.
pub(super) struct Frequencies(SecondaryMap<Block, f32>);

impl Analysis for Frequencies {
    fn compute(m: &Module, body: &Body, analyses: &Analyses) -> Frequencies {
        Frequencies::new(m, body, &analyses.get(m, body), &analyses.get(m, body), &analyses.get(m, body))
    }
}

impl Frequencies {
    pub fn new(m: &Module, body: &Body, order: &Dominators, forest: &LoopForest, cold: &ColdBlocks) -> Frequencies {
        let warm_edges = |block| body.successors(block).iter().enumerate().filter(|(_, to)| !cold.contains(to.block));
        let left_by = |from, to: &Edge| forest.innermost(from).filter(|&this| !forest.contains(this, to.block));
        let (mut exits, mut per_exit) = (SecondaryMap::<Loop, f32>::new(), SecondaryMap::<Loop, f32>::new());
        for &block in order.reverse_postorder().iter().filter(|_| !forest.is_empty()) {
            warm_edges(block).filter_map(|(_, to)| left_by(block, to)).for_each(|this| exits[this] += 1.0);
        }
        let mut runs = SecondaryMap::<Block, f32>::with_capacity(body.block_count());
        runs[Block::ENTRY] = 1.0;
        for &block in order.reverse_postorder() {
            if let Some(this) = forest.headed_by(block) {
                let ways_out = exits[this].max(1.0);
                per_exit[this] = runs[block] / ways_out;
                runs[block] = (runs[block] * (TRIPS / ways_out).max(FEWEST_TRIPS)).min(Frequency::MOST);
            }
            let weights = body.branch_weights(m, body.terminator(block)).unwrap_or_default();
            let weight = |index: usize| weights.get(index).map_or(1.0, |&weight| weight.max(1) as f32);
            let staying = warm_edges(block).filter(|(_, to)| left_by(block, to).is_none());
            let share = runs[block] / staying.map(|(index, _)| weight(index)).sum::<f32>().max(1.0);
            for (index, to) in warm_edges(block).filter(|(_, to)| order.rank(to.block) > order.rank(block)) {
                runs[to.block] += left_by(block, to).map_or(share * weight(index), |this| per_exit[this]);
            }
        }
        Frequencies(runs)
    }

    pub fn of(&self, block: Block) -> Frequency {
        Frequency(self.0[block])
    }
}
