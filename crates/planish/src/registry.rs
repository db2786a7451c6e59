//! The table of built-in passes.

use planish_pass::{FunctionContext, Registry, Step};
use planish_scalar::{Loads, MemoryWork, clean_memory, simplify};

use crate::pipelines::OptLevel;

/// A function optimisation that cannot fail.
fn function(name: &str, engine: fn(&mut FunctionContext<'_>)) -> Step {
    Step::function(name, infallible(engine)).optimisation()
}

fn infallible(engine: fn(&mut FunctionContext<'_>)) -> impl planish_pass::FunctionPass {
    move |cx: &mut FunctionContext<'_>| {
        engine(cx);
        Ok(())
    }
}

fn passes() -> Vec<Step> {
    vec![
        crate::verification::verify_step(),
        // Scalar.
        function("no-op-function", |_| {}),
        function("instsimplify", |cx| simplify(cx, Loads::Kept)),
        function("instcombine", |cx| simplify(cx, Loads::Redundant)),
        function("early-cse", |cx| simplify(cx, Loads::Redundant)),
        function("correlated-propagation", |cx| simplify(cx, Loads::Kept)),
        function("gvn", |cx| simplify(cx, Loads::PartlyRedundant)),
        function("memcpyopt", |cx| clean_memory(cx, MemoryWork::Copies)),
        function("dse", |cx| clean_memory(cx, MemoryWork::DeadStores)),
        function("clean-memory", |cx| clean_memory(cx, MemoryWork::All)),
        function("sink", planish_scalar::sink),
        // Control flow.
        function("sroa", planish_scalar::sroa::sroa),
        function("mem2reg", planish_scalar::sroa::mem2reg),
        // Loops.

        // Interprocedural.
    ]
}

/// The built-in passes, without the standard pipelines.
pub(crate) fn single_passes() -> Registry {
    let mut registry = Registry::default();
    for step in passes() {
        // LLVM's parameters tune its own implementations. They are accepted so that its pipelines can be pasted.
        let name = step.name().to_owned();
        registry.add_with(&name, move |_| Ok(step.clone()));
    }
    registry
}

/// The built-in passes, and the standard pipelines as `default<O2>` and so on.
pub fn registry() -> Registry {
    let mut registry = single_passes();
    registry.add_with("default", |level| Ok(level.parse::<OptLevel>()?.pipeline().into()));
    registry
}
