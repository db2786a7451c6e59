//! The example passes, by name.

mod block_weights;
mod count_calls;
mod gc_roots;
mod loop_census;
mod mistakes;
mod register_counts;
mod replace_calls;
mod trace;

use planish::codegen::{emitter_step, machine_module_step};
use planish::prelude::*;

pub fn register(passes: &mut Registry) {
    passes.add(Step::module("count-calls", count_calls::count_calls));
    passes.add(Step::function("trace", trace::trace));
    passes.add(Step::function_sweep("replace-rand", replace_calls::ReplaceCalls { old: "rand", new: "fair_dice" }));
    passes.add(Step::loop_sweep("loop-census", loop_census::LoopCensus));
    passes.add_with("weigh", |parameters| {
        let limit = parameters.value("limit")?.unwrap_or(u64::MAX);
        Ok(Step::function("weigh", move |cx| block_weights::weigh(cx, limit)))
    });
    passes.add(machine_module_step("register-counts", register_counts::list));
    passes.add(emitter_step("gc-roots", gc_roots::RootTable));
    mistakes::register(passes);
}
