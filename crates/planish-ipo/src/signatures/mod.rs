//! Local functions whose every call is in sight, so that the way they are called may change.

mod promote;
mod reshape;

use planish_analysis::CallGraph;
use planish_ir::{
    AttrKind, AttrKinds, Body, CallSite, CallingConv, EntityRef, GlobalId, Inst, Module, Opcode, Position,
    SecondaryMap, TailKind, Type, Use,
};
use planish_pass::{ModuleContext, PassResult};
pub use promote::promote_arguments;
use rayon::prelude::*;
use reshape::{Fate, Plan, Plans};

/// Parameters that mean more than the value that they pass.
pub(crate) const SPECIAL: AttrKinds = AttrKinds::of(&[
    AttrKind::ByVal,
    AttrKind::InAlloca,
    AttrKind::Preallocated,
    AttrKind::SwiftError,
    AttrKind::SwiftSelf,
    AttrKind::SwiftAsync,
    AttrKind::Nest,
]);

/// What all calls of one function have in common.
#[derive(Clone, Copy, Default)]
struct Calls {
    is_result_used: bool,
}

/// The calls of each function that only direct, ordinary calls can reach.
fn survey(m: &Module, graph: &CallGraph) -> SecondaryMap<GlobalId, Option<Calls>> {
    use AttrKind::*;
    let mut all = SecondaryMap::<GlobalId, Option<Calls>>::new();
    for id in m.defined_functions().filter(|&id| graph.uses(id).others == 0 && graph.uses(id).calls > 0) {
        let (global, attributes) = (m.global(id), m.attr_data(m.global(id).attributes()));
        let is_rigid = m.signature(global.value_type).is_none_or(|signature| signature.variadic)
            || attributes.param_kinds().has_any(AttrKinds::of(&[InAlloca, Preallocated]))
            || attributes.kinds(Position::Function).has_any(AttrKinds::of(&[
                Naked,
                OptimizeNone,
                PresplitCoroutine,
                AllocSize,
            ]));
        all[id] = (global.linkage.is_local() && !is_rigid).then(Calls::default);
    }
    let is_involved =
        |&id: &GlobalId| all[id].is_some() || graph.callees(id).iter().any(|&callee| all[callee].is_some());
    let callers = m.globals().par_iter().with_min_len(64).copied().filter(is_involved);
    let bodies = callers.filter_map(|id| Some((id, m.body(id)?)));
    let open = &all;
    let findings = bodies.flat_map_iter(|(caller, body)| {
        let calls = body.all_insts().filter(|&inst| body.opcode(inst).is_call());
        calls.flat_map(move |call| judge_call(m, caller, body, call)).flatten().filter(|it| open[it.0].is_some())
    });
    for (id, finding) in findings.collect::<Vec<_>>() {
        match finding {
            Finding::Rigid => all[id] = None,
            Finding::ResultIsUsed => all[id].iter_mut().for_each(|calls| calls.is_result_used = true),
        }
    }
    all
}

/// What one call shows of a function.
enum Finding {
    Rigid,
    ResultIsUsed,
}

fn judge_call(m: &Module, caller: GlobalId, body: &Body, call: Inst) -> [Option<(GlobalId, Finding)>; 2] {
    let operation = body.operation(call);
    // The two signatures then have to match.
    let is_must_tail = operation.opcode == Opcode::Call && operation.tail() == TailKind::MustTail;
    let site = m.call_site_data(operation.call_site());
    let is_sized = m.attr_data(site.attributes).kinds(Position::Function).has(AttrKind::AllocSize);
    let of_callee = match is_must_tail || is_sized || !site.bundles.is_empty() {
        true => Some(Finding::Rigid),
        false => body.has_uses(call).then_some(Finding::ResultIsUsed),
    };
    [is_must_tail.then_some((caller, Finding::Rigid)), body.direct_callee(m, call).zip(of_callee)]
}

/// The plans that `plan` makes, in parallel, for the functions whose calls are all in sight.
fn make_plans(m: &Module, plan: impl Fn(GlobalId, &Body, Calls) -> Option<Plan> + Sync) -> Plans {
    let open = Vec::from_iter(survey(m, &CallGraph::new(m)).iter().filter_map(|(id, calls)| Some((id, (*calls)?))));
    let made = open.par_iter().with_min_len(64).filter_map(|&(id, calls)| Some((id, plan(id, m.body(id)?, calls)?)));
    Plans::new(made.collect())
}

/// Removes the parameters that a function does not use, and the result that no call does.
pub fn remove_dead_arguments(cx: &mut ModuleContext<'_>) -> PassResult {
    let m = &*cx.module;
    let plans = make_plans(m, |id, body, calls| {
        let attributes = m.attr_data(m.global(id).attributes());
        let fate = |argument: Inst| {
            let is_passed_on =
                |one: Use| one.index == argument.index() + 1 && body.direct_callee(m, one.user) == Some(id);
            let kinds = attributes.kinds(Position::Param(argument.index()));
            let is_needed =
                !body.uses(argument).all(is_passed_on) || (kinds.has_any(SPECIAL) && !kinds.has(AttrKind::ByVal));
            if is_needed { Fate::Kept } else { Fate::Dropped }
        };
        let drops_result = !calls.is_result_used && m.signature(m.global(id).value_type)?.result != Type::VOID;
        Plan::new(m, id, body.arguments().map(fate).collect(), drops_result)
    });
    plans.carry_out(cx, None)
}

/// Lets the code generator choose how the local functions of C's calling convention are called.
pub(crate) fn use_fast_calls(cx: &mut ModuleContext<'_>, graph: &CallGraph) -> PassResult {
    let mut chosen = survey(cx.module, graph);
    for (id, calls) in chosen.iter_mut().filter(|(_, calls)| calls.is_some()) {
        match cx.module.global_mut(id).function_mut().filter(|function| function.calling_conv == CallingConv::C) {
            Some(function) => function.calling_conv = CallingConv::FAST,
            None => *calls = None,
        }
    }
    if chosen.values().all(Option::is_none) {
        return Ok(());
    }
    cx.sweep_functions(|cx| {
        let (m, body) = (cx.module, &mut *cx.body);
        if graph.callees(cx.id).iter().all(|&callee| chosen[callee].is_none()) {
            return Ok(());
        }
        let is_chosen = |&inst: &Inst| body.direct_callee(m, inst).is_some_and(|callee| chosen[callee].is_some());
        for call in Vec::from_iter(body.all_insts().filter(is_chosen)) {
            let operation = body.operation(call);
            let site = CallSite { calling_conv: CallingConv::FAST, ..m.call_site_data(operation.call_site()).clone() };
            body.set_operation(call, operation.with_call_site(m.call_site(site)));
        }
        Ok(())
    })
    .map(drop)
}
