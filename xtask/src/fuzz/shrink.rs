//! Narrows a failure down to a pass, a function and a small module.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use planish_testkit::{Run, llvm};

use super::case::Case;
use super::cpp::PRELUDE;
use super::judge::{Fault, Judge};
use super::pipeline;
use super::source::Source;

/// The passes of `llvm-reduce` that often leave a program runnable, the most fruitful first.
const RUNNABLE_REDUCTIONS: &str = "simplify-conditionals-true,simplify-conditionals-false,unreachable-basic-blocks,\
    instructions,simplify-cfg,functions,global-variables,operands-zero,operands-one,operands-skip,instruction-flags";

/// A failure that is being made smaller. Each step keeps `case` failing under `pipeline`.
pub struct Shrinker<'a> {
    pub judge: &'a Judge,
    pub fault: Fault,
    pub pipeline: String,
    pub case: Case,
    /// Where the files go.
    pub folder: &'a Path,
    /// The budget for shrinking the program, and again for shrinking its module.
    pub time: Duration,
}

impl Shrinker<'_> {
    /// Leaves the program, the module and the reduced module in the folder, and says where the fault lies.
    pub fn run(mut self, source: Source, mut program: String) -> Result<String> {
        let original_pipeline = self.pipeline.clone();
        if !self.time.is_zero() {
            self.pipeline = pipeline::expand(&self.judge.planish, &self.pipeline)?;
            if source == Source::Cpp {
                program = self.delete_statements(&program[PRELUDE.len()..])?;
            }
            // Each of these can give the other more to do.
            for _ in 0..2 {
                self.delete_passes()?;
                self.apply_innocent_passes()?;
            }
        }
        fs::write(self.folder.join("program").with_extension(source.extension()), program)?;
        let mut module = self.folder.join("module.ll");
        fs::write(&module, &self.case.module)?;

        let mut findings = format!("  found with: {original_pipeline}\n");
        if !self.time.is_zero() {
            findings += &format!("  functions: {}\n", self.guilty_functions()?.join(" "));
            module = self.reduce(module)?;
        }
        Ok(findings
            + &format!("  replay: planish opt -S -verify-each -passes='{}' {}\n", self.pipeline, module.display()))
    }

    /// Moves on to this module and pipeline if they still fail.
    fn adopt(&mut self, module: String, pipeline: &str) -> Result<bool> {
        let Some(case) = Case::new(module, self.fault.needs_a_run())? else { return Ok(false) };
        let fails = self.judge.shows(&case, pipeline, self.fault)?;
        if fails {
            (self.case, self.pipeline) = (case, pipeline.to_owned());
        }
        Ok(fails)
    }

    /// Deletes what it can from one of our own C++ programs.
    fn delete_statements(&mut self, body: &str) -> Result<String> {
        let (start, pipeline) = (Instant::now(), self.pipeline.clone());
        let mut lines: Vec<&str> = body.lines().collect();
        let text_of = |lines: &[&str]| format!("{PRELUDE}{}\n", lines.join("\n"));
        // Large pieces first, and each from the end, so that uses go before their declarations.
        for indent in [2, 0, 2, 4, 6, 8, 10, 2, 0] {
            for first in (0..lines.len()).rev() {
                let Some(end) = statement_end(&lines, first, indent).filter(|_| start.elapsed() < self.time) else {
                    continue;
                };
                let fewer = [&lines[..first], &lines[end..]].concat();
                if let Ok(module) = Source::Cpp.compile(&text_of(&fewer))
                    && self.adopt(module, &pipeline)?
                {
                    lines = fewer;
                }
            }
        }
        Ok(text_of(&lines))
    }

    fn delete_passes(&mut self) -> Result<()> {
        // A deletion renumbers only the candidates after it, so those that were refused are not tried again.
        let mut refused = 0;
        while let Some(shorter) = pipeline::shortenings(&self.pipeline).into_iter().nth(refused) {
            // A pipeline that planish refuses would pass for a crash.
            let is_valid = || self.fault != Fault::Crash || pipeline::expand(&self.judge.planish, &shorter).is_ok();
            match self.judge.shows(&self.case, &shorter, self.fault)? && is_valid() {
                true => self.pipeline = shorter,
                false => refused += 1,
            }
        }
        Ok(())
    }

    /// Runs passes from the front of the pipeline once and for all, for as long as the rest still fails afterwards.
    fn apply_innocent_passes(&mut self) -> Result<()> {
        loop {
            let steps = pipeline::steps(&self.pipeline);
            let [first, rest @ ..] = steps.as_slice() else { return Ok(()) };
            if rest.is_empty() || self.judge.shows(&self.case, first, self.fault)? {
                return Ok(());
            }
            let outcome = self.judge.optimise(&self.case.module, first)?.context("a pass hangs at times")?;
            if !self.adopt(String::from_utf8(outcome.stdout)?, &rest.join(","))? {
                return Ok(());
            }
        }
    }

    /// The functions that cannot be put out of the optimiser's reach without hiding the fault.
    fn guilty_functions(&mut self) -> Result<Vec<String>> {
        let name_in = |line: &str| Some(line.strip_prefix("define ")?.split_once('@')?.1.split_once('(')?.0.to_owned());
        let names: Vec<_> = self.case.module.lines().filter_map(name_in).collect();
        let mut guilty = Vec::new();
        let mut suspects = vec![names.as_slice()];
        while let Some(group) = suspects.pop() {
            let mut opt = llvm("opt");
            opt.args(["-S", "-passes=forceattrs"])
                .args(group.iter().flat_map(|name| shield(name)))
                .input(&self.case.module);
            if let Ok(module) = opt.run_text()
                && self.adopt(module, &self.pipeline.clone())?
            {
                continue;
            }
            match group {
                [] | [_] => guilty.extend_from_slice(group),
                _ => suspects.extend(group.chunks(group.len().div_ceil(2))),
            }
        }
        Ok(guilty)
    }

    /// Runs `llvm-reduce`, which saves each improvement as it goes, and returns the smallest module so far.
    fn reduce(&self, module: PathBuf) -> Result<PathBuf> {
        let reduced = self.folder.join("reduced.ll");
        let scratch = tempfile::tempdir()?;
        let test = ["still-fails", &self.fault.to_string(), &self.judge.planish.to_string_lossy(), &self.pipeline];
        let mut reduce = llvm("llvm-reduce");
        reduce.arg("--test").arg(std::env::current_exe()?).args(test.map(|argument| format!("--test-arg={argument}")));
        if self.fault.needs_a_run() {
            reduce.arg(format!("--delta-passes={RUNNABLE_REDUCTIONS}"));
        }
        reduce.arg(&module).arg("-o").arg(&reduced).env("TMPDIR", scratch.path()).outcome_within(self.time)?;
        Ok(if reduced.exists() { reduced } else { module })
    }
}

/// The flags with which LLVM's `forceattrs` puts a function out of the optimiser's reach.
fn shield(name: &str) -> impl Iterator<Item = String> {
    let removed = ["alwaysinline", "optsize"].map(|attribute| format!("-force-remove-attribute={name}:{attribute}"));
    removed.into_iter().chain(["noinline", "optnone"].map(|attribute| format!("-force-attribute={name}:{attribute}")))
}

/// Where the statement ends that starts on line `first`, if one with this indentation starts there.
fn statement_end(lines: &[&str], first: usize, indent: usize) -> Option<usize> {
    let indent_of = |line: &str| line.len() - line.trim_start().len();
    let line = lines.get(first).filter(|line| indent_of(line) == indent)?;
    match line.ends_with('{') {
        true => Some(first + 2 + lines[first + 1..].iter().position(|line| indent_of(line) <= indent)?),
        false => (line.matches('{').count() == line.matches('}').count()).then_some(first + 1),
    }
}

/// The command line of the test that `llvm-reduce` runs on each candidate.
#[derive(clap::Args)]
pub struct StillFails {
    fault: Fault,
    planish: PathBuf,
    pipeline: String,
    module: PathBuf,
}

impl StillFails {
    /// Succeeds if the module shows the fault, and has not gained undefined behaviour.
    pub fn run(self) -> Result<()> {
        let case = Case::new(fs::read_to_string(self.module)?, self.fault.needs_a_run())?.context("it does not run")?;
        ensure!(Judge { planish: self.planish }.shows(&case, &self.pipeline, self.fault)?, "it passes");
        ensure!(case.is_determinate()?, "it depends on undef");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_is_a_line_or_a_whole_block() {
        let lines = ["u64 f() {", "  if (a) {", "    a = 1;", "  }", "  Pair p = {1, 2};", "return a; }"];
        let ends = |indent| [0, 1, 2, 3, 4, 5].map(|first| statement_end(&lines, first, indent));
        assert_eq!(ends(0), [Some(6), None, None, None, None, None]);
        assert_eq!(ends(2), [None, Some(4), None, None, Some(5), None]);
    }
}
