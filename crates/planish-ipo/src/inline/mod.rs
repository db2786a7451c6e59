//! The bottom-up inliner. A callee has been simplified, and has had its own calls inlined, before it is judged.

mod callee;
mod compatibility;
mod cost;
mod exceptions;
mod frequency;
mod metadata;
mod refusal;
mod scopes;
mod splice;
mod threshold;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use callee::{Callee, Summary};
use frequency::{Frequencies, Frequency};
use planish_analysis::{CallGraph, FunctionView, UseCount};
use planish_ir::{
    Appended, AttrKind, AttrKinds, Block, EntityRef, GlobalId, Inst, Module, Opcode, Position, Renewer, SecondaryMap,
    Value,
};
use planish_pass::{CallGraphContext, CallGraphPass, CallGraphVisitor, PassResult, RemarkKind};
use refusal::Refusal;
pub use scopes::prune_scopes;
use smallvec::SmallVec;
use threshold::{COLD_THRESHOLD, HINTED_THRESHOLD};

/// How many levels of calls that came with an inlined body are judged again.
const MAX_DEPTH: u8 = 6;
/// The most stack, in bytes, that inlining one call may add to each frame of a recursive function.
const RECURSIVE_FRAME_GROWTH: u64 = 1024;

/// The inliner, as a call-graph pass.
#[derive(Clone, Copy, Debug)]
pub struct Inliner {
    /// The highest cost of a callee, at five for each instruction. With `None`, only `alwaysinline` calls are inlined.
    pub threshold: Option<i32>,
}

impl Inliner {
    /// The threshold of `-O2`.
    pub const DEFAULT_THRESHOLD: i32 = 225;
}

impl CallGraphPass for Inliner {
    fn begin(&self, m: &Module, graph: &CallGraph) -> Box<dyn CallGraphVisitor> {
        let mut only_callers = SecondaryMap::new();
        let is_called_once =
            |&&id: &&GlobalId| graph.uses(id) == UseCount { calls: 1, others: 0 } && m.global(id).linkage.is_local();
        // What goes into a function that must be inlined is copied with it.
        let is_copied =
            |id| m.attr_data(m.global(id).attributes()).has(AttrKind::AlwaysInline) && graph.uses(id).calls > 1;
        for caller in m.defined_functions().filter(|&id| !is_copied(id)) {
            graph.callees(caller).iter().filter(is_called_once).for_each(|&callee| only_callers[callee] = Some(caller));
        }
        let summaries = (0..m.global_id_bound()).map(|_| OnceLock::new()).collect();
        let copied = (0..m.global_id_bound()).map(|_| AtomicUsize::new(0)).collect();
        Box::new(Walk { threshold: self.threshold, only_callers, summaries, copied })
    }
}

struct Walk {
    threshold: Option<i32>,
    /// As of the start of the walk, so that no decision depends on what other threads have inlined.
    only_callers: SecondaryMap<GlobalId, Option<GlobalId>>,
    summaries: Vec<OnceLock<Summary>>,
    /// For each function, how many instructions of large callees have been copied on their way into it. Only its own task
    /// writes that, and its callers read it once that has finished.
    copied: Vec<AtomicUsize>,
}

/// A call that waits to be judged.
#[derive(Clone, Copy)]
struct Site {
    call: Inst,
    /// How many inlinings brought it here.
    depth: u8,
    frequency: Frequency,
}

#[derive(Default)]
struct Scratch {
    /// The next one last.
    sites: Vec<Site>,
    cost: cost::Estimator,
    compatibility: compatibility::Memo,
    metadata: Renewer,
}

impl CallGraphVisitor for Walk {
    fn run(&self, cx: &mut CallGraphContext<'_, '_>) -> PassResult {
        let is_by_cost = self.threshold.is_some() && cx.function.may_optimise();
        cx.with_scratch(|cx, scratch: &mut Scratch| {
            self.collect_sites(cx, &mut scratch.sites);
            while let Some(site) = scratch.sites.pop() {
                self.consider(cx, site, is_by_cost, scratch);
            }
        });
        Ok(())
    }
}

impl Walk {
    fn callee_of<'a, 'f: 'a>(&'a self, cx: &CallGraphContext<'_, 'f>, call: Inst) -> Option<Callee<'a>> {
        let m = cx.function.module;
        let id = cx.function.body.direct_callee(m, call)?;
        let finished = cx.callee(id)?;
        let summary = self.summaries[id.index()].get_or_init(|| Summary::new(m, id, finished));
        summary.can_be_inlined.then_some(Callee { id, finished, summary })
    }

    fn collect_sites(&self, cx: &CallGraphContext<'_, '_>, sites: &mut Vec<Site>) {
        let body = &*cx.function.body;
        let mut frequencies = None;
        sites.clear();
        for call in body.all_insts() {
            let Some(callee) = self.callee_of(cx, call) else { continue };
            let block = body.block_of(call);
            let frequency = match callee.summary.cost > COLD_THRESHOLD && block != Block::ENTRY {
                true => frequencies.get_or_insert_with(|| cx.function.analysis::<Frequencies>()).of(block),
                false => Frequency::ONCE,
            };
            sites.push(Site { call, depth: 0, frequency });
        }
        sites.reverse();
    }

    fn consider(&self, cx: &mut CallGraphContext<'_, '_>, site: Site, is_by_cost: bool, scratch: &mut Scratch) {
        let m = cx.function.module;
        let Some(callee) = self.callee_of(cx, site.call) else { return };
        let caller = FunctionView::new(m, cx.function.id, cx.function.body);
        let name = |id| format!("'{}'", m.name_of(id));
        let verdict = self
            .judge(caller, site, callee, is_by_cost, &mut scratch.cost)
            .and_then(|()| scratch.compatibility.merge(m, cx.function.attributes(), callee).ok_or(Refusal::Conflict));
        let merged = match verdict {
            Ok(merged) => merged,
            Err(reason) => {
                let message = || format!("{} not inlined into {}: {reason}", name(callee.id), name(caller.id));
                return cx.function.remark(RemarkKind::Missed, Some(site.call), message);
            }
        };
        cx.set_attributes(merged.attributes);
        if callee.summary.cost > HINTED_THRESHOLD {
            let copied = self.copied_into(callee).saturating_add(callee.body().live_inst_count());
            self.copied[cx.function.id.index()].fetch_add(copied, Ordering::Relaxed);
        }
        cx.function.count("calls inlined", 1);
        cx.function.remark(RemarkKind::Passed, Some(site.call), || {
            format!("{} inlined into {}", name(callee.id), name(cx.function.id))
        });
        let revealed = revealed_values(FunctionView::new(m, cx.function.id, cx.function.body), site.call);
        let news = News { revealed, changes_features: merged.changes_features };
        let copy = splice::inline(cx.function, site.call, callee, &mut scratch.metadata);
        if callee.summary.has_calls {
            adopt_calls(cx, site, callee, &copy, &news, &mut scratch.sites);
        }
    }

    fn copied_into(&self, callee: Callee<'_>) -> usize {
        self.copied[callee.id.index()].load(Ordering::Relaxed)
    }

    fn judge(
        &self,
        caller: FunctionView<'_>,
        site: Site,
        callee: Callee<'_>,
        is_by_cost: bool,
        cost: &mut cost::Estimator,
    ) -> Result<(), Refusal> {
        let (m, unless) = (caller.module, |is_refused: bool, refusal| if is_refused { Err(refusal) } else { Ok(()) });
        let call = caller.body.call(m, site.call).filter(|_| splice::is_possible(caller, site.call, callee));
        let call = call.ok_or(Refusal::Form)?;
        let kinds = call.kinds(Position::Function);
        if kinds.has(AttrKind::AlwaysInline) && !m.attr_data(call.site.attributes).has(AttrKind::NoInline) {
            return Ok(());
        }
        let is_forbidden = kinds.has_any(AttrKinds::of(&[AttrKind::NoInline, AttrKind::OptimizeNone]))
            || caller.kinds(Position::Function).has(AttrKind::OptimizeNone);
        unless(is_forbidden, Refusal::Forbidden)?;
        unless(m.is_interposable(callee.id), Refusal::Interposable)?;
        unless(callee.summary.has_dynamic_alloca, Refusal::Stack)?;
        let threshold =
            self.threshold_for(caller, site, callee, kinds).filter(|_| is_by_cost).ok_or(Refusal::NotMandatory)?;
        let too_costly = Refusal::Cost { threshold, is_cold: site.frequency.is_cold() };
        unless(!cost.is_within(caller, site.call, callee, threshold), too_costly)?;
        let is_recursive = || caller.body.all_insts().any(|inst| caller.body.direct_callee(m, inst) == Some(caller.id));
        unless(callee.summary.frame_size > Some(RECURSIVE_FRAME_GROWTH) && is_recursive(), Refusal::Stack)
    }
}

/// The constants and allocas among a call's arguments.
fn revealed_values(caller: FunctionView<'_>, call: Inst) -> SmallVec<[Value; 4]> {
    let bases = caller.body.operands(call)[1..].iter().map(|&argument| caller.strip_offsets(argument).0);
    bases.filter(|&base| base.is_constant() || caller.body.defined_by(base, Opcode::Alloca).is_some()).collect()
}

/// What a callee could not know when it judged its own calls.
struct News {
    revealed: SmallVec<[Value; 4]>,
    changes_features: bool,
}

/// Lets the caller see the callees of the copied calls, and queues those calls that may now be judged otherwise.
fn adopt_calls(
    cx: &mut CallGraphContext<'_, '_>,
    site: Site,
    callee: Callee<'_>,
    copy: &Appended,
    news: &News,
    sites: &mut Vec<Site>,
) {
    let (m, source, queued) = (cx.function.module, callee.body(), sites.len());
    for (original, call) in source.all_insts().zip(copy.insts()) {
        let Some(target) = source.direct_callee(m, original) else { continue };
        cx.meet_callee_of(callee.finished, target);
        if site.depth == MAX_DEPTH || source.learned_attributes(target).is_none() {
            continue;
        }
        let caller = FunctionView::new(m, cx.function.id, cx.function.body);
        let is_revealed =
            |(old, &new): (&Value, &Value)| !old.is_constant() && news.revealed.contains(&caller.strip_offsets(new).0);
        let within = || match source.block_of(original) {
            Block::ENTRY => Frequency::ONCE,
            block => callee.frequencies(m).of(block),
        };
        let has_warmed =
            || site.frequency > Frequency::ONCE && within().is_cold() && !(site.frequency * within()).is_cold();
        if news.changes_features
            || (!news.revealed.is_empty()
                && source.operands(original).iter().zip(caller.body.operands(call)).any(is_revealed))
            || has_warmed()
        {
            sites.push(Site { call, depth: site.depth + 1, frequency: site.frequency * within() });
        }
    }
    sites[queued..].reverse();
}
