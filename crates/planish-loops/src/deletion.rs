//! Deleting loops that do nothing, and the back edges of loops that never repeat.

use planish_analysis::{FunctionView, Loop};
use planish_induction::Induction;
use planish_ir::{Block, Body, Effects, Inst, Md, MdKind, Module, Opcode, SecondaryMap, same_as};
use planish_pass::FunctionContext;

use crate::exit_values::{Escape, MAX_BLOCKS, escapes, replace_escapes};
use crate::snapshot::Snapshot;

/// How many levels of a nest can go, where each has work until the one inside it is gone.
const MAX_ROUNDS: usize = 4;

enum Plan {
    /// Jump to where the loop's edge from this block leads.
    Bypass(Block),
    /// Cut the back edge from this block.
    RunOnce(Block),
}

/// Deletes the loops that end, have no effect and compute nothing that a formula cannot, and straightens those that
/// run only once.
pub fn delete_loops(cx: &mut FunctionContext<'_>) {
    Snapshot::in_rounds(cx, MAX_ROUNDS, Snapshot::take, |cx, snapshot| {
        let mut plans = plan_all(cx, snapshot);
        let has_outer = plans.iter().any(|plan| snapshot.forest.parent(plan.0).is_some());
        // Bypasses only lead around loops, so they leave alone the edges that the other plans name.
        plans.sort_by_key(|plan| matches!(plan.1, Plan::RunOnce(_)));
        for (this, plan) in plans {
            match plan {
                Plan::Bypass(exiting) => {
                    snapshot.report(cx, this, "loops deleted", || "deleted a loop that does nothing".to_owned());
                    bypass(snapshot, cx.body, this, exiting);
                }
                Plan::RunOnce(latch) => {
                    snapshot.report(cx, this, "back edges deleted", || "the loop never repeats".to_owned());
                    cut_back_edge(cx.module, cx.body, latch, snapshot.forest.header(this));
                }
            }
        }
        has_outer
    });
}

/// Plans for each loop, and replaces the results of those that will be bypassed.
fn plan_all(cx: &mut FunctionContext<'_>, snapshot: &Snapshot) -> Vec<(Loop, Plan)> {
    let (mut plans, mut must_run) = (Vec::new(), SecondaryMap::<Loop, bool>::new());
    for this in snapshot.forest.inner_first() {
        let f = cx.view();
        let own_insts = || snapshot.forest.own_blocks(this).flat_map(|block| f.body.insts(block));
        must_run[this] = must_run[this] || !has_no_effect(f, own_insts());
        let needs_bound = !must_run[this] && !snapshot.forest.must_progress(f, this);
        let mut induction =
            snapshot.induction(f, this).map(|it| if must_run[this] { it.for_constant_counts() } else { it });
        if needs_bound {
            let bound = induction.as_mut().and_then(Induction::max_backedge_count);
            must_run[this] = bound.is_none() || snapshot.has_irreducible_cycle(f.body, this);
        }
        snapshot.forest.parent(this).inspect(|&parent| must_run[parent] |= must_run[this]);

        let is_candidate = !must_run[this] && snapshot.forest.blocks(this).len() <= MAX_BLOCKS;
        let results = is_candidate.then(|| match &mut induction {
            Some(induction) => Some(escapes(snapshot, f.body, this, induction)),
            None => has_no_results(snapshot, f.body, this).then(Vec::new),
        });
        let is_known = |escape: &Escape| escape.value.as_ref().is_some_and(|value| value.is_affordable());
        let results = results.flatten().filter(|results| results.iter().all(is_known));
        if let Some((results, exiting)) = results.and_then(|it| Some((it, only_way_out(snapshot, f.body, this)?))) {
            let entrance = snapshot.entrance(cx.body, this);
            replace_escapes(&mut cx.body.before(cx.module, entrance), &results);
            plans.push((this, Plan::Bypass(exiting)));
        } else if let Some(latch) = induction.and_then(|it| needless_latch(f.body, it)) {
            plans.push((this, Plan::RunOnce(latch)));
        }
    }
    plans
}

/// The latch of a loop that never repeats.
fn needless_latch(body: &Body, induction: Induction<'_>) -> Option<Block> {
    let (latch, mut induction) = (induction.latch(), induction.for_constant_counts());
    (body.opcode(body.terminator(latch)) == Opcode::Br && induction.max_backedge_count() == Some(0)).then_some(latch)
}

/// Whether nothing but their results tells that some instructions have run. An assumption may be forgotten.
pub(crate) fn has_no_effect(f: FunctionView<'_>, mut insts: impl Iterator<Item = Inst>) -> bool {
    use planish_ir::Intrinsic::{Assume, NoAliasScopeDecl};
    insts.all(|inst| {
        let effects = f.body.effects(f.module, inst);
        (effects.always_continues() && !effects.intersects(Effects::WRITES | Effects::CONVERGENT))
            || matches!(f.body.intrinsic(f.module, inst), Some(Assume | NoAliasScopeDecl))
    })
}

fn has_no_results(snapshot: &Snapshot, body: &Body, this: Loop) -> bool {
    let mut users = snapshot.insts(body, this).flat_map(|inst| body.users(inst));
    users.all(|user| snapshot.forest.contains(this, body.block_of(user)))
}

/// The source of one exit, if the loop can be entered by a jump and all exits lead to one block with the same values.
fn only_way_out(snapshot: &Snapshot, body: &Body, this: Loop) -> Option<Block> {
    snapshot.forest.preheader(body, this)?;
    let mut exits = snapshot.forest.exits(body, this);
    let (exiting, first) = exits.next().filter(|exit| !body.is_pad(exit.1.block))?;
    let is_alike = |index: u32| {
        let agrees = |phi| {
            let value = body.operand(phi, index as usize);
            value == body.operand(phi, first.index as usize) && snapshot.forest.is_invariant(body, this, value)
        };
        body.phis(first.block).all(agrees)
    };
    let has_no_label = snapshot.forest.blocks(this).iter().all(|&block| body.label(block).is_none());
    (has_no_label && exits.all(|(_, other)| other.block == first.block && is_alike(other.index))).then_some(exiting)
}

fn bypass(snapshot: &Snapshot, body: &mut Body, this: Loop, exiting: Block) {
    let preheader = body.block_of(snapshot.entrance(body, this));
    let exit = body.successors(exiting).iter().find(|edge| !snapshot.forest.contains(this, edge.block));
    let exit = *exit.expect("the block leaves the loop");
    body.redirect_edge(preheader, 0, exit.block, same_as(exit.index));
}

/// Removes the edge from a `br` to the header, which is never taken.
pub(crate) fn cut_back_edge(m: &Module, body: &mut Body, latch: Block, header: Block) {
    body.set_attached(m, body.terminator(latch), MdKind::LOOP, Md::NULL);
    match body.successors(latch).iter().position(|edge| edge.block != header) {
        Some(index) => body.keep_only_edge(m, latch, index),
        None => body.make_unreachable(m, body.terminator(latch)),
    }
}
