//! The flags and steps that all commands share: loading modules, and storing the result.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use clap::builder::RangedU64ValueParser;
use planish_ir::{LocalNames, Module};
use planish_pass::{Chaos, Timings};

use super::output::Output;
use super::say;
use crate::{Dialect, Format, Source, WriteOptions, threads};

/// Leaves room for a suffix that makes any name of any function unique.
const SHORTEST_NAME_LIMIT: u64 = 16;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading and writing")]
pub(super) struct FileOptions {
    /// Where to write the result; `-` is standard output
    #[arg(short = 'o', value_name = "FILE", default_value = "-")]
    pub output: PathBuf,
    /// Write text instead of bitcode
    #[arg(short = 'S')]
    text: bool,
    /// Write bitcode even to a terminal
    #[arg(short = 'f', hide_short_help = true)]
    force: bool,
    /// Write nothing
    #[arg(long)]
    disable_output: bool,
    /// Write for this release of LLVM, 19 to 22 [default: the input's]
    #[arg(long, value_name = "RELEASE", value_parser = parse_dialect)]
    llvm_version: Option<Dialect>,
    /// The most bytes in the name of an argument, a block or an instruction
    #[arg(long, value_name = "BYTES", default_value_t = LocalNames::DEFAULT_MAX_SIZE)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(SHORTEST_NAME_LIMIT..), hide_short_help = true)]
    non_global_value_max_name_size: usize,
    /// Drop the names of arguments, blocks and instructions
    #[arg(long, hide_short_help = true)]
    discard_value_names: bool,
    /// Drop the input's debug info
    #[arg(long)]
    strip_debug: bool,
    /// Verify neither the input nor the output
    #[arg(long, hide_short_help = true)]
    pub disable_verify: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Shuffle the order of tasks and perturb internal ids, which must not change the output
    #[arg(long, value_name = "SEED", hide_short_help = true)]
    chaos: Option<u64>,
}

fn parse_dialect(text: &str) -> Result<Dialect, String> {
    let range = || format!("planish writes LLVM {} to {}", Dialect::OLDEST.release(), Dialect::NEWEST.release());
    text.parse().ok().and_then(Dialect::new).ok_or_else(range)
}

/// Does some work, and counts its time under `name`.
pub(super) fn timed<T>(timings: &Timings, name: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    timings.add(name, start.elapsed());
    result
}

impl FileOptions {
    /// Fetches the inputs, and starts the threads that will work on them.
    pub(super) fn open(&self, paths: &[impl AsRef<Path>]) -> Result<Vec<Source>> {
        if !(self.text || self.force || self.disable_output) {
            Output::named(&self.output).refuse_terminal()?;
        }
        self.fetch(paths)
    }

    /// The same, for a command whose result is always text.
    pub(super) fn fetch(&self, paths: &[impl AsRef<Path>]) -> Result<Vec<Source>> {
        let open = |path: &Path| Source::open(path).with_context(|| format!("cannot read '{}'", path.display()));
        let sources = paths.iter().map(|path| open(path.as_ref())).collect::<Result<Vec<_>>>()?;
        threads::start(self.threads, sources.iter().map(|source| source.bytes().len()).sum())?;
        Ok(sources)
    }

    pub(super) fn chaos(&self) -> Option<Chaos> {
        self.chaos.map(Chaos::new)
    }

    /// Reads and verifies a module, and drops what the flags say to.
    pub(super) fn load(&self, source: &mut Source, timings: &Timings) -> Result<Module> {
        let empty = Module::new();
        self.chaos().inspect(|chaos| chaos.perturb_ids(&empty));
        let mut module = timed(timings, "(read)", || crate::formats::read_into(empty, source))?;
        source.release();
        if self.strip_debug {
            crate::strip_debug_info(&mut module);
        }
        if !self.disable_verify {
            timed(timings, "(verify input)", || crate::verify_input(&mut module, source))?.iter().for_each(say);
        }
        self.discard_names(&mut module);
        Ok(module)
    }

    /// Writes the module where and how the flags say.
    pub(super) fn store(&self, module: &mut Module, timings: &Timings) -> Result<()> {
        if self.disable_output {
            return Ok(());
        }
        let oldest = Dialect::OLDEST.release();
        if let Some(release) = module.producer_version.filter(|&it| it < oldest && self.llvm_version.is_none()) {
            say(format_args!(
                "planish: note: the input is from LLVM {release}; the output needs LLVM {oldest} or later"
            ));
        }
        // Passes name what they make.
        self.discard_names(module);
        let options = WriteOptions {
            format: if self.text { Format::Text } else { Format::Bitcode },
            dialect: self.llvm_version,
            max_name_size: self.non_global_value_max_name_size,
        };
        timed(timings, "(write)", || Output::named(&self.output).write(|out| crate::write(module, &options, out)))
    }

    /// Writes text where the flags say.
    pub(super) fn store_text(&self, text: &str, timings: &Timings) -> Result<()> {
        if self.disable_output {
            return Ok(());
        }
        timed(timings, "(write)", || Output::named(&self.output).write(|out| out.write_all(text.as_bytes())))
    }

    fn discard_names(&self, module: &mut Module) {
        if self.discard_value_names {
            module.with_bodies(|_, bodies| bodies.iter_mut().for_each(|(_, body)| body.discard_names()));
        }
    }
}
