//! A pass that makes every function print its name when it is called.

use planish::prelude::*;

pub fn register(passes: &mut Registry) {
    passes.add(Step::function("my-pass", announce));
}

fn announce(cx: &mut FunctionContext) -> PassResult {
    let message = cx.request_variable(Global::c_string(cx.module, format!("enter {}", cx.name())));
    cx.at_entry().call_named("puts", Type::I32, &[message.into()]);
    cx.forget_purity();
    cx.count("functions instrumented", 1);
    Ok(())
}

#[test]
fn each_function_prints_its_name() {
    let output = planish::run_on_text(register, "my-pass", "define void @f() { ret void }").unwrap();
    assert!(output.contains("c\"enter f\\00\"") && output.contains("call i32 @puts"), "{output}");
}
