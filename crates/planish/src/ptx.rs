//! Compiling a module to PTX, for NVIDIA's GPUs.
//!
//! ```
//! use planish::{Source, ptx};
//!
//! let source = Source::new("fill.ll", "define ptx_kernel void @fill(ptr %p) { store i32 42, ptr %p ret void }");
//! let mut module = planish::read(&source)?;
//! let options = ptx::Options { processor: Some("sm_90".parse()?), ..Default::default() };
//! let text = ptx::compile(&mut module, planish::OptLevel::O2, options)?;
//! assert!(text.contains(".visible .entry fill("));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use anyhow::Context;
use planish_codegen::Compilation;
use planish_gpu::LibdeviceNeeds;
use planish_ir::Module;
pub use planish_nvptx::{Contraction, Division, Nvptx, Options, Processor, Version};
use planish_pass::{PassError, PassResult, Registry, Runner};

use crate::{Dialect, OptLevel};

/// Compiles a valid module, as `planish llc` does. The module is left as the code generator's passes made it.
pub fn compile(m: &mut Module, level: OptLevel, options: Options) -> PassResult<String> {
    compile_with(&crate::registry(), m, level, options)
}

/// The same, with the passes, extensions and replacements of a registry.
pub fn compile_with(registry: &Registry, m: &mut Module, level: OptLevel, options: Options) -> PassResult<String> {
    let (compilation, passes) = plan(m, level, options)?;
    let pipeline = registry.parse(&passes.join(",")).map_err(PassError::new)?;
    compilation.run(Runner::default(), &pipeline, m)?.ok_or_else(|| PassError::new("the pass 'emit' has not run"))
}

/// Links in what the module needs of NVIDIA's `libdevice.10.bc`, so that `sinf`, `exp` and `__nv_erfc` work. The file is
/// read only if something is needed. It is best done before the module is optimised.
pub fn link_libdevice(m: &mut Module, path: &Path) -> anyhow::Result<()> {
    let Some(needs) = LibdeviceNeeds::of(m) else { return Ok(()) };
    let link = || -> anyhow::Result<()> {
        let mut libdevice = planish_bitcode::read_needed(&fs::read(path)?, needs.names())?;
        crate::verify(&libdevice)?;
        // An older LLVM lacks some of the newer intrinsics, and upgrades for itself.
        if Dialect::of_input(m) == Dialect::NEWEST {
            planish_compat::upgrade_nvvm(&mut libdevice)?;
        }
        *m = needs.link(std::mem::take(m), libdevice)?;
        Ok(())
    };
    link().with_context(|| format!("cannot link libdevice from '{}'", path.display()))
}

/// The libdevice of the CUDA toolkit in `$CUDA_HOME`, in `$CUDA_PATH` or in `/usr/local/cuda`.
pub fn installed_libdevice() -> Option<PathBuf> {
    let toolkits = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(env::var_os).chain(["/usr/local/cuda".into()]);
    toolkits.map(|toolkit| Path::new(&toolkit).join("nvvm/libdevice/libdevice.10.bc")).find(|path| path.is_file())
}

/// The compilation of a module, and the elements of its pipeline's text.
pub(crate) fn plan(m: &Module, level: OptLevel, options: Options) -> PassResult<(Arc<Compilation>, Vec<String>)> {
    let target = Nvptx::new(options, m)?;
    let preparation = preparation(&target, level, m);
    let passes =
        planish_codegen::pipeline(preparation.split(',').map(str::trim)).into_iter().map(str::to_owned).collect();
    Ok((Compilation::new(target), passes))
}

/// The IR passes that precede selection, as a flat list.
fn preparation(target: &Nvptx, level: OptLevel, m: &Module) -> String {
    let reflect = format!("nvvm-reflect<__CUDA_ARCH={}>", 10 * target.processor().number());
    let inline =
        if planish_gpu::awaits_inlining(m) { "always-inline, globaldce, instcombine, simplifycfg," } else { "" };
    match level {
        OptLevel::O0 => format!("{reflect}, alloca-hoisting, nvptx-lower-aggr-copies"),
        _ => format!(
            "{reflect}, {inline} alloca-hoisting, sroa, nvptx-lower-args, nvptx-lower-aggr-copies, infer-address-spaces,
             nvptx-tag-invariant-loads, separate-const-offset-from-gep, load-store-vectorizer, nvptx-keep-loops-rolled"
        ),
    }
}
