//! What it takes to check GPU code without a GPU: CUDA kernels, the results that they must give, and a PTX interpreter.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod case;
mod cases;
mod interpreter;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use planish_testkit::{Run, emit_device_ir, libdevice, llvm};

pub use case::{Argument, Case, Launch};
pub use cases::{SOURCES, Size, Source};
pub use interpreter::{Execution, Program};

/// The architecture that the kernels are compiled for.
pub const ARCHITECTURE: &str = "sm_90";

/// The folder of the kernels' sources.
pub fn kernels_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels")
}

impl Source {
    /// Its `.cu` file.
    pub fn path(&self) -> PathBuf {
        kernels_folder().join(self.name).with_extension("cu")
    }

    /// Compiles it to unoptimised bitcode in `folder`, without libdevice.
    pub fn emit_ir(&self, architecture: &str, folder: &Path) -> Result<PathBuf> {
        let module = folder.join(format!("{}-{architecture}.bc", self.name));
        emit_device_ir(architecture, &self.path(), &module).run()?;
        Ok(module)
    }
}

/// The bitcode of a module with what it needs of libdevice, as LLVM links it.
pub fn link_with_llvm(module: &Path) -> Result<Vec<u8>> {
    llvm("llvm-link").args(["--only-needed", "--internalize", "-"]).arg(libdevice()).input(fs::read(module)?).run()
}

/// The PTX that LLVM's `opt -O2` and `llc -O2` make of a module.
pub fn compile_with_llvm(architecture: &str, module: &[u8]) -> Result<String> {
    let processor = format!("-mcpu={architecture}");
    let optimised = llvm("opt").args(["-O2", &processor]).input(module).run()?;
    llvm("llc").args(["-O2", &processor]).input(optimised).run_text()
}
