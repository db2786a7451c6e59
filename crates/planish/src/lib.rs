//! A parallel optimiser and pass infrastructure for LLVM IR.

mod pipelines;
mod registry;

pub use pipelines::OptLevel;
pub use registry::registry;
