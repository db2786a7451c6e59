//! The NVPTX target: it selects and writes PTX, the virtual instruction set of NVIDIA's GPUs.
//!
//! PTX has any number of registers, and `ptxas` allocates and schedules them. So the work here is to cut every value
//! into words that PTX has instructions for, to follow its calling convention, and to fold what `ptxas` would not.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod abi;
mod layout;
mod options;
mod print;
mod select;
mod space;
mod target;

pub use options::{Contraction, Division, Options, Processor, Version};
pub use target::Nvptx;

use planish_pass::PassError;

/// The error for a construct that has no PTX.
fn unsupported(construct: impl std::fmt::Display) -> PassError {
    PassError::new(format_args!("{construct} is not supported on NVPTX"))
}
