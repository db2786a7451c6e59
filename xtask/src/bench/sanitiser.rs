//! The C and C++ programs under AddressSanitizer, beside clang's builds of them.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use planish_testkit::{Run, llvm};

use super::corpus::Program;
use super::measure::cost_of;
use super::{Rivals, Table, best_of};

const COLUMNS: &[&str] = &["clang's code s", "run time ratio", "compiles faster"];

pub fn compare<'a>(rivals: &Rivals, programs: impl Iterator<Item = (&'a String, &'a Program)>) -> Result<()> {
    let mut table = Table::start("-O2 -fsanitize=address", COLUMNS);
    for (name, program) in programs.filter(|(_, program)| !program.is_rust()) {
        let units = program.units(&rivals.scratch.path().join(name))?;
        let build = |side: &str, compiler: &dyn Fn() -> Command| -> Result<(PathBuf, f64)> {
            let executable = rivals.scratch.path().join(side);
            let objects =
                Vec::from_iter((0..units.sources.len()).map(|it| executable.with_extension(format!("{it}.o"))));
            let compile = |(source, object)| {
                let mut command = compiler();
                command
                    .args(["-O2", "-w", "-fsanitize=address", "-c"])
                    .args(&units.flags)
                    .arg(source)
                    .arg("-o")
                    .arg(object);
                command
            };
            let seconds = cost_of(&mut Vec::from_iter(units.sources.iter().zip(&objects).map(compile)))?.cpu;
            llvm("clang++")
                .args(["-fsanitize=address", "-fuse-ld=lld"])
                .args(&objects)
                .arg("-o")
                .arg(&executable)
                .run()?;
            Ok((executable, seconds))
        };
        let (theirs, their_seconds) = build("clang", &|| llvm("clang"))?;
        let (ours, our_seconds) = build("planish", &|| super::compiler::planish_cc(&rivals.planish))?;
        let [mut theirs, mut ours] = [theirs, ours].map(|executable| {
            let mut command = Command::new(executable);
            // The drivers leave it to the exit to free their data.
            command.env("ASAN_OPTIONS", "detect_leaks=0");
            command
        });
        ensure!(ours.run()? == theirs.run()?, "{name} is miscompiled: it prints something else");
        let [their_run, our_run] = best_of(rivals.rounds, [vec![theirs], vec![ours]])?;
        table.add(name, vec![their_run.cpu, our_run.cpu / their_run.cpu, their_seconds / our_seconds]);
    }
    table.finish();
    Ok(())
}
