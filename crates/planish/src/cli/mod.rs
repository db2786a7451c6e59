//! The command line. `docs/command-line.md` is its manual.

mod cc;
mod commands;
mod files;
mod jobserver;
mod link;
mod llc;
mod manuals;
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

use planish_pass::Registry;

use self::passes::Passes;
use crate::InvalidModule;

/// Does what the process's arguments ask, with the passes in `registry`.
pub(crate) fn main(registry: Registry) -> ExitCode {
    let (passes, mut words) = (Passes::new(registry), std::env::args_os());
    let implied = words.next().and_then(|program| commands::implied_by(program.as_ref()));
    let words = Vec::from_iter(implied.map(OsString::from).into_iter().chain(words));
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
    let words = spelling::expand_response_files(words.into_iter())?;
    let tool = commands::tool(|name| words.iter().any(|word| word == name));
    passes.load_named(&spelling::normalise(&tool, &passes.registry, words.clone()))?;
    let arguments = spelling::normalise(&tool, &passes.registry, words);
    let is_opt = arguments.first().is_some_and(|command| command == "opt");
    let explain = |error| if is_opt { spelling::suggest_pass(error, &passes.registry) } else { error };
    commands::run(&tool.try_get_matches_from(arguments).unwrap_or_else(|error| explain(error).exit()), &passes)
}

/// Prints a line to standard error. If that is closed, there is nobody left to tell.
fn say(message: impl Display) {
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}
