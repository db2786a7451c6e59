//! Merging equal constants.

use planish_ir::{EntitySet, GlobalFinder, MdKind, Module, ThreadLocal, UnnamedAddr};
use rustc_hash::FxHashMap;

/// Merges local constants that are equal and whose addresses do not matter.
pub fn merge_constants(m: &mut Module) {
    let mut kept = EntitySet::new();
    let lists = ["llvm.used", "llvm.compiler.used"].into_iter().filter_map(|name| m.global_named(name));
    for constant in lists.flat_map(|list| m.global(list).constants()) {
        GlobalFinder::default().find(m, constant, &mut |id| _ = kept.insert(id));
    }
    let (mut firsts, mut replacements) = (FxHashMap::default(), FxHashMap::default());
    for id in m.globals().to_vec() {
        let global = m.global(id);
        let is_plain = global.variable().is_some_and(|variable| variable.is_constant && variable.sanitizer.is_empty())
            && global.linkage.is_local()
            && global.unnamed_addr == UnnamedAddr::Global
            && global.thread_local == ThreadLocal::No
            && global.metadata.iter().all(|entry| entry.0 == MdKind::DBG)
            && (global.section.is_empty() && global.comdat.is_none() && !kept.contains(id));
        let Some(value) = m.definitive_initializer(id).filter(|_| is_plain) else { continue };
        let first = *firsts.entry((value, global.address_space)).or_insert(id);
        if first != id {
            let align_of = |id| m.global(id).align.unwrap_or_else(|| m.preferred_align(global.value_type));
            let (align, metadata) = (align_of(id).max(align_of(first)), global.metadata.clone());
            let survivor = m.global_mut(first);
            survivor.align = Some(align);
            survivor.metadata.extend(metadata);
            replacements.insert(id, first.into());
        }
    }
    m.replace_globals(&replacements);
}
