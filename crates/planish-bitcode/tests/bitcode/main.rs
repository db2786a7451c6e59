//! The reader and the writer, with LLVM's tools as the judge.

mod bad_input;
mod releases;
mod round_trip;
mod tools;

use anyhow::Result;
use planish_bitcode::WriteOptions;
use planish_ir::Module;
use planish_testkit::{Run, llvm};

/// Modules that between them use every kind of record.
const MODULES: [(&str, &str); 5] = [
    ("constants", include_str!("modules/constants.ll")),
    ("debug_info", include_str!("modules/debug_info.ll")),
    ("exceptions", include_str!("modules/exceptions.ll")),
    ("globals", include_str!("modules/globals.ll")),
    ("instructions", include_str!("modules/instructions.ll")),
];

fn assemble(text: &str) -> Result<Vec<u8>> {
    llvm("llvm-as").input(text).run()
}

fn written(m: &Module, options: &WriteOptions) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    planish_bitcode::write(m, options, &mut file)?;
    Ok(file)
}

fn rewritten(file: &[u8]) -> Result<Vec<u8>> {
    written(&planish_bitcode::read(file)?, &WriteOptions::default())
}
