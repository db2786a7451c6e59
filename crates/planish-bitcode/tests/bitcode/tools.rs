//! LLVM's other tools take what is written. Linkers load it lazily, which `opt` never does.

use std::fs;
use std::process::Command;

use anyhow::Result;
use planish_testkit::{Run, canonical, compile_to_object, link, llvm};

use crate::{MODULES, assemble, rewritten};

const MAIN: &str = r#"
    int printf(const char *, ...);
    int step(int);
    int main(void) { printf("%d %d\n", step(0), step(1)); }"#;

const STEP: &str = "
    int step(int which) {
        static void *const targets[] = {&&first, &&second};
        goto *targets[which];
        first: return 40;
        second: return 2;
    }";

fn compile(source: &str, flags: &[&str]) -> Result<Vec<u8>> {
    llvm("clang")
        .args(["-xc", "-g", "-O1", "-fPIC", "-emit-llvm", "-c", "-", "-o", "-"])
        .args(flags)
        .input(source)
        .run()
}

#[test]
fn a_program_runs_whichever_tool_compiles_it() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [main, step, joined, object, program] =
        ["main.bc", "step.bc", "joined.bc", "joined.o", "program"].map(|name| folder.path().join(name));
    fs::write(&main, rewritten(&compile(MAIN, &[])?)?)?;
    fs::write(&step, rewritten(&compile(STEP, &[])?)?)?;

    for flags in [["-O2", "-fno-lto"], ["-flto", "-fuse-ld=lld"]] {
        llvm("clang").args(flags).args([&main, &step]).arg("-o").arg(&program).run()?;
        assert_eq!(Command::new(&program).run_text()?, "40 2\n", "{flags:?}");
    }
    fs::write(&joined, rewritten(&llvm("llvm-link").arg("--only-needed").args([&main, &step]).run()?)?)?;
    compile_to_object("-O2", &joined, &object).run()?;
    link(&[&object], false, &program)?;
    assert_eq!(Command::new(&program).run_text()?, "40 2\n");
    Ok(())
}

#[test]
fn lazy_loading_gives_the_same_module() -> Result<()> {
    let linked = |file: &[u8]| canonical(llvm("llvm-link").arg("-").input(file).run()?);
    for (name, text) in MODULES {
        let original = assemble(text)?;
        assert_eq!(linked(&rewritten(&original)?)?, linked(&original)?, "{name}");
    }
    Ok(())
}

#[test]
fn a_summary_is_passed_over_and_not_written_back() -> Result<()> {
    let has_summary = |file: &[u8]| {
        llvm("llvm-bcanalyzer").arg("-dump").input(file).run_text().map(|dump| dump.contains("GLOBALVAL_SUMMARY_BLOCK"))
    };
    let original = compile(MAIN, &["-flto=thin"])?;
    let ours = rewritten(&original)?;
    assert!(has_summary(&original)? && !has_summary(&ours)?);
    assert_eq!(canonical(&ours)?, canonical(&original)?);
    Ok(())
}
