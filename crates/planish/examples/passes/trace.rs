//! Turns every function into a wrapper, which prints its name before and after it calls a copy of the old code. At
//! `optimizer-last` this sees each function once, and never the copies.

use planish::ir::{AttrSet, CallSite, Position};
use planish::prelude::*;

pub fn trace(cx: &mut FunctionContext) -> PassResult {
    let (m, name, function) = (cx.module, cx.name(), cx.module.global(cx.id));
    let signature = m.signature(function.value_type).expect("a function has a signature");
    // A wrapper cannot hand on a variable number of arguments, and a function with computed gotos has no copy.
    let is_wrappable = !signature.variadic && !cx.has_attribute(AttrKind::Naked);
    let copy = m.copy_of_function(cx.id, cx.body, format!("{name}.traced")).filter(|_| is_wrappable);
    let Some((inner, code)) = copy else { return Ok(()) };
    let site = CallSite {
        attributes: m.with_attr_set(function.attributes(), Position::Function, AttrSet::EMPTY),
        calling_conv: function.function().expect("this is a function").calling_conv,
        ..CallSite::new(function.value_type)
    };
    let inner = cx.request_function(inner, code);
    let [enter, leave] =
        ["enter", "leave"].map(|verb| cx.request_variable(Global::c_string(m, format!("{verb} {name}"))));
    cx.forget_purity();

    let start = cx.body.first_non_phi(Block::ENTRY);
    let arguments: Vec<Value> = cx.body.arguments().map(Value::from).collect();
    let mut wrapper = cx.before(start);
    wrapper.call_named("puts", Type::I32, &[enter.into()]);
    let result = wrapper.call_with(site, inner.into(), &arguments);
    wrapper.call_named("puts", Type::I32, &[leave.into()]);
    // The old code goes, and a `ret` takes its place.
    cx.body.make_unreachable(m, start);
    cx.body.delete_unreachable_blocks(m);
    let end = cx.body.terminator(Block::ENTRY);
    cx.before(end).ret((signature.result != Type::VOID).then_some(result.into()));
    cx.body.erase(end);
    Ok(())
}
