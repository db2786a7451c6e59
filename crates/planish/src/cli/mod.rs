//! The command line. `docs/command-line.md` is its manual.

mod files;
mod link;
mod new;
mod opt;
mod output;
mod passes;
mod pipeline;
mod progress;
mod reproducer;
mod spelling;
mod target;
mod watch;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use planish_pass::Registry;

use self::passes::Passes;
use crate::InvalidModule;

/// A parallel optimiser for LLVM IR. As in LLVM's tools, every flag may have one dash or two.
#[derive(Parser)]
#[command(name = "planish", version, propagate_version = true)]
enum Tool {
    /// Optimise a module, as LLVM's `opt` does
    Opt(Box<opt::Options>),
    /// Link modules into one, as `llvm-link` does
    Link(link::Options),
    /// Make a crate for a pass of your own
    New(new::Options),
}

/// Does what the process's arguments ask, with the passes in `registry`.
///
/// It sets up rayon's global pool and leaves modules unfreed, so it is meant to be all that a program's `main` does.
pub fn main(registry: Registry) -> ExitCode {
    let Err(error) = run(Passes::new(registry)) else { return ExitCode::SUCCESS };
    match error.downcast_ref::<InvalidModule>() {
        Some(diagnostics) => say(diagnostics),
        None => say(format_args!("planish: error: {error:#}")),
    }
    ExitCode::FAILURE
}

fn run(mut passes: Passes) -> anyhow::Result<()> {
    let (command, words) = (Tool::command(), spelling::expand_response_files(std::env::args_os())?);
    passes.load_named(&spelling::normalise(&command, &passes.registry, words.clone()))?;
    let arguments = spelling::normalise(&command, &passes.registry, words);
    match Tool::from_arg_matches(&command.get_matches_from(arguments)).unwrap_or_else(|error| error.exit()) {
        Tool::Opt(options) => options.run(&passes),
        Tool::Link(options) => options.run(),
        Tool::New(options) => options.run(),
    }
}

/// Prints a line to standard error. If that is closed, there is nobody left to tell.
fn say(message: impl Display) {
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}
