//! Where NVIDIA's assembler and maths library are, and the ways in which CUDA sources are compiled.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::{Run, llvm};

/// NVIDIA's packages on PyPI that the tests use. CUDA 13 has dropped sm_70 and sm_72, which the last one assembles.
pub const CUDA_PACKAGES: [&str; 3] =
    ["nvidia-cuda-nvcc==13.0.88", "nvidia-nvvm==13.0.88", "nvidia-cuda-nvcc-cu12==12.9.86"];

/// The oldest architecture that CUDA 13 assembles for.
const OLDEST_IN_CUDA_13: u32 = 75;

/// The folder into which `cargo xtask setup` installs [`CUDA_PACKAGES`].
pub fn cuda_folder() -> PathBuf {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    cache.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".cache")).join("planish/cuda-13.0.88")
}

/// The path of `libdevice.10.bc`.
pub fn libdevice() -> PathBuf {
    cuda_folder().join("nvidia/cu13/nvvm/libdevice/libdevice.10.bc")
}

/// A `ptxas` command for an architecture such as `sm_90` or `sm_100a`.
pub fn ptxas(architecture: &str) -> Command {
    let number = architecture.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(OLDEST_IN_CUDA_13);
    let release = if number < OLDEST_IN_CUDA_13 { "cuda_nvcc" } else { "cu13" };
    let mut ptxas = Command::new(cuda_folder().join("nvidia").join(release).join("bin/ptxas"));
    ptxas.arg(format!("-arch={architecture}"));
    ptxas
}

/// Fails unless `ptxas` accepts the text. It may refer to functions and variables of other modules.
pub fn assemble(architecture: &str, ptx: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let object = folder.path().join("module.o");
    ptxas(architecture).args(["-O0", "--compile-only", "-", "-o"]).arg(object).input(ptx).run().map(drop)
}

/// A `clang` command that emits the device IR which it would hand to its own `-O2` pipeline. Add `-S` for text.
pub fn emit_device_ir(architecture: &str, source: &Path, module: &Path) -> Command {
    let mut clang = llvm("clang");
    clang.args(["-xcuda", "--cuda-device-only", "-nocudainc", "-nocudalib", "--cuda-feature=+ptx87"]);
    clang.arg(format!("--cuda-gpu-arch={architecture}"));
    clang.args(["-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c"]).arg(source).arg("-o").arg(module);
    clang
}
