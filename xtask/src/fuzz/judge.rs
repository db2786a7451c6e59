//! Decides whether planish gets a module wrong.

use std::fmt;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use planish_testkit::{Outcome, Run, llvm, verify, without_nodes};

use super::case::Case;
use super::gpu;

/// The modules are small: a run of planish that takes this long will never end.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// A way in which planish can get a module wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Fault {
    /// It does not end.
    Hang,
    /// It panics or reports an error, its own verifier's included.
    Crash,
    /// LLVM rejects what it writes.
    InvalidOutput,
    /// In the interpreter, the optimised program behaves differently or has undefined behaviour.
    Miscompile,
    /// It writes other bytes under chaos, on two threads.
    Nondeterminism,
    /// With debug info added, it fails, writes what LLVM rejects, or writes other code.
    DebugInfo,
    /// The optimised program behaves differently as native code.
    NativeMiscompile,
    /// It does so once LLVM's `-O2` has relied on its attributes and metadata.
    FalsePromise,
    /// The back end fails on the optimised program or on the original, or `ptxas` does, or the PTX behaves differently.
    WrongPtx,
}

impl Fault {
    /// Whether it shows only when the program is run.
    pub fn needs_a_run(self) -> bool {
        matches!(self, Fault::Miscompile | Fault::NativeMiscompile | Fault::FalsePromise | Fault::WrongPtx)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&super::flag_name(self))
    }
}

/// What came of one module under one pipeline.
pub enum Verdict {
    /// With the optimised module.
    Passed(Vec<u8>),
    /// With what is known of the fault.
    Failed(Fault, String),
}

/// Holds a planish binary to account.
pub struct Judge {
    pub planish: PathBuf,
}

impl Judge {
    /// Runs planish on a module, on one thread. Gives `None` if it does not end.
    pub fn optimise(&self, module: &str, pipeline: &str) -> Result<Option<Outcome>> {
        self.run(module, pipeline, &["-verify-each", "--threads=1"])
    }

    fn run(&self, module: &str, pipeline: &str, flags: &[&str]) -> Result<Option<Outcome>> {
        let mut planish = Command::new(&self.planish);
        planish.args(["opt", "-S", "-passes", pipeline]).args(flags);
        planish.env("RUST_BACKTRACE", "0").input(module).outcome_within(TIME_LIMIT)
    }

    /// Looks for hangs, for crashes, and then for each of `faults` in turn.
    pub fn examine(&self, case: &Case, pipeline: &str, faults: &[Fault]) -> Result<Verdict> {
        let output = match self.optimise(&case.module, pipeline)? {
            None => return Ok(Verdict::Failed(Fault::Hang, String::new())),
            Some(outcome) if outcome.code != Some(0) => return Ok(Verdict::Failed(Fault::Crash, outcome.stderr)),
            Some(outcome) => outcome.stdout,
        };
        for &fault in faults {
            if let Some(details) = self.look_for(fault, case, pipeline, &output)? {
                return Ok(Verdict::Failed(fault, details));
            }
        }
        Ok(Verdict::Passed(output))
    }

    fn look_for(&self, fault: Fault, case: &Case, pipeline: &str, output: &[u8]) -> Result<Option<String>> {
        // LLVM has bugs too. It is a witness only if it gets the unoptimised module right.
        let witness = |difference: fn(&Case, &[u8]) -> Result<Option<String>>| match difference(case, output)? {
            Some(details) if difference(case, case.module.as_bytes())?.is_none() => Ok(Some(details)),
            _ => Ok(None),
        };
        match fault {
            Fault::InvalidOutput => Ok(verify(output).err().map(|error| error.to_string())),
            Fault::Miscompile => case.difference(output),
            Fault::Nondeterminism => {
                let again = self.run(&case.module, pipeline, &["--threads=2", "--chaos=1"])?;
                Ok(again.is_none_or(|again| again.stdout != output).then(String::new))
            }
            Fault::DebugInfo => self.effect_of_debug_info(&case.module, pipeline, output),
            Fault::NativeMiscompile if case.suits_host() => witness(Case::native_difference),
            Fault::FalsePromise if case.suits_host() => witness(Case::difference_after_llvm),
            Fault::WrongPtx => Ok(case.behaviour.as_ref().and_then(|expected| {
                let difference = |level, module: &str| gpu::difference(&self.planish, level, module, &expected.output);
                difference("-O2", &String::from_utf8_lossy(output)).or_else(|| difference("-O0", &case.module))
            })),
            _ => Ok(None),
        }
    }

    /// What goes wrong once every instruction has a line and every value a variable, if anything does.
    fn effect_of_debug_info(&self, module: &str, pipeline: &str, plain_output: &[u8]) -> Result<Option<String>> {
        let module = llvm("opt").args(["-S", "-passes=debugify"]).input(module).run_text()?;
        let output = match self.optimise(&module, pipeline)? {
            Some(outcome) if outcome.code == Some(0) => outcome.stdout,
            other => return Ok(Some(other.map_or("it does not end".to_owned(), |outcome| outcome.stderr))),
        };
        if let Err(error) = verify(&output) {
            return Ok(Some(error.to_string()));
        }
        let code_of = |module: &[u8]| {
            let mut planish = Command::new(&self.planish);
            let text = planish.args(["opt", "-S", "-strip-debug", "-discard-value-names"]).input(module).run_text()?;
            anyhow::Ok(without_nodes(&text[text.find("\ndefine").unwrap_or(text.len())..]))
        };
        let (plain, stripped) = (code_of(plain_output)?, code_of(&output)?);
        let difference = plain.lines().zip(stripped.lines()).find(|(plain, stripped)| plain != stripped);
        Ok(difference.map(|(plain, stripped)| format!("without debug info:\n{plain}\nwith it:\n{stripped}")))
    }

    /// Whether planish shows this fault on the case.
    pub fn shows(&self, case: &Case, pipeline: &str, fault: Fault) -> Result<bool> {
        Ok(matches!(self.examine(case, pipeline, &[fault])?, Verdict::Failed(found, _) if found == fault))
    }
}

/// Whether LLVM accepts all these modules. Starting it takes longer than verifying ten of them.
pub fn llvm_accepts_all(modules: &[Vec<u8>]) -> Result<bool> {
    let (folder, mut clang) = (tempfile::tempdir()?, llvm("clang"));
    clang.args(["-cc1", "-emit-llvm-only", "-disable-llvm-passes", "-w", "-x", "ir"]);
    for (index, module) in modules.iter().enumerate() {
        let path = folder.path().join(index.to_string());
        fs::write(&path, module)?;
        clang.arg(path);
    }
    Ok(modules.is_empty() || clang.outcome()?.code == Some(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_invalid_module_spoils_a_batch() {
        let module = |operand| format!("define i32 @f() {{ %a = add i32 {operand}, 1 ret i32 %a }}").into_bytes();
        assert!(llvm_accepts_all(&[module("1"), module("2")]).unwrap());
        assert!(!llvm_accepts_all(&[module("1"), module("%a"), module("2")]).unwrap());
    }
}
