//! Local functions whose every call is in sight: their constant arguments move into the body, and their unused
//! parameters and results go.

use planish_analysis::CallGraph;
use planish_analysis::fold::constant_address;
use planish_ir::{
    AttrKind, AttrKinds, AttrList, AttrSet, Body, CallSite, EntityRef, GlobalId, Inst, MdKind, MemoryClass,
    MemoryEffects, Module, Opcode, Position, SecondaryMap, Symbol, TailKind, Type, Value,
};
use planish_pass::{ModuleContext, PassResult};
use rayon::prelude::*;
use smallvec::SmallVec;

/// Parameters that mean more than the value that they pass.
const SPECIAL: AttrKinds = AttrKinds::of(&[
    AttrKind::ByVal,
    AttrKind::InAlloca,
    AttrKind::Preallocated,
    AttrKind::SwiftError,
    AttrKind::SwiftSelf,
    AttrKind::SwiftAsync,
    AttrKind::Nest,
]);

/// What all calls pass for one parameter.
#[derive(Clone, Copy, PartialEq)]
enum Passed {
    /// Nothing but the function's own argument, in recursion.
    NothingYet,
    Constant(Value),
    Various,
}

/// What all calls of one function have in common.
#[derive(Clone)]
struct Calls {
    arguments: SmallVec<[Passed; 4]>,
    is_result_used: bool,
}

/// The calls of each function that only direct, ordinary calls can reach.
fn survey(m: &Module) -> SecondaryMap<GlobalId, Option<Calls>> {
    let (graph, mut all) = (CallGraph::new(m), SecondaryMap::<GlobalId, Option<Calls>>::new());
    for id in m.defined_functions().filter(|&id| graph.uses(id).others == 0 && graph.uses(id).calls > 0) {
        let (global, attributes) = (m.global(id), m.attr_data(m.global(id).attributes()));
        let is_rigid =
            AttrKinds::of(&[AttrKind::Naked, AttrKind::OptimizeNone, AttrKind::PresplitCoroutine, AttrKind::AllocSize]);
        let signature = m.signature(global.value_type).filter(|signature| !signature.variadic);
        if let Some(signature) =
            signature.filter(|_| global.linkage.is_local() && !attributes.kinds(Position::Function).has_any(is_rigid))
        {
            all[id] = Some(Calls {
                arguments: SmallVec::from_elem(Passed::NothingYet, signature.params.len()),
                is_result_used: false,
            });
        }
    }
    let is_involved =
        |&id: &GlobalId| all[id].is_some() || graph.callees(id).iter().any(|&callee| all[callee].is_some());
    let callers: Vec<_> = m.defined_functions().filter(is_involved).filter_map(|id| Some((id, m.body(id)?))).collect();
    let is_relevant = |body: &Body, inst| {
        body.direct_callee(m, inst).is_some_and(|callee| all[callee].is_some()) || is_must_tail(body, inst)
    };
    let sites: Vec<Vec<Inst>> = callers
        .par_iter()
        .map(|(_, body)| body.all_insts().filter(|&inst| is_relevant(body, inst)).collect())
        .collect();
    for ((caller, body), sites) in callers.into_iter().zip(sites) {
        sites.into_iter().for_each(|call| note_call(m, &mut all, caller, body, call));
    }
    all
}

fn is_must_tail(body: &Body, inst: Inst) -> bool {
    body.opcode(inst) == Opcode::Call && body.operation(inst).tail() == TailKind::MustTail
}

fn note_call(m: &Module, all: &mut SecondaryMap<GlobalId, Option<Calls>>, caller: GlobalId, body: &Body, call: Inst) {
    let callee = body.direct_callee(m, call);
    if is_must_tail(body, call) {
        // The two signatures have to match.
        [Some(caller), callee].into_iter().flatten().for_each(|id| all[id] = None);
    }
    let Some(callee) = callee else { return };
    let site = m.call_site_data(body.operation(call).call_site());
    if !site.bundles.is_empty() || m.attr_data(site.attributes).kinds(Position::Function).has(AttrKind::AllocSize) {
        all[callee] = None;
    }
    let Some(calls) = &mut all[callee] else { return };
    calls.is_result_used |= body.has_uses(call);
    for (index, (passed, &argument)) in calls.arguments.iter_mut().zip(&body.operands(call)[1..]).enumerate() {
        *passed = match *passed {
            _ if caller == callee && body.argument_index(argument) == Some(index) => *passed,
            Passed::NothingYet if is_same_everywhere(m, argument) => Passed::Constant(argument),
            Passed::Constant(known) if known == argument => *passed,
            _ => Passed::Various,
        };
    }
}

/// A thread-local address depends on who asks, and each use of `undef` may differ.
fn is_same_everywhere(m: &Module, value: Value) -> bool {
    let is_shared = |id| m.global(id).thread_local == planish_ir::ThreadLocal::No;
    value.is_constant() && !value.is_undef_or_poison() && constant_address(m, value).0.as_global().is_none_or(is_shared)
}

/// Replaces each parameter for which all calls pass one constant with that constant.
pub fn propagate_constant_arguments(m: &mut Module) {
    for (id, calls) in survey(m).iter() {
        let Some(calls) = calls else { continue };
        let (mut attributes, Some(mut body)) = (m.global(id).attributes(), m.take_body(id)) else { continue };
        for (argument, passed) in body.arguments().zip(&calls.arguments) {
            let is_plain = !m.attr_data(attributes).kinds(Position::Param(argument.index())).has_any(SPECIAL);
            let (Passed::Constant(constant), true) = (*passed, is_plain && body.has_uses(argument)) else { continue };
            body.replace_uses(argument, constant);
            if body.ty(argument).is_pointer() {
                attributes = with_arguments_as_other_memory(m, attributes);
            }
        }
        m.set_body(id, Some(body));
        m.global_mut(id).function_mut().into_iter().for_each(|function| function.attributes = attributes);
    }
}

/// What was reached through an argument is now reached through a global.
fn with_arguments_as_other_memory(m: &Module, list: AttrList) -> AttrList {
    let old = m.attr_data(list).memory();
    let new = old | MemoryEffects::only(MemoryClass::Other, old.get(MemoryClass::Argument));
    if new == old { list } else { m.add_attrs(list, Position::Function, [new.into()]) }
}

/// A function's new signature.
#[derive(Clone)]
struct Trimmed {
    ty: Type,
    keeps_param: SmallVec<[bool; 8]>,
    drops_result: bool,
}

impl Trimmed {
    fn plan(m: &Module, id: GlobalId, calls: &Calls) -> Option<Trimmed> {
        let (body, global) = (m.body(id)?, m.global(id));
        let (signature, attributes) = (m.signature(global.value_type)?, m.attr_data(global.attributes()));
        if attributes.param_kinds().has_any(AttrKinds::of(&[AttrKind::InAlloca, AttrKind::Preallocated])) {
            return None;
        }
        let is_needed = |argument: Inst| {
            let is_passed_on =
                |one: planish_ir::Use| one.index == argument.index() + 1 && body.direct_callee(m, one.user) == Some(id);
            let kinds = attributes.kinds(Position::Param(argument.index()));
            !body.uses(argument).all(is_passed_on) || (kinds.has_any(SPECIAL) && !kinds.has(AttrKind::ByVal))
        };
        let keeps_param: SmallVec<_> = body.arguments().map(is_needed).collect();
        let drops_result = !calls.is_result_used && signature.result != Type::VOID;
        (drops_result || keeps_param.contains(&false)).then(|| {
            let mut trimmed = Trimmed { ty: Type::VOID, keeps_param, drops_result };
            let result = if drops_result { Type::VOID } else { signature.result };
            trimmed.ty = m.function_type(result, &trimmed.kept(signature.params.iter().copied()), false);
            trimmed
        })
    }

    fn kept<T>(&self, items: impl Iterator<Item = T>) -> Vec<T> {
        items.zip(&self.keeps_param).filter(|(_, keep)| **keep).map(|(item, _)| item).collect()
    }

    fn attributes(&self, m: &Module, mut list: AttrList) -> AttrList {
        let positions = || (0..self.keeps_param.len()).map(Position::Param);
        if self.drops_result {
            list = positions().fold(list, |list, at| m.remove_attrs(list, at, AttrKinds::of(&[AttrKind::Returned])));
        }
        let data = m.attr_data(list);
        let result = if self.drops_result { AttrSet::EMPTY } else { data.set(Position::Result) };
        m.attr_list(data.set(Position::Function), result, &self.kept(positions().map(|at| data.set(at))))
    }

    fn rewrite_call(&self, m: &Module, body: &mut Body, call: Inst) {
        let mut operation = body.operation(call);
        let site = m.call_site_data(operation.call_site());
        let site = CallSite { function_type: self.ty, attributes: self.attributes(m, site.attributes), ..site.clone() };
        let (callee, arguments) = (body.operand(call, 0), self.kept(body.operands(call)[1..].iter().copied()));
        body.set_operands(call, &[&[callee], &arguments[..]].concat());
        if !self.drops_result {
            return body.set_operation(call, operation.with_call_site(m.call_site(site)));
        }
        // Debug records may name the result, so the old call is erased and not changed.
        let new = body.duplicate(call, body.block_of(call), Some(call), |operand| operand);
        (operation.ty, operation.flags) = (Type::VOID, Default::default());
        body.set_operation(new, operation.with_call_site(m.call_site(site)));
        body.set_name(new, Symbol::EMPTY);
        body.set_attachments(new, m.filter_attachments(body.attachments(new), |kind, _| kind == MdKind::PROF));
        body.move_records(call, new);
        body.erase(call);
    }

    fn rewrite_body(&self, m: &Module, body: &mut Body) {
        let returns = body.blocks().map(|block| body.terminator(block)).filter(|&end| body.opcode(end) == Opcode::Ret);
        for end in returns.filter(|_| self.drops_result).collect::<Vec<_>>() {
            body.set_operands(end, &[]);
        }
        let mut next = (0..).map(|index| Value::from(Inst::new(index)));
        let replace = |(old, &keep): (Inst, &bool)| {
            next.by_ref().take(keep.into()).next().unwrap_or_else(|| m.poison(body.ty(old)))
        };
        let replacements: Vec<Value> = body.arguments().zip(&self.keeps_param).map(replace).collect();
        body.reshape_arguments(m, &self.kept(body.arguments().map(|argument| body.ty(argument))), &replacements);
    }
}

/// Removes the parameters that a function does not use, and the result that no call does.
pub fn remove_dead_arguments(cx: &mut ModuleContext<'_>) -> PassResult {
    let mut plans = SecondaryMap::<GlobalId, Option<Trimmed>>::new();
    for (id, calls) in survey(cx.module).iter() {
        plans[id] = calls.as_ref().and_then(|calls| Trimmed::plan(cx.module, id, calls));
    }
    if plans.values().all(Option::is_none) {
        return Ok(());
    }
    cx.sweep_functions(|cx| {
        let (m, body) = (cx.module, &mut *cx.body);
        if plans[cx.id].is_none() && body.mentions(m).calls.iter().all(|call| plans[call.0].is_none()) {
            return Ok(());
        }
        let calls = body.all_insts().filter_map(|inst| Some((inst, plans[body.direct_callee(m, inst)?].as_ref()?)));
        calls.collect::<Vec<_>>().into_iter().for_each(|(call, plan)| plan.rewrite_call(m, body, call));
        plans[cx.id].iter().for_each(|plan| plan.rewrite_body(m, body));
        Ok(())
    })?;
    for (id, plan) in plans.iter().filter_map(|(id, plan)| Some((id, plan.as_ref()?))) {
        let attributes = plan.attributes(cx.module, cx.module.global(id).attributes());
        let global = cx.module.global_mut(id);
        global.value_type = plan.ty;
        global.function_mut().into_iter().for_each(|function| function.attributes = attributes);
    }
    Ok(())
}
