//! The state of one worker, and what the workers share.

use std::sync::atomic::AtomicU8;

use planish_ir::{Attachments, AttrList, AttrSet, CallSiteId, GlobalId, Md, MdKind, Module, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::debug_info::{AssignIdUse, Scopes};
use crate::function::SiteTraits;
use crate::metadata::{Host, Walk};
use crate::report::{Report, Verdict, Violation};
use crate::types::StorableTypes;

/// What all workers read.
pub(crate) struct Shared {
    /// How far each node of the module's table has been walked. Nodes past its end are taken to be sound.
    pub node_marks: Vec<AtomicU8>,
    /// The compile units that `llvm.dbg.cu` lists, if nodes are checked against it.
    pub listed_units: Option<FxHashSet<Md>>,
    pub targets_amdgpu: bool,
}

impl Shared {
    pub fn for_module(m: &Module) -> Shared {
        Shared {
            node_marks: std::iter::repeat_with(AtomicU8::default).take(m.nodes.len()).collect(),
            listed_units: Some(m.named_md("llvm.dbg.cu").iter().copied().collect()),
            ..Shared::for_function(m)
        }
    }

    pub fn for_function(m: &Module) -> Shared {
        let targets_amdgpu = matches!(m.target().arch, "amdgcn" | "r600");
        Shared { node_marks: Vec::new(), listed_units: None, targets_amdgpu }
    }
}

/// The interned things that have been found sound, and need no second look.
#[derive(Default)]
pub(crate) struct Sound {
    pub constants: FxHashSet<Value>,
    pub call_sites: FxHashMap<CallSiteId, SiteTraits>,
    pub intrinsics: FxHashSet<GlobalId>,
    pub attribute_lists: FxHashSet<(AttrList, Type)>,
    pub function_attributes: FxHashSet<AttrSet>,
    pub value_attributes: FxHashSet<(AttrSet, Type)>,
    pub attachments: FxHashSet<(Attachments, Host)>,
    pub attached_nodes: FxHashSet<(MdKind, Md)>,
    pub tbaa_types: FxHashSet<(Md, bool)>,
    pub storable_types: StorableTypes,
}

/// One worker.
pub(crate) struct Checker<'m> {
    pub m: &'m Module,
    pub shared: &'m Shared,
    pub report: Report,
    /// The global being checked, to which faults are put down.
    pub global: Option<GlobalId>,
    pub sound: Sound,
    pub walk: Walk,
    pub scopes: Scopes,
    pub assign_id_uses: Vec<AssignIdUse>,
    /// Room for the types of one instruction's operands.
    pub operand_types: Vec<Type>,
}

impl<'m> Checker<'m> {
    pub fn new(m: &'m Module, shared: &'m Shared) -> Checker<'m> {
        Checker {
            m,
            shared,
            report: Report::default(),
            global: None,
            sound: Sound::default(),
            walk: Walk::default(),
            scopes: Scopes::default(),
            assign_id_uses: Vec::new(),
            operand_types: Vec::new(),
        }
    }

    /// Takes over the findings of the worker that had the following globals.
    pub fn merge(mut self, later: Checker<'m>) -> Checker<'m> {
        self.report.errors.extend(later.report.errors);
        self.report.debug_info.extend(later.report.debug_info);
        self.assign_id_uses.extend(later.assign_id_uses);
        self
    }

    /// Reports a failed verdict, and tells whether it was a success.
    #[inline]
    pub fn note(&mut self, verdict: Verdict) -> bool {
        verdict.map_err(|violation| self.record(*violation)).is_ok()
    }

    #[cold]
    fn record(&mut self, Violation { mut fault, is_debug_info }: Violation) {
        fault.global = fault.global.or(self.global);
        if is_debug_info { &mut self.report.debug_info } else { &mut self.report.errors }.push(fault);
    }

    /// Checks the rules that concern no single global. It comes after all of them.
    pub fn check_module_wide(&mut self) {
        self.global = None;
        self.check_relations_between_globals();
        self.check_named_metadata();
        self.check_debug_info_ownership();
    }
}
