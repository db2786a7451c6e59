//! The code generator's own passes, and their order.

use planish_pass::{Registry, Step};

use crate::compilation::current;
use crate::{MachineFunction, machine_function_step};

/// Adds the passes that [`pipeline`] names.
pub fn register(registry: &mut Registry) {
    let machine = |name, pass: fn(&mut MachineFunction)| {
        machine_function_step(name, move |_, function| {
            pass(function);
            Ok(())
        })
    };
    registry.add(Step::module("adopt-target", |cx| current(cx.fact())?.target().adopt(cx.module)));
    registry.add(Step::function("expand-operations", |cx| {
        crate::expand::expand_operations(cx, current(cx.fact())?.target());
        Ok(())
    }));
    registry.add(Step::function("isel", |cx| {
        let compilation = current(cx.fact())?;
        compilation.define(compilation.target().select(cx)?);
        Ok(())
    }));
    registry.add(machine("machine-dce", MachineFunction::remove_dead_code));
    registry.add(machine("frame-layout", |function| function.frame.lay_out()));
    registry.add(machine("fold-branches", MachineFunction::fold_branches));
    registry.add(Step::module("emit", crate::emit::emit));
}

/// The elements of the whole pipeline's text, with the IR passes of `preparation`.
pub fn pipeline<'a>(preparation: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let selection = ["extensions<pre-isel>", "expand-operations", "isel", "extensions<post-isel>"];
    let emission = ["machine-dce", "frame-layout", "fold-branches", "extensions<pre-emit>", "emit"];
    ["adopt-target"].into_iter().chain(preparation).chain(selection).chain(emission).collect()
}
