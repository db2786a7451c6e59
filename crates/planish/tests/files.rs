//! The file tests: each `tests/files/**/NAME.ll` names its own pipeline, and `NAME.expected` holds the result.
//!
//! `docs/testing.md` describes the format. `cargo xtask bless` rewrites the expected files.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail, ensure};
use libtest_mimic::{Arguments, Trial};
use planish_testkit::{Run, find, interpret, verify};

fn main() -> Result<ExitCode> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let mut trials = Vec::new();
    for path in find(&folder, "**/*.ll")? {
        let name = path.strip_prefix(&folder)?.display().to_string();
        trials.push(Trial::test(name, move || Ok(check(&path).map_err(|error| format!("{error:#}"))?)));
    }
    trials.push(Trial::test("every_expected_file_has_its_input", move || {
        let orphan = find(&folder, "**/*.expected")?.into_iter().find(|path| !path.with_extension("ll").exists());
        orphan.map_or(Ok(()), |path| Err(format!("{} has no input", path.display()).into()))
    }));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn check(path: &Path) -> Result<()> {
    let input = fs::read_to_string(path)?;
    let mut planish = Command::new(env!("CARGO_BIN_EXE_planish"));
    let outcome = planish.args(["opt", "-S", "-verify-each"]).args(flags(&input)?).input(&input).outcome()?;
    ensure!(outcome.code == Some(0), "planish failed:\n{}", outcome.stderr);

    // These come first, so that wrong output cannot be blessed.
    verify(&outcome.stdout)?;
    if input.contains("define i32 @main(") {
        let before = interpret(&input)?.context("the input crashes or does not end")?;
        let after = interpret(&outcome.stdout)?.context("the output crashes or does not end")?;
        ensure!(before.code == Some(0), "the input's main must return 0: {before:?}");
        ensure!(before == after, "the program changed its behaviour\nbefore: {before:?}\nafter: {after:?}");
    }

    let messages: String = outcome.stderr.lines().map(|line| format!("; {line}\n")).collect();
    let module = String::from_utf8(outcome.stdout)?;
    let module = module.trim_start_matches("source_filename = \"<stdin>\"\n");
    expect_test::expect_file![path.with_extension("expected")].assert_eq(&(messages + module.trim_start()));
    Ok(())
}

/// The flags for `planish opt` that the first line asks for.
fn flags(input: &str) -> Result<Vec<&str>> {
    match input.lines().next().and_then(|line| line.split_once(':')) {
        Some(("; passes", pipeline)) => Ok(vec!["-passes", pipeline.trim()]),
        Some(("; flags", flags)) => Ok(flags.split_whitespace().collect()),
        _ => bail!("the first line must be `; passes: PIPELINE` or `; flags: FLAGS`"),
    }
}
