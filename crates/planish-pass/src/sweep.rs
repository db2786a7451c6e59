//! Passes over functions, loops or SCCs that have something to set up and to sum up.
//!
//! A sweep is a module pass, so it is a barrier: `begin` and `finish` each run exactly once, with the whole module, and
//! `finish` ends before the next pass starts.

use planish_analysis::{Loop, LoopForest};
use planish_ir::GlobalId;

use crate::{FunctionContext, ModuleContext, PassResult, SccContext, Step};

macro_rules! sweep {
    (
        $(#[$doc:meta])* $trait:ident, $step:ident, $driver:ident,
        run($($unit:ident: $unit_type:ty),*), $(#[$order:meta])* $result:ty
    ) => {
        $(#[$doc])*
        #[allow(unused_variables)]
        pub trait $trait: Send + Sync + 'static {
            /// What `begin` hands to every `run` and to `finish`.
            type State: Sync;
            /// What each `run` hands to `finish`.
            type Output: Send;

            /// Prepares the module.
            fn begin(&self, cx: &mut ModuleContext<'_>) -> PassResult<Self::State>;

            /// Works on one unit, while other threads work on others.
            fn run(&self, state: &Self::State, $($unit: $unit_type),*) -> PassResult<Self::Output>;

            /// Sums up.
            $(#[$order])*
            fn finish(&self, state: Self::State, cx: &mut ModuleContext<'_>, outputs: Vec<$result>) -> PassResult {
                Ok(())
            }
        }

        impl Step {
            #[doc = concat!("A [`", stringify!($trait), "`], as a module pass.")]
            pub fn $step(name: &str, sweep: impl $trait) -> Step {
                Step::module(name, move |cx: &mut ModuleContext<'_>| {
                    let state = sweep.begin(cx)?;
                    let outputs = cx.$driver(|$($unit),*| sweep.run(&state, $($unit),*))?;
                    sweep.finish(state, cx, outputs)
                })
            }
        }
    };
}

sweep! {
    /// A sweep over the functions that are defined once `begin` has run.
    FunctionSweep, function_sweep, sweep_functions,
    run(cx: &mut FunctionContext<'_>),
    /// The outputs are in module order.
    (GlobalId, Self::Output)
}

sweep! {
    /// A sweep over all loops.
    LoopSweep, loop_sweep, sweep_loops,
    run(cx: &mut FunctionContext<'_>, forest: &LoopForest, this: Loop),
    /// The outputs are in module order, and within a function inner loops come first.
    (GlobalId, Self::Output)
}

sweep! {
    /// A sweep over the strongly connected components of the call graph.
    SccSweep, scc_sweep, sweep_sccs,
    run(cx: &mut SccContext<'_>),
    /// The outputs of callees come before those of their callers.
    Self::Output
}
