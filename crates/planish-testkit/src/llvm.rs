//! Where LLVM's tools are, and the ways in which they are called.

use std::env;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{Outcome, Run};

/// The release of LLVM that planish is compared with.
pub const LLVM_RELEASE: u32 = 22;

/// A command for one of LLVM 22's tools, such as `opt`, `llvm-as` or `clang`.
pub fn llvm(tool: &str) -> Command {
    llvm_of(LLVM_RELEASE, tool)
}

/// A command for a tool of the given release of LLVM.
///
/// It is taken from the folder that `LLVM_<release>_BIN` names, or else from the `PATH` under Debian's name for it.
pub fn llvm_of(release: u32, tool: &str) -> Command {
    Command::new(match env::var_os(format!("LLVM_{release}_BIN")) {
        Some(folder) => Path::new(&folder).join(tool),
        None => format!("{tool}-{release}").into(),
    })
}

/// Fails unless LLVM accepts the module (text or bitcode), debug info included.
pub fn verify(module: impl AsRef<[u8]>) -> Result<()> {
    let verdict = llvm("opt").arg("-disable-output").input(module).outcome()?;
    let accepted = verdict.code == Some(0) && !verdict.stderr.contains("invalid debug info");
    ensure!(accepted, "LLVM rejects the module:\n{}", verdict.stderr.trim_end());
    Ok(())
}

/// The module (text or bitcode) as LLVM prints it, without its file name or the comments that depend on use order.
pub fn canonical(module: impl AsRef<[u8]>) -> Result<String> {
    let text = llvm("opt").arg("-S").input(module).run_text()?;
    let kept = text.lines().filter(|line| !line.starts_with(';') && !line.starts_with("source_filename"));
    Ok(kept.flat_map(|line| [line.split(" ; preds = ").next().unwrap_or(line).trim_end(), "\n"]).collect())
}

/// Text without its metadata nodes or their numbers: inlined copies of a loop share its node unless that has locations.
pub fn without_nodes(text: &str) -> String {
    let lines = text.split_inclusive('\n').filter(|line| !line.starts_with('!'));
    let pieces = lines.flat_map(|line| line.split_inclusive('!'));
    pieces.map(|piece| piece.trim_start_matches(|letter: char| letter.is_ascii_digit())).collect()
}

/// Runs the `main` of a module without optimising it. Gives `None` if it crashes or does not end.
pub fn interpret(module: impl AsRef<[u8]>) -> Result<Option<Outcome>> {
    interpret_within(10, module)
}

/// Like [`interpret`], with a limit on the seconds of processor time, which a busy machine does not use up.
pub fn interpret_within(seconds: u32, module: impl AsRef<[u8]>) -> Result<Option<Outcome>> {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("ulimit -t {seconds}; exec \"$0\" -O0")).arg(llvm("lli").get_program());
    // Symbolising the backtrace of a program that crashes would take longer than all the rest.
    let outcome = shell.env("LLVM_DISABLE_SYMBOLIZATION", "1").input(module).outcome()?;
    Ok(outcome.code.is_some().then_some(outcome))
}

/// A `clang` command that emits the IR which it would hand to its own `-O2` pipeline. Add `-S` for text.
pub fn emit_ir(source: &Path, module: &Path) -> Command {
    let mut clang = llvm("clang");
    clang.args(["-O2", "-w", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c"]).arg(source).arg("-o").arg(module);
    clang.args(source.extension().is_some_and(|extension| extension == "cpp").then_some("-std=gnu++20"));
    clang
}

/// The flags with which `rustc` emits, as one module, the IR which it would hand to its own `-O2` pipeline.
pub const EMIT_RUST_IR: [&str; 5] =
    ["-Copt-level=2", "-Cno-prepopulate-passes", "-Cpasses=name-anon-globals", "-Ccodegen-units=1", "-Cprefer-dynamic"];

/// An `llc` command that compiles a module to an object file, at an optimisation level such as `-O2`.
pub fn compile_to_object(level: &str, module: &Path, object: &Path) -> Command {
    let mut llc = llvm("llc");
    llc.args([level, "-relocation-model=pic", "-filetype=obj"]).arg(module).arg("-o").arg(object);
    llc
}

/// Links object files with the C and C++ libraries and, if `rust` is set, with Rust's standard library.
pub fn link(objects: &[impl AsRef<OsStr>], rust: bool, executable: &Path) -> Result<()> {
    let mut clang = llvm("clang++");
    clang.arg("-fuse-ld=lld").args(objects).arg("-o").arg(executable);
    if rust {
        let folder = PathBuf::from(Command::new("rustc").args(["--print", "target-libdir"]).run_text()?.trim());
        for entry in fs::read_dir(&folder)? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            let is = |prefix, suffix| name.starts_with(prefix) && name.ends_with(suffix);
            if is("libstd-", ".so") || is("libcompiler_builtins-", ".rlib") {
                clang.arg(folder.join(&name));
            }
        }
        clang.arg(format!("-Wl,-rpath,{}", folder.display()));
    }
    clang.run().map(drop)
}
