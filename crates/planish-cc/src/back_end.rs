//! Running clang's back end, and giving its errors their place in the source.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};

use crate::clang::{cannot_run, code_of};
use crate::job::{Job, quoted};
use crate::split;

/// A clang whose messages are held back until it has ended.
pub(crate) struct BackEnd {
    command: Command,
    child: Child,
}

impl BackEnd {
    pub fn start(mut command: Command) -> Result<BackEnd> {
        let child = command.stderr(Stdio::piped()).spawn().with_context(|| cannot_run(&command))?;
        Ok(BackEnd { command, child })
    }

    /// A clang that starts up, and then waits to be given its job.
    pub fn stand_by(mut clang: Command) -> Result<BackEnd> {
        clang.arg("@/dev/stdin").stdin(Stdio::piped());
        BackEnd::start(clang)
    }

    /// Gives the job to one that stands by. If that has ended, as where there is no `/dev/stdin`, another takes it.
    pub fn assign(mut self, job: &Job) -> Result<BackEnd> {
        let arguments: String = job.arguments().iter().map(|word| quoted(word)).collect();
        match self.child.stdin.take().map(|mut pipe| pipe.write_all(arguments.as_bytes())) {
            Some(Ok(())) => Ok(self),
            _ => BackEnd::start(job.command()),
        }
    }

    /// Waits, shows the messages and gives the exit status. This is the second half of the job `whole`.
    pub fn finish(mut self, whole: &Job, scratch_file: &Path) -> Result<u8> {
        let mut messages = Vec::new();
        self.child.stderr.take().map(|mut pipe| pipe.read_to_end(&mut messages)).transpose()?;
        let ending = self.child.wait()?;
        if ending.code() == Some(1) {
            messages = located_errors(whole, scratch_file).unwrap_or(messages);
        }
        let _ = io::stderr().write_all(&messages);
        code_of(ending, &self.command)
    }
}

impl Drop for BackEnd {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

/// Only a clang that has parsed the source can turn the IR's marks into lines. So after an error clang compiles the file
/// alone, and if that fails too, its account is the better one.
fn located_errors(whole: &Job, scratch_file: &Path) -> Option<Vec<u8>> {
    // A pipe cannot be read twice.
    whole.source().filter(|source| Path::new(source).is_file())?;
    let retrial = split::retrial(whole, scratch_file).command().output().ok()?;
    (retrial.status.code() == Some(1)).then_some(retrial.stderr)
}
