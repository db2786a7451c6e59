//! Compiles each program in `sources/`, optimises it, runs it, and compares it with its unoptimised self.
//!
//! A program is one C, C++ or Rust file, or a folder of C or C++ files. It prints its results and exits with 0.
//! Those in `special/` serve one check each.

mod coroutines;
mod debugger;
mod random_flow;
mod releases;
mod semantics;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};
use planish_testkit::{
    EMIT_RUST_IR, Run, canonical, compile_to_object, emit_ir, find, link, llvm, verify, without_nodes,
};
use tempfile::TempDir;

/// The programs take milliseconds: one that takes this long will never end.
const TIME_LIMIT: Duration = Duration::from_secs(60);

type Check = fn(&Path) -> Result<()>;

const CHECKS: [(&str, Check); 2] = [("at_every_level", at_every_level), ("with_debug_info", with_debug_info)];
const LINKED: (&str, Check) = ("linked", linked);

fn main() -> Result<ExitCode> {
    let mut trials = Vec::new();
    for path in find(&test_folder("sources"), "*")? {
        for (name, check) in CHECKS.into_iter().chain(path.is_dir().then_some(LINKED)) {
            let (name, path) = (format!("{}::{name}", path.file_name().unwrap_or_default().display()), path.clone());
            trials.push(trial(name, move || check(&path)));
        }
    }
    for path in find(&test_folder("semantics"), "*.ll")? {
        let name = format!("semantics::{}", path.file_stem().unwrap_or_default().display());
        trials.push(trial(name, move || semantics::are_kept(&path)));
    }
    trials.extend(releases::trials());
    trials.push(trial("coroutines.cpp::from_clang_O0".to_owned(), coroutines::run_unoptimised));
    trials.extend(
        (1..=3).map(|seed| trial(format!("random_flow::{seed}"), move || random_flow::computes_the_same(seed))),
    );
    trials.push(trial("frames.c::in_the_debugger".to_owned(), debugger::sees_through_inlined_frames));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn test_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(name)
}

fn trial(name: String, check: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, move || Ok(check().map_err(|error| format!("{error:#}"))?))
}

/// All modules as one, with their debug info.
fn linked(path: &Path) -> Result<()> {
    let (program, mut linker) = (Program::compile(path, true)?, Command::new(env!("CARGO_BIN_EXE_planish")));
    linker.arg("link");
    for (index, module) in program.modules.iter().enumerate() {
        let input = program.scratch.path().join(format!("{index}.bc"));
        fs::write(&input, module)?;
        linker.arg(input);
    }
    program.behaves_like(&[optimise(&linker.run()?, &["-O2"])?])
}

/// From text to text. Levels that give the same modules are run only once.
fn at_every_level(path: &Path) -> Result<()> {
    let program = Program::compile(path, false)?;
    let texts =
        program.modules.iter().map(|module| llvm("llvm-dis").input(module).run()).collect::<Result<Vec<_>>>()?;
    let mut checked = Vec::new();
    for level in ["-O2", "-O0", "-O1", "-O3", "-Os", "-Oz"] {
        let optimised = texts.iter().map(|text| optimise(text, &[level, "-S"])).collect::<Result<Vec<_>>>()?;
        if !checked.contains(&optimised) {
            program.behaves_like(&optimised).context(level)?;
            checked.push(optimised);
        }
    }
    Ok(())
}

/// From bitcode to bitcode. The debug info must make no difference to the code.
fn with_debug_info(path: &Path) -> Result<()> {
    let program = Program::compile(path, true)?;
    let optimised = program.modules.iter().map(|module| optimise(module, &["-O2"])).collect::<Result<Vec<_>>>()?;
    program.behaves_like(&optimised)?;
    for (module, optimised) in program.modules.iter().zip(&optimised) {
        let stripped_first = code_of(&planish(module, &["-O2", "-strip-debug"])?)?;
        let stripped_last = code_of(optimised)?;
        let difference = stripped_first.lines().zip(stripped_last.lines()).find(|(first, last)| first != last);
        ensure!(stripped_first == stripped_last, "debug info changes the code: {difference:#?}");
    }
    Ok(())
}

fn code_of(module: &[u8]) -> Result<String> {
    Ok(without_nodes(&canonical(planish(module, &["-strip-debug", "-discard-value-names"])?)?))
}

fn planish(module: &[u8], flags: &[&str]) -> Result<Vec<u8>> {
    Command::new(env!("CARGO_BIN_EXE_planish")).arg("opt").args(flags).input(module).run()
}

/// The optimised module, which LLVM accepts and which is the same bytes at any thread count, under chaos.
fn optimise(module: &[u8], flags: &[&str]) -> Result<Vec<u8>> {
    let optimised = planish(module, &[flags, &["--threads=1"]].concat())?;
    // One level stands for all: they share their passes.
    for threads in if flags.contains(&"-O2") { &[1, 2, 16][..] } else { &[2] } {
        let (chaos, threads) = (format!("--chaos={threads}"), format!("--threads={threads}"));
        let flags = [flags, &[&chaos, &threads]].concat();
        ensure!(planish(module, &flags)? == optimised, "{flags:?} gives other bytes");
    }
    verify(&optimised)?;
    Ok(optimised)
}

/// The unoptimised bitcode of a program, and what it prints.
struct Program {
    modules: Vec<Vec<u8>>,
    printed: String,
    is_rust: bool,
    scratch: TempDir,
}

impl Program {
    fn compile(path: &Path, debug: bool) -> Result<Program> {
        let is_rust = path.extension().is_some_and(|extension| extension == "rs");
        let mut program =
            Program { modules: Vec::new(), printed: String::new(), is_rust, scratch: tempfile::tempdir()? };
        let module = program.scratch.path().join("module.bc");
        for source in if path.is_dir() { find(path, "*")? } else { vec![path.to_owned()] } {
            let mut compiler = if is_rust { emit_rust_ir(&source, &module) } else { emit_ir(&source, &module) };
            compiler.args(debug.then_some("-g")).run()?;
            program.modules.push(fs::read(&module)?);
        }
        // Some functions exist nowhere but in the callers that must inline them, which is all that `-O0` does.
        let inline = |module| llvm("opt").arg("-O0").input(module).run();
        let unoptimised = program.modules.iter().map(inline).collect::<Result<Vec<_>>>()?;
        program.printed = program.run(&unoptimised, "-O0").context("unoptimised")?;
        ensure!(!program.printed.is_empty(), "the program prints nothing");
        Ok(program)
    }

    fn behaves_like(&self, optimised: &[Vec<u8>]) -> Result<()> {
        let printed = self.run(optimised, "-O2")?;
        let difference = self.printed.lines().zip(printed.lines()).find(|(expected, actual)| expected != actual);
        ensure!(printed == self.printed, "miscompiled: expected and actual output first differ in {difference:#?}");
        Ok(())
    }

    /// What the modules print once `llc` has compiled them at `level`.
    fn run(&self, modules: &[Vec<u8>], level: &str) -> Result<String> {
        let objects: Vec<PathBuf> =
            (0..modules.len()).map(|index| self.scratch.path().join(format!("{index}.o"))).collect();
        for (module, object) in modules.iter().zip(&objects) {
            compile_to_object(level, Path::new("-"), object).input(module).run()?;
        }
        let executable = self.scratch.path().join("program");
        link(&objects, self.is_rust, &executable)?;
        let outcome = Command::new(&executable).outcome_within(TIME_LIMIT)?.context("the program does not end")?;
        let printed = String::from_utf8_lossy(&outcome.stdout).into_owned();
        ensure!(
            outcome.code == Some(0),
            "the program ends with {:?} after:\n{printed}{}",
            outcome.code,
            outcome.stderr
        );
        Ok(printed)
    }
}

fn emit_rust_ir(source: &Path, module: &Path) -> Command {
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "--emit=llvm-bc"]).args(EMIT_RUST_IR).arg(source).arg("-o").arg(module);
    rustc
}
