//! What the chores need besides Rust, and installing it from Debian's and NVIDIA's packages.

use std::env;
use std::ffi::OsStr;
use std::fmt;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail};
use planish_testkit::{CUDA_PACKAGES, LLVM_RELEASE, Run, cuda_folder, libdevice, llvm, llvm_of, ptxas};

use crate::workspace::run_visibly;

/// Something that must be on the machine, and the Debian package that has it.
pub type Need = (Probe, &'static str);

/// What every chore needs.
pub const LLVM: &[Need] = &[
    (Probe::Llvm(LLVM_RELEASE, "opt"), "llvm-22"),
    (Probe::Llvm(LLVM_RELEASE, "clang"), "clang-22"),
    (Probe::Llvm(LLVM_RELEASE, "ld.lld"), "lld-22"),
    (Probe::Header("vector"), "g++"),
];

/// What the tests need besides [`LLVM`].
pub const TESTS: &[Need] = &[
    // Gives a program a terminal as its output.
    (Probe::Program("script"), "bsdutils"),
    // The older releases that planish reads, and the oldest that it writes.
    (Probe::Llvm(14, "clang"), "clang-14"),
    (Probe::Llvm(15, "clang"), "clang-15"),
    (Probe::Llvm(16, "clang"), "clang-16"),
    (Probe::Llvm(19, "clang"), "clang-19"),
    (Probe::Llvm(19, "opt"), "llvm-19"),
    (Probe::Program("gdb"), "gdb"),
    (Probe::Program("git"), "git"),
    // Build with `planish cc`.
    (Probe::Program("make"), "make"),
    (Probe::Program("ccache"), "ccache"),
    (Probe::Program("cmake"), "cmake"),
    // Shows the page of `--report`.
    (Probe::Program("chromium"), "chromium"),
    // The runtimes of the sanitizers and of libFuzzer.
    (Probe::Header("sanitizer/asan_interface.h"), "libclang-rt-22-dev"),
    // Proves the rewrite rules.
    (Probe::Program("z3"), "z3"),
];

/// What the benchmark needs besides [`LLVM`].
pub const BENCHMARK: &[Need] = &[
    (Probe::LlvmHeaders, "llvm-22-dev"),
    (Probe::Header("nlohmann/json.hpp"), "nlohmann-json3-dev"),
    (Probe::Header("sanitizer/asan_interface.h"), "libclang-rt-22-dev"),
    (Probe::Header("fmt/format.h"), "libfmt-dev"),
    (Probe::Header("eigen3/Eigen/Dense"), "libeigen3-dev"),
];

/// What the fuzzer needs besides [`LLVM`].
pub const FUZZER: &[Need] =
    &[(Probe::Program("csmith"), "csmith"), (Probe::Header("csmith/csmith.h"), "libcsmith-dev")];

/// A way to tell whether something is installed.
#[derive(Clone, Copy)]
pub enum Probe {
    /// A tool of a release of LLVM.
    Llvm(u32, &'static str),
    /// The headers of LLVM's C API.
    LlvmHeaders,
    /// A program on the `PATH`.
    Program(&'static str),
    /// A C or C++ header on the default search path.
    Header(&'static str),
    /// Python's package installer.
    Pip,
}

impl Probe {
    fn finds_it(self) -> bool {
        let path = env::var_os("PATH").unwrap_or_default();
        let is_on_path = |program: &OsStr| env::split_paths(&path).any(|folder| folder.join(program).is_file());
        match self {
            Probe::Llvm(release, tool) => is_on_path(llvm_of(release, tool).get_program()),
            Probe::Program(name) => is_on_path(name.as_ref()),
            Probe::Pip => pip().arg("--version").run().is_ok(),
            Probe::LlvmHeaders => llvm_headers().is_ok_and(|folder| Path::new(&folder).join("llvm-c/Core.h").exists()),
            Probe::Header(name) => {
                let source = format!("#if !__has_include(<{name}>)\n#error\n#endif\n");
                llvm("clang").args(["-xc++", "-E", "-"]).input(source).run().is_ok()
            }
        }
    }
}

impl fmt::Display for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Probe::Llvm(release, tool) => write!(f, "{tool}-{release} on the PATH, or {tool} in $LLVM_{release}_BIN"),
            Probe::LlvmHeaders => write!(f, "the headers of LLVM {LLVM_RELEASE}"),
            Probe::Program(name) => write!(f, "{name} on the PATH"),
            Probe::Header(name) => write!(f, "the header <{name}>"),
            Probe::Pip => write!(f, "python3 with pip"),
        }
    }
}

/// The folder that holds LLVM's headers.
pub fn llvm_headers() -> Result<String> {
    Ok(llvm("llvm-config").arg("--includedir").run_text()?.trim().to_owned())
}

/// Makes sure of everything in `groups`: on Debian by installing it, elsewhere by failing with a list of what is missing.
pub fn provide(groups: &[&[Need]]) -> Result<()> {
    let mut missing = groups.concat();
    missing.retain(|(probe, _)| !probe.finds_it());
    if !missing.is_empty() && Path::new("/etc/debian_version").exists() {
        if let Err(error) = install(missing.iter().map(|&(_, package)| package).collect()) {
            eprintln!("{error:#}");
        }
        missing.retain(|(probe, _)| !probe.finds_it());
    }
    if !missing.is_empty() {
        let lines = missing.iter().map(|(probe, package)| format!("\n  {probe} (Debian's package {package})"));
        bail!("these are needed and missing:{}", lines.collect::<String>());
    }
    Ok(())
}

/// Makes sure of NVIDIA's `ptxas` and libdevice, by installing its packages from PyPI into the user's cache.
pub fn provide_cuda() -> Result<()> {
    let is_installed = |architecture| Path::new(ptxas(architecture).get_program()).is_file();
    if libdevice().is_file() && ["sm_70", "sm_90"].into_iter().all(is_installed) {
        return Ok(());
    }
    provide(&[&[(Probe::Pip, "python3-pip")]])?;
    eprintln!("Installing {} into {}", CUDA_PACKAGES.join(" "), cuda_folder().display());
    let flags = ["--quiet", "--no-deps", "--only-binary=:all:", "--upgrade", "--target"];
    run_visibly(pip().arg("install").args(flags).arg(cuda_folder()).args(CUDA_PACKAGES))
}

fn pip() -> Command {
    let mut python = Command::new("python3");
    python.args(["-m", "pip"]);
    python
}

fn install(packages: Vec<&str>) -> Result<()> {
    eprintln!("Installing {}", packages.join(" "));
    let is_root = Command::new("id").arg("-u").run_text()?.trim() == "0";
    let apt_get = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet", "-oDPkg::Lock::Timeout=300"]);
        command
    };
    // An unrelated source that cannot be reached fails the update, though Debian's own lists were fetched.
    if let Err(error) = run_visibly(apt_get().arg("update")) {
        eprintln!("{error:#}");
    }
    run_visibly(apt_get().args(["install", "--yes", "--no-install-recommends"]).args(packages))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probes_tell_present_from_absent() {
        assert!(LLVM.iter().all(|(probe, _)| probe.finds_it()));
        for absent in [Probe::Llvm(LLVM_RELEASE, "absent"), Probe::Program("planish-absent"), Probe::Header("absent.h")]
        {
            assert!(!absent.finds_it(), "{absent}");
        }
    }
}
