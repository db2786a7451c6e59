//! Sinking: what a loop computes only for the code after it is computed there.

use planish_analysis::{Loop, LoopForest};
use planish_ir::{Block, Body, Inst, Module, Opcode, Use};
use planish_pass::FunctionContext;
use smallvec::SmallVec;

use crate::snapshot::wants_small_code;

/// An instruction with more uses than this stays, since each place that uses it gets a copy.
const MAX_USES: usize = 4;

pub(super) fn sink_results(cx: &mut FunctionContext<'_>) {
    let (forest, mut count) = (cx.analysis::<LoopForest>(), 0);
    let limit = if wants_small_code(cx) { 1 } else { MAX_USES };
    // Users go first, and so make way for their operands.
    for &block in forest.all_blocks().iter().rev() {
        let this = forest.innermost(block).expect("the block is in a loop");
        let mut cursor = cx.body.last_inst(block);
        while let Some(inst) = cursor {
            cursor = cx.body.prev_inst(inst);
            if can_sink(cx.module, cx.body, &forest, this, inst, limit) {
                sink(cx.body, &forest, this, inst);
                count += 1;
            }
        }
    }
    cx.count("instructions sunk", count);
}

fn can_sink(m: &Module, body: &Body, forest: &LoopForest, this: Loop, inst: Inst, limit: usize) -> bool {
    let has_place = |one: Use| {
        let (block, home) = (body.use_block(one), body.block_of(one.user));
        if !forest.contains(this, block) {
            // Another loop may well run more often than this one.
            let is_calmer = forest.innermost(block).is_none_or(|other| forest.contains(other, forest.header(this)));
            return is_calmer && body.insertion_point(block).is_some();
        }
        !forest.contains(this, home)
            && body.opcode(body.terminator(block)) == Opcode::Br
            && body.successors(block).iter().any(|edge| edge.block != home)
    };
    body.opcode(inst).is_pure()
        && body.has_uses(inst)
        && body.uses(inst).enumerate().all(|(count, one)| count < limit && has_place(one))
        && body.effects(m, inst).is_empty()
        && body.opcode(inst) != Opcode::Freeze
}

fn sink(body: &mut Body, forest: &LoopForest, this: Loop, inst: Inst) {
    let mut copies = SmallVec::<[(Block, Inst); MAX_USES]>::new();
    for one in body.uses(inst).collect::<SmallVec<[Use; MAX_USES]>>() {
        let mut block = body.use_block(one);
        if forest.contains(this, block) {
            block = body.split_edge(block, body.predecessors(body.block_of(one.user))[one.index].index as usize);
        }
        let copy = copies.iter().find(|copy| copy.0 == block).map(|copy| copy.1);
        let copy = copy.unwrap_or_else(|| body.duplicate(inst, block, body.insertion_point(block), |value| value));
        copies.push((block, copy));
        body.set_operand(one.user, one.index, copy.into());
    }
    body.erase(inst);
}
