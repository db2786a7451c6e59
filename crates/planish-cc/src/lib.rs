//! A stand-in for clang that has another optimiser work between clang's front end and its back end.
//!
//! Clang's own driver reads the command line, and tells which jobs it would run. Each job that compiles is split in
//! two around the [`Optimiser`], and all others run as they are. This crate knows neither the IR nor any pass's code.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod back_end;
mod build;
mod clang;
mod job;
mod request;
mod scratch;
mod shortcut;
mod split;

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use self::build::Build;
use self::clang::Clang;
pub use self::request::Request;

/// Which of clang's two drivers to be.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Language {
    /// `clang`.
    C,
    /// `clang++`.
    Cxx,
}

/// What works on the IR.
pub trait Optimiser {
    /// Whether an option given through `-mllvm` is for this optimiser, and not for clang's back end.
    fn takes_option(&self, option: &str) -> bool;

    /// Loads a plugin, or gives false if it is one for LLVM.
    fn load_plugin(&mut self, path: &Path) -> Result<bool>;

    /// Whether it has passes of the user's own, which clang cannot run in its place.
    fn has_own_passes(&self) -> bool;

    /// Optimises a file of bitcode. An `output` of `-` is standard output.
    fn optimise(&mut self, request: &Request, input: &Path, output: &Path) -> Result<()>;
}

/// Does what clang would with these arguments, and gives the exit status. It takes over the signals that end a process.
pub fn run(language: Language, arguments: Vec<OsString>, optimiser: &mut dyn Optimiser) -> Result<u8> {
    let clang = Clang::find(language)?;
    let words = arguments.iter().map(|word| word.to_str()).collect::<Option<Vec<_>>>();
    let Some(words) = words.filter(|_| std::env::temp_dir().to_str().is_some()) else {
        build::explain_hand_over("this command", "an argument or TMPDIR is not UTF-8", optimiser);
        return clang.run(&arguments);
    };
    let mut build = Build::new(&clang, optimiser)?;
    match shortcut::compile(&mut build, &words)? {
        Some(status) => Ok(status),
        None => build.run(&words),
    }
}
