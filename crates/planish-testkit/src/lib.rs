//! Runs LLVM's tools and other programs for planish's tests, benchmark and fuzzer.
//!
//! LLVM is the judge in all three, and the product never depends on this crate. A missing tool is an error that says
//! how to get it, so no test can pass by skipping.

#![forbid(unsafe_code)]

mod cuda;
mod llvm;
mod manual;
mod run;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use cuda::{CUDA_PACKAGES, assemble, cuda_folder, emit_device_ir, libdevice, ptxas};
pub use llvm::{
    EMIT_RUST_IR, LLVM_RELEASE, canonical, compile_to_object, emit_ir, interpret, interpret_within, link, llvm,
    llvm_of, verify, without_nodes,
};
pub use manual::{Page, checkout, manual};
pub use run::{Outcome, Run};

/// The files under `folder` that match a shell pattern, in order of name.
pub fn find(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let folder = glob::Pattern::escape(&folder.to_string_lossy());
    Ok(glob::glob(&format!("{folder}/{pattern}"))?.collect::<Result<_, _>>()?)
}
