//! Builds instrumented programs, links them with compiler-rt and runs them. Clang's own instrumentation is the judge.

mod address;
mod reports;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use planish_testkit::{Run, compile_to_object, llvm};
use tempfile::TempDir;

use reports::{cases, checked_cases, reports_of};

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/instrument/sources").join(name)
}

fn planish() -> Command {
    Command::new(env!("CARGO_BIN_EXE_planish"))
}

/// A folder in which files are compiled with one set of clang's flags, the first of which is the level.
struct Build<'a> {
    folder: TempDir,
    flags: &'a [&'a str],
}

impl<'a> Build<'a> {
    fn new(flags: &'a [&'a str]) -> Result<Build<'a>> {
        Ok(Build { folder: TempDir::new()?, flags })
    }

    fn compile(&self, compiler: &mut Command, name: &str, suffix: &str) -> Result<PathBuf> {
        let output = self.folder.path().join(format!("{name}.{suffix}"));
        compiler
            .args(self.flags)
            .args(["-g", "-w", "-c"])
            .arg(source(name))
            .arg("-o")
            .arg(&output)
            .run()
            .map(|_| output)
    }

    /// An object file that clang has made alone.
    fn by_clang(&self, name: &str) -> Result<PathBuf> {
        self.compile(&mut llvm("clang"), name, "clang.o")
    }

    /// An object file from `planish cc`.
    fn by_cc(&self, name: &str) -> Result<PathBuf> {
        self.compile(planish().arg("cc").env("PLANISH_CLANG", llvm("clang").get_program()), name, "cc.o")
    }

    /// The IR that clang would hand to its optimiser.
    fn unoptimised(&self, name: &str) -> Result<PathBuf> {
        self.compile(llvm("clang").args(["-emit-llvm", "-Xclang", "-disable-llvm-passes"]), name, "bc")
    }

    /// An object file for which planish has run the standard pipeline, and then `passes`.
    fn by_planish(&self, name: &str, passes: &str) -> Result<PathBuf> {
        let module = self.unoptimised(name)?;
        let pipeline = format!("-passes=default<{}>,{passes}", &self.flags[0][1..]);
        planish().arg("opt").arg(pipeline).arg(&module).arg("-o").arg(&module).run()?;
        let object = module.with_extension("o");
        compile_to_object(self.flags[0], &module, &object).run().map(|_| object)
    }

    fn link(&self, objects: &[PathBuf], name: &str, flags: &[&str]) -> Result<PathBuf> {
        let output = self.folder.path().join(name);
        llvm("clang++").arg("-fuse-ld=lld").args(flags).args(objects).arg("-o").arg(&output).run().map(|_| output)
    }

    /// What a program prints that is linked with no runtime.
    fn output_of(&self, objects: &[PathBuf]) -> Result<String> {
        Command::new(self.link(objects, "program", &[])?).run_text()
    }
}

#[test]
fn the_output_does_not_depend_on_the_threads() -> Result<()> {
    let build = Build::new(&["-O1", "-fsanitize=address", "-finstrument-functions"])?;
    let module = build.unoptimised("stack.c")?;
    let [first, second] = ["--threads=1", "--threads=16"].map(|threads| {
        planish().args(["opt", "-S", "-passes=ee-instrument,sancov-module,asan", threads]).arg(&module).run()
    });
    assert!(first? == second?);
    Ok(())
}

#[test]
fn other_targets_are_refused() -> Result<()> {
    for (pass, reason) in [("asan", "x86-64 Linux only"), ("sancov-module", "ELF object files")] {
        let outcome =
            planish().args(["opt", "-S", "-passes", pass]).input("target triple = \"arm64-apple-macosx\"").outcome()?;
        assert!(outcome.code == Some(1) && outcome.stderr.contains(reason), "{outcome:?}");
    }
    Ok(())
}

#[test]
fn libfuzzer_finds_a_bug_behind_magic_numbers() -> Result<()> {
    let build = Build::new(&["-O2", "-fsanitize=address,fuzzer"])?;
    let fuzzer = build.link(&[build.by_cc("magic.c")?], "fuzzer", build.flags)?;
    let mut command = Command::new(&fuzzer);
    command.current_dir(&build.folder).args(["-seed=1", "-runs=3000000", "-max_len=16", "-len_control=0"]);
    assert_eq!(reports_of(&fuzzer, [command])?, [["stack-buffer-overflow WRITE at magic.c:17"]]);
    Ok(())
}

#[test]
fn coverage_callbacks_get_the_programs_values() -> Result<()> {
    let records = "-fsanitize-coverage=trace-pc-guard,inline-8bit-counters,inline-bool-flag,pc-table,control-flow";
    let flags = ["-O0", records, "-fsanitize-coverage=trace-cmp,trace-div,trace-gep,indirect-calls"];
    let build = Build::new(&flags)?;
    expect_test::expect![[r#"
        cmp4 3 4
        indirect 1
        const_cmp8 77 77
        div4 4
        gep 1
        switch 3: 3 of 32 bits, 3 to 4294967295
        cmp4 9 4
        const_cmp8 77 5
        switch 9: 3 of 32 bits, 3 to 4294967295
        entered 2 times; 2 unvisited; constructed 1
        tables agree 1
    "#]]
    .assert_eq(&build.output_of(&[build.by_cc("callbacks.c")?])?);
    Ok(())
}

#[test]
fn hooks_run_once_for_each_entry_and_exit() -> Result<()> {
    let all = "(forward forward) (branch (leaf leaf) branch) (branch branch) ";
    let (uninlined, counted) = (all.replace("(leaf leaf) ", ""), "mcount ".repeat(4));
    for (flags, expected) in [
        (["-O0", "-finstrument-functions"], all),
        (["-O2", "-finstrument-functions"], all),
        (["-O2", "-finstrument-functions-after-inlining"], &uninlined),
        (["-O0", "-pg"], &counted),
    ] {
        // With `cc` the code generator adds the hooks that come after inlining.
        let build = Build::new(&flags)?;
        for object in [build.by_cc("hooks.c")?, build.by_planish("hooks.c", "function(ee-instrument<post-inline>)")?] {
            assert_eq!(build.output_of(&[object])?, expected, "{flags:?}");
        }
    }
    Ok(())
}

#[test]
fn a_collector_finds_its_roots_on_the_shadow_stack() -> Result<()> {
    for level in [["-O0"], ["-O2"]] {
        let build = Build::new(&level)?;
        let objects = [build.by_planish("lists.ll", "shadow-stack-gc-lowering")?, build.by_clang("collector.cpp")?];
        let output = build.output_of(&objects)?;
        assert_eq!(output, "sum 420\ncollected 1, named 1, empty 1\nempty after unwinding 1\n");
    }
    Ok(())
}

#[test]
fn checks_of_undefined_behaviour_survive_the_optimiser() -> Result<()> {
    let reporting = ["-O2", "-fsanitize=undefined", "-fno-sanitize-recover=all"];
    let trapping = ["-O2", "-fsanitize=undefined", "-fsanitize-trap=all", "-fno-sanitize-merge"];
    for flags in [&reporting[..], &trapping] {
        let build = Build::new(flags)?;
        let driver = build.by_clang("cases.c")?;
        let ours = build.link(&[build.by_cc("undefined.c")?, driver.clone()], "ours", &reporting)?;
        let clangs = build.link(&[build.by_clang("undefined.c")?, driver], "clangs", &reporting)?;
        assert_eq!(checked_cases(&ours)?, cases(&clangs)?);
    }
    Ok(())
}
