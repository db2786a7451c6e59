//! `-O2` on one very large module, and how much of the run more cores could shorten.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use planish_testkit::Run;

use super::{Rivals, Table, best_of, corpus};

const COLUMNS: &[&str] = &[
    "µs for each",
    "bytes for each",
    "gain on 2 threads",
    "serial %",
    "longest chain %",
    "bound on 16",
    "bound on 64",
];

const SIZES: [usize; 2] = [1_000_000, 10_000_000];

pub fn compare(rivals: &Rivals) -> Result<()> {
    let folders = corpus::select(&[])?.into_iter().map(|(name, program)| program.folder(&name, false));
    let (folders, library) = (folders.collect::<Result<Vec<_>>>()?, super::optimised_xtask()?);
    let mut table = Table::with_rows_of("instructions", "-O2 on one module", COLUMNS);
    for size in SIZES {
        let module = rivals.scratch.path().join("whole.bc");
        let mut amass = Command::new(&library);
        let instructions = amass.args(["amass", &size.to_string()]).arg(&module).args(&folders).run_text()?;
        table.add(instructions.trim(), figures(rivals, &module, instructions.trim().parse()?)?);
    }
    Ok(())
}

fn figures(rivals: &Rivals, module: &Path, instructions: f64) -> Result<Vec<f64>> {
    let optimise = |threads: &str| {
        let mut command = Command::new(&rivals.planish);
        command.args(["opt", "-O2", threads]).arg(module).arg("-o").arg(module.with_extension("out"));
        command
    };
    let [one, two] = best_of(rivals.rounds, ["--threads=1", "--threads=2"].map(|it| vec![optimise(it)]))?;
    // For this long, one of the two threads had nothing to do.
    let serial = (2.0 * two.wall - two.cpu) / two.cpu;
    let report = optimise("--threads=1").arg("-time-passes").output()?.stderr;
    let chain = share_of_longest_chain(&String::from_utf8(report)?).context("cannot read what -time-passes printed")?;
    let bound = |cores: f64| 1.0 / (serial + chain.max((1.0 - serial) / cores));
    let (microseconds, bytes) = (one.cpu * 1e6, two.megabytes * f64::from(1 << 20));
    let costs = [microseconds / instructions, bytes / instructions, one.wall / two.wall];
    Ok([&costs[..], &[100.0 * serial, 100.0 * chain, bound(16.0), bound(64.0)]].concat())
}

fn share_of_longest_chain(report: &str) -> Option<f64> {
    let milliseconds =
        |label| report.lines().find(|line| line.contains(label))?.split_whitespace().next()?.parse::<f64>().ok();
    Some(milliseconds("in the longest chain")? / milliseconds("in all")?)
}
