//! Removing the globals that nothing needs.

use planish_analysis::CallGraph;
use planish_ir::{ComdatId, EntitySet, GlobalId, GlobalKind, Linkage, MdKind, Module, SecondaryMap};

/// Deletes every global that cannot be reached from one that other modules may use. A comdat stays or goes as a whole.
pub fn remove_dead_globals(m: &mut Module) {
    let graph = CallGraph::new(m);
    let mut comdats = SecondaryMap::<ComdatId, Vec<GlobalId>>::new();
    let (mut live, mut pending) = (EntitySet::with_capacity(m.global_id_bound()), Vec::new());
    for &id in m.globals() {
        let global = m.global(id);
        global.comdat.inspect(|&comdat| comdats[comdat].push(id));
        if !global.is_declaration() && !global.linkage.is_discardable() {
            live.insert(id);
            pending.push(id);
        }
    }
    while let Some(id) = pending.pop() {
        let global = m.global(id);
        let companions = global.comdat.map(|comdat| std::mem::take(&mut comdats[comdat])).unwrap_or_default();
        let ties = global.metadata.iter().filter(|entry| matches!(entry.0, MdKind::ASSOCIATED | MdKind::IMPLICIT_REF));
        let tied = ties.filter_map(|entry| m.as_md_value(*m.md_operands(entry.1).first()?)?.as_global());
        pending
            .extend(graph.mentions(id).iter().copied().chain(companions).chain(tied).filter(|&next| live.insert(next)));
    }
    let dead: Vec<_> = m.globals().iter().copied().filter(|&id| !live.contains(id)).collect();
    m.delete_globals(dead);
}

/// Deletes the declarations that nothing mentions.
pub fn remove_unused_declarations(m: &mut Module) {
    let graph = CallGraph::new(m);
    let is_unused = |&id: &GlobalId| m.global(id).is_declaration() && graph.uses(id) == Default::default();
    let unused: Vec<_> = m.globals().iter().copied().filter(is_unused).collect();
    m.delete_globals(unused);
}

/// Turns `available_externally` definitions, which were there only to be inlined or read, into declarations.
pub fn drop_available_externally(m: &mut Module) {
    let is_borrowed = |id: GlobalId| m.global(id).linkage == Linkage::AvailableExternally;
    let aliases = m.globals().iter().filter(|&&id| matches!(m.global(id).kind, GlobalKind::Alias(_)));
    if aliases.into_iter().any(|&id| is_borrowed(id)) {
        // Such an alias needs its target to stay a definition.
        return;
    }
    for id in m.globals().iter().copied().filter(|&id| is_borrowed(id)).collect::<Vec<_>>() {
        let global = m.global_mut(id);
        (global.linkage, global.comdat) = (Linkage::External, None);
        match &mut global.kind {
            GlobalKind::Variable(variable) => variable.initializer = None,
            GlobalKind::Function(function) => {
                (function.prefix, function.prologue) = (None, None);
                global.metadata.clear();
                m.set_body(id, None);
            }
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => {}
        }
    }
}
