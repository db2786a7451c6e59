//! Simplifying the definitions of globals, from what the whole module does with them.

mod aliases;
mod constructors;
mod evaluate;
mod split;
mod usage;
mod variables;

use planish_analysis::CallGraph;
use planish_ir::{GlobalId, Module, UnnamedAddr};
use planish_pass::{ModuleContext, PassResult};

/// How much [`optimise_globals`] does.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum GlobalWork {
    /// It resolves aliases, runs constructors and simplifies variables.
    Data,
    /// It also gives local functions the fast calling convention, and marks their addresses as of no account.
    All,
}

/// Simplifies the module's aliases, constructors and local variables, and perhaps its local functions.
pub fn optimise_globals(cx: &mut ModuleContext<'_>, work: GlobalWork) -> PassResult {
    aliases::resolve(cx)?;
    constructors::run_early(cx);
    // The parts of a variable that is split get their own turn.
    if variables::simplify(cx)? {
        variables::simplify(cx)?;
    }
    if work == GlobalWork::Data {
        return Ok(());
    }
    let graph = CallGraph::new(cx.module);
    let is_only_called = |&id: &GlobalId| cx.module.global(id).linkage.is_local() && graph.uses(id).others == 0;
    for id in Vec::from_iter(cx.module.defined_functions().filter(is_only_called)) {
        cx.module.global_mut(id).unnamed_addr = UnnamedAddr::Global;
    }
    crate::signatures::use_fast_calls(cx, &graph)
}

/// Tells alias analysis of the local variables that no argument, result or loaded pointer can point into. Until
/// [`forget_unescaped_variables`], no pass may store or pass the address of one.
pub fn mark_unescaped_variables(cx: &mut ModuleContext<'_>) -> PassResult {
    let candidates = local_variables(cx.module);
    if candidates.is_empty() {
        return Ok(());
    }
    let usages = usage::survey(cx)?;
    for id in candidates {
        let is_unescaped = !usages[id].escapes && !usages[id].is_lent;
        cx.module.global_mut(id).variable_mut().into_iter().for_each(|variable| variable.is_unescaped = is_unescaped);
        cx.count("variables marked", is_unescaped.into());
    }
    Ok(())
}

/// Undoes [`mark_unescaped_variables`].
pub fn forget_unescaped_variables(m: &mut Module) {
    for id in m.globals().to_vec() {
        m.global_mut(id).variable_mut().into_iter().for_each(|variable| variable.is_unescaped = false);
    }
}

fn local_variables(m: &Module) -> Vec<GlobalId> {
    m.globals().iter().copied().filter(|&id| is_local_variable(m, id)).collect()
}

/// Whether a variable may start with a value. One in a GPU's shared memory cannot.
pub(crate) fn may_gain_initializer(m: &Module, id: GlobalId) -> bool {
    m.global(id).address_space == 0 || m.definitive_initializer(id).is_some_and(|initial| !initial.is_undef_or_poison())
}

/// Whether `id` is a variable that only this module's code can change, and that is not yet a constant.
pub(crate) fn is_local_variable(m: &Module, id: GlobalId) -> bool {
    let global = m.global(id);
    global.linkage.is_local()
        && global.section.is_empty()
        && global.variable().is_some_and(|variable| !variable.is_constant && !variable.externally_initialized)
}
