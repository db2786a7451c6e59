//! Running static constructors at compile time. An empty one is the simplest case.

use planish_ir::{GlobalId, Module, Value};
use planish_pass::ModuleContext;

use super::evaluate::Evaluator;

/// Turns what the constructors store into initializers, in the order in which they would run, up to the first that cannot
/// be run here. Those that have run leave `llvm.global_ctors`, and so do later ones that do nothing.
pub(super) fn run_early(cx: &mut ModuleContext<'_>) {
    let m = &*cx.module;
    let Some((list, entries)) = m.global_named("llvm.global_ctors").and_then(|id| Some((id, entries_of(m, id)?)))
    else {
        return;
    };
    let mut order = Vec::from_iter(0..entries.len());
    order.sort_by_key(|&index| m.element(entries[index], 0).and_then(|priority| m.as_u64(priority)));
    let (mut evaluator, mut is_done, mut is_first) = (Evaluator::new(m), vec![false; entries.len()], true);
    for index in order {
        let function = m.element(entries[index], 1).and_then(Value::as_global);
        is_done[index] = function.is_some_and(|function| evaluator.run_constructor(function, is_first));
        is_first &= is_done[index];
    }
    let (initializers, temporaries) = evaluator.finish();
    let m = &mut *cx.module;
    for (id, contents) in initializers {
        m.global_mut(id).variable_mut().into_iter().for_each(|variable| variable.initializer = Some(contents));
    }
    m.settle_requests();
    m.delete_globals(temporaries);
    let kept: Vec<Value> = entries.iter().zip(is_done).filter(|(_, is_done)| !is_done).map(|entry| *entry.0).collect();
    if kept.len() < entries.len() {
        let ty = m.array_type(m.constant_type(entries[0]), kept.len() as u64);
        let (array, global) = (m.aggregate(ty, &kept), m.global_mut(list));
        global.value_type = ty;
        global.variable_mut().into_iter().for_each(|variable| variable.initializer = Some(array));
        cx.count("constructors run", (entries.len() - kept.len()) as u64);
    }
}

fn entries_of(m: &Module, list: GlobalId) -> Option<Vec<Value>> {
    let array =
        m.global(list).variable()?.initializer.filter(|array| !array.is_zero() && !array.is_undef_or_poison())?;
    (0..m.element_count(m.global(list).value_type)?).map(|index| m.element(array, index)).collect()
}
