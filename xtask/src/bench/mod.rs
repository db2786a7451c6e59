//! `cargo xtask bench`: planish beside LLVM 22, on the programs of `bench/corpus.toml`.

mod chart;
mod checks;
mod compiler;
pub mod corpus;
mod features;
mod library;
mod measure;
mod sanitiser;
mod scale;
mod table;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use planish_testkit::{LLVM_RELEASE, Run, find, llvm};
use tempfile::TempDir;

use self::checks::{Check, Contest};
pub use self::library::{Amass, BuildIr};
pub use self::measure::best_of;
pub use self::table::Table;
use crate::setup;
use crate::workspace::{self, Subject};

/// The README shows it, and each measurement of its figures redraws it.
const CHART: &str = "docs/speed.svg";

/// The command line of `cargo xtask bench`.
#[derive(clap::Args)]
pub struct Options {
    /// Programs of bench/corpus.toml [default: all]
    programs: Vec<String>,
    /// What to measure [default: all]
    #[arg(long, value_delimiter = ',')]
    check: Vec<Check>,
    /// The optimisation level
    #[arg(long, default_value = "2", value_parser = ["0", "1", "2", "3", "s", "z"])]
    level: String,
    /// The format of input and output
    #[arg(long, default_value = "bc", value_parser = ["bc", "ll"])]
    format: String,
    /// Build the programs with debug info
    #[arg(long)]
    debug: bool,
    /// How often to repeat each measurement, of which the best counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Measure only `planish cc`, which otherwise comes last unless programs or checks are named
    #[arg(long, conflicts_with_all = ["programs", "check"])]
    cc: bool,
    /// Measure each feature instead, or those whose names contain these words
    #[arg(long, value_name = "WORD", num_args = 0.., conflicts_with_all = ["programs", "check", "cc"])]
    features: Option<Vec<String>>,
    /// Measure modules of a million and of ten million instructions instead
    #[arg(long, conflicts_with_all = ["programs", "check", "cc", "features"])]
    scale: bool,
    /// Measure the programs under AddressSanitizer instead
    #[arg(long, conflicts_with_all = ["check", "cc", "features", "scale"])]
    asan: bool,
    #[command(flatten)]
    subject: Subject,
}

impl Options {
    /// Whether the programs and their form are those of the README's figures.
    fn is_headline(&self) -> bool {
        self.programs.is_empty() && self.level == "2" && self.format == "bc" && !self.debug
    }
}

/// What every measurement needs.
struct Rivals {
    planish: PathBuf,
    fastest_llvm: PathBuf,
    rounds: usize,
    scratch: TempDir,
}

/// Prints a Markdown table for each check.
pub fn run(options: &Options) -> Result<()> {
    setup::provide(&[setup::LLVM, setup::BENCHMARK])?;
    fs::create_dir_all(cache())?;
    let rivals = Rivals {
        planish: options.subject.binary("release")?,
        fastest_llvm: on_fastest_llvm("llvm_opt")?,
        rounds: options.rounds.into(),
        scratch: tempfile::tempdir()?,
    };
    match &options.features {
        Some(filters) => features::compare(&rivals, filters),
        None if options.scale => scale::compare(&rivals),
        None if options.asan => sanitiser::compare(&rivals, corpus::select(&options.programs)?.iter()),
        None => compare_programs(&rivals, options),
    }
}

fn compare_programs(rivals: &Rivals, options: &Options) -> Result<()> {
    let programs = corpus::select(&options.programs)?;
    let checks = if options.check.is_empty() { Check::value_variants() } else { &options.check };

    let mut failures = 0;
    for &check in checks.iter().filter(|_| !options.cc) {
        let mut table = Table::start(&format!("{check:?}, on .{} files", options.format), check.columns());
        for (name, program) in &programs {
            let contest = Contest {
                rivals,
                level: format!("-O{}", options.level),
                modules: program.modules(name, options.debug, &options.format)?,
                is_rust: program.is_rust(),
                scratch: tempfile::tempdir()?,
            };
            match contest.run(check) {
                Ok(figures) => table.add(name, figures),
                Err(error) => {
                    eprintln!("{name} failed: {error:#}");
                    failures += 1;
                }
            }
        }
        if matches!(check, Check::Speed) && options.is_headline() && failures == 0 {
            fs::write(workspace::root().join(CHART), chart::draw(&table.select(checks::SPEED_RATIOS)))?;
        }
        table.finish();
    }
    if options.programs.is_empty() && options.check.is_empty() {
        let mut table = Table::start("planish cc, from source to object file", compiler::COLUMNS);
        for (name, figures) in compiler::figures(&rivals.planish, &format!("-O{}", options.level), rivals.rounds)? {
            table.add(name, figures);
        }
    }
    ensure!(failures == 0, "{failures} of the measurements failed");
    Ok(())
}

/// Where the benchmark keeps what it builds.
fn cache() -> PathBuf {
    workspace::target().join("bench")
}

/// This program, built to be timed.
fn optimised_xtask() -> Result<PathBuf> {
    Ok(workspace::build(&["-p", "xtask"], "release")?.join("xtask"))
}

/// Builds a C program of `bench/` on the profile-optimised LLVM inside rustc if that is the right release, and on the
/// installed one if not.
fn on_fastest_llvm(name: &str) -> Result<PathBuf> {
    let folder_of = |command: &mut Command| command.run_text().map(|text| PathBuf::from(text.trim()));
    let pattern = format!("libLLVM.so.{LLVM_RELEASE}*");
    let mut library =
        find(&folder_of(Command::new("rustc").args(["--print", "sysroot"]))?.join("lib"), &pattern)?.pop();
    if library.is_none() {
        eprintln!("This rustc has no LLVM {LLVM_RELEASE}, so the rival is the installed one, which is slower.");
        library = find(&folder_of(llvm("llvm-config").arg("--libdir"))?, &pattern)?.pop();
    }
    let (library, program) = (library.context("cannot find libLLVM")?, cache().join(name));
    llvm("clang")
        .args(["-O2", "-I", &setup::llvm_headers()?])
        .args([&workspace::root().join(format!("bench/{name}.c")), &library])
        .arg(format!("-Wl,-rpath,{}", library.with_file_name("").display()))
        .arg("-o")
        .arg(&program)
        .run()
        .with_context(|| format!("cannot build {name}"))?;
    Ok(program)
}
