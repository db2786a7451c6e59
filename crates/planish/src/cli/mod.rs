//! The command line. `docs/command-line.md` is its manual.

mod cc;
mod files;
mod jobserver;
mod link;
mod llc;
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

use std::ffi::OsString;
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
    /// Compile a module to PTX, as LLVM's `llc` does
    Llc(Box<llc::Options>),
    /// Link modules into one, as `llvm-link` does
    Link(link::Options),
    /// Compile C, as clang does
    Cc,
    /// Compile C++, as clang++ does
    #[command(name = "c++")]
    Cxx,
    /// Make a crate for a pass of your own
    New(new::Options),
}

/// Does what the process's arguments ask, with the passes in `registry`.
///
/// It sets up rayon's global pool and leaves modules unfreed, so it is meant to be all that a program's `main` does.
pub fn main(registry: Registry) -> ExitCode {
    let (passes, words) = (Passes::new(registry), Vec::from_iter(std::env::args_os()));
    let outcome = match cc::invocation(&words) {
        Some((language, arguments)) => cc::run(language, arguments, passes),
        None => run(words, passes).map(|()| 0),
    };
    outcome.map_or_else(fail, ExitCode::from)
}

fn fail(error: anyhow::Error) -> ExitCode {
    match error.downcast_ref::<InvalidModule>() {
        Some(diagnostics) => say(diagnostics),
        None => say(format_args!("planish: error: {error:#}")),
    }
    ExitCode::FAILURE
}

fn run(words: Vec<OsString>, mut passes: Passes) -> anyhow::Result<()> {
    let (command, words) = (Tool::command(), spelling::expand_response_files(words.into_iter())?);
    passes.load_named(&spelling::normalise(&command, &passes.registry, words.clone()))?;
    let arguments = spelling::normalise(&command, &passes.registry, words);
    match Tool::from_arg_matches(&command.get_matches_from(arguments)).unwrap_or_else(|error| error.exit()) {
        Tool::Opt(options) => options.run(&passes),
        Tool::Llc(options) => options.run(&passes),
        Tool::Link(options) => options.run(),
        Tool::New(options) => options.run(),
        Tool::Cc | Tool::Cxx => anyhow::bail!("`cc` or `c++` must be the first argument"),
    }
}

/// Prints a line to standard error. If that is closed, there is nobody left to tell.
fn say(message: impl Display) {
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}
