//! What the instructions of each loop may do. A loop's blocks are listed together, so its accesses are one stretch of a
//! list for the whole function, however deep the nest.

use planish_analysis::{Loop, LoopForest};
use planish_ir::{Block, Body, Effects, Inst, Module, SecondaryMap};

/// Nothing is asked about the accesses, or the writes, of a loop that has more than this, so that the cost stays linear.
const MAX_ACCESSES: usize = 400;

#[derive(Clone, Copy, Default)]
struct Contents {
    effects: Effects,
    /// Where the loop's stretches of the accesses and of the writes start, and where they end.
    start: (usize, usize),
    end: (usize, usize),
}

#[derive(Default)]
pub(super) struct Survey {
    accesses: Vec<(Inst, Effects)>,
    writes: Vec<Inst>,
    loops: SecondaryMap<Loop, Contents>,
    obstacles: SecondaryMap<Block, Option<Inst>>,
}

impl Survey {
    pub fn take(&mut self, m: &Module, body: &Body, forest: &LoopForest) {
        self.accesses.clear();
        self.writes.clear();
        self.loops.clear();
        for &block in forest.all_blocks() {
            let this = forest.innermost(block).expect("the block is in a loop");
            if forest.header(this) == block {
                self.loops[this].start = (self.accesses.len(), self.writes.len());
            }
            self.obstacles[block] = None;
            body.insts(block).for_each(|inst| self.add(this, block, inst, body.effects(m, inst)));
            self.loops[this].end = (self.accesses.len(), self.writes.len());
        }
        for (this, parent) in forest.inner_first().filter_map(|this| Some((this, forest.parent(this)?))) {
            let (inner, outer) = (self.loops[this], &mut self.loops[parent]);
            (outer.effects, outer.end) = (outer.effects | inner.effects, outer.end.max(inner.end));
        }
    }

    fn add(&mut self, this: Loop, block: Block, inst: Inst, effects: Effects) {
        self.loops[this].effects |= effects;
        self.accesses.extend(effects.intersects(Effects::READS | Effects::WRITES).then_some((inst, effects)));
        self.writes.extend(effects.contains(Effects::WRITES).then_some(inst));
        // A loop that must make progress may still spin for ever on a volatile or atomic access.
        if !effects.always_continues() || effects.intersects(Effects::VOLATILE | Effects::SYNCHRONISES) {
            self.obstacles[block].get_or_insert(inst);
        }
    }

    /// All that a loop may do.
    pub fn effects(&self, this: Loop) -> Effects {
        self.loops[this].effects
    }

    /// The instructions of a loop that read or write memory, in order, unless there are too many.
    pub fn accesses(&self, this: Loop) -> Option<&[(Inst, Effects)]> {
        let Contents { start, end, .. } = self.loops[this];
        Some(&self.accesses[start.0..end.0]).filter(|all| all.len() <= MAX_ACCESSES)
    }

    /// Those of them that write, unless there are too many.
    pub fn writes(&self, this: Loop) -> Option<&[Inst]> {
        let Contents { start, end, .. } = self.loops[this];
        Some(&self.writes[start.1..end.1]).filter(|all| all.len() <= MAX_ACCESSES)
    }

    /// The first instruction of a block that control may not get past.
    pub fn obstacle(&self, block: Block) -> Option<Inst> {
        self.obstacles[block]
    }
}
