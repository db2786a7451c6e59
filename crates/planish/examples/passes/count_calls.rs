//! Counts the calls of every function, and prints the counts at exit.
use planish::prelude::*;

pub fn count_calls(cx: &mut ModuleContext) -> PassResult {
    let counters = cx.sweep_functions(|cx| {
        let counter = cx.request_variable(Global::internal_variable(cx.module, "calls", cx.module.zero(Type::I64)));
        let one = cx.module.int_of(Type::I64, 1);
        cx.forget_purity();
        cx.at_entry().atomic_rmw(RmwOp::Add, counter.into(), one, AtomicOrdering::Monotonic);
        Ok([cx.request_variable(Global::c_string(cx.module, &*cx.name())), counter])
    })?;
    let format = cx.module.add_global(Global::c_string(cx.module, "%s: %lld\n"));
    let (m, mut body) = (&*cx.module, Body::new(&[]));
    let printf = m.declare_function("printf", m.function_type(Type::I32, &[Type::PTR], true), AttrList::EMPTY);
    let mut report = body.at_end(m, Block::ENTRY);
    for (_, [name, counter]) in counters {
        let count = report.load(Type::I64, counter.into(), Align::covering(8));
        report.call(printf, &[format.into(), name.into(), count.into()]);
    }
    report.ret(None);
    let report = Global::internal_function(m, "report", m.function_type(Type::VOID, &[], false));
    let report = cx.module.add_function(report, body);
    cx.module.add_destructor(report, u16::MAX);
    Ok(())
}
