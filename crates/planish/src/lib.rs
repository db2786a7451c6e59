//! A parallel optimiser and pass infrastructure for LLVM IR.
//!
//! | to | see |
//! |---|---|
//! | write a pass | the [`prelude`], [`pass`] for the kinds, and the [`rules`] that the compiler enforces |
//! | inspect, build and edit IR | [`ir`], [`pattern`], [`analysis`], [`loops`] |
//! | compile for a GPU | [`ptx::compile`], and [`codegen`] for passes and hooks in the code generator |
//! | run it | [`run_with`] for a tool of your own, [`plugin!`] for a plugin, [`run_on_text`] in a test |
//!
//! `planish new NAME` makes a crate that is a tool and a plugin, with a test. This crate also reads, verifies and
//! writes modules in either format, and knows the standard passes by name. Everything runs on the current `rayon` pool,
//! and gives the same result on any pool.
//!
//! ```
//! use planish::{Format, Source, WriteOptions, pass::Runner};
//!
//! let source = Source::new("answer.ll", "define i32 @answer() { ret i32 42 }");
//! let mut module = planish::read(&source)?;
//! let warnings = planish::verify_input(&mut module, &source)?;
//! assert!(warnings.is_empty());
//!
//! Runner::default().run(&planish::registry().parse("default<O2>,verify")?, &mut module)?;
//!
//! let mut text = Vec::new();
//! planish::write(&mut module, &WriteOptions::new(Format::Text), &mut text)?;
//! assert!(String::from_utf8(text)?.contains("ret i32 42"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod atomic;
mod cli;
mod diagnostic;
mod foreign;
mod formats;
mod inspect;
mod origin;
pub mod pattern;
mod pipelines;
pub mod plugin;
pub mod prelude;
pub mod ptx;
mod registry;
pub mod rules;
mod source;
mod threads;
mod verification;

pub use diagnostic::{Diagnostic, InvalidModule, Position, Severity};
pub use formats::{Format, WriteOptions, read, write};
/// The allocator of the `planish` binary. As the `#[global_allocator]` it makes a program of your own as fast.
pub use mimalloc::MiMalloc as Allocator;
pub use pipelines::OptLevel;
pub use planish_analysis as analysis;
pub use planish_codegen as codegen;
pub use planish_compat::{Dialect, strip_debug_info};
pub use planish_ir as ir;
pub use planish_loops as loops;
pub use planish_pass as pass;
pub use planish_text as text;
pub use registry::registry;
pub use source::Source;
pub use verification::{VerifyEach, verify, verify_input};

/// The whole `planish` tool, with the passes that `add_passes` registers built in.
///
/// It sets up rayon's global pool and leaves modules unfreed, so it is meant to be all that a program's `main` does.
pub fn run_with(add_passes: impl FnOnce(&mut pass::Registry)) -> std::process::ExitCode {
    let mut registry = registry();
    add_passes(&mut registry);
    cli::main(registry)
}

/// Runs a pipeline, which may use the passes that `add_passes` registers, on a module given as text. The IR is verified
/// first and after every pass. This is for testing a pass.
pub fn run_on_text(
    add_passes: impl FnOnce(&mut pass::Registry),
    pipeline: &str,
    input: &str,
) -> anyhow::Result<String> {
    let (mut registry, source, mut runner) = (registry(), Source::new("<input>", input), pass::Runner::default());
    add_passes(&mut registry);
    let mut module = read(&source)?;
    verify_input(&mut module, &source)?;
    runner.observe(&VerifyEach);
    runner.run(&registry.parse(pipeline)?, &mut module)?;
    Ok(text::module_to_string(&module))
}
