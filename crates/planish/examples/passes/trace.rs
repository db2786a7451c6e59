//! Gives every function a companion that prints its name, and calls that on entry. At `optimizer-last` this sees each
//! function once, and never the companions.

use planish::prelude::*;

pub fn trace(cx: &mut FunctionContext) -> PassResult {
    let m = cx.module;
    let puts = m.declare_function("puts", m.function_type(Type::I32, &[Type::PTR], false), AttrList::EMPTY);
    let message = cx.request_variable(Global::c_string(m, format!("enter {}", cx.name())));

    let mut body = Body::new(&[]);
    let mut builder = body.at_end(m, Block::ENTRY);
    builder.call(puts, &[message.into()]);
    builder.ret(None);
    let companion =
        Global::internal_function(m, format!("{}.trace", cx.name()), m.function_type(Type::VOID, &[], false));
    let companion = cx.request_function(companion, body);

    cx.at_entry().call(companion, &[]);
    Ok(())
}

/// The same with a mistake, to show what planish says then: it leaves out the argument of `puts`.
pub fn trace_clumsily(cx: &mut FunctionContext) -> PassResult {
    let m = cx.module;
    let puts = m.declare_function("puts", m.function_type(Type::I32, &[Type::PTR], false), AttrList::EMPTY);
    cx.at_entry().call(puts, &[]);
    Ok(())
}
