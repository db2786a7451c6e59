//! Where a module comes from.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The text or bitcode of a module, with a name for messages.
pub struct Source {
    name: String,
    bytes: Vec<u8>,
    /// Set for a regular file, which unlike a pipe can be read a second time.
    path: Option<PathBuf>,
}

impl Source {
    /// A source that is in memory already.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Source {
        Source { name: name.into(), bytes: bytes.into(), path: None }
    }

    /// Reads all of a file, or of standard input if the path is `-`.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Source> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        if path == "-" {
            io::stdin().read_to_end(&mut bytes)?;
            return Ok(Source::new("<stdin>", bytes));
        }
        let mut file = File::open(path)?;
        file.read_to_end(&mut bytes)?;
        let name = path.display().to_string();
        Ok(Source { name, bytes, path: file.metadata()?.is_file().then(|| path.to_owned()) })
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The contents. After [`Source::release`] a file is read again, and is empty if that fails.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match &self.path {
            Some(path) if self.bytes.is_empty() => fs::read(path).unwrap_or_default().into(),
            _ => self.bytes.as_slice().into(),
        }
    }

    /// Frees the contents if they can be read again. Once a module is read, only messages need them.
    pub fn release(&mut self) {
        if self.path.is_some() {
            self.bytes = Vec::new();
        }
    }
}
