//! Where the result goes: standard output, or a file that is replaced atomically.

use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// The destination of a command's result.
pub(super) enum Output {
    Stdout,
    File(PathBuf),
}

impl Output {
    /// The destination that a command-line operand names.
    pub(super) fn named(path: &Path) -> Output {
        if path == "-" { Output::Stdout } else { Output::File(path.to_owned()) }
    }

    /// Fails if this is a terminal, which binary data would garble.
    pub(super) fn refuse_terminal(&self) -> Result<()> {
        ensure!(
            !(matches!(self, Output::Stdout) && io::stdout().is_terminal()),
            "will not write bitcode to a terminal: use -S for text, -o FILE for a file, or -f to force it"
        );
        Ok(())
    }

    /// Stores what `fill` writes. A regular file changes only if all of it succeeds.
    pub(super) fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let written = match self {
            Output::Stdout => fill(&mut io::stdout()).and_then(|()| io::stdout().flush()),
            Output::File(path) => crate::atomic::write_file(path, fill),
        };
        match written {
            // The reader has seen all that it wants, as `head` does.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.with_context(|| format!("cannot write {self}")),
        }
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Output::Stdout => f.write_str("to standard output"),
            Output::File(path) => write!(f, "'{}'", path.display()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_failure_halfway_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.ll");
        fs::write(&path, "old").unwrap();
        let failure = Output::named(&path).write(|out| out.write_all(b"half").and(Err(io::Error::other("disk full"))));
        assert!(format!("{:#}", failure.unwrap_err()).ends_with("out.ll': disk full"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
