//! Where a module comes from.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use memmap2::MmapOptions;

/// The text or bitcode of a module, with a name for messages.
pub struct Source {
    name: String,
    /// Nothing, once released.
    bytes: Option<Box<dyn AsRef<[u8]> + Send + Sync>>,
    /// Where the bytes can be read again.
    path: Option<PathBuf>,
}

impl Source {
    /// Bytes that are already in memory, under a name for messages.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Source {
        Source { name: name.into(), bytes: Some(Box::new(bytes.into())), path: None }
    }

    /// Reads a file, or standard input for `-`.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Source> {
        let path = path.as_ref();
        if path == "-" {
            return Source::from_stream("<stdin>".to_owned(), io::stdin());
        }
        let (name, mut file) = (path.display().to_string(), File::open(path)?);
        let metadata = file.metadata()?;
        if !metadata.is_file() || metadata.len() == 0 {
            return Source::from_stream(name, file);
        }
        // Pages of its own go back to the system the moment that they are released. An allocator would hold on to them.
        let mut bytes = MmapOptions::new().len(metadata.len() as usize).populate().map_anon()?;
        file.read_exact(&mut bytes)?;
        Ok(Source { name, bytes: Some(Box::new(bytes)), path: Some(path.to_owned()) })
    }

    fn from_stream(name: String, mut stream: impl Read) -> io::Result<Source> {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes)?;
        Ok(Source::new(name, bytes))
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The contents. After [`Source::release`] a file is read again, and is empty if that fails.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match &self.bytes {
            Some(bytes) => (**bytes).as_ref().into(),
            None => self.path.as_ref().and_then(|path| fs::read(path).ok()).unwrap_or_default().into(),
        }
    }

    /// Frees the contents if they can be read again. Once a module is read, only messages need them.
    pub fn release(&mut self) {
        if self.path.is_some() {
            self.bytes = None;
        }
    }
}
