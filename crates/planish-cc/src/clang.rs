//! Finding clang, and starting it.

use std::env;
use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::Language;

/// The releases that read what planish writes.
pub(crate) const RELEASES: RangeInclusive<u32> = 19..=22;

pub(crate) struct Clang {
    program: PathBuf,
    language: Language,
}

fn on_path(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(&file)).find(|path| path.is_file())
}

/// The release in a text such as `22.1.8`.
pub(crate) fn release_in(version: &str) -> Option<u32> {
    version.trim().split('.').next()?.parse().ok()
}

fn newest_on_path() -> Option<PathBuf> {
    let numbered = RELEASES.rev().find_map(|release| Some((release, on_path(&format!("clang-{release}"))?)));
    // Asking for a version takes as long as compiling a small file.
    let may_be_older = numbered.as_ref().is_none_or(|(release, _)| release < RELEASES.end());
    let plain = on_path("clang").filter(|_| may_be_older).and_then(|path| {
        let version = Command::new(&path).arg("-dumpversion").output().ok()?.stdout;
        Some((release_in(str::from_utf8(&version).ok()?).filter(|release| RELEASES.contains(release))?, path))
    });
    numbered.into_iter().chain(plain).max().map(|(_, path)| path)
}

impl Clang {
    pub fn find(language: Language) -> Result<Clang> {
        let named = env::var_os("PLANISH_CLANG").filter(|name| !name.is_empty()).map(PathBuf::from);
        let program = named.or_else(newest_on_path).with_context(|| {
            let (oldest, newest) = RELEASES.into_inner();
            format!("no clang {oldest} to {newest} is on the PATH: install one, or name it in PLANISH_CLANG")
        })?;
        Ok(Clang { program, language })
    }

    /// The program, with no arguments.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        // The name may lead to ccache, which would answer for clang without running its jobs.
        command.env("CCACHE_DISABLE", "1");
        command
    }

    pub fn driver(&self) -> Command {
        let mut command = self.command();
        command.args((self.language == Language::Cxx).then_some("--driver-mode=g++"));
        command
    }

    /// Leaves a whole command line to clang.
    pub fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<u8> {
        status_of(self.driver().args(arguments))
    }

    /// What the driver starts its messages with.
    pub fn name(&self) -> impl std::fmt::Display {
        self.program.file_name().unwrap_or_default().display()
    }
}

pub(crate) fn cannot_run(command: &Command) -> String {
    format!("cannot run '{}'", command.get_program().display())
}

/// Runs a command, and gives its exit status.
pub(crate) fn status_of(command: &mut Command) -> Result<u8> {
    code_of(command.status().with_context(|| cannot_run(command))?, command)
}

pub(crate) fn code_of(status: std::process::ExitStatus, command: &Command) -> Result<u8> {
    let code = status.code().with_context(|| format!("'{}' was ended by {status}", command.get_program().display()))?;
    Ok(u8::try_from(code).unwrap_or(1))
}
