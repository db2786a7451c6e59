//! Sparse conditional constant propagation, within one function and across a module.

mod across;
mod fact;
mod solver;

pub use across::propagate_across_functions;
use fact::Fact;
use planish_ir::{Block, Body, Inst, Module, TailKind, Value};
use planish_pass::FunctionContext;
use solver::{Shared, Solver, Subject, Ways};

/// Replaces the values that are constant on every path that can be taken, and removes the other paths.
pub fn propagate_constants(cx: &mut FunctionContext<'_>) {
    let (m, mut solver) = (cx.module, Solver::default());
    cx.body.arguments().for_each(|argument| _ = solver.widen(m, argument, Fact::Varying));
    solver.reach(Block::ENTRY);
    solver.run(Subject { m, id: cx.id, body: cx.body, shared: &Shared::default(), is_opaque: false });
    apply(cx, &solver);
}

/// Puts what a solver has found into its function.
fn apply(cx: &mut FunctionContext<'_>, solver: &Solver) {
    let (m, body) = (cx.module, &mut *cx.body);
    let found = body.arguments().chain(body.all_insts()).filter_map(|inst| {
        let constant = solver.fact(inst.into()).constant()?;
        is_replaceable(m, body, inst).then_some((inst, constant))
    });
    let constants: Vec<(Inst, Value)> = found.collect();
    for &(inst, constant) in &constants {
        body.replace_uses(inst, constant);
        if body.effects(m, inst).is_removable() {
            body.erase(inst);
        }
    }
    let is_decided = |&(block, ways): &(Block, Ways)| ways != Ways::All && !body.successors(block).is_empty();
    let branches = body.blocks().filter_map(|block| Some((block, solver.ways_from(block)?))).filter(is_decided);
    let branches: Vec<(Block, Ways)> = branches.collect();
    for &(block, ways) in &branches {
        match ways {
            Ways::Only(index) => body.keep_only_edge(m, block, index as usize),
            // The condition comes from a call that never returns.
            _ => body.make_unreachable(m, body.terminator(block)),
        }
    }
    if !branches.is_empty() {
        body.delete_unreachable_blocks(m);
    }
    cx.count("values replaced", constants.len() as u64);
    cx.count("branches decided", branches.len() as u64);
}

/// The result of a `musttail` call must be returned, and a bundle may use a result unseen.
fn is_replaceable(m: &Module, body: &Body, inst: Inst) -> bool {
    let is_bound =
        |call: planish_ir::Call<'_>| !call.site.bundles.is_empty() || body.tail_kind(inst) == TailKind::MustTail;
    !body.call(m, inst).is_some_and(is_bound)
}
