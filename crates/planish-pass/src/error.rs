//! What can go wrong in building and in running a pipeline.

use std::fmt;

/// What a pass returns.
pub type PassResult<T = ()> = Result<T, PassError>;

/// A pass that failed or panicked. The pass manager fills in which one, and where.
#[derive(Debug)]
pub struct PassError(Box<Failure>);

#[derive(Debug)]
struct Failure {
    message: String,
    /// The pass, and the function that it was working on.
    origin: Option<(String, Option<String>)>,
}

impl PassError {
    /// A failure with this cause.
    pub fn new(message: impl fmt::Display) -> PassError {
        PassError(Box::new(Failure { message: message.to_string(), origin: None }))
    }

    /// Names the pass and the function, unless a nested run has named its own.
    pub(crate) fn blame(mut self, pass: &str, function: Option<String>) -> PassError {
        self.0.origin.get_or_insert_with(|| (pass.to_owned(), function));
        self
    }
}

impl fmt::Display for PassError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0.origin {
            Some((pass, Some(function))) => write!(f, "pass '{pass}' failed on function @{function}: ")?,
            Some((pass, None)) => write!(f, "pass '{pass}' failed: ")?,
            None => {}
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for PassError {}

/// A pipeline that cannot be built.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum PipelineError {
    #[error("expected {expected} at character {position} of the pipeline")]
    Syntax { expected: &'static str, position: usize },
    #[error("unknown pass '{name}'{}", .suggestion.as_ref().map_or(String::new(), |s| format!("; did you mean '{s}'?")))]
    UnknownPass { name: String, suggestion: Option<String> },
    #[error("bad parameters for '{name}': {reason}")]
    Parameters { name: String, reason: String },
    #[error("'{0}' does not take a nested pipeline")]
    NotAnAdaptor(String),
    #[error("'{name}' works on a {level}, so it cannot run inside {}(...)", .inside.adaptor())]
    Misplaced { name: String, level: crate::Level, inside: crate::Level },
    #[error("the pipeline is too large: the limit is {0}")]
    TooLarge(&'static str),
}
