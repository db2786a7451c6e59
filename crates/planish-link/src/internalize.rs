//! `--internalize`.

use planish_ir::{ComdatSelection, DllStorage, Global, GlobalFinder, GlobalId, Linkage, Visibility};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Linker;

impl Linker {
    /// Makes these definitions internal, but for those that something outside the module is known to need, and the
    /// other members of their comdats.
    pub(crate) fn internalize(&mut self, definitions: &[GlobalId]) {
        let m = &mut self.module;
        let (mut finder, mut used) = (GlobalFinder::default(), FxHashSet::default());
        for &element in m.global_named("llvm.used").map_or(&[][..], |list| self.arrays.elements(list)) {
            finder.find(m, element, &mut |id| used.extend([id]));
        }
        let is_kept =
            |id, global: &Global| !global.linkage.is_local() && (used.contains(&id) || is_needed_outside(global));

        // For each comdat, how many members it has and whether one of them stays visible.
        let mut comdats = FxHashMap::<_, (usize, bool)>::default();
        for (id, global) in definitions.iter().map(|&id| (id, m.global(id))) {
            if let Some(comdat) = global.comdat.map(|comdat| comdats.entry(comdat).or_default()) {
                *comdat = (comdat.0 + 1, comdat.1 || is_kept(id, global));
            }
        }
        let may_keep_duplicates = !m.bytes(m.triple).starts_with(b"wasm");
        for &id in definitions {
            match m.global(id).comdat.map(|comdat| (comdat, comdats[&comdat])) {
                Some((_, (_, true))) => continue,
                Some((comdat, (1, _))) => {
                    self.comdats.remove(&m.comdats[comdat].name);
                    m.global_mut(id).comdat = None;
                }
                // The group still ties its sections together, but must not give way to one from another file.
                Some((comdat, _)) if may_keep_duplicates => {
                    m.comdats[comdat].selection = ComdatSelection::NoDeduplicate
                }
                _ => {}
            }
            let global = m.global_mut(id);
            if !global.linkage.is_local() && !is_kept(id, global) {
                (global.linkage, global.visibility, global.dso_local) = (Linkage::Internal, Visibility::Default, true);
            }
        }
    }
}

fn is_needed_outside(global: &Global) -> bool {
    global.has_reserved_name()
        || matches!(global.linkage, Linkage::AvailableExternally | Linkage::Appending)
        || global.dll_storage == DllStorage::Export
        || global.variable().is_some_and(|variable| variable.externally_initialized)
}
