//! Loop-invariant code motion: what every iteration computes alike is computed once before the loop, and what only the
//! last one's result is needed of, once after it.

mod hoist;
mod promote;
mod sink;
mod survey;

use planish_analysis::{AliasAnalysis, FunctionView, Loop, LoopForest, LoopHints};
use planish_ir::{AttrKind, Block, Body, Dominators, GlobalId, Inst, Module, SecondaryMap, SsaUpdater};
use planish_pass::FunctionContext;

use self::survey::Survey;
use crate::snapshot::Snapshot;

/// How far into a loop the search for what surely runs goes.
const MAX_CERTAIN_BLOCKS: usize = 32;
/// The alias questions that each instruction of a function pays for.
const QUERIES_PER_INST: usize = 16;

/// The last block that a loop's first iteration surely reaches, and the first instruction in it that control may not get
/// past.
type CertainPart = (Block, Option<Inst>);

#[derive(Default)]
struct Scratch {
    aliases: AliasAnalysis,
    updater: SsaUpdater,
    certain_parts: SecondaryMap<Loop, Option<CertainPart>>,
    /// Finding one takes a look at every back edge.
    preheaders: SecondaryMap<Loop, Option<Block>>,
    /// Whether the function calls `setjmp` or its like, once that has been asked.
    returns_twice: Option<bool>,
}

struct Motion<'a> {
    m: &'a Module,
    id: GlobalId,
    body: &'a mut Body,
    forest: &'a LoopForest,
    dominators: &'a Dominators,
    survey: &'a Survey,
    scratch: &'a mut Scratch,
    loops_must_end: bool,
    queries_left: usize,
}

/// Moves instructions out of loops, and keeps in a register the memory that a loop alone updates.
pub fn hoist_invariants(cx: &mut FunctionContext<'_>) {
    let Some(hoisted) = Motion::run(cx, |motion| motion.hoist()) else { return };
    cx.count("instructions hoisted", hoisted);
    promote::promote_all(cx);
    sink::sink_results(cx);
}

/// Whether a hint forbids moving anything out of a loop.
fn is_disabled(m: &Module, body: &Body, forest: &LoopForest, this: Loop) -> bool {
    LoopHints::of(m, body, forest, this).has("llvm.licm.disable")
}

impl Motion<'_> {
    /// Surveys the loops, if there are any, and does some work on them.
    fn run<R>(cx: &mut FunctionContext<'_>, work: impl FnOnce(&mut Motion<'_>) -> R) -> Option<R> {
        let Snapshot { forest, dominators } = &Snapshot::take(cx)?;
        let loops_must_end = cx.has_attribute(AttrKind::MustProgress) || cx.has_attribute(AttrKind::WillReturn);
        let (m, id, queries_left) = (cx.module, cx.id, QUERIES_PER_INST * cx.body.live_inst_count() + 2000);
        cx.with_scratch(|cx, (survey, scratch): &mut (Survey, Scratch)| {
            survey.take(m, cx.body, forest);
            scratch.aliases.clear();
            scratch.certain_parts.clear();
            forest.inner_first().for_each(|this| scratch.preheaders[this] = forest.preheader(cx.body, this));
            scratch.returns_twice = None;
            let body = &mut *cx.body;
            Some(work(&mut Motion { m, id, body, forest, dominators, survey, scratch, loops_must_end, queries_left }))
        })
    }

    fn view(&self) -> FunctionView<'_> {
        FunctionView::new(self.m, self.id, self.body)
    }

    fn certain_part(&mut self, this: Loop) -> CertainPart {
        let part = self.scratch.certain_parts[this].unwrap_or_else(|| self.find_certain_part(this));
        *self.scratch.certain_parts[this].insert(part)
    }

    /// The walk follows the loop's order, and `open_edges` counts the edges from blocks seen to blocks not seen.
    fn find_certain_part(&self, this: Loop) -> CertainPart {
        let (body, forest, header) = (&*self.body, self.forest, self.forest.header(this));
        let (mut last, mut open_edges) = (header, 0);
        for &block in forest.blocks(this).iter().take(MAX_CERTAIN_BLOCKS) {
            let is_forward = |from: Block, to: Block| self.dominators.rank(from) < self.dominators.rank(to);
            if block != header {
                open_edges -= body.predecessors(block).iter().filter(|edge| is_forward(edge.block, block)).count();
            }
            if open_edges == 0 {
                last = block;
            }
            if let Some(obstacle) = self.survey.obstacle(block) {
                return (last, (last == block).then_some(obstacle));
            }
            for next in body.successors(block).iter().map(|edge| edge.block) {
                let is_finite_inner_loop = self.loops_must_end && next != header && forest.headed_by(next).is_some();
                if !forest.contains(this, next) || !(is_forward(block, next) || is_finite_inner_loop) {
                    return (last, None);
                }
                open_edges += usize::from(is_forward(block, next));
            }
        }
        (last, None)
    }

    fn is_certain(&self, (last, obstacle): CertainPart, inst: Inst) -> bool {
        let block = self.body.block_of(inst);
        self.dominators.dominates(block, last)
            && (block != last || obstacle.is_none_or(|obstacle| self.body.comes_before(inst, obstacle)))
    }
}
