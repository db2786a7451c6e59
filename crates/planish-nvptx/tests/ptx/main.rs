//! The target alone, with no IR optimisation before it. `ptxas` must accept all that it writes.

mod arithmetic;
mod forms;
mod hooks;
mod oracle;
mod programs;
mod refusals;
mod table;

use planish_codegen::Compilation;
use planish_nvptx::{Nvptx, Options};
use planish_pass::{Registry, Runner};

fn on(processor: &str) -> Options {
    Options { processor: Some(processor.parse().unwrap()), ..Options::default() }
}

/// The PTX for a module given as text, or the error's message.
fn try_compile(options: Options, text: &str) -> Result<String, String> {
    compile_with(options, text, |_| {})
}

fn compile_with(options: Options, text: &str, extend: impl FnOnce(&mut Registry)) -> Result<String, String> {
    let (mut module, mut registry) = (planish_text::read(text.as_bytes()).unwrap(), Registry::default());
    planish_codegen::register(&mut registry);
    extend(&mut registry);
    let pipeline = registry.parse(&planish_codegen::pipeline([]).join(",")).unwrap();
    let compilation = Compilation::new(Nvptx::new(options, &module).map_err(|error| error.to_string())?);
    let ptx = compilation.run(Runner::default(), &pipeline, &mut module).map_err(|error| error.to_string())?;
    planish_testkit::verify(planish_text::module_to_string(&module)).expect("expansion leaves valid IR");
    Ok(ptx.unwrap())
}

/// The PTX for a module, which `ptxas` has accepted.
#[track_caller]
fn compile(options: Options, text: &str) -> String {
    let ptx = try_compile(options, text).unwrap();
    planish_testkit::assemble(&options.processor.unwrap_or_default().to_string(), &ptx).unwrap();
    ptx
}
