//! The three measurements, each of one program.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use planish_testkit::{Outcome, Run, compile_to_object, link, llvm};
use tempfile::TempDir;

use super::Rivals;
use super::measure::{best_of, cost_of};

/// The programs run for under a second: one that takes this long was miscompiled.
const PROGRAM_TIME_LIMIT: Duration = Duration::from_secs(60);

/// The columns that say how many times as fast as LLVM planish is.
pub const SPEED_RATIOS: [&str; 2] = ["faster, 1 thread", "faster, 2 threads"];

/// Something to measure.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Check {
    /// Time and peak memory of optimising
    Speed,
    /// Run time and size of the optimised code
    Quality,
    /// Time and peak memory of reading, verifying and writing alone
    Roundtrip,
}

impl Check {
    /// The names of the figures that [`Contest::run`] gives.
    pub fn columns(self) -> &'static [&'static str] {
        match self {
            Check::Speed | Check::Roundtrip => &["LLVM s", "LLVM MB", SPEED_RATIOS[0], SPEED_RATIOS[1], "memory ratio"],
            Check::Quality => &["LLVM's code s", "run time ratio", "size ratio", "llc time ratio"],
        }
    }
}

/// Planish and LLVM, set against each other on the modules of one program.
pub(super) struct Contest<'a> {
    pub rivals: &'a Rivals,
    /// A flag such as `-O2`.
    pub level: String,
    pub modules: Vec<PathBuf>,
    pub is_rust: bool,
    pub scratch: TempDir,
}

/// An optimised program, ready to run.
struct Build {
    executable: PathBuf,
    behaviour: Outcome,
    code_bytes: f64,
    llc_seconds: f64,
}

impl Contest<'_> {
    /// Takes the figures that [`Check::columns`] names.
    pub fn run(&self, check: Check) -> Result<Vec<f64>> {
        match check {
            Check::Speed => self.speed(&[&self.level]),
            Check::Roundtrip => self.speed(&[]),
            Check::Quality => self.quality(),
        }
    }

    fn speed(&self, flags: &[&str]) -> Result<Vec<f64>> {
        let rivals = [
            self.optimise("llvm", &self.rivals.fastest_llvm, flags)?,
            self.optimise("one", &self.rivals.planish, &[&["opt", "--threads=1"], flags].concat())?,
            self.optimise("two", &self.rivals.planish, &[&["opt", "--threads=2"], flags].concat())?,
        ];
        let [llvm, one, two] = best_of(self.rivals.rounds, rivals)?;
        for module in &self.modules {
            let outputs = ["one", "two"].map(|side| self.output(side, module));
            Command::new("cmp").args(outputs).run().context("the output depends on the number of threads")?;
        }
        Ok(vec![llvm.wall, llvm.megabytes, llvm.cpu / one.cpu, llvm.wall / two.wall, two.megabytes / llvm.megabytes])
    }

    fn quality(&self) -> Result<Vec<f64>> {
        let theirs = self.build("llvm", llvm("opt").get_program().as_ref(), &[&self.level])?;
        let ours = self.build("planish", &self.rivals.planish, &["opt", &self.level])?;
        ensure!(ours.behaviour == theirs.behaviour, "miscompiled: the program behaves differently");
        let runs = [&theirs, &ours].map(|build| vec![Command::new(&build.executable)]);
        let [their_run, our_run] = best_of(3 * self.rivals.rounds, runs)?;
        Ok(vec![
            their_run.cpu,
            our_run.cpu / their_run.cpu,
            ours.code_bytes / theirs.code_bytes,
            ours.llc_seconds / theirs.llc_seconds,
        ])
    }

    fn build(&self, side: &str, optimiser: &Path, flags: &[&str]) -> Result<Build> {
        cost_of(&mut self.optimise(side, optimiser, flags)?)?;
        let optimised: Vec<_> = self.modules.iter().map(|module| self.output(side, module)).collect();
        let objects: Vec<_> = optimised.iter().map(|module| module.with_extension("o")).collect();
        let compile = |(module, object): (&PathBuf, &PathBuf)| compile_to_object("-O2", module, object);
        let llc_seconds = cost_of(&mut optimised.iter().zip(&objects).map(compile).collect::<Vec<_>>())?.cpu;

        let executable = self.scratch.path().join(side).join("program");
        link(&objects, self.is_rust, &executable)?;
        let behaviour = Command::new(&executable).outcome_within(PROGRAM_TIME_LIMIT)?;
        let behaviour = behaviour.context("miscompiled: the program does not end")?;
        Ok(Build { executable, behaviour, code_bytes: code_bytes(&objects)?, llc_seconds })
    }

    /// One command for each module, which writes it to the folder of this `side` in the format that it has.
    fn optimise(&self, side: &str, optimiser: &Path, flags: &[&str]) -> Result<Vec<Command>> {
        fs::create_dir(self.scratch.path().join(side))?;
        let command_for = |module: &PathBuf| {
            let mut command = Command::new(optimiser);
            command.args(flags).args(module.extension().is_some_and(|it| it == "ll").then_some("-S"));
            command.arg(module).arg("-o").arg(self.output(side, module));
            command
        };
        Ok(self.modules.iter().map(command_for).collect())
    }

    fn output(&self, side: &str, module: &Path) -> PathBuf {
        self.scratch.path().join(side).join(module.file_name().expect("a module is a file"))
    }
}

/// The size of the code and the read-only data.
fn code_bytes(objects: &[PathBuf]) -> Result<f64> {
    let report = llvm("llvm-size").arg("--totals").args(objects).run_text()?;
    let total = report.lines().last().and_then(|line| line.split_whitespace().next()?.parse().ok());
    total.with_context(|| format!("cannot read what llvm-size printed:\n{report}"))
}
