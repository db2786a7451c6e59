//! A function's loops as of one moment, and the steps that every pass takes around its own work.

use std::rc::Rc;

use planish_analysis::{FunctionView, Loop, LoopForest};
use planish_induction::Induction;
use planish_ir::{AttrKind, Block, Body, Dominators, Inst, SsaUpdater};
use planish_pass::{FunctionContext, RemarkKind};

use crate::canonical::add_preheaders;
use crate::closed::{close_loop, close_records};

/// Passes in a row share the analyses, as long as none changes an edge.
pub(crate) struct Snapshot {
    pub forest: Rc<LoopForest>,
    pub dominators: Rc<Dominators>,
}

impl Snapshot {
    /// Describes the loops, if there are any.
    pub fn as_they_are(cx: &mut FunctionContext<'_>) -> Option<Snapshot> {
        let forest = (cx.body.last_block() != Block::ENTRY).then(|| cx.analysis::<LoopForest>())?;
        (!forest.is_empty()).then(|| Snapshot { forest, dominators: cx.analysis() })
    }

    /// Gives the loops preheaders first.
    pub fn take(cx: &mut FunctionContext<'_>) -> Option<Snapshot> {
        Snapshot::as_they_are(cx)?;
        add_preheaders(cx);
        Snapshot::as_they_are(cx)
    }

    /// Runs `round` on fresh snapshots for as long as it asks for another, but at most `limit` times. That is how a
    /// change to a loop reaches the loop around it.
    pub fn in_rounds(
        cx: &mut FunctionContext<'_>,
        limit: usize,
        take: fn(&mut FunctionContext<'_>) -> Option<Snapshot>,
        mut round: impl FnMut(&mut FunctionContext<'_>, &Snapshot) -> bool,
    ) {
        for _ in 0..limit {
            let Some(snapshot) = take(cx) else { return };
            let version = cx.body.cfg_version();
            let wants_more = round(cx, &snapshot);
            if cx.body.cfg_version() != version {
                cx.body.delete_unreachable_blocks(cx.module);
            }
            if !wants_more {
                return;
            }
        }
    }

    /// The analysis of a loop that has a preheader and one latch.
    pub fn induction<'a>(&'a self, f: FunctionView<'a>, this: Loop) -> Option<Induction<'a>> {
        self.forest.preheader(f.body, this)?;
        Induction::new(f, &self.forest, &self.dominators, this)
    }

    /// The jump into a loop that has a preheader.
    pub fn entrance(&self, body: &Body, this: Loop) -> Inst {
        body.terminator(self.forest.preheader(body, this).expect("only loops with a preheader are changed"))
    }

    /// The instructions of a loop and of those inside it.
    pub fn insts<'a>(&'a self, body: &'a Body, this: Loop) -> impl Iterator<Item = Inst> + Clone + 'a {
        self.forest.blocks(this).iter().flat_map(|&block| body.insts(block))
    }

    /// Whether some of a loop's own blocks form a cycle that is no loop.
    pub fn has_irreducible_cycle(&self, body: &Body, this: Loop) -> bool {
        let dominators = &self.dominators;
        self.forest.own_blocks(this).any(|block| {
            let mut sources = body.predecessors(block).iter().map(|edge| edge.block);
            sources.any(|from| dominators.rank(from) >= dominators.rank(block) && !dominators.dominates(block, from))
        })
    }

    /// Puts loops, none of which is inside another, into closed form. The plans of those for which that fails are dropped.
    pub fn close<T>(&self, cx: &mut FunctionContext<'_>, plans: &mut Vec<(Loop, T)>) {
        if plans.is_empty() {
            return;
        }
        cx.with_scratch(|cx, updater: &mut SsaUpdater| {
            plans.retain(|plan| close_loop(cx.module, cx.body, &self.forest, &self.dominators, plan.0, updater));
        });
        let loops: Vec<Loop> = plans.iter().map(|plan| plan.0).collect();
        close_records(cx.module, cx.body, &self.forest, &self.dominators, &loops);
    }

    /// Counts something that is done to a loop, and remarks on it.
    pub fn report(&self, cx: &FunctionContext<'_>, this: Loop, counter: &str, message: impl Fn() -> String) {
        cx.count(counter, 1);
        cx.remark(RemarkKind::Passed, cx.body.last_inst(self.forest.header(this)), message);
    }
}

pub(crate) fn wants_small_code(cx: &FunctionContext<'_>) -> bool {
    cx.has_attribute(AttrKind::OptimizeForSize) || cx.has_attribute(AttrKind::MinSize)
}
