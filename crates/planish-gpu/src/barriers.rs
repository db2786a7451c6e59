//! `nvptx-split-bb-at-barrier`.

use planish_ir::{Body, Inst, Module};
use planish_pass::FunctionContext;

use crate::spaces::nvvm_intrinsic;

/// Gives each barrier a block that holds nothing else but a jump.
pub fn split_at_barriers(cx: &mut FunctionContext<'_>) {
    let (m, body) = (cx.module, &mut *cx.body);
    let barriers: Vec<Inst> = body.all_insts().filter(|&inst| is_barrier(m, body, inst)).collect();
    // A split moves what follows it, so going backwards moves each instruction once.
    for &barrier in barriers.iter().rev() {
        let block = body.block_of(barrier);
        let next = body.next_inst(barrier).expect("a call is not the last of its block");
        if next != body.terminator(block) || body.jump_target(block).is_none() {
            body.split_block(next);
        }
        if body.prev_inst(barrier).is_some() {
            body.split_block(barrier);
        }
    }
}

fn is_barrier(m: &Module, body: &Body, inst: Inst) -> bool {
    nvvm_intrinsic(m, body, inst)
        .is_some_and(|name| matches!(name.split('.').next(), Some("bar" | "barrier" | "barrier0")))
}
