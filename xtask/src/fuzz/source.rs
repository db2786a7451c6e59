//! Where random programs come from.

use std::fmt;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use planish_testkit::{LLVM_RELEASE, Run, emit_ir, llvm};
use tempfile::NamedTempFile;

use super::case::Case;
use super::judge::Fault;
use super::{cpp, ir};

/// With packed structs, Csmith makes misaligned pointers.
const CSMITH_FLAGS: [&str; 4] = ["--no-argc", "--no-packed-struct", "--max-funcs", "6"];

/// A maker of random programs.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Source {
    /// Our own IR: loops, reductions, isomorphic code, flags, calls and exceptions, for several targets
    Ir,
    /// The same for NVPTX, without exceptions: these also go through `planish llc` and the PTX interpreter
    Gpu,
    /// Our own C++, with structs, bit-fields, vectors, destructors and type-based aliasing
    Cpp,
    /// Csmith's C programs
    Csmith,
    /// llvm-stress modules, which cannot be run: for crashes and invalid output only
    Stress,
}

impl Source {
    /// The text of the program for a seed.
    pub fn program(self, seed: u64) -> Result<String> {
        match self {
            Source::Ir | Source::Gpu => ir::program(seed, self == Source::Gpu),
            Source::Cpp => Ok(cpp::PRELUDE.to_owned() + &cpp::program(seed)),
            Source::Csmith => {
                // Csmith leaves a file in the folder where it runs.
                let scratch = tempfile::tempdir()?;
                let mut csmith = Command::new("csmith");
                csmith.args(["--seed", &seed.to_string()]).args(CSMITH_FLAGS).current_dir(&scratch);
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
            Source::Cpp => "-xc++",
            Source::Csmith => "-xc",
            Source::Ir | Source::Gpu | Source::Stress => return Ok(program.to_owned()),
        };
        // The language must be named before the input.
        let template = emit_ir(Path::new("-"), Path::new("-"));
        llvm("clang").args([language, "-S"]).args(template.get_args()).input(program).run_text()
    }

    /// The case for a seed, unless its program runs too long or has undefined behaviour.
    ///
    /// Csmith's programs cost more to make than to judge, so they are kept in `folder`. An empty file stands for none.
    pub fn case(self, seed: u64, folder: &Path) -> Result<Option<Case>> {
        let make = || Case::new(self.compile(&self.program(seed)?)?, self != Source::Stress);
        if self != Source::Csmith {
            return make();
        }
        let mut recipe = DefaultHasher::new();
        (CSMITH_FLAGS, LLVM_RELEASE).hash(&mut recipe);
        let folder = folder.join(format!("csmith-cache-{:x}", recipe.finish()));
        let path = folder.join(format!("{seed}.ll"));
        if let Ok(module) = fs::read_to_string(&path) {
            return if module.is_empty() { Ok(None) } else { Case::new(module, true) };
        }
        let case = make()?;
        fs::create_dir_all(&folder)?;
        let mut file = NamedTempFile::new_in(&folder)?;
        file.write_all(case.as_ref().map_or("", |case| &case.module).as_bytes())?;
        file.persist(path)?;
        Ok(case)
    }

    /// The dearer faults to look for with one seed.
    pub fn sampled_faults(self, seed: u64) -> impl Iterator<Item = Fault> {
        let periods = match self {
            Source::Ir => [4, 32, 16, 64],
            Source::Gpu => [4, 32, 1, 64],
            _ => [1, 8, 4, 8],
        };
        let compiled = if self == Source::Gpu { Fault::WrongPtx } else { Fault::NativeMiscompile };
        let faults = [Fault::Nondeterminism, Fault::DebugInfo, compiled, Fault::FalsePromise];
        faults.into_iter().zip(periods).filter(move |&(_, period)| seed.is_multiple_of(period)).map(|(fault, _)| fault)
    }

    /// The extension for a file that holds one of this source's programs.
    pub fn extension(self) -> &'static str {
        match self {
            Source::Cpp => "cpp",
            Source::Csmith => "c",
            Source::Ir | Source::Gpu | Source::Stress => "ll",
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&super::flag_name(self))
    }
}
