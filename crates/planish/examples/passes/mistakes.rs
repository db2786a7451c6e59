//! A mistake at each place where planish calls a pass, to show what it says then.

use planish::pass::{CallGraphPass, CallGraphVisitor};
use planish::prelude::*;

pub fn register(passes: &mut Registry) {
    passes.add(Step::function("forget-argument", forget_argument));
    passes.add(Step::function("panic-in-function", |_| panic!("oops")));
    passes.add(Step::each_loop("panic-in-loop", |_, _, _| panic!("oops")));
    passes.add(Step::module("panic-in-module", |_| panic!("oops")));
    passes.add(Step::module("panic-in-sweep", |cx| cx.sweep_functions::<()>(|_| panic!("oops")).map(drop)));
    passes.add(Step::module("panic-when-nested", |cx| cx.run("sroa,panic-in-function")));
    passes.add(Step::call_graph("panic-in-begin", PanicInBegin));
    passes.add_with("panic-in-parameters", |_| panic!("oops"));
    passes.add(Step::function("dawdle", |_| {
        std::thread::sleep(std::time::Duration::from_secs(1));
        Ok(())
    }));
}

fn forget_argument(cx: &mut FunctionContext) -> PassResult {
    let m = cx.module;
    let puts = m.declare_function("puts", m.function_type(Type::I32, &[Type::PTR], false), AttrList::EMPTY);
    cx.at_entry().call(puts, &[]);
    Ok(())
}

struct PanicInBegin;

impl CallGraphPass for PanicInBegin {
    fn begin(&self, _: &Module, _: &CallGraph) -> Box<dyn CallGraphVisitor> {
        panic!("oops")
    }
}
