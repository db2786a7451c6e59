//! Analyses of LLVM IR.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod alias;
mod cache;
mod call_graph;
mod capture;
mod cold;
pub mod fold;
mod library;
mod loop_hints;
mod loops;
mod pointer;
mod target;
pub mod value_facts;

pub use alias::{Alias, AliasAnalysis, Extent, MemoryLocation, Transfer, common_type_tag};
pub use cache::{Analyses, Analysis};
pub use call_graph::{CallGraph, Components, UseCount};
pub use capture::{PointerUses, UseEffect};
pub use cold::ColdBlocks;
pub use library::library_attributes;
pub use loop_hints::LoopHints;
pub use loops::{Loop, LoopForest};
pub use pointer::{Address, Contents, Extension, FunctionView, ObjectKind, ScaledIndex, Step as GepStep};
pub use target::{TargetFeatures, fits_addressing_mode};
