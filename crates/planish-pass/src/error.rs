//! What can go wrong in building and in running a pipeline.

use std::fmt;

use planish_ir::{GlobalId, Module};

/// What a pass returns.
pub type PassResult<T = ()> = Result<T, PassError>;

/// A pass that failed or panicked. The pass manager fills in which one, and where.
#[derive(Debug)]
pub struct PassError(Box<Failure>);

#[derive(Debug)]
struct Failure {
    message: String,
    is_bug: bool,
    pass: Option<String>,
    function: Option<String>,
}

impl PassError {
    /// A failure with this cause.
    pub fn new(message: impl fmt::Display) -> PassError {
        PassError(Box::new(Failure { message: message.to_string(), is_bug: false, pass: None, function: None }))
    }

    /// A failure that the pass did not mean, such as a panic or invalid IR.
    pub fn bug(message: impl fmt::Display) -> PassError {
        let mut error = PassError::new(message);
        error.0.is_bug = true;
        error
    }

    /// Whether the pass did not mean to fail.
    pub fn is_bug(&self) -> bool {
        self.0.is_bug
    }

    /// The pass that failed: the innermost, if one ran another.
    pub fn pass(&self) -> Option<&str> {
        self.0.pass.as_deref()
    }

    /// The name of the function that it was working on.
    pub fn function(&self) -> Option<&str> {
        self.0.function.as_deref()
    }

    pub(crate) fn blame(mut self, pass: &str) -> PassError {
        self.0.pass.get_or_insert_with(|| pass.to_owned());
        self
    }

    pub(crate) fn locate(mut self, m: &Module, function: GlobalId) -> PassError {
        self.0.function.get_or_insert_with(|| m.name_of(function).into());
        self
    }
}

impl fmt::Display for PassError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.pass(), self.function()) {
            (Some(pass), Some(function)) => write!(f, "pass '{pass}' failed on function @{function}: ")?,
            (Some(pass), None) => write!(f, "pass '{pass}' failed: ")?,
            (None, _) => {}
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
