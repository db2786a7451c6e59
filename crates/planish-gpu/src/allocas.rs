//! `alloca-hoisting`: allocas of a constant size move to the entry, where they can become registers or part of the frame.

use planish_analysis::FunctionView;
use planish_ir::{Block, Body, CaptureParts, Dominators, Inst, Opcode};
use planish_pass::FunctionContext;

/// Hoists every alloca of a constant size, but for one that runs again while its earlier memory may still be used.
///
/// They go to the start of the entry, so that they stay in it when a later pass splits that.
pub fn hoist_allocas(cx: &mut FunctionContext<'_>) {
    cx.body.gather_allocas(cx.module);
    let body = &*cx.body;
    let is_fixed = |&inst: &Inst| {
        let operation = body.operation(inst);
        operation.opcode == Opcode::Alloca && body.operand(inst, 0).is_constant() && !operation.allocation().in_alloca
    };
    let mut allocas: Vec<Inst> = body.blocks().skip(1).flat_map(|block| body.insts(block)).filter(is_fixed).collect();
    if allocas.is_empty() {
        return;
    }
    let (dominators, f) = (cx.analysis::<Dominators>(), FunctionView::new(cx.module, cx.id, body));
    let may_repeat = blocks_that_may_repeat(body, &dominators);
    allocas.retain(|&alloca| {
        let repeats = may_repeat.get(dominators.rank(body.block_of(alloca)) as usize);
        repeats != Some(&true) || ends_with_its_trip(f, alloca)
    });
    let first = cx.body.first_non_phi(Block::ENTRY);
    allocas.into_iter().for_each(|alloca| cx.body.move_before(alloca, first));
}

/// By rank in reverse post-order: whether an edge leads from that rank or a later one to that rank or an earlier one.
fn blocks_that_may_repeat(body: &Body, dominators: &Dominators) -> Vec<bool> {
    let mut furthest_source = None;
    let blocks = dominators.reverse_postorder().iter().map(|&block| {
        let sources = body.predecessors(block).iter().filter(|edge| dominators.is_reachable(edge.block));
        furthest_source = furthest_source.max(sources.map(|edge| dominators.rank(edge.block)).max());
        furthest_source >= Some(dominators.rank(block))
    });
    blocks.collect()
}

/// Whether no pointer to the memory can be left when the alloca runs again.
fn ends_with_its_trip(f: FunctionView<'_>, alloca: Inst) -> bool {
    let is_local = |user, captured: CaptureParts| captured.is_empty() && f.body.opcode(user) != Opcode::Phi;
    f.for_each_pointer_use(alloca, |one, effect| is_local(one.user, effect.captured).then_some(())).is_some()
}
