//! The code generator's pipeline and its machine IR. It knows no one target.
//!
//! Every stage is a pass of the ordinary pass manager, which finds the [`Compilation`] as a fact:
//!
//! | stage | passes |
//! |---|---|
//! | preparation | `adopt-target`, the caller's IR passes, `extensions<pre-isel>`, `expand-operations` |
//! | selection | `isel`, `extensions<post-isel>` |
//! | machine passes | `machine-dce`, `frame-layout`, `fold-branches`, `extensions<pre-emit>` |
//! | emission | `emit` |
//!
//! Neighbouring function passes run back to back on each function, in parallel. A module pass may stand anywhere: it is
//! a barrier, and sees every function.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod block_order;
mod compilation;
mod emit;
mod expand;
mod machine;
mod pipeline;
mod sharing;
mod target;

pub use block_order::block_order;
pub use compilation::{Compilation, emitter_step, machine_function_step, machine_module_step};
pub use emit::EmitterHook;
pub use machine::*;
pub use pipeline::{pipeline, register};
pub use sharing::StackSharing;
pub use target::{AssemblyPrinter, Target};
