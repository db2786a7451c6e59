//! The regular shape of a loop: one preheader, one latch, and exits that only the loop leads to.

use planish_analysis::{Loop, LoopForest};
use planish_ir::{Block, Body, Edge, Md, MdKind, Module, Opcode};
use planish_pass::FunctionContext;
use smallvec::SmallVec;

/// Gives every loop the regular shape, where its edges can be split.
pub fn canonicalise_loops(cx: &mut FunctionContext<'_>) {
    add_preheaders(cx);
    let forest = cx.analysis::<LoopForest>();
    for this in forest.inner_first() {
        let back_edges: SmallVec<[Edge; 4]> = forest.back_edges(cx.body, this).collect();
        if back_edges.len() > 1
            && let Some(latch) = funnel(cx.body, forest.header(this), &back_edges)
        {
            take_over_loop_id(cx.module, cx.body, latch);
        }
    }
    let forest = cx.analysis::<LoopForest>();
    forest.inner_first().for_each(|this| dedicate_exits(cx.body, &forest, this));
}

/// Gives every loop a preheader, where its edges can be split.
pub(crate) fn add_preheaders(cx: &mut FunctionContext<'_>) {
    let forest = cx.analysis::<LoopForest>();
    for this in forest.inner_first() {
        ensure_preheader(cx.body, &forest, this);
    }
}

/// A loop's preheader, which is made if need be and if the edges can be split.
pub fn ensure_preheader(body: &mut Body, forest: &LoopForest, this: Loop) -> Option<Block> {
    forest.preheader(body, this).or_else(|| {
        let entries: SmallVec<[Edge; 4]> = forest.entry_edges(body, this).collect();
        funnel(body, forest.header(this), &entries)
    })
}

/// Splits the exits of a loop that other code leads to as well.
pub fn dedicate_exits(body: &mut Body, forest: &LoopForest, this: Loop) {
    // The loop's edges are found from its side, since thousands of other loops may share an exit.
    let source_of = |(_, to): (Block, Edge)| (to.block, body.predecessors(to.block)[to.index as usize]);
    let mut exits: SmallVec<[(Block, Edge); 4]> = forest.exits(body, this).map(source_of).collect();
    exits.sort_by_key(|exit| exit.0);
    for group in exits.chunk_by(|a, b| a.0 == b.0) {
        let (exit, own) = (group[0].0, group.iter().map(|exit| exit.1).collect::<SmallVec<[Edge; 4]>>());
        if own.len() < body.predecessors(exit).len() {
            funnel(body, exit, &own);
        }
    }
}

/// The blocks outside a loop that it leads to, each once.
pub fn exit_blocks(body: &Body, forest: &LoopForest, this: Loop) -> SmallVec<[Block; 4]> {
    let mut exits: SmallVec<[Block; 4]> = forest.exits(body, this).map(|(_, to)| to.block).collect();
    exits.sort_unstable();
    exits.dedup();
    exits
}

fn funnel(body: &mut Body, target: Block, edges: &[Edge]) -> Option<Block> {
    let is_fixed =
        |edge: &Edge| matches!(body.opcode(body.terminator(edge.block)), Opcode::IndirectBr | Opcode::CallBr);
    (!body.is_pad(target) && !edges.iter().any(is_fixed)).then(|| body.split_predecessors(target, edges))
}

/// Moves `!llvm.loop` from the former latches, which now lead to `latch`, to that.
pub(crate) fn take_over_loop_id(m: &Module, body: &mut Body, latch: Block) {
    for index in 0..body.predecessors(latch).len() {
        let former = body.terminator(body.predecessors(latch)[index].block);
        if let Some(id) = body.attached(m, former, MdKind::LOOP) {
            body.set_attached(m, former, MdKind::LOOP, Md::NULL);
            body.set_attached(m, body.terminator(latch), MdKind::LOOP, id);
        }
    }
}
