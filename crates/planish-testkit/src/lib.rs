//! Runs LLVM's tools and other programs for planish's tests, benchmark and fuzzer.
//!
//! LLVM is the judge in all three, and the product never depends on this crate. A missing tool is an error that says
//! how to get it, so no test can pass by skipping.

mod llvm;
mod run;

pub use llvm::{EMIT_RUST_IR, LLVM_RELEASE, canonical, compile_to_object, emit_ir, link, llvm, llvm_of, verify};
pub use run::{Outcome, Run};
