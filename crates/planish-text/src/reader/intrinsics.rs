//! Intrinsics that are called without a declaration, and the upgrade of those from older releases.

use std::cmp::Reverse;

use planish_ir::{Function, Global, GlobalId, GlobalKind, Intrinsic, Module};
use rustc_hash::FxHashMap;

use super::Reader;
use super::parser::UndeclaredCall;
use crate::error::{Parsed, SyntaxError, fail};

impl Reader<'_> {
    /// An intrinsic needs no declaration, nor the types at the end of its name. They are declared in LLVM's order.
    pub(super) fn declare_intrinsics(&mut self, mut calls: Vec<UndeclaredCall>) {
        calls.sort_unstable_by_key(|call| (self.module.bytes(call.name), Reverse(call.offset)));
        for call in calls {
            if !self.scope.implied_intrinsics.contains_key(&(call.name, call.signature)) {
                let declaration = self.declare_intrinsic(&call);
                self.scope.implied_intrinsics.insert((call.name, call.signature), declaration);
            }
        }
    }

    fn declare_intrinsic(&mut self, call: &UndeclaredCall) -> GlobalId {
        let m = &self.module;
        let full_name = Intrinsic::from_name(m.bytes(call.name)).and_then(|intrinsic| {
            Some(m.symbol(m.intrinsic_name(intrinsic, &m.match_intrinsic(intrinsic, call.signature).ok()?)))
        });
        let name = full_name.unwrap_or(call.name);
        let existing = m.global_by_symbol(name).filter(|&id| m.global(id).value_type == call.signature);
        let declaration = || Global::new(name, call.signature, GlobalKind::Function(Function::default()));
        existing.unwrap_or_else(|| self.module.add_global(declaration()))
    }

    /// As in LLVM, a file has debug records or the intrinsics that they replace, and not both.
    pub(super) fn check_one_form_of_debug_info(&self) -> Parsed<()> {
        let m = &self.module;
        let bodies = || m.defined_functions().filter_map(|function| Some((function, m.body(function)?)));
        let intrinsics = ["value", "declare", "assign", "label"].map(|kind| m.global_named(format!("llvm.dbg.{kind}")));
        if intrinsics.iter().all(Option::is_none) || !bodies().any(|(_, body)| body.has_records()) {
            return Ok(());
        }
        for (function, body) in bodies() {
            let callee = |&inst: &_| body.call(m, inst).and_then(|call| call.function);
            if let Some(call) =
                body.all_insts().find(|inst| callee(inst).is_some_and(|id| intrinsics.contains(&Some(id))))
            {
                let offset = self.reread(function).and_then(|parser| parser.offset_of(call)).unwrap_or(0);
                fail!(offset, "a module that has debug records cannot also call debug intrinsics");
            }
        }
        Ok(())
    }

    /// The module as the newest release has it. What replaces an implied declaration takes its place, as in LLVM.
    pub(super) fn into_upgraded(self) -> Parsed<Module> {
        let (mut m, stated_count) = (self.module, self.globals.len());
        drop(self.scope);
        let first_new = m.global_id_bound() as u32;
        let implied = Vec::from_iter(m.globals()[stated_count..].iter().map(|&id| (id, m.global(id).intrinsic())));
        planish_compat::upgrade(&mut m).map_err(|error| SyntaxError::new(0, error))?;

        let added = Vec::from_iter(m.globals().iter().copied().filter(|id| id.as_u32() >= first_new));
        let mut places = FxHashMap::default();
        for (old, intrinsic) in implied.into_iter().filter(|&(id, _)| !m.global(id).is_live()) {
            let successor = m.surviving(old.into());
            let replaces = |&&new: &&GlobalId| match successor {
                Some(renamed) => renamed.as_global() == Some(new),
                None => intrinsic.is_some() && m.global(new).intrinsic() == intrinsic,
            };
            added.iter().filter(replaces).for_each(|&new| _ = places.entry(new).or_insert(old.as_u32()));
        }
        if !places.is_empty() {
            m.sort_globals_by_key(|id| places.get(id).copied().unwrap_or(id.as_u32().min(first_new)));
        }
        Ok(m)
    }
}
