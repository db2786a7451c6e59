//! Checks that a module is valid LLVM IR, and that its debug info is well formed.
//!
//! Globals are checked in parallel. Each worker remembers the interned things that it has found sound (call
//! signatures, attribute lists, constants, attachments), and the workers share one walk over the metadata. If that finds
//! any fault, the check is repeated on one thread, so that a report is in input order and the same on every run.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[macro_use]
mod report;

mod attributes;
mod calling_conv;
mod checker;
mod constants;
mod cycles;
mod debug_info;
mod function;
mod globals;
mod inline_asm;
mod intrinsic;
mod metadata;
mod types;
mod typing;

use planish_ir::{Body, GlobalId, Module};
use rayon::prelude::*;
pub use report::{Fault, Report};

use crate::checker::{Checker, Shared};

/// Checks a whole module, on the current thread pool. Metadata that nothing refers to is not looked at.
pub fn verify_module(module: &Module) -> Report {
    let is_parallel = rayon::current_num_threads() > 1;
    if is_parallel && is_sound(module) {
        return Report::default();
    }
    let shared = Shared::for_module(module);
    let mut checker = Checker::new(module, &shared);
    module.globals().iter().for_each(|&id| checker.check_global(id));
    checker.check_module_wide();
    checker.report
}

/// Checks one body of the function `function`, which need not be in the module at the moment.
///
/// The cost does not depend on the size of the module: the nodes of [`Module::nodes`], which a function pass cannot
/// edit, are taken to be sound.
pub fn verify_function(module: &Module, function: GlobalId, body: &Body) -> Report {
    let shared = Shared::for_function(module);
    let mut checker = Checker::new(module, &shared);
    checker.check_body(function, body);
    checker.report
}

fn is_sound(module: &Module) -> bool {
    let shared = Shared::for_module(module);
    let new_checker = || Checker::new(module, &shared);
    let checkers = module.globals().par_iter().fold(new_checker, |mut checker, &id| {
        checker.check_global(id);
        checker
    });
    let mut checker = checkers.reduce_with(Checker::merge).unwrap_or_else(new_checker);
    checker.check_module_wide();
    checker.report.is_clean()
}
