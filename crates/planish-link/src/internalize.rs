//! Giving definitions internal linkage: the linker's `--internalize`, and the pass of that name.

use planish_ir::{
    ComdatSelection, DllStorage, Global, GlobalFinder, GlobalId, Linkage, Module, ObjectFormat, Symbol, Value,
    Visibility,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Linker;

/// Names that the code generator may come to mention.
const GENERATED_USES: [&str; 3] = ["__stack_chk_fail", "__stack_chk_guard", "__ssp_canary_word"];

/// Makes every definition internal, but for those whose names `is_public` accepts and those known to be needed outside.
pub fn internalize(m: &mut Module, is_public: impl Fn(&str) -> bool) {
    let definitions = Vec::from_iter(m.globals().iter().copied().filter(|&id| !m.global(id).is_declaration()));
    let mut public =
        mentioned_in(m, m.global_named("llvm.used").into_iter().flat_map(|list| m.global(list).constants()));
    let is_named = |name: &str| is_public(name) || GENERATED_USES.contains(&name);
    public.extend(definitions.iter().filter(|&&id| is_named(&m.name_of(id))));
    hide(m, &definitions, &public);
}

impl Linker {
    pub(crate) fn internalize(&mut self, definitions: &[GlobalId]) {
        let m = &mut self.module;
        let used = m.global_named("llvm.used").map_or(&[][..], |list| self.arrays.elements(list));
        let public = mentioned_in(m, used.iter().copied());
        for name in hide(m, definitions, &public) {
            self.comdats.remove(&name);
        }
    }
}

fn mentioned_in(m: &Module, constants: impl Iterator<Item = Value>) -> FxHashSet<GlobalId> {
    let (mut finder, mut found) = (GlobalFinder::default(), FxHashSet::default());
    constants.for_each(|constant| finder.find(m, constant, &mut |id| found.extend([id])));
    found
}

/// Makes these definitions internal, but for the `public` ones, those that something outside the module is known to need,
/// and the other members of their comdats. Gives the names of the comdats that are no more.
fn hide(m: &mut Module, definitions: &[GlobalId], public: &FxHashSet<GlobalId>) -> Vec<Symbol> {
    let is_kept =
        |id, global: &Global| !global.linkage.is_local() && (public.contains(&id) || is_needed_outside(global));

    // For each comdat, how many members it has and whether one of them stays visible.
    let mut comdats = FxHashMap::<_, (usize, bool)>::default();
    for (id, global) in definitions.iter().map(|&id| (id, m.global(id))) {
        if let Some(comdat) = global.comdat.map(|comdat| comdats.entry(comdat).or_default()) {
            *comdat = (comdat.0 + 1, comdat.1 || is_kept(id, global));
        }
    }
    let mut dissolved = Vec::new();
    let may_keep_duplicates = m.target().object_format() != ObjectFormat::Wasm;
    for &id in definitions {
        match m.global(id).comdat.map(|comdat| (comdat, comdats[&comdat])) {
            Some((_, (_, true))) => continue,
            Some((comdat, (1, _))) => {
                dissolved.push(m.comdats[comdat].name);
                m.global_mut(id).comdat = None;
            }
            // The group still ties its sections together, but must not give way to one from another file.
            Some((comdat, _)) if may_keep_duplicates => m.comdats[comdat].selection = ComdatSelection::NoDeduplicate,
            _ => {}
        }
        let global = m.global_mut(id);
        if !global.linkage.is_local() && !is_kept(id, global) {
            (global.linkage, global.visibility, global.dso_local) = (Linkage::Internal, Visibility::Default, true);
        }
    }
    dissolved
}

fn is_needed_outside(global: &Global) -> bool {
    global.has_reserved_name()
        || matches!(global.linkage, Linkage::AvailableExternally | Linkage::Appending)
        || global.dll_storage == DllStorage::Export
        || global.variable().is_some_and(|variable| variable.externally_initialized)
}
