//! The command line. `docs/command-line.md` is its manual.

mod files;
mod link;
mod opt;
mod output;
mod pipeline;
mod reproducer;
mod spelling;
mod target;
mod threads;
mod watch;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use planish_pass::Registry;

use crate::InvalidModule;

/// A parallel optimiser for LLVM IR. As in LLVM's tools, every flag may have one dash or two.
#[derive(Parser)]
#[command(name = "planish", version, propagate_version = true)]
enum Tool {
    /// Optimise a module, as LLVM's `opt` does
    Opt(Box<opt::Options>),
    /// Link modules into one, as `llvm-link` does
    Link(link::Options),
}

/// Does what the process's arguments ask, with the passes in `registry`.
///
/// It sets up rayon's global pool and leaves modules unfreed, so it is meant to be all that a program's `main` does.
pub fn main(registry: &Registry) -> ExitCode {
    let Err(error) = run(registry) else { return ExitCode::SUCCESS };
    match error.downcast_ref::<InvalidModule>() {
        Some(diagnostics) => say(diagnostics),
        None => say(format_args!("planish: error: {error:#}")),
    }
    ExitCode::FAILURE
}

fn run(registry: &Registry) -> anyhow::Result<()> {
    let command = Tool::command();
    let arguments = spelling::normalise(&command, registry, spelling::expand_response_files(std::env::args_os())?);
    match Tool::from_arg_matches(&command.get_matches_from(arguments)).unwrap_or_else(|error| error.exit()) {
        Tool::Opt(options) => options.run(registry),
        Tool::Link(options) => options.run(),
    }
}

/// Prints a line to standard error. If that is closed, there is nobody left to tell.
fn say(message: impl Display) {
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}
