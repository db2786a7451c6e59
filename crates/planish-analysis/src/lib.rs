//! Analyses of LLVM IR.

pub mod fold;
pub mod value_facts;
