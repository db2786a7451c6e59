//! Sinking: a value that only one path needs is computed on that path.

use planish_ir::{Block, Body, Dominators, Effects, Inst, Module, Opcode};
use planish_pass::FunctionContext;

/// How many uses an instruction may have to be sunk.
const MAX_USES: usize = 16;

/// How many blocks an instruction sinks past at once.
const MAX_DEPTH: usize = 8;

/// Moves instructions into the only block that uses them, where that runs less often than theirs.
pub fn sink(cx: &mut FunctionContext<'_>) {
    if cx.body.last_block() == Block::ENTRY {
        return;
    }
    let tree = cx.analysis::<Dominators>();
    let keeps_calls = cx.view().may_change_thread();
    for &block in tree.reverse_postorder().iter().rev() {
        if cx.body.successors(block).len() > 1 {
            sink_out_of(cx.module, cx.body, block, keeps_calls);
        }
    }
}

fn sink_out_of(m: &Module, body: &mut Body, block: Block, keeps_calls: bool) {
    let (mut cursor, mut is_before_write) = (body.last_inst(block), false);
    while let Some(inst) = cursor {
        cursor = body.prev_inst(inst);
        let effects = body.effects(m, inst);
        is_before_write |= effects.contains(Effects::WRITES);
        let depth = match effects - Effects::MAY_TRAP {
            Effects::READS if !is_before_write && body.opcode(inst) == Opcode::Load => 1,
            rest if rest.is_empty() && !(keeps_calls && body.opcode(inst) == Opcode::Call) => MAX_DEPTH,
            _ => continue,
        };
        let is_below = |&user: &Block| {
            let above = std::iter::successors(body.single_predecessor(user), |&it| body.single_predecessor(it));
            user != block && above.take(depth).any(|above| above == block) && !body.is_pad(user)
        };
        if let Some(user) = only_using_block(body, inst).filter(is_below) {
            body.move_before(inst, body.first_non_phi(user));
        }
    }
}

fn only_using_block(body: &Body, inst: Inst) -> Option<Block> {
    let mut blocks = body.uses(inst).map(|one| body.use_block(one));
    let first = blocks.next().filter(|&first| first != body.block_of(inst))?;
    blocks.enumerate().all(|(count, block)| block == first && count < MAX_USES).then_some(first)
}
