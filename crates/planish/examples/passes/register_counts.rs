//! A module pass in the code generator: `llc -passes-ep-pre-emit=register-counts`.

use planish::codegen::MachineFunction;
use planish::prelude::*;

pub fn list(cx: &mut ModuleContext, functions: &mut [MachineFunction]) -> PassResult {
    for function in functions {
        eprintln!("{}: {} registers", cx.module.name_of(function.id), function.used_registers().len());
    }
    Ok(())
}
