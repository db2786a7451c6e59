//! How long `opt` and `llc` take together, on one kernel and on hundreds.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use planish_gpukit::{ARCHITECTURE, SOURCES, Size, kernels_folder, link_with_llvm};
use planish_testkit::{Run, emit_device_ir, llvm};

use super::Contest;
use crate::bench::{Table, best_of};

const LONE_KERNEL: &str = "tiled_product";
const MANY_KERNELS: usize = 500;

pub fn compare(contest: &Contest, rounds: usize) -> Result<()> {
    let columns = &["our ms", "LLVM's ms", "times faster", "in processor time"];
    let mut table = Table::with_rows_of("kernels", "opt -O2 and llc -O2 together", columns);
    let kernel_count: usize = SOURCES.iter().map(|source| source.cases(Size::Small).len()).sum();
    let copies = MANY_KERNELS.div_ceil(kernel_count);
    for (kernels, module) in [(1, one_kernel(contest)?), (copies * kernel_count, many_kernels(contest, copies)?)] {
        let [ours, theirs] = best_of(rounds, contest.compilations(ARCHITECTURE, &module).map(|side| side.commands))?;
        let figures = vec![ours.wall * 1e3, theirs.wall * 1e3, theirs.wall / ours.wall, theirs.cpu / ours.cpu];
        table.add(&kernels.to_string(), figures);
    }
    Ok(())
}

fn one_kernel(contest: &Contest) -> Result<PathBuf> {
    let (all, one) = (SOURCES[0].emit_ir(ARCHITECTURE, &contest.folder)?, contest.folder.join("one.bc"));
    let kept = format!("-internalize-public-api-list={LONE_KERNEL}");
    llvm("opt").args(["-passes=internalize,globaldce", &kept]).arg(all).arg("-o").arg(&one).run()?;
    Ok(one)
}

/// Copies of all kernels, each with device functions of its own.
fn many_kernels(contest: &Contest, copies: usize) -> Result<PathBuf> {
    let includes: String = SOURCES.iter().map(|source| format!("#include \"{}.cu\"\n", source.name)).collect();
    let copy = |number| format!("#undef SUFFIX\n#define SUFFIX _{number}\nnamespace copy_{number} {{\n{includes}}}\n");
    let (source, module) = (contest.folder.join("many.cu"), contest.folder.join("many.bc"));
    fs::write(&source, format!("#include \"device.h\"\n{}", (0..copies).map(copy).collect::<String>()))?;
    emit_device_ir(ARCHITECTURE, &source, &module).arg("-I").arg(kernels_folder()).run()?;
    fs::write(&module, link_with_llvm(&module)?)?;
    Ok(module)
}
