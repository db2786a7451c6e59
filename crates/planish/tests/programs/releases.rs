//! Programs from every release of clang that planish reads, optimised and then compiled by LLVM 19.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use planish_testkit::{LLVM_RELEASE, Run, link, llvm_of};

use crate::{emit_rust_ir, planish, test_folder, trial};

const OLDEST_WRITTEN: u32 = 19;

pub fn trials() -> Vec<Trial> {
    let cases =
        [14, 15, 16, 19, 22].into_iter().flat_map(|release| ["changed.c", "changed.cpp"].map(|name| (release, name)));
    let from_clang =
        cases.map(|(release, name)| trial(format!("{name}::from_clang_{release}"), move || from_clang(release, name)));
    from_clang.chain([trial("unwinding.rs::for_llvm_19".to_owned(), from_rustc)]).collect()
}

/// Each format is read and written, with and without debug info. What the newest clang makes is the reference.
fn from_clang(release: u32, name: &str) -> Result<()> {
    let (source, scratch) = (test_folder("special").join(name), tempfile::tempdir()?);
    let clang = |release, flags: &[&str]| {
        let standard = name.ends_with(".cpp").then_some("-std=c++20");
        llvm_of(release, "clang").args(standard).args(["-w", "-O2", "-o", "-"]).args(flags).arg(&source).run()
    };
    // At `-O2`, and in release 16, LLVM twice destroys the locals of a coroutine that has thrown.
    let expected = run(&clang(LLVM_RELEASE, &["-c", "-O0"])?, false, scratch.path())?;
    for (input, output) in [(&["-S"][..], &["-S"][..]), (&["-c"], &[]), (&["-S", "-g"], &[]), (&["-c", "-g"], &["-S"])]
    {
        let module = clang(release, &[input, &["-emit-llvm", "-Xclang", "-disable-llvm-passes"]].concat())?;
        let dialect: &[&str] = if release == LLVM_RELEASE { &["--llvm-version=19"] } else { &[] };
        let printed = run(&compile(&planish(&module, &[&["-O2"], dialect, output].concat())?)?, false, scratch.path())?;
        ensure!(printed == expected, "from {input:?} to {output:?} it prints:\n{printed}and not:\n{expected}");
    }
    Ok(())
}

fn from_rustc() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let path = scratch.path().join("module.bc");
    emit_rust_ir(&test_folder("sources").join("unwinding.rs"), &path).arg("-g").run()?;
    let module = std::fs::read(path)?;
    let expected = run(&compile_with(LLVM_RELEASE, &module)?, true, scratch.path())?;
    for flags in [&["-O2", "--llvm-version=19"][..], &["--llvm-version=19", "-S"]] {
        ensure!(
            run(&compile(&planish(&module, flags)?)?, true, scratch.path())? == expected,
            "{flags:?} miscompiles it"
        );
    }
    Ok(())
}

fn compile(module: &[u8]) -> Result<Vec<u8>> {
    compile_with(OLDEST_WRITTEN, module)
}

/// An object file. Unlike `llc`, clang also splits coroutines, and insists on its own data layout.
fn compile_with(release: u32, module: &[u8]) -> Result<Vec<u8>> {
    let flags =
        ["-x", "ir", "-c", "-fPIC", "-fverify-intermediate-code", "-Werror", "-Wno-override-module", "-", "-o", "-"];
    llvm_of(release, "clang").args(flags).input(module).run()
}

fn run(object: &[u8], is_rust: bool, scratch: &Path) -> Result<String> {
    let (path, executable) = (scratch.join("program.o"), scratch.join("program"));
    std::fs::write(&path, object)?;
    link(&[path], is_rust, &executable)?;
    Command::new(executable).run_text()
}
