//! The reader's error.

/// Text that is not valid LLVM IR.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub struct SyntaxError(Box<Details>);

/// Boxed, so that the parser's results fit in registers.
#[derive(Clone, PartialEq, Eq, Debug)]
struct Details {
    offset: usize,
    message: String,
}

impl SyntaxError {
    #[cold]
    pub(crate) fn new(offset: usize, message: impl ToString) -> Self {
        Self(Box::new(Details { offset, message: message.to_string() }))
    }

    /// The offset of the first wrong byte in the source. It is the source's length if that ends too early.
    pub fn offset(&self) -> usize {
        self.0.offset
    }

    /// What is wrong there.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

pub(crate) type Parsed<T> = Result<T, SyntaxError>;

/// Returns an error at an offset, with a formatted message.
macro_rules! fail {
    ($offset:expr, $($message:tt)+) => {
        return Err($crate::error::SyntaxError::new($offset, format_args!($($message)+)))
    };
}

/// Returns an error at an offset unless a condition holds.
macro_rules! require {
    ($condition:expr, $offset:expr, $($message:tt)+) => {
        if !$condition {
            $crate::error::fail!($offset, $($message)+);
        }
    };
}

pub(crate) use {fail, require};

/// Keeps the earliest of the errors met by independent pieces of work.
#[derive(Default)]
pub(crate) struct Earliest(Option<SyntaxError>);

impl Earliest {
    /// The result's value. Its error is kept instead, if it is the earliest so far.
    pub fn note<T>(&mut self, result: Parsed<T>) -> Option<T> {
        result.map_err(|error| self.add(error)).ok()
    }

    pub fn add(&mut self, error: SyntaxError) {
        if self.0.as_ref().is_none_or(|earliest| error.offset() < earliest.offset()) {
            self.0 = Some(error);
        }
    }

    pub fn into_result(self) -> Parsed<()> {
        self.0.map_or(Ok(()), Err)
    }
}
