//! `cargo xtask dist`: a profile-guided build, in an archive with its completions and man pages.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use planish_gpukit::{ARCHITECTURE, SOURCES};
use planish_testkit::{Run, libdevice, llvm_of};

use crate::bench::corpus;
use crate::setup::{self, Probe};
use crate::workspace::{self, cargo, root, run_visibly};

/// A program of each language is also trained on as text and with debug info.
const WITH_EVERY_FORM: [&str; 3] = ["lua", "stl", "serde"];

/// Each shell, and where it looks under a prefix such as `/usr/local`.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/planish"),
    ("zsh", "share/zsh/site-functions/_planish"),
    ("fish", "share/fish/vendor_completions.d/planish.fish"),
];

const DOCUMENTS: [&str; 7] =
    ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE-MIT", "LICENSE-APACHE", "docs", "examples"];

/// Leaves the archive, and the folder that it holds, in `target/dist`.
pub fn run() -> Result<()> {
    let compiler = Command::new("rustc").arg("-vV").run_text()?;
    let field = |name| compiler.lines().find_map(|line| line.strip_prefix(name)).context("cannot read `rustc -vV`");
    // Raw profiles can be read only by the release of LLVM that wrote them.
    let release = field("LLVM version: ")?.split('.').next().unwrap_or_default().parse()?;
    let profile_tool = (Probe::Llvm(release, "llvm-profdata"), &*format!("llvm-{release}").leak());
    setup::provide(&[setup::LLVM, setup::BENCHMARK, &[profile_tool]])?;
    setup::provide_cuda()?;

    let (host, folder, scratch) = (field("host: ")?, workspace::target().join("dist"), tempfile::tempdir()?);
    let (counts, profile) = (scratch.path().join("counts"), folder.join("planish.profdata"));
    let instrumented = build(host, &folder.join("instrumented"), "-Cprofile-generate")?;
    Training { planish: &instrumented, counts: &counts, scratch: scratch.path() }.run()?;
    llvm_of(release, "llvm-profdata").arg("merge").arg(&counts).arg("-o").arg(&profile).run()?;
    let planish = build(host, &folder.join("optimised"), &format!("-Cprofile-use={}", profile.display()))?;

    println!("{}", pack(&planish, host, &folder)?.display());
    Ok(())
}

fn build(host: &str, target: &Path, flag: &str) -> Result<PathBuf> {
    let mut build = cargo();
    // Naming the target keeps the flag away from build scripts.
    build.args(["build", "--locked", "--release", "--bin", "planish", "--target", host, "--target-dir"]).arg(target);
    run_visibly(build.env("CARGO_ENCODED_RUSTFLAGS", flag).env("CARGO_PROFILE_RELEASE_STRIP", "symbols"))?;
    Ok(target.join(host).join("release/planish"))
}

/// The runs that make the profile. What they do not reach is compiled for size, so they cover every command.
struct Training<'a> {
    planish: &'a Path,
    counts: &'a Path,
    scratch: &'a Path,
}

impl Training<'_> {
    fn run(&self) -> Result<()> {
        for (name, program) in corpus::select(&[])? {
            eprintln!("Training on {name}");
            let modules = program.modules(&name, false, "bc")?;
            self.on_each(&modules, &["opt", "-O2"])?;
            if WITH_EVERY_FORM.contains(&name.as_str()) {
                self.command(&["link"]).args(&modules).run()?;
                self.on_each(&modules, &["opt", "-passes=default<O3>,sancov-module,asan"])?;
                self.on_each(&program.modules(&name, true, "bc")?, &["opt", "-O2"])?;
                self.on_each(&program.modules(&name, true, "ll")?, &["opt", "-S"])?;
                self.on_each(&program.modules(&name, false, "ll")?, &["opt", "-O2", "-S"])?;
            }
        }
        for source in &SOURCES {
            let module = source.emit_ir(ARCHITECTURE, self.scratch)?;
            self.command(&["opt", "-O2", "--libdevice"]).arg(libdevice()).arg(module).run()?;
            self.command(&["llc"]).arg(self.output()).run()?;
        }
        Ok(())
    }

    fn on_each(&self, modules: &[PathBuf], arguments: &[&str]) -> Result<()> {
        modules.iter().try_for_each(|module| self.command(arguments).arg(module).run().map(drop))
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut planish = Command::new(self.planish);
        // The counters are not atomic.
        planish.arg(arguments[0]).arg("--threads=1").arg("-o").arg(self.output()).args(&arguments[1..]);
        planish.env("LLVM_PROFILE_FILE", self.counts.join("%m.profraw"));
        planish
    }

    fn output(&self) -> PathBuf {
        self.scratch.join("output")
    }
}

/// Lays the files out as under a prefix, and gives the archive.
fn pack(planish: &Path, host: &str, folder: &Path) -> Result<PathBuf> {
    let name = format!("{}-{host}", Command::new(planish).arg("-V").run_text()?.trim().replace(' ', "-"));
    let prefix = folder.join(&name);
    if prefix.exists() {
        fs::remove_dir_all(&prefix)?;
    }
    let place = |path: &str| fs::create_dir_all(prefix.join(path).with_file_name("")).map(|()| prefix.join(path));

    fs::copy(planish, place("bin/planish")?)?;
    for link in ["bin/planish-cc", "bin/planish-c++"] {
        std::os::unix::fs::symlink("planish", place(link)?)?;
    }
    for (shell, path) in COMPLETIONS {
        fs::write(place(path)?, Command::new(planish).args(["completions", shell]).run()?)?;
    }
    Command::new(planish).arg("man").arg(prefix.join("share/man/man1")).run()?;
    let documents = prefix.join("share/doc/planish");
    fs::create_dir_all(&documents)?;
    Command::new("cp").arg("-R").args(DOCUMENTS).arg(documents).current_dir(root()).run()?;

    let archive = folder.join(format!("{name}.tar.gz"));
    Command::new("tar").arg("-czf").arg(&archive).arg(name).current_dir(folder).run()?;
    Ok(archive)
}
