//! The loop vectoriser.
//!
//! An innermost loop with a known number of iterations is [flattened](flatten) into a [plan], whose accesses are
//! [fused](fuse) and tested for [dependences](dependence). The plan is [priced](price) for each [width], and the best
//! is [written](widen) in front of the scalar loop.

mod carried;
mod checks;
mod contest;
mod dependence;
mod flatten;
mod flatten_memory;
mod forms;
mod fuse;
mod plan;
mod price;
mod shape;
mod skeleton;
mod weave;
mod widen;
mod widen_memory;
mod widen_results;
mod width;

use planish_analysis::value_facts::ValueFacts;
use planish_analysis::{AliasAnalysis, FunctionView, Loop, LoopForest, LoopHints};
use planish_induction::Induction;
use planish_ir::{AttrKind, Block, Dominators, Flags, MdKind, Position, SsaUpdater};
use planish_pass::{FunctionContext, RemarkKind};

use self::dependence::{Dependences, MAX_LANES};
use self::flatten::Liberties;
use self::forms::Forms;
use self::plan::{Access, Plan, Refusal, Shape};
use self::price::Pricer;
use self::width::{Width, Wishes};
use crate::cost::Target;
use crate::graph::Graph;

/// All that is needed to vectorise one loop.
struct Decision<'m> {
    plan: Plan<'m>,
    forms: Forms,
    dependences: Dependences,
    width: Width,
    hints: LoopHints<'m>,
}

/// Vectorises the innermost loops of a function, where that is allowed and pays.
pub fn vectorise_loops(cx: &mut FunctionContext<'_>) {
    let forest = cx.analysis::<LoopForest>();
    let innermost = forest.inner_first().filter(|&this| forest.is_innermost(this));
    let headers: Vec<Block> = innermost.map(|this| forest.header(this)).collect();
    if headers.is_empty() {
        return;
    }
    let Some(target) = Target::of(cx) else { return };
    // An unreachable block may jump into the middle of a loop, and that edge would have no mask.
    cx.body.delete_unreachable_blocks(cx.module);
    // Closing a loop changes the function, so it is done only to those that will be vectorised, which are then planned anew.
    let headers: Vec<Block> = decide_all(cx, &target, &headers).iter().map(|it| it.plan.shape.header).collect();
    if headers.is_empty() {
        return;
    }
    let headers = close_all(cx, headers);
    for decision in decide_all(cx, &target, &headers) {
        let (latch, lanes) = (cx.body.terminator(decision.plan.shape.latch), decision.width.lanes);
        cx.remark(RemarkKind::Passed, Some(latch), || format!("vectorised loop with {lanes} lanes"));
        cx.count("loops vectorised", 1);
        skeleton::install(cx.body, &decision);
    }
}

/// Leads the loops' values out through phis of exits of their own, and returns the headers of those where that worked.
fn close_all(cx: &mut FunctionContext<'_>, mut headers: Vec<Block>) -> Vec<Block> {
    let forest = cx.analysis::<LoopForest>();
    for this in headers.iter().filter_map(|&header| forest.headed_by(header)) {
        planish_loops::dedicate_exits(cx.body, &forest, this);
    }
    let (forest, dominators) = (cx.analysis::<LoopForest>(), cx.analysis::<Dominators>());
    let mut updater = SsaUpdater::default();
    let mut close = |this| planish_loops::close_loop(cx.module, cx.body, &forest, &dominators, this, &mut updater);
    headers.retain(|&header| forest.headed_by(header).is_some_and(&mut close));
    let loops: Vec<Loop> = headers.iter().filter_map(|&header| forest.headed_by(header)).collect();
    planish_loops::close_records(cx.module, cx.body, &forest, &dominators, &loops);
    headers
}

fn decide_all<'m>(cx: &mut FunctionContext<'m>, target: &Target, headers: &[Block]) -> Vec<Decision<'m>> {
    let (forest, dominators) = (cx.analysis::<LoopForest>(), cx.analysis::<Dominators>());
    cx.with_scratch(|cx, aliases: &mut AliasAnalysis| {
        aliases.clear();
        let f = cx.view();
        let mut planner = Planner { m: cx.module, f, forest: &forest, dominators: &dominators, target, aliases };
        let decide = |this| {
            let refuse = |why: &Refusal| {
                let place = cx.body.terminator(forest.header(this));
                cx.remark(RemarkKind::Missed, Some(place), || format!("loop not vectorised: {why}"));
            };
            planner.decide(this).inspect_err(refuse).ok()
        };
        headers.iter().filter_map(|&header| forest.headed_by(header)).filter_map(decide).collect()
    })
}

struct Planner<'a, 'm> {
    m: &'m planish_ir::Module,
    f: FunctionView<'a>,
    forest: &'a LoopForest,
    dominators: &'a Dominators,
    target: &'a Target,
    aliases: &'a mut AliasAnalysis,
}

impl<'m> Planner<'_, 'm> {
    fn decide(&mut self, this: Loop) -> Result<Decision<'m>, Refusal> {
        let (f, blocks) = (self.f, self.forest.blocks(this));
        shape::screen(f, self.forest, this)?;
        let hints = LoopHints::of(self.m, f.body, self.forest, this);
        let wishes = self.wishes(&hints)?;
        let induction = || Induction::new(f, self.forest, self.dominators, this).ok_or(shape::IRREGULAR);
        let (mut proven, mut assumed) = (induction()?, induction()?.assuming());
        let shape = Shape::of(f, self.forest, this, &mut proven, &mut assumed)?;
        let (float_flags, may_unfuse) = (self.float_flags(wishes), self.target.never_fuses());
        let mut flatten = |guesses_strides| {
            let (graph, liberties) = (
                Graph::new(self.m, f.body.terminator(shape.latch)),
                Liberties { float_flags, guesses_strides, may_unfuse },
            );
            flatten::flatten(graph, f, [&mut proven, &mut assumed], (blocks, shape.clone()), liberties)
        };
        let plan = flatten(false)?;
        let strided = plan.accesses.iter().filter(|access| access.address.is_some() && access.stride().is_none());
        // Rows of several elements would overlap if they were one element apart.
        let may_be_adjacent = strided.map(|access| price::row_length(&plan, access)).max() == Some(1);
        let guessed = may_be_adjacent.then(|| flatten(true)).and_then(Result::ok);
        let mut weigh = |plan| self.weigh(plan, blocks, &hints, wishes);
        let plain = weigh(plan);
        // A wrong guess costs all that the plain plan would have gained.
        let gains_much = |plain: &Decision<'_>| plain.width.halves_cost && plain.plan.assumed_steps.is_empty();
        if plain.as_ref().is_ok_and(gains_much) {
            plain
        } else {
            guessed.and_then(|plan| weigh(plan).ok()).map_or(plain, Ok)
        }
    }

    fn weigh(
        &mut self,
        plain: Plan<'m>,
        blocks: &[Block],
        hints: &LoopHints<'m>,
        wishes: Wishes,
    ) -> Result<Decision<'m>, Refusal> {
        let f = self.f;
        let scalar = price::scalar_cost(&plain, f.body, self.target);

        let mut plan = plain.clone();
        let is_fused =
            fuse::merge_stores(&mut plan, f, blocks) | fuse::form_groups(&mut plan, self.target, !f.is_sanitised());
        let dependences = match self.finish(&mut plan, hints) {
            Err(_) if is_fused => {
                plan = plain;
                self.finish(&mut plan, hints)?
            }
            outcome => outcome?,
        };
        let forms = Forms::of(&plan);
        let width = Pricer { plan: &plan, forms: &forms, dependences: &dependences, target: self.target, scalar }
            .choose(wishes)?;
        Ok(Decision { plan, forms, dependences, width, hints: hints.clone() })
    }

    /// Gives a plan its final order, and finds what that demands of memory.
    fn finish(&mut self, plan: &mut Plan<'m>, hints: &LoopHints<'_>) -> Result<Dependences, Refusal> {
        let (m, f) = (self.m, self.f);
        plan.schedule()?;
        forms::tighten(plan, ValueFacts::new(m, f.body, f.id), self.target)?;
        let parallel = hints.find("llvm.loop.parallel_accesses").unwrap_or_default();
        let is_parallel = |access: &Access| {
            let groups = f.body.attached(m, access.inst, MdKind::ACCESS_GROUP);
            groups.is_some_and(|groups| {
                parallel.iter().any(|group| groups == *group || m.md_operands(groups).contains(group))
            })
        };
        Dependences::of(plan, f, self.aliases, is_parallel)
    }

    fn wishes(&self, hints: &LoopHints<'_>) -> Result<Wishes, Refusal> {
        let power_of_two =
            |name| hints.number(name).filter(|&it| it.is_power_of_two() && it <= MAX_LANES.into()).map(|it| it as u32);
        let (lanes, enable) = (power_of_two("llvm.loop.vectorize.width"), hints.number("llvm.loop.vectorize.enable"));
        let is_forced = enable.map_or(lanes > Some(1), |enable| enable != 0);
        let kinds = self.f.kinds(Position::Function);
        if hints.has("llvm.loop.isvectorized") {
            Err("it is vectorised already")
        } else if enable == Some(0) || lanes == Some(1) || (!is_forced && hints.allows_only_forced()) {
            Err("the source forbids it")
        } else if kinds.has(AttrKind::MinSize) && !is_forced {
            Err("the function is optimised for the least size")
        } else {
            let interleaving = power_of_two("llvm.loop.interleave.count");
            Ok(Wishes { is_forced, lanes, interleaving, is_for_size: kinds.has(AttrKind::OptimizeForSize) })
        }
    }

    /// Asking for a loop to be vectorised allows its float reductions to be reordered.
    fn float_flags(&self, wishes: Wishes) -> Flags {
        let promised = [(Flags::REASSOC, wishes.is_forced), (Flags::NSZ, self.f.is_set("no-signed-zeros-fp-math"))];
        promised.into_iter().filter_map(|(flag, holds)| holds.then_some(flag)).collect()
    }
}
