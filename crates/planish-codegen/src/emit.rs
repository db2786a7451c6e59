//! The pass `emit`, and the hooks that add to its text.

use planish_ir::Module;
use planish_pass::{ModuleContext, PassResult, guard};
use rayon::prelude::*;

use crate::MachineFunction;
use crate::compilation::{current, lock};

/// Adds text to the assembly. [`emitter_step`](crate::emitter_step) makes a pass of it.
///
/// Functions are written in parallel, but their text stands in module order.
#[allow(unused_variables)]
pub trait EmitterHook: Send + Sync {
    /// Writes at the very start, before even the target's header.
    fn before_module(&self, m: &Module, out: &mut String) -> PassResult {
        Ok(())
    }

    /// Writes before a function.
    fn before_function(&self, m: &Module, function: &MachineFunction, out: &mut String) -> PassResult {
        Ok(())
    }

    /// Writes after a function.
    fn after_function(&self, m: &Module, function: &MachineFunction, out: &mut String) -> PassResult {
        Ok(())
    }

    /// Writes at the very end. All functions are still whole, with their frames.
    fn after_module(&self, m: &Module, functions: &[MachineFunction], out: &mut String) -> PassResult {
        Ok(())
    }
}

pub(crate) fn emit(cx: &mut ModuleContext<'_>) -> PassResult {
    let (compilation, m) = (current(cx.fact())?, &*cx.module);
    let (functions, hooks) = (compilation.take_all(m)?, lock(&compilation.hooks).clone());
    let printer = compilation.target().printer(m, &functions)?;
    let write_function = |function: &MachineFunction| {
        let mut out = String::new();
        hooks.iter().try_for_each(|hook| hook.before_function(m, function, &mut out))?;
        printer.function(function, &mut out)?;
        hooks.iter().try_for_each(|hook| hook.after_function(m, function, &mut out))?;
        Ok(out)
    };

    let mut out = String::new();
    hooks.iter().try_for_each(|hook| hook.before_module(m, &mut out))?;
    printer.begin(&mut out)?;
    // Gathering the failures too makes the one reported the same on any number of threads.
    for text in functions.par_iter().map(write_function).collect::<Vec<PassResult<String>>>() {
        out += &text?;
    }
    printer.end(&mut out)?;
    hooks.iter().try_for_each(|hook| hook.after_module(m, &functions, &mut out))?;
    *lock(&compilation.assembly) = Some(out);
    Ok(())
}

/// A hook that catches its own panics, as one from a plugin must.
pub(crate) struct Guarded<H>(pub H);

impl<H: EmitterHook> EmitterHook for Guarded<H> {
    fn before_module(&self, m: &Module, out: &mut String) -> PassResult {
        guard(|| self.0.before_module(m, out))
    }

    fn before_function(&self, m: &Module, function: &MachineFunction, out: &mut String) -> PassResult {
        guard(|| self.0.before_function(m, function, out))
    }

    fn after_function(&self, m: &Module, function: &MachineFunction, out: &mut String) -> PassResult {
        guard(|| self.0.after_function(m, function, out))
    }

    fn after_module(&self, m: &Module, functions: &[MachineFunction], out: &mut String) -> PassResult {
        guard(|| self.0.after_module(m, functions, out))
    }
}
