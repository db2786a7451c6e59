//! The pass manager: the kinds of pass, pipelines and their text, and the parallel drivers. It knows no one pass.
//!
//! | kind | may edit | runs |
//! |---|---|---|
//! | [`ModulePass`] | everything | alone |
//! | [`CallGraphPass`] | one function's body and attributes | in parallel, callees before callers |
//! | [`FunctionPass`] | one function's body | in parallel |
//! | [`LoopPass`] | one function's body | once a loop, inner loops first |
//!
//! The result never depends on the number of threads.

#![warn(missing_docs)]

mod bottom_up;
mod context;
mod error;
mod observer;
mod pass;
mod pipeline;
mod registry;
mod runner;
mod schedule;
mod scratch;
mod text;

pub use bottom_up::{CallGraphContext, Finished};
pub use context::{FunctionContext, ModuleContext};
pub use error::{PassError, PassResult, PipelineError};
pub use observer::{Observer, Timings, Unit};
pub use pass::{CallGraphPass, CallGraphVisitor, FunctionPass, LoopPass, ModulePass};
pub use pipeline::{Level, Pipeline, Step};
pub use registry::Registry;
pub use runner::Runner;
