//! Decides whether planish gets a module wrong.

use std::fmt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use planish_testkit::{Outcome, Run, interpret_within, llvm, verify};

/// The modules are small: a run of planish that takes this long will never end.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// About one Csmith program in ten runs for longer than this, and most of those never end.
const SECONDS_UNOPTIMISED: u32 = 1;

/// A way in which planish can get a module wrong, from the cheapest to test for to the dearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Fault {
    /// It does not end.
    Hang,
    /// It panics or reports an error, its own verifier's included.
    Crash,
    /// It writes other bytes on several threads than on one.
    Nondeterminism,
    /// LLVM rejects what it writes.
    InvalidOutput,
    /// The optimised program behaves differently.
    Miscompile,
    /// The optimised program behaves differently once LLVM's `-O2` has relied on its flags, attributes and metadata.
    FalsePromise,
}

impl Fault {
    /// Whether it shows only when the program is run.
    pub fn needs_a_run(self) -> bool {
        matches!(self, Fault::Miscompile | Fault::FalsePromise)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&super::flag_name(self))
    }
}

/// A module, and what it prints if it can be run.
pub struct Case {
    pub module: String,
    pub printed: Option<Vec<u8>>,
}

impl Case {
    /// Gives `None` for a module that should be runnable, but fails or runs too long.
    pub fn new(module: String, is_runnable: bool) -> Result<Option<Case>> {
        if !is_runnable {
            return Ok(Some(Case { module, printed: None }));
        }
        Ok(printed_within(SECONDS_UNOPTIMISED, module.as_bytes())?
            .map(|printed| Case { module, printed: Some(printed) }))
    }

    /// Whether the module still prints the same after LLVM's `-O2`. If not, it most likely has undefined behaviour.
    pub fn survives_llvm(&self) -> Result<bool> {
        Ok(self.printed.is_none() || printed_after_llvm(self.module.as_bytes())? == self.printed)
    }
}

fn printed_by(module: &[u8]) -> Result<Option<Vec<u8>>> {
    printed_within(4 * SECONDS_UNOPTIMISED, module)
}

fn printed_within(seconds: u32, module: &[u8]) -> Result<Option<Vec<u8>>> {
    Ok(interpret_within(seconds, module)?.filter(|outcome| outcome.code == Some(0)).map(|outcome| outcome.stdout))
}

fn printed_after_llvm(module: &[u8]) -> Result<Option<Vec<u8>>> {
    printed_by(&llvm("opt").arg("-O2").input(module).outcome()?.stdout)
}

/// Holds a planish binary to account.
pub struct Judge {
    pub planish: PathBuf,
}

impl Judge {
    /// Runs planish on a module. Gives `None` if it does not end.
    pub fn optimise(&self, module: &str, pipeline: &str, threads: &str) -> Result<Option<Outcome>> {
        let mut planish = Command::new(&self.planish);
        planish.args(["opt", "-S", "-verify-each", "-passes", pipeline, "--threads", threads]);
        planish.env("RUST_BACKTRACE", "0").input(module).outcome_within(TIME_LIMIT)
    }

    /// The first of `faults` that planish shows on the case, with what is known of it.
    pub fn first_fault(&self, case: &Case, pipeline: &str, faults: &[Fault]) -> Result<Option<(Fault, String)>> {
        let only_if_sought = |fault, details| Ok(faults.contains(&fault).then_some((fault, details)));
        let Some(outcome) = self.optimise(&case.module, pipeline, "1")? else {
            return only_if_sought(Fault::Hang, String::new());
        };
        if outcome.code != Some(0) {
            return only_if_sought(Fault::Crash, outcome.stderr);
        }
        for &fault in faults {
            let details = match fault {
                Fault::Hang | Fault::Crash => None,
                Fault::Nondeterminism => {
                    (self.optimise(&case.module, pipeline, "4")?.as_ref() != Some(&outcome)).then(String::new)
                }
                Fault::InvalidOutput => verify(&outcome.stdout).err().map(|error| error.to_string()),
                _ if case.printed.is_none() => None,
                Fault::Miscompile => difference(case, printed_by(&outcome.stdout)?),
                Fault::FalsePromise => match difference(case, printed_after_llvm(&outcome.stdout)?) {
                    Some(details) if case.survives_llvm()? => Some(details),
                    _ => None,
                },
            };
            if let Some(details) = details {
                return Ok(Some((fault, details)));
            }
        }
        Ok(None)
    }

    /// Whether planish shows this fault on the case.
    pub fn shows(&self, case: &Case, pipeline: &str, fault: Fault) -> Result<bool> {
        Ok(self.first_fault(case, pipeline, &[fault])?.is_some())
    }
}

fn difference(case: &Case, printed: Option<Vec<u8>>) -> Option<String> {
    let describe = |printed: &Option<Vec<u8>>| match printed {
        Some(bytes) => format!("prints {:?}", String::from_utf8_lossy(bytes)),
        None => "crashes or does not end".to_owned(),
    };
    (printed != case.printed)
        .then(|| format!("before, it {}; after, it {}", describe(&case.printed), describe(&printed)))
}
