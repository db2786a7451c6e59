//! What the pipeline needs to know of a target.

use planish_analysis::FunctionView;
use planish_ir::{Inst, Module, Value};
use planish_pass::{FunctionContext, PassResult};

use crate::MachineFunction;

/// An instruction set, with the options that it is compiled for.
pub trait Target: Send + Sync {
    /// Makes a module one for this target, or says why it cannot be.
    fn adopt(&self, m: &mut Module) -> PassResult;

    /// The widest integer that [`Target::select`] divides, and converts to and from floats.
    fn widest_division(&self) -> u32;

    /// The fewest bits that a `cmpxchg` can work on.
    fn narrowest_exchange(&self) -> u32;

    /// Whether atomic operations on memory that only one thread can reach must be made plain.
    fn is_private(&self, function: FunctionView<'_>, pointer: Value) -> bool;

    /// Whether [`Target::select`] takes this `atomicrmw`, `frem`, `invoke` or call of an intrinsic as it is.
    /// `expand-operations` rewrites the others where it can; an `invoke` becomes a call that never unwinds.
    fn is_native(&self, function: FunctionView<'_>, inst: Inst) -> bool;

    /// Selects instructions for a function.
    fn select(&self, cx: &FunctionContext<'_>) -> PassResult<MachineFunction>;

    /// The name of each [`RegisterClass`](crate::RegisterClass), by its number.
    fn register_classes(&self) -> &'static [&'static str];

    /// Prepares to write a module whose functions, in module order, are these.
    fn printer<'a>(
        &'a self,
        m: &'a Module,
        functions: &'a [MachineFunction],
    ) -> PassResult<Box<dyn AssemblyPrinter + 'a>>;
}

/// Writes one module as assembly.
pub trait AssemblyPrinter: Sync {
    /// Writes all that precedes the functions.
    fn begin(&self, out: &mut String) -> PassResult;

    /// Writes one function, while other threads write others.
    fn function(&self, function: &MachineFunction, out: &mut String) -> PassResult;

    /// Writes all that follows the functions.
    fn end(&self, out: &mut String) -> PassResult;
}
