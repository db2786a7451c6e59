//! Runs a command to its end, under a time limit.

use std::io::{Seek, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use process_control::{ChildExt, Control};

/// Long enough for the largest build on a busy machine: it is there to end hangs, not to judge speed.
const TIME_LIMIT: Duration = Duration::from_secs(900);

/// What a command that ended by itself did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The exit code, or `None` if a signal ended it.
    pub code: Option<i64>,
    /// All that it wrote to standard output.
    pub stdout: Vec<u8>,
    /// All that it wrote to standard error.
    pub stderr: String,
}

/// Ways to run a [`Command`] and capture what it prints.
pub trait Run {
    /// Gives the command these bytes as its standard input.
    fn input(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self;

    /// Runs the command, successful or not. Gives `None` if it had to be stopped at `limit`.
    fn outcome_within(&mut self, limit: Duration) -> Result<Option<Outcome>>;

    /// Runs the command, successful or not.
    fn outcome(&mut self) -> Result<Outcome>;

    /// Runs the command and returns its standard output. A failure is an error that quotes its standard error.
    fn run(&mut self) -> Result<Vec<u8>>;

    /// Like [`Run::run`], for a command that prints text.
    fn run_text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run()?).into_owned())
    }
}

impl Run for Command {
    fn input(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        // A file, unlike a pipe, cannot fill up while the command is waiting to be read.
        let mut file = tempfile::tempfile().expect("a temporary file can be made");
        file.write_all(bytes.as_ref()).and_then(|()| file.rewind()).expect("a temporary file can be written");
        self.stdin(file)
    }

    fn outcome_within(&mut self, limit: Duration) -> Result<Option<Outcome>> {
        let child = self.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().with_context(|| {
            format!("cannot start {:?}; `cargo xtask setup` installs or names the tools needed", self.get_program())
        })?;
        let output = child.controlled_with_output().time_limit(limit).terminate_for_timeout().wait()?;
        Ok(output.map(|output| Outcome {
            code: output.status.code(),
            stdout: output.stdout,
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }))
    }

    fn outcome(&mut self) -> Result<Outcome> {
        self.outcome_within(TIME_LIMIT)?.with_context(|| format!("{self:?} did not end"))
    }

    fn run(&mut self) -> Result<Vec<u8>> {
        let Outcome { code, stdout, stderr } = self.outcome()?;
        let ending = code.map_or("was ended by a signal".to_owned(), |code| format!("exited with {code}"));
        ensure!(code == Some(0), "{self:?} {ending}:\n{}", stderr.trim_end());
        Ok(stdout)
    }
}
