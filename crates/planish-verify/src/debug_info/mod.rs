//! Debug info: its nodes, and how locations and records tie instructions to them.

#![allow(non_upper_case_globals, reason = "patterns name the constants of the DWARF standard")]

mod body;
mod classes;
mod expressions;
mod fields;
mod nodes;
mod scopes;

pub(crate) use body::FunctionDebugInfo;
pub(crate) use nodes::check_node;
use planish_ir::{GlobalId, Inst, Md, MdKind};
use rustc_hash::FxHashMap;
pub(crate) use scopes::Scopes;

use crate::checker::Checker;
use crate::report::Locate;

/// A `DIAssignID` on an instruction or in a `#dbg_assign` before it.
pub(crate) struct AssignIdUse {
    id: Md,
    function: GlobalId,
    inst: Inst,
    is_in_record: bool,
}

impl Checker<'_> {
    /// Checks that no two functions share a node that belongs to one.
    pub fn check_debug_info_ownership(&mut self) {
        let (m, mut owners) = (self.m, FxHashMap::default());
        for id in m.defined_functions() {
            let Some(subprogram) = m.global(id).attached(MdKind::DBG) else { continue };
            if let Some(other) = owners.insert(subprogram, id) {
                let verdict = refusal!("this DISubprogram also belongs to @{}", m.text(m.global(other).name()));
                self.note(verdict.at_node(subprogram).in_global(id).in_debug_info());
            }
        }

        let uses = std::mem::take(&mut self.assign_id_uses);
        let linked = uses.iter().filter(|link| !link.is_in_record).map(|link| (link.id, link.function));
        let owners: FxHashMap<_, _> = linked.collect();
        for link in uses.iter().filter(|link| link.is_in_record) {
            if owners.get(&link.id).is_some_and(|&owner| owner != link.function) {
                let verdict = refusal!("a #dbg_assign is linked to an instruction of another function");
                self.note(verdict.at_node(link.id).at_inst(link.inst).in_global(link.function).in_debug_info());
            }
        }
    }
}
