//! `planish link`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use planish_link::Linker;
use planish_pass::Timings;

use super::files::FileOptions;
use super::say;
use crate::{Diagnostic, InvalidModule, Severity};

#[derive(clap::Args)]
pub(super) struct Options {
    /// Text or bitcode from LLVM 14 to 22; `-` is standard input
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// From each input after the first, take only what the earlier ones need
    #[arg(long)]
    only_needed: bool,
    /// Give internal linkage to what is taken from each input after the first
    #[arg(long)]
    internalize: bool,
    #[command(flatten)]
    files: FileOptions,
}

impl Options {
    pub(super) fn run(&self) -> Result<()> {
        let timings = Timings::default();
        let mut linker =
            Linker::new(planish_link::Options { only_needed: self.only_needed, internalize: self.internalize });
        for mut source in self.files.open(&self.inputs)? {
            let module = self.files.load(&mut source, &timings)?;
            let refuse = |error| InvalidModule(vec![Diagnostic::about(&source, Severity::Error, error)]);
            for warning in linker.add(source.name(), module).map_err(refuse)? {
                say(Diagnostic::about(&source, Severity::Warning, warning));
            }
        }
        // Freeing it would only delay the exit.
        let mut module = std::mem::ManuallyDrop::new(linker.finish());
        if !self.files.disable_verify {
            crate::verify(&module).map_err(|diagnostics| anyhow!("the linked module is invalid\n{diagnostics}"))?;
        }
        self.files.store(&mut module, &timings)
    }
}
