//! `planish cc` and `planish c++`: the optimiser's side of them. `planish-cc` drives clang.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, anyhow};
use clap::{Args, Command, FromArgMatches};
use planish_cc::{Language, Optimiser, Request};
use planish_pass::{ExtensionPoint, Registry};

use super::jobserver::Jobserver;
use super::passes::Passes;
use super::{commands, opt, say, spelling};
use crate::plugin::LoadError;
use crate::threads;

/// The compiler that planish's arguments name, and the arguments for it.
pub(super) fn invocation(arguments: &[OsString]) -> Option<(Language, &[OsString])> {
    let command = arguments.first()?.to_str()?;
    if let Some(language) = language_named(command) {
        return Some((language, &arguments[1..]));
    }
    // Rust's `cc` crate keeps only the first word of `CC` when it probes the compiler.
    let source = arguments.iter().find_map(|word| match Path::new(word).extension()?.to_str()? {
        "c" => Some(Language::C),
        "cpp" => Some(Language::Cxx),
        _ => None,
    });
    Some((source.filter(|_| command.starts_with('-'))?, arguments))
}

fn language_named(command: &str) -> Option<Language> {
    match command {
        "cc" => Some(Language::C),
        "c++" => Some(Language::Cxx),
        _ => None,
    }
}

pub(super) fn run(language: Language, arguments: &[OsString], passes: Passes) -> Result<u8> {
    planish_cc::run(language, arguments.to_vec(), &mut MiddleEnd { jobserver: Jobserver::inherited(), passes })
}

struct MiddleEnd {
    jobserver: Jobserver,
    passes: Passes,
}

fn opt_command() -> Command {
    opt::Options::augment_args(Command::new("opt")).args_override_self(true)
}

/// Whoever compiles with a pass of their own means it to run. If they have not said where, that is last.
fn place_own_passes(registry: &mut Registry, own: &[String], request: &Request) -> Result<()> {
    let places_passes = |option: &String| option.trim_start_matches('-').starts_with("passes-ep-");
    if registry.is_extended() || request.names_passes || request.options.iter().any(places_passes) {
        return Ok(());
    }
    match own {
        [] => {}
        [only] => registry.extend(ExtensionPoint::OptimizerLast, only)?,
        several => say(format_args!(
            "planish: note: none of {} runs; choose with -mllvm -passes-ep-optimizer-last=NAME, or Registry::add_at",
            several.join(", ")
        )),
    }
    Ok(())
}

impl Optimiser for MiddleEnd {
    fn takes_option(&self, option: &str) -> bool {
        let name = option.trim_start_matches('-').split('=').next();
        opt_command().get_arguments().any(|flag| flag.get_long().is_some_and(|long| Some(long) == name))
    }

    fn load_plugin(&mut self, path: &Path) -> Result<bool> {
        match self.passes.load(path) {
            Err(error) if matches!(error.downcast_ref(), Some(LoadError::ForLlvm)) => Ok(false),
            loaded => loaded.map(|()| true),
        }
    }

    fn has_own_passes(&self) -> bool {
        !self.passes.own().is_empty()
    }

    fn optimise(&mut self, request: &Request, input: &Path, output: &Path) -> Result<()> {
        let fixed = ["opt", "-clang-remarks", &format!("-passes={}", request.pipeline)].map(OsString::from);
        let words = fixed.into_iter().chain(request.options.iter().map(OsString::from));
        let words = words.chain(["-o".into(), output.into(), input.into()]);
        let arguments = spelling::normalise(&commands::tool(|name| name == "opt"), &self.passes.registry, words);
        self.passes.load_named(&arguments)?;
        let matches = opt_command().try_get_matches_from(arguments);
        let options = matches.and_then(|matches| opt::Options::from_arg_matches(&matches)).map_err(|error| {
            anyhow!(
                "through -mllvm: {}",
                error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ")
            )
        })?;

        let mut registry = self.passes.registry.clone();
        place_own_passes(&mut registry, &self.passes.own(), request)?;
        for pass in self.passes.registry.names().filter(|name| request.disabled.contains(name)) {
            registry.disable(pass)?;
        }
        let (count, _tokens) = match options.files.threads {
            Some(count) => (count.get(), Vec::new()),
            None => self.jobserver.threads(threads::worthwhile(input.metadata()?.len() as usize)),
        };
        threads::pool(count).build()?.install(|| options.transform(&registry, &self.passes.plugins).map(drop))
    }
}
