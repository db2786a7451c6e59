use planish::prelude::*;

fn hello(cx: &mut FunctionContext) -> PassResult {
    eprintln!("hello, {}", cx.name());
    Ok(())
}

fn main() -> ExitCode {
    planish::run_with(|passes| passes.add(Step::function("hello", hello)))
}
