//! `nvptx-keep-loops-rolled`: `ptxas` unrolls any loop that it can count, four times over and with a remainder.
//!
//! That pays where it lets loads overlap, or makes a count constant. A loop that mostly computes only grows.

use planish_analysis::{Loop, LoopForest, LoopHints};
use planish_ir::{Block, Body, Opcode};
use planish_pass::FunctionContext;

/// A loop mostly computes if it has more instructions than this, and as many again for each load.
const INSTRUCTIONS_PER_LOAD: usize = 12;

const UNROLL_HINTS: [&str; 4] =
    ["llvm.loop.unroll.disable", "llvm.loop.unroll.enable", "llvm.loop.unroll.full", "llvm.loop.unroll.count"];

/// Forbids the unrolling of innermost loops that mostly compute and have a variable bound, unless a hint speaks of it.
pub fn keep_loops_rolled(cx: &mut FunctionContext<'_>) {
    if cx.body.last_block() == Block::ENTRY {
        return;
    }
    let (m, forest) = (cx.module, cx.analysis::<LoopForest>());
    for this in forest.inner_first().filter(|&this| forest.is_innermost(this)) {
        let Some(latch) = forest.latch(cx.body, this) else { continue };
        let hints = LoopHints::of(m, cx.body, &forest, this);
        let is_open = UNROLL_HINTS.iter().all(|name| hints.find(name).is_none());
        if is_open && has_variable_bound(cx.body, latch) && mostly_computes(cx.body, &forest, this) {
            hints.with(UNROLL_HINTS[0], None).attach(m, cx.body, latch);
        }
    }
}

fn has_variable_bound(body: &Body, latch: Block) -> bool {
    let test = body.branch_condition(latch).and_then(|condition| body.defined_by(condition, Opcode::ICmp));
    test.is_some_and(|test| !body.operand(test, 1).is_constant())
}

fn mostly_computes(body: &Body, forest: &LoopForest, this: Loop) -> bool {
    let opcodes = forest.blocks(this).iter().flat_map(|&block| body.insts(block)).map(|inst| body.opcode(inst));
    let loads = opcodes.clone().filter(|&opcode| opcode == Opcode::Load).count();
    opcodes.filter(|&opcode| opcode != Opcode::Phi).count() > INSTRUCTIONS_PER_LOAD * (loads + 1)
}
