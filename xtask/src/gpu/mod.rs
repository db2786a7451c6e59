//! `cargo xtask gpu`: the kernels of `planish-gpukit`, compiled by planish and by LLVM 22.

mod code;
mod compile_time;
mod driver;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;
use planish_gpukit::{ARCHITECTURE, Program, SOURCES, Size, Source, link_with_llvm};
use planish_testkit::{Run, llvm};

use self::driver::Gpu;
use crate::bench::Table;
use crate::setup;
use crate::workspace::{self, Subject};

/// A heading as wide as the longest name.
const KERNEL: &str = "kernel             ";

/// The command line of `cargo xtask gpu`.
#[derive(clap::Args)]
pub struct Options {
    /// What to measure [default: all, but `run` only if there is a GPU]
    #[arg(long, value_delimiter = ',')]
    check: Vec<Check>,
    /// How often to repeat each timing, of which the best counts
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    #[command(flatten)]
    subject: Subject,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Check {
    /// The size and the registers of the machine code
    Code,
    /// The time that `opt` and `llc` take together
    Compile,
    /// The kernels' results and run times on a GPU
    Run,
}

/// Prints a Markdown table for each check.
pub fn run(options: &Options) -> Result<()> {
    setup::provide(&[setup::LLVM])?;
    setup::provide_cuda()?;
    let contest = Contest { planish: options.subject.binary("release")?, folder: workspace::target().join("gpu") };
    fs::create_dir_all(&contest.folder)?;
    let is_wanted = |check| options.check.is_empty() || options.check.contains(&check);
    if is_wanted(Check::Code) {
        contest.compare_code()?;
    }
    if is_wanted(Check::Compile) {
        compile_time::compare(&contest, options.rounds.into())?;
    }
    match is_wanted(Check::Run).then(Gpu::open) {
        Some(Err(error)) if options.check.is_empty() => println!("\nThe kernels were not run on a GPU: {error:#}"),
        Some(gpu) => contest.compare_runs(&gpu?, options.rounds.into())?,
        None => {}
    }
    Ok(())
}

struct Contest {
    planish: PathBuf,
    /// Where both sides' IR, PTX and machine code are left.
    folder: PathBuf,
}

/// One side's way from unoptimised bitcode to PTX.
struct Compilation {
    commands: Vec<Command>,
    ptx: PathBuf,
}

impl Contest {
    /// Ours, and then LLVM's.
    fn compilations(&self, architecture: &str, module: &Path) -> [Compilation; 2] {
        let planish = |tool: &str| {
            let mut planish = Command::new(&self.planish);
            planish.arg(tool);
            planish
        };
        [("planish", planish("opt"), planish("llc")), ("llvm", llvm("opt"), llvm("llc"))].map(
            |(side, mut opt, mut llc)| {
                let [optimised, ptx] =
                    ["bc", "ptx"].map(|extension| module.with_extension(format!("{side}.{extension}")));
                opt.arg("-O2").arg(module).arg("-o").arg(&optimised);
                llc.args(["-O2", &format!("-mcpu={architecture}")]).arg(optimised).arg("-o").arg(&ptx);
                Compilation { commands: vec![opt, llc], ptx }
            },
        )
    }

    /// Both sides' PTX files. Both start from the same module, with libdevice linked in.
    fn compile(&self, architecture: &str, source: &Source) -> Result<[PathBuf; 2]> {
        let module = source.emit_ir(architecture, &self.folder)?;
        fs::write(&module, link_with_llvm(&module)?)?;
        let mut compilations = self.compilations(architecture, &module);
        compilations.iter_mut().flat_map(|side| &mut side.commands).try_for_each(|command| command.run().map(drop))?;
        Ok(compilations.map(|side| side.ptx))
    }

    fn compare_code(&self) -> Result<()> {
        let title = format!("Ours over LLVM's: after ptxas -arch={ARCHITECTURE}, and in the interpreter");
        let mut table = Table::with_rows_of(KERNEL, &title, &["code size", "registers", "PTX instructions run"]);
        for source in &SOURCES {
            let [ours, theirs] = self.compile(ARCHITECTURE, source)?;
            let codes = [code::assemble(&ours)?, code::assemble(&theirs)?];
            let programs = [Program::parse(&fs::read_to_string(ours)?)?, Program::parse(&fs::read_to_string(theirs)?)?];
            for case in source.cases(Size::Small) {
                let figures = |side: usize| -> Result<[u64; 3]> {
                    let code = codes[side].of(&case.launch.kernel)?;
                    Ok([code.bytes, code.registers, case.interpret(&programs[side])?])
                };
                let ratios = figures(0)?.into_iter().zip(figures(1)?).map(|(ours, theirs)| ours as f64 / theirs as f64);
                table.add(&case.launch.kernel, ratios.collect());
            }
        }
        table.finish();
        Ok(())
    }

    fn compare_runs(&self, gpu: &Gpu, rounds: usize) -> Result<()> {
        // A newer GPU compiles the PTX for itself.
        let architecture =
            if gpu.capability >= 90 { ARCHITECTURE.to_owned() } else { format!("sm_{}", gpu.capability) };
        let columns = &["our microseconds", "LLVM's microseconds", "run time"];
        let mut table = Table::with_rows_of(KERNEL, &format!("On one {}", gpu.name), columns);
        for source in &SOURCES {
            let [ours, theirs] = self.compile(&architecture, source)?;
            let modules = [gpu.load(&fs::read_to_string(ours)?)?, gpu.load(&fs::read_to_string(theirs)?)?];
            for case in source.cases(Size::Large) {
                let mut best = [f64::INFINITY; 2];
                for side in [0, 1].repeat(rounds) {
                    let (buffers, microseconds) = gpu.run(&modules[side], &case.launch)?;
                    case.check(&buffers).map_err(|error| error.context(["planish's code", "LLVM's code"][side]))?;
                    best[side] = best[side].min(microseconds);
                }
                table.add(&case.launch.kernel, vec![best[0], best[1], best[0] / best[1]]);
            }
        }
        table.finish();
        Ok(())
    }
}
