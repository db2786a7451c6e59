//! Unrolling innermost loops: fully, by peeling off their first iterations, or several iterations at a time.

mod full;
mod partial;
mod peel;

use planish_analysis::{ColdBlocks, FunctionView, Loop, LoopHints};
use planish_induction::Induction;
use planish_ir::{Block, Body, Edge, Effects, Inst, Module, Value, no_phis};
use planish_pass::{FunctionContext, Parameters, RemarkKind};
use smallvec::SmallVec;

use crate::canonical::ensure_preheader;
use crate::clone::BlockCloner;
use crate::size::Bulk;
use crate::snapshot::{Snapshot, wants_small_code};

/// How many levels of a nest can be unrolled fully.
const MAX_ROUNDS: usize = 5;
/// The size up to which a loop is unrolled because the source asks for it.
const FORCED_SIZE: usize = 16 * 1024;

/// Which kinds of unrolling are done unasked. Sizes are in machine instructions.
#[derive(Clone, Copy, Debug)]
pub struct Unrolling {
    /// The size up to which a loop is unrolled fully or peeled.
    pub threshold: usize,
    /// Peel off iterations that differ from the rest.
    pub peeling: bool,
    /// Unroll fully a loop of which only a small bound on the trip count is known.
    pub upper_bound: bool,
    /// Unroll several iterations at a time if the trip count is constant.
    pub partial: bool,
    /// The same if the trip count is known only when the loop starts.
    pub runtime: bool,
    /// Obey hints that ask for several iterations at a time.
    pub counts_from_hints: bool,
}

impl Unrolling {
    /// What `loop-unroll-full` does.
    pub const FULL: Unrolling = Unrolling {
        threshold: 150,
        peeling: true,
        upper_bound: false,
        partial: false,
        runtime: false,
        counts_from_hints: false,
    };
    /// What `loop-unroll` does.
    pub const ALL: Unrolling =
        Unrolling { upper_bound: true, partial: true, runtime: true, counts_from_hints: true, ..Unrolling::FULL };

    /// These settings, changed by a pass's parameters. Those that tune LLVM's unroller in other ways are ignored.
    #[must_use]
    pub fn with(mut self, parameters: &mut Parameters<'_>) -> Unrolling {
        let switches = [
            ("peeling", &mut self.peeling),
            ("upperbound", &mut self.upper_bound),
            ("partial", &mut self.partial),
            ("runtime", &mut self.runtime),
        ];
        switches.into_iter().for_each(|(name, switch)| *switch = parameters.switch(name).unwrap_or(*switch));
        parameters.rest().into_iter().fold(self, |options, parameter| match parameter {
            "O1" => Unrolling { partial: false, runtime: false, ..options },
            "O3" => Unrolling { threshold: 2 * options.threshold, ..options },
            "optsize" => options.without_growth(),
            _ => options,
        })
    }

    fn without_growth(self) -> Unrolling {
        Unrolling { threshold: 0, peeling: false, partial: false, runtime: false, ..self }
    }
}

/// What a loop's hints ask for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Request {
    Nothing,
    Never,
    Somehow,
    Fully,
    Times(u64),
}

impl Request {
    fn of(hints: &LoopHints<'_>) -> Request {
        match hints.number("llvm.loop.unroll.count") {
            _ if hints.has("llvm.loop.unroll.disable") => Request::Never,
            Some(1) => Request::Never,
            Some(count @ 2..) => Request::Times(count),
            _ if hints.has("llvm.loop.unroll.full") => Request::Fully,
            _ if hints.has("llvm.loop.unroll.enable") => Request::Somehow,
            _ if hints.allows_only_forced() => Request::Never,
            _ => Request::Nothing,
        }
    }
}

/// A loop that can be copied, while it is planned for.
struct Candidate<'a> {
    f: FunctionView<'a>,
    snapshot: &'a Snapshot,
    this: Loop,
    blocks: &'a [Block],
    induction: Induction<'a>,
    hints: LoopHints<'a>,
    request: Request,
    bulk: Bulk,
    options: Unrolling,
}

enum Plan {
    Full(full::Plan),
    Peel(peel::Plan),
    Partial(partial::Plan),
}

/// Unrolls the innermost loops for which that pays or is asked for, and then those that have become innermost.
pub fn unroll_loops(cx: &mut FunctionContext<'_>, mut options: Unrolling) {
    Snapshot::in_rounds(cx, MAX_ROUNDS, Snapshot::as_they_are, |cx, snapshot| {
        if wants_small_code(cx) {
            options = options.without_growth();
        }
        let innermost = snapshot.forest.inner_first().filter(|&this| snapshot.forest.is_innermost(this));
        let mut plans: Vec<_> = innermost.filter_map(|this| Some((this, plan(cx, snapshot, this, options)?))).collect();
        if !plans.is_empty() {
            // A loop that hardly ever runs is not worth more code.
            let cold = cx.analysis::<ColdBlocks>();
            let is_cold = |this| cold.contains(snapshot.forest.header(this));
            let replan = |(this, it)| {
                if is_cold(this) {
                    Some((this, plan(cx, snapshot, this, options.without_growth())?))
                } else {
                    Some((this, it))
                }
            };
            plans = plans.into_iter().filter_map(replan).collect();
        }
        plans.retain(|plan| ensure_preheader(cx.body, &snapshot.forest, plan.0).is_some());
        // Counts are computed first, as closing a loop renames the values that those of later loops are made of.
        for (this, plan) in &mut plans {
            if let Plan::Partial(plan) = plan {
                let entrance = snapshot.entrance(cx.body, *this);
                plan.expand_count(&mut cx.body.before(cx.module, entrance));
            }
        }
        snapshot.close(cx, &mut plans);
        let has_outer = plans.iter().any(|it| matches!(it.1, Plan::Full(_)) && snapshot.forest.parent(it.0).is_some());
        plans.into_iter().for_each(|(this, plan)| apply(cx, snapshot, this, plan));
        has_outer
    });
}

fn plan(cx: &FunctionContext<'_>, snapshot: &Snapshot, this: Loop, options: Unrolling) -> Option<Plan> {
    let (f, blocks) = (cx.view(), snapshot.forest.blocks(this));
    let hints = LoopHints::of(f.module, f.body, &snapshot.forest, this);
    let request = Some(Request::of(&hints)).filter(|&request| request != Request::Never)?;
    let plan = || {
        let needs_any_count = options.upper_bound || options.runtime || request != Request::Nothing;
        let mut induction = Induction::new(f, &snapshot.forest, &snapshot.dominators, this)
            .map(|it| if needs_any_count { it } else { it.for_constant_counts() })?;
        if !needs_any_count
            && !options.peeling
            && !full::may_have_constant_count(f.body, &snapshot.forest, this, &mut induction)
        {
            return None;
        }
        let limit = if request == Request::Nothing { 2 * options.threshold.max(8) } else { FORCED_SIZE };
        let bulk =
            Bulk::of(f.module, f.body, blocks, limit).filter(|_| !snapshot.has_irreducible_cycle(f.body, this))?;
        let mut candidate = Candidate { f, snapshot, this, blocks, induction, hints, request, bulk, options };
        let plan = candidate.plan_full().map(Plan::Full);
        plan.or_else(|| candidate.plan_peeling().map(Plan::Peel))
            .or_else(|| candidate.plan_partial().map(Plan::Partial))
    };
    let plan = plan();
    if plan.is_none() && request != Request::Nothing && options.counts_from_hints {
        let message = || "cannot unroll the loop as asked: its trip count is unknown, or it is too large".to_owned();
        cx.remark(RemarkKind::Missed, f.body.last_inst(blocks[0]), message);
    }
    plan
}

fn apply(cx: &mut FunctionContext<'_>, snapshot: &Snapshot, this: Loop, plan: Plan) {
    match &plan {
        Plan::Full(plan) => snapshot.report(cx, this, "loops unrolled fully", || plan.to_string()),
        Plan::Peel(plan) => snapshot.report(cx, this, "loops peeled", || plan.to_string()),
        Plan::Partial(plan) => snapshot.report(cx, this, "loops unrolled in part", || plan.to_string()),
    }
    cx.with_scratch(|cx, cloner: &mut BlockCloner| {
        let (m, body, forest) = (cx.module, &mut *cx.body, &snapshot.forest);
        let preheader = body.block_of(snapshot.entrance(body, this));
        let latch = forest.latch(body, this).expect("the loop has one latch");
        let hints = LoopHints::of(m, body, forest, this);
        let entry = Some(Edge { block: preheader, index: 0 });
        let mut copier = Copier { m, body, cloner, blocks: forest.blocks(this), latch, entry, last: preheader };
        match plan {
            Plan::Full(plan) => plan.apply(&mut copier),
            Plan::Peel(plan) => plan.apply(&mut copier, hints),
            Plan::Partial(plan) => plan.apply(&mut copier, hints),
        }
    });
}

impl Candidate<'_> {
    /// Whether a copy of the loop may run under a condition that the loop itself does not have.
    fn may_branch_around(&self) -> bool {
        !self.bulk.effects.contains(Effects::CONVERGENT)
    }
}

/// Puts copies of a loop's iterations in front of it.
struct Copier<'a> {
    m: &'a Module,
    body: &'a mut Body,
    cloner: &'a mut BlockCloner,
    blocks: &'a [Block],
    latch: Block,
    /// The source of the edge by which the copies so far go on into the loop, if they ever do.
    entry: Option<Edge>,
    /// The last block of those copies.
    last: Block,
}

impl Copier<'_> {
    /// The phis of the header, and their values on an edge that is given by its source.
    fn values_on(&self, edge: Edge) -> SmallVec<[(Inst, Value); 8]> {
        let position = self.body.successors(edge.block)[edge.index as usize].index as usize;
        self.body.phis(self.blocks[0]).map(|phi| (phi, self.body.operand(phi, position))).collect()
    }

    /// Adds one iteration, in which some instructions are known to have these values.
    fn add_iteration(&mut self, known: impl IntoIterator<Item = (Inst, Value)>) {
        let (Some(entry), header) = (self.entry, self.blocks[0]) else { return };
        let known = self.values_on(entry).into_iter().chain(known);
        self.last = self.cloner.clone_iteration(self.m, self.body, self.blocks, self.last, known);
        self.body.redirect_edge(entry.block, entry.index as usize, self.cloner.block(header), no_phis);
        let latch = self.cloner.copy_of(self.latch);
        self.entry = self.body.predecessors(header).iter().copied().find(|edge| Some(edge.block) == latch);
    }
}
