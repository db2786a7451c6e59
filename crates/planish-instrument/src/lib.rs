//! Passes that add code to watch a program. They use only what any plugin can use.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod address;
mod coverage;
mod hooks;
mod shadow_stack;
mod support;

use planish_pass::{FunctionContext, Registry, Step};

/// Adds `asan`, `sancov-module`, `ee-instrument` and `shadow-stack-gc-lowering` to a registry.
pub fn register(registry: &mut Registry) {
    registry.add_with("asan", |parameters| Ok(Step::function_sweep("asan", address::Sanitizer::new(parameters)?)));
    registry.add_with("sancov-module", |parameters| {
        Ok(Step::function_sweep("sancov-module", coverage::Coverage::new(parameters)?))
    });
    registry.add_with("ee-instrument", |parameters| {
        let stage = if parameters.switch("post-inline") == Some(true) { hooks::POST_INLINE } else { hooks::PRE_INLINE };
        Ok(Step::function("ee-instrument", move |cx: &mut FunctionContext<'_>| hooks::insert(cx, stage)))
    });
    registry.add(Step::function_sweep("shadow-stack-gc-lowering", shadow_stack::Lowering));
}
