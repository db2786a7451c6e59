//! Where random programs come from.

use std::fmt;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use planish_testkit::{Run, emit_ir, llvm};

use super::generator;

/// A maker of random programs.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Source {
    /// Our own C++ programs, with loops over arrays, vectors, structs, switches and exceptions
    Generator,
    /// Csmith's C programs
    Csmith,
    /// llvm-stress modules, which cannot be run: for crashes and invalid output only
    Stress,
}

impl Source {
    /// The text of the program for a seed.
    pub fn program(self, seed: u64) -> Result<String> {
        match self {
            Source::Generator => Ok(generator::PRELUDE.to_owned() + &generator::program(seed)),
            Source::Csmith => {
                // Csmith leaves a file in the folder where it runs.
                let scratch = tempfile::tempdir()?;
                let mut csmith = Command::new("csmith");
                csmith.args(["--seed", &seed.to_string(), "--no-argc", "--max-funcs", "6"]).current_dir(&scratch);
                Ok(csmith.run_text()?.replace("\"csmith.h\"", "<csmith/csmith.h>"))
            }
            Source::Stress => llvm("llvm-stress")
                .args([format!("-seed={}", seed as u32), format!("-size={}", 20 + seed % 300)])
                .run_text(),
        }
    }

    /// The unoptimised IR of one of this source's programs, as text.
    pub fn compile(self, program: &str) -> Result<String> {
        let language = match self {
            Source::Generator => "-xc++",
            Source::Csmith => "-xc",
            Source::Stress => return Ok(program.to_owned()),
        };
        // The language must be named before the input.
        let template = emit_ir(Path::new("-"), Path::new("-"));
        llvm("clang").args([language, "-S"]).args(template.get_args()).input(program).run_text()
    }

    /// The extension for a file that holds one of this source's programs.
    pub fn extension(self) -> &'static str {
        match self {
            Source::Generator => "cpp",
            Source::Csmith => "c",
            Source::Stress => "ll",
        }
    }

    /// Whether the programs have a `main` and no undefined behaviour.
    pub fn is_runnable(self) -> bool {
        self != Source::Stress
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&super::flag_name(self))
    }
}
