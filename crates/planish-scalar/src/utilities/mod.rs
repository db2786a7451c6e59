//! Passes that optimise nothing, but put a function into a shape that is easier to work on.

mod demote;
mod switches;

pub use demote::demote_to_memory;
use planish_ir::{Block, Body, Inst, Intrinsic, Module, Opcode, TailKind, Type, Value, no_phis};
use planish_pass::FunctionContext;
pub use switches::lower_switches;

/// Puts a block on each edge that leaves a fork and enters a join, but for those to pads and from `indirectbr`.
pub fn break_critical_edges(cx: &mut FunctionContext<'_>) {
    let body = &mut *cx.body;
    let forks = body.blocks().filter(|&block| body.successors(block).len() > 1);
    let forks: Vec<Block> = forks.filter(|&block| body.opcode(body.terminator(block)) != Opcode::IndirectBr).collect();
    for block in forks {
        for index in (0..body.successors(block).len()).rev() {
            let target = body.successor(block, index);
            if body.predecessors(target).len() > 1 && !body.is_pad(target) {
                body.split_edge(block, index);
            }
        }
    }
}

/// Leaves at most one `ret` and one `unreachable`, but for those that must follow their call directly.
pub fn merge_returns(cx: &mut FunctionContext<'_>) {
    let (m, body) = (cx.module, &mut *cx.body);
    for opcode in [Opcode::Ret, Opcode::Unreachable] {
        let ends = body.blocks().map(|block| body.terminator(block));
        let ends: Vec<Inst> =
            ends.filter(|&end| body.opcode(end) == opcode && !is_tied_to_call(m, body, end)).collect();
        let &[first, _, ..] = &ends[..] else { continue };
        let (exit, operation) = (body.add_block(), body.operation(first));
        let results: Vec<Value> = ends.iter().flat_map(|&end| body.operands(end)).copied().collect();
        for end in ends {
            let (block, location) = (body.block_of(end), body.location(end));
            body.erase(end);
            let jump = body.append_jump(block, exit, no_phis);
            body.set_location(jump, location);
        }
        let phi = results.first().map(|&result| body.add_phi(exit, body.type_of(m, result), &results).into());
        body.append(exit, operation, phi.as_slice());
    }
}

fn is_tied_to_call(m: &Module, body: &Body, end: Inst) -> bool {
    body.insts_before(end).take(2).filter(|&inst| body.opcode(inst) == Opcode::Call).any(|call| {
        body.tail_kind(call) == TailKind::MustTail || body.intrinsic(m, call) == Some(Intrinsic::Deoptimize)
    })
}

/// Names the arguments, blocks and values that have no name: `arg`, `bb` and `i`.
pub fn name_everything(cx: &mut FunctionContext<'_>) {
    let ([argument, block_name, value], body) = (["arg", "bb", "i"].map(|name| cx.module.symbol(name)), &mut *cx.body);
    for block in body.blocks().filter(|&block| body.block_name(block).is_empty()).collect::<Vec<_>>() {
        body.set_block_name(block, block_name);
    }
    let unnamed = |&inst: &Inst| body.name(inst).is_empty() && body.ty(inst) != Type::VOID;
    for inst in body.arguments().chain(body.all_insts()).filter(unnamed).collect::<Vec<_>>() {
        body.set_name(inst, if body.opcode(inst) == Opcode::Argument { argument } else { value });
    }
}
