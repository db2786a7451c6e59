//! Naming the target of an alias directly, so that a call through it can be inlined.

use planish_ir::{GlobalId, GlobalKind, Module, Value, Visibility};
use planish_pass::{ModuleContext, PassResult};
use rustc_hash::FxHashMap;

/// How many aliases of aliases are followed.
const MAX_CHAIN: usize = 16;

/// Whether every use of the name in this module reaches this module's definition.
fn binds_here(m: &Module, id: GlobalId) -> bool {
    let global = m.global(id);
    let is_local = global.dso_local || global.linkage.is_local() || global.visibility != Visibility::Default;
    is_local && !m.is_interposable(id)
}

/// The function or variable that an alias is sure to stand for.
fn target_of(m: &Module, alias: GlobalId) -> Option<GlobalId> {
    // The linker may pick another module's copy of an alias, which leads to that module's own target unless they share it.
    let is_sure = |id, next| {
        binds_here(m, id) && binds_here(m, next) && (!m.global(id).linkage.is_odr() || m.global(next).linkage.is_odr())
    };
    let next = |&id: &GlobalId| match m.global(id).kind {
        GlobalKind::Alias(target) => target.as_global().filter(|&next| is_sure(id, next)),
        _ => None,
    };
    let target = std::iter::successors(next(&alias), next).take(MAX_CHAIN).last()?;
    let (own, other) = (m.global(alias), m.global(target));
    // A local member of a comdat may be named only from within it.
    let is_hidden = other.linkage.is_local() && other.comdat.is_some();
    let is_object = matches!(other.kind, GlobalKind::Function(_) | GlobalKind::Variable(_));
    (is_object && !is_hidden && own.thread_local == other.thread_local).then_some(target)
}

/// Puts targets in the place of aliases in all code.
pub(super) fn resolve(cx: &mut ModuleContext<'_>) -> PassResult {
    let m = &*cx.module;
    let targets = FxHashMap::from_iter(m.globals().iter().filter_map(|&id| Some((id, Value::from(target_of(m, id)?)))));
    if targets.is_empty() {
        return Ok(());
    }
    cx.sweep_functions(|cx| {
        let (m, mut memo) = (cx.module, FxHashMap::default());
        let mentions = cx.body.mentions(m).all().filter(|id| targets.contains_key(id)).count();
        if mentions > 0 {
            let replace = |id| targets.get(&id).copied().or(Some(id.into()));
            cx.body.map_constants(|value| m.map_globals(value, &replace, &mut memo).unwrap_or(value));
            cx.count("uses of aliases resolved", mentions as u64);
        }
        Ok(())
    })
    .map(drop)
}
