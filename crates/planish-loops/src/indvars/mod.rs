//! Simplifying what depends on a loop's counters.

mod conditions;
mod exits;
mod steps;
mod widen;

use planish_analysis::Loop;
use planish_ir::Block;
use planish_pass::FunctionContext;

use crate::snapshot::Snapshot;

/// What becomes of an exit test such as `i < n`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ExitTests {
    /// It stays, since it tells other passes more.
    Kept,
    /// It becomes `i != n`, which the code generator can move to any other counter.
    Equalities,
}

/// Widens narrow counters, decides the comparisons and overflow checks that their ranges settle, and computes what they
/// are after the loop.
pub fn simplify_counters(cx: &mut FunctionContext<'_>, tests: ExitTests) {
    Snapshot::in_rounds(cx, 1, Snapshot::take, |cx, snapshot| {
        let mut decided = Vec::new();
        for this in snapshot.forest.inner_first() {
            steps::settle_steps(cx, snapshot, this);
            widen::widen_counters(cx, snapshot, this);
            simplify_loop(cx, snapshot, this, tests, &mut decided);
        }
        // Edges go last, so that the snapshot stays true.
        decided.into_iter().for_each(|block| cx.body.fold_branch(cx.module, block));
        false
    });
}

fn simplify_loop(
    cx: &mut FunctionContext<'_>,
    snapshot: &Snapshot,
    this: Loop,
    tests: ExitTests,
    decided: &mut Vec<Block>,
) {
    let f = cx.view();
    let Some(mut induction) = snapshot.induction(f, this) else { return };
    let counters = conditions::counters(f.body, snapshot.forest.header(this), &mut induction);
    if counters.is_empty() {
        return;
    }
    // A test for equality no longer shows that the counter does not wrap, so then flags have to.
    let findings =
        conditions::examine_users(f, snapshot, this, &mut induction, &counters, tests == ExitTests::Equalities);
    let exits = exits::plan(f, snapshot, this, &mut induction, &findings, tests);
    exits.apply(cx, snapshot, this);
    conditions::apply(cx, &findings, decided);
    conditions::merge_twins(cx, &counters);
}
