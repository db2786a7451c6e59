//! Coroutines as clang emits them at `-O0`: `optnone`, with every local in an alloca and no lifetime markers.

use std::path::Path;

use anyhow::{Context, Result};
use planish_testkit::{Run, emit_ir};

use crate::{Program, optimise, test_folder};

pub(crate) fn run_unoptimised() -> Result<()> {
    let source = test_folder("sources").join("coroutines.cpp");
    let program = Program::compile(&source, false)?;
    for debug in ["-g0", "-g"] {
        let module = emit_ir(&source, Path::new("-")).args(["-O0", debug]).run()?;
        for level in ["-O0", "-O2"] {
            let printed = program.run(&[optimise(&module, &[level])?], "-O0").context(level).context(debug)?;
            anyhow::ensure!(printed == program.printed, "with {debug} and {level} it prints:\n{printed}");
        }
    }
    Ok(())
}
