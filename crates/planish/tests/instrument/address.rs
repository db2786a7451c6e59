//! AddressSanitizer.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use planish_testkit::Run;

use crate::Build;
use crate::reports::{cases, checked_cases, reports_of};

const ADDRESS: &str = "-fsanitize=address";

/// Every case must get the report that it gets from clang: the same kind, at the same line. `passes` take the place of
/// `planish cc`. Gives the number of faults on which the two agree in full.
fn agrees_with_clang(flags: &[&str], passes: Option<&str>, files: &[&str]) -> Result<usize> {
    let build = Build::new(flags)?;
    let driver = build.by_clang("cases.c")?;
    let run = |name, compile: &dyn Fn(&str) -> Result<PathBuf>| {
        let objects = files.iter().map(|file| compile(file)).chain([Ok(driver.clone())]).collect::<Result<Vec<_>>>()?;
        build.link(&objects, name, &[ADDRESS, "-Wl,--gc-sections"])
    };
    let ours = checked_cases(&run("ours", &|file| {
        passes.map_or_else(|| build.by_cc(file), |passes| build.by_planish(file, passes))
    })?)?;
    let clangs = cases(&run("clangs", &|file| build.by_clang(file))?)?;
    // Clang's optimiser may delete a fault, or merge it with another access and lose its line.
    let agree = |ours: &str, clangs: &str| {
        let known = clangs.strip_suffix(":0").or(clangs.is_empty().then_some(""));
        !ours.ends_with(":0") && known.map_or(ours == clangs, |known| ours.starts_with(known))
    };
    let differences: Vec<_> = ours
        .iter()
        .zip(clangs.values())
        .filter(|((_, ours), clangs)| !agree(&ours.concat(), &clangs.concat()))
        .collect();
    assert!(differences.is_empty(), "ours, then clang's: {differences:#?}");
    Ok(ours.values().zip(clangs.values()).filter(|(ours, clangs)| ours == clangs && !ours.is_empty()).count())
}

const ALL: &[&str] = &["heap.c", "stack.c", "globals.c", "objects.cpp"];

#[test]
fn unoptimised_faults_get_clangs_reports() {
    assert!(agrees_with_clang(&["-O0", ADDRESS], None, ALL).unwrap() >= 60);
}

#[test]
fn optimised_faults_get_clangs_reports() {
    assert!(agrees_with_clang(&["-O2", ADDRESS], None, ALL).unwrap() >= 60);
}

#[test]
fn other_modes_get_the_same_reports_even_if_optimised_again() {
    let passes = "asan<outline;no-globals-gc;no-odr-indicator;use-after-return=always>,default<O2>";
    assert!(agrees_with_clang(&["-O1", ADDRESS], Some(passes), &["stack.c", "globals.c"]).unwrap() >= 20);
}

#[test]
fn a_program_that_recovers_reports_every_fault() -> Result<()> {
    let build = Build::new(&["-O2", ADDRESS, "-fsanitize-recover=address"])?;
    let program = build.link(&[build.by_cc("recover.c")?], "program", &[ADDRESS])?;
    let expected = [
        "heap-buffer-overflow READ at recover.c:10",
        "stack-buffer-overflow READ at recover.c:11",
        "global-buffer-overflow WRITE at recover.c:12",
        "heap-use-after-free WRITE at recover.c:14",
    ];
    assert_eq!(reports_of(&program, [Command::new(&program)])?, [expected]);
    assert_eq!(Command::new(&program).env("ASAN_OPTIONS", "halt_on_error=0:symbolize=0").run_text()?, "went on\n");
    Ok(())
}

#[test]
fn initialisation_order_and_double_definitions_are_checked() -> Result<()> {
    let build = Build::new(&["-O1", ADDRESS, "-fPIC"])?;
    let [early, late, twice] = ["early.cpp", "late.cpp", "twice.c"].map(|name| build.by_cc(name));
    let (early, late, library) = (early?, late?, build.link(&[twice?], "twice.so", &[ADDRESS, "-shared"])?);
    let reports = |objects: &[&PathBuf]| -> Result<Vec<String>> {
        let program = build.link(&objects.iter().copied().cloned().collect::<Vec<_>>(), "program", &[ADDRESS])?;
        Ok(reports_of(&program, [Command::new(&program)])?.concat())
    };
    assert_eq!(reports(&[&late, &early])?, [""; 0]);
    assert_eq!(reports(&[&early, &late])?, ["initialization-order-fiasco READ at early.cpp:3"]);
    assert_eq!(reports(&[&late, &early, &library])?, ["odr-violation"]);
    Ok(())
}

#[test]
fn only_the_enabled_lanes_of_masked_accesses_are_checked() -> Result<()> {
    let build = Build::new(&["-O0"])?;
    let program = build.link(&[build.by_planish("lanes.ll", "asan")?], "program", &[ADDRESS])?;
    let run = |kind: usize, mask: &str| {
        let mut command = Command::new(&program);
        command.arg(kind.to_string()).arg(mask);
        command
    };
    assert_eq!(reports_of(&program, (0..6).map(|kind| run(kind, "7")))?.concat(), [""; 0]);
    let expected = ["heap-buffer-overflow READ", "heap-buffer-overflow WRITE"].repeat(3);
    assert_eq!(reports_of(&program, (0..6).map(|kind| run(kind, "15")))?.concat(), expected);
    Ok(())
}
