//! The example passes, by name.

mod block_weights;
mod count_calls;
mod loop_census;
mod mistakes;
mod replace_calls;
mod trace;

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
    mistakes::register(passes);
}
