//! The pass manager: the kinds of pass, pipelines and their text, and the parallel drivers. It knows no one pass.
//!
//! | kind | may edit | runs |
//! |---|---|---|
//! | [`Step::module`] | everything | alone |
//! | [`CallGraphPass`] | one function's body and attributes | in parallel, callees before callers |
//! | [`Step::function`] | one function's body | in parallel |
//! | [`Step::each_loop`] | one function's body | once a loop, inner loops first |
//! | [`FunctionSweep`], [`LoopSweep`], [`SccSweep`] | everything in `begin` and `finish`, one unit in `run` | `run` in parallel |
//!
//! The result never depends on the number of threads.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod bottom_up;
mod chaos;
mod error;
mod extension;
mod function_context;
mod guard;
mod module_context;
mod observer;
mod parameters;
mod pass;
mod pipeline;
mod progress;
mod registry;
mod runner;
mod schedule;
mod scratch;
mod sweep;
mod text;

pub use bottom_up::{CallGraphContext, Finished};
pub use chaos::Chaos;
pub use error::{PassError, PassResult, PipelineError};
pub use extension::ExtensionPoint;
pub use function_context::FunctionContext;
pub use guard::guard;
pub use module_context::{ModuleContext, SccContext};
pub use observer::{Event, Observer, Outcome, RemarkKind, Timings, Unit};
pub use parameters::Parameters;
pub use pass::{CallGraphPass, CallGraphVisitor};
pub use pipeline::{Level, Pipeline, Step};
pub use progress::Progress;
pub use registry::Registry;
pub use runner::Runner;
pub use sweep::{FunctionSweep, LoopSweep, SccSweep};
