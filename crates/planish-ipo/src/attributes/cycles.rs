//! What a walk of single functions cannot infer: the attributes of mutually recursive functions, and `norecurse` from
//! a function's callers.

use std::cell::RefCell;

use planish_analysis::{CallGraph, Components, FunctionView, PointerUses};
use planish_ir::{
    AttrKind, AttrList, CaptureParts, Captures, Dominators, EntityRef, EntitySet, GlobalId, Inst, ModRef, Module,
    Position, Use,
};
use planish_pass::{ModuleContext, PassResult};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Behaviour, has_cycle, infer, is_open_to_inference, values};
use crate::set_attributes;

/// A pointer parameter of some function.
type Parameter = (GlobalId, Inst);

/// Infers the attributes of each cycle of the call graph as a whole, and then again those of the functions that lead to
/// one that has gained any. Marks `norecurse` the local functions whose callers all are.
pub fn infer_across_functions(cx: &mut ModuleContext<'_>) -> PassResult {
    let graph = CallGraph::new(cx.module);
    let (components, mut improved) = (graph.bottom_up(cx.module), EntitySet::new());
    for group in components.groups() {
        let m = &*cx.module;
        let is_open = |&id: &GlobalId| is_open_to_inference(m, id, m.global(id).attributes());
        let lists = match *group {
            [only] if graph.callees(only).iter().any(|&callee| improved.contains(callee)) && is_open(&only) => {
                let f = view(m, only);
                vec![infer(f, f.attributes(), || has_cycle(f.body, &Dominators::new(f.body)))]
            }
            [_, _, ..] if group.iter().all(is_open) => infer_for_cycle(m, &components, group),
            _ => continue,
        };
        for (&id, list) in group.iter().zip(lists) {
            if list != cx.module.global(id).attributes() {
                improved.insert(id);
                set_attributes(cx.module, id, list);
                cx.count("functions given attributes", 1);
            }
        }
    }
    mark_norecurse_from_above(cx.module, &graph, &components);
    Ok(())
}

fn view(m: &Module, id: GlobalId) -> FunctionView<'_> {
    FunctionView::new(m, id, m.body(id).expect("the components hold defined functions"))
}

fn infer_for_cycle(m: &Module, components: &Components, members: &[GlobalId]) -> Vec<AttrList> {
    let is_member = |id| components.are_together(id, members[0]);
    let survey = |&id: &GlobalId| (Behaviour::of(view(m, id), is_member), own_pointer_uses(view(m, id), is_member));
    let (behaviours, surveys): (Vec<_>, Vec<_>) = members.par_iter().with_min_len(16).map(survey).unzip();
    let behaviour = behaviours.into_iter().reduce(Behaviour::with).expect("a cycle has members");
    let uses = spread_pointer_uses(surveys.into_iter().flatten());
    let improve = |&id: &GlobalId| {
        let f = view(m, id);
        values::add_pointer_attributes(f, behaviour.add_to(m, f.attributes(), || true), |it| uses[&(id, it)])
    };
    members.par_iter().with_min_len(16).map(improve).collect()
}

/// For each pointer parameter, what the function itself does with it, and the parameters in the cycle that it is
/// passed for.
fn own_pointer_uses(
    f: FunctionView<'_>,
    is_member: impl Fn(GlobalId) -> bool,
) -> Vec<(Parameter, PointerUses, Vec<Parameter>)> {
    let passed_for = |Use { user, index }| {
        let call = f.body.call(f.module, user)?;
        let callee = view(f.module, call.function.filter(|&id| is_member(id))?);
        let parameter = index
            .checked_sub(1)
            .filter(|&at| at < callee.body.arguments().len())
            .map(Inst::new)
            .filter(|&it| values::is_open_pointer(callee, it))?;
        (!call.param_has(parameter.index(), AttrKind::ByVal)).then_some((callee.id, parameter))
    };
    let survey = |parameter| {
        let targets = RefCell::new(Vec::new());
        let is_passed = |one| passed_for(one).map(|target| targets.borrow_mut().push(target)).is_some();
        ((f.id, parameter), f.pointer_uses(parameter, is_passed), targets.into_inner())
    };
    f.body.arguments().filter(|&it| values::is_open_pointer(f, it)).map(survey).collect()
}

/// Adds to the uses of each parameter those of the parameters that it is passed for.
fn spread_pointer_uses(
    surveys: impl Iterator<Item = (Parameter, PointerUses, Vec<Parameter>)>,
) -> FxHashMap<Parameter, PointerUses> {
    let (mut all, mut sources, mut pending) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default(), Vec::new());
    for (parameter, uses, targets) in surveys {
        all.insert(parameter, uses);
        pending.push(parameter);
        targets.into_iter().for_each(|target| sources.entry(target).or_default().push(parameter));
    }
    while let Some(target) = pending.pop() {
        let PointerUses { captures, access } = all[&target];
        // What comes back in a result may go anywhere from there.
        let lost = captures.result | captures.other;
        let access = if captures.result.intersects(CaptureParts::PROVENANCE) { ModRef::all() } else { access };
        for source in sources.get(&target).into_iter().flatten() {
            let old = all[source];
            let captures = Captures { result: old.captures.result | lost, other: old.captures.other | lost };
            let new = PointerUses { captures, access: old.access | access };
            if all.insert(*source, new) != Some(new) {
                pending.push(*source);
            }
        }
    }
    all
}

fn mark_norecurse_from_above(m: &mut Module, graph: &CallGraph, components: &Components) {
    let mut may_recurse = EntitySet::new();
    for group in Vec::from_iter(components.groups()).into_iter().rev() {
        for &id in group {
            let global = m.global(id);
            if m.attr_data(global.attributes()).has(AttrKind::NoRecurse) {
                continue;
            }
            let is_only_called = global.linkage.is_local() && graph.uses(id).others == 0;
            if is_only_called && group.len() == 1 && !may_recurse.contains(id) && !graph.callees(id).contains(&id) {
                let list = m.add_attrs(global.attributes(), Position::Function, [AttrKind::NoRecurse.into()]);
                set_attributes(m, id, list);
            } else {
                graph.callees(id).iter().for_each(|&callee| _ = may_recurse.insert(callee));
            }
        }
    }
}
