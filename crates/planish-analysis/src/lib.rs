//! Analyses of LLVM IR.

mod alias;
mod capture;
pub mod fold;
mod pointer;
mod target;
pub mod value_facts;

pub use alias::{Alias, AliasAnalysis, Extent, MemoryLocation, Transfer, common_type_tag};
pub use capture::{PointerUses, UseEffect};
pub use pointer::{Address, Contents, Extension, FunctionView, ObjectKind, ScaledIndex};
mod cache;
mod call_graph;
mod cold;
mod loops;

pub use cache::{Analyses, Analysis};
pub use call_graph::{CallGraph, Components, UseCount};
pub use cold::ColdBlocks;
pub use loops::{Loop, LoopForest};
pub use target::TargetFeatures;
