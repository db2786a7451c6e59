//! Why a file could not be read.

use std::fmt;

pub(crate) type Result<T> = std::result::Result<T, ReadError>;

/// A file that is not well-formed bitcode, or that uses something this reader does not know.
#[derive(Debug)]
pub struct ReadError(Box<Details>);

#[derive(Debug)]
struct Details {
    unsupported: bool,
    cause: String,
    function: Option<String>,
    producer: Option<String>,
}

impl ReadError {
    fn new(unsupported: bool, cause: String) -> Self {
        Self(Box::new(Details { unsupported, cause, function: None, producer: None }))
    }

    pub(crate) fn in_function(mut self, name: &[u8]) -> Self {
        self.0.function = Some(name.escape_ascii().to_string());
        self
    }

    pub(crate) fn produced_by(mut self, producer: Option<&str>) -> Self {
        self.0.producer = producer.map(|name| name.escape_debug().to_string());
        self
    }
}

/// The error for a damaged file.
#[cold]
pub(crate) fn invalid(cause: impl Into<String>) -> ReadError {
    ReadError::new(false, cause.into())
}

/// The error for a well-formed file that cannot be represented.
#[cold]
pub(crate) fn unsupported(cause: impl Into<String>) -> ReadError {
    ReadError::new(true, cause.into())
}

/// The error for a code that no supported release assigns.
#[cold]
pub(crate) fn unknown(what: &str, code: impl Into<u64>) -> ReadError {
    unsupported(format!("unknown {what} {}", code.into()))
}

/// Fails with `cause` unless the condition holds.
#[inline]
pub(crate) fn ensure(condition: bool, cause: &'static str) -> Result<()> {
    if condition { Ok(()) } else { Err(invalid(cause)) }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { unsupported, cause, function, producer } = &*self.0;
        write!(f, "{} bitcode: {cause}", if *unsupported { "unsupported" } else { "invalid" })?;
        if let Some(function) = function {
            write!(f, " in function @{function}")?;
        }
        if let Some(producer) = producer {
            write!(f, " (written by {producer}; planish reads LLVM 14 to 22)")?;
        }
        Ok(())
    }
}

impl std::error::Error for ReadError {}
