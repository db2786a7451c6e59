//! A pass that makes every function print its name when it is called.

use planish::prelude::*;

pub fn register(passes: &mut Registry) {
    passes.add(Step::function("my-pass", announce));
}

fn announce(cx: &mut FunctionContext) -> PassResult {
    let m = cx.module;
    let puts = m.declare_function("puts", m.function_type(Type::I32, &[Type::PTR], false), AttrList::EMPTY);
    let message = cx.request_variable(Global::c_string(m, format!("enter {}", cx.name())));
    cx.at_entry().call(puts, &[message.into()]);
    cx.count("functions instrumented", 1);
    Ok(())
}

#[test]
fn each_function_prints_its_name() {
    let output = planish::run_on_text(register, "my-pass", "define void @f() { ret void }").unwrap();
    assert!(output.contains("c\"enter f\\00\"") && output.contains("call i32 @puts"), "{output}");
}
