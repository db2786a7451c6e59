//! Runs programs and boils each report of a sanitizer down to its kind and its place in the source.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use planish_testkit::{Run, llvm};
use regex_lite::Regex;

/// The runtimes would start a symboliser for each run. One for all runs takes a small part of that time.
const OPTIONS: &str = "symbolize=0:handle_sigill=1:print_stacktrace=1:report_error_type=1";
const ADDRESS_OPTIONS: &str = "detect_leaks=0:check_initialization_order=1:halt_on_error=0";

/// The reports of each command, which runs `program`, as in `heap-use-after-free READ at heap.c:7`.
pub fn reports_of(program: &Path, commands: impl IntoIterator<Item = Command>) -> Result<Vec<Vec<String>>> {
    let mut logs = Vec::new();
    for mut command in commands {
        command.env("ASAN_OPTIONS", format!("{OPTIONS}:{ADDRESS_OPTIONS}")).env("UBSAN_OPTIONS", OPTIONS);
        let outcome = command.outcome()?;
        ensure!(outcome.code == Some(0) || outcome.stderr.contains("SUMMARY"), "{command:?} failed: {outcome:?}");
        logs.push(outcome.stderr);
    }

    let frame = Regex::new(&format!(r"#\d+ .*\({}\+(0x\w+)\)", regex_lite::escape(&program.to_string_lossy())))?;
    let addresses: Vec<&str> =
        logs.iter().flat_map(|log| frame.captures_iter(log)).map(|it| it.extract::<1>().1[0]).collect();
    let answers = llvm("llvm-symbolizer").arg("--obj").arg(program).input(addresses.join("\n")).run_text()?;
    let in_source = Regex::new(r"/sources/([\w.]+:\d+)")?;
    let places = answers.split("\n\n").map(|answer| in_source.captures(answer).map(|it| it.extract::<1>().1[0]));
    let places: BTreeMap<&str, Option<&str>> = addresses.iter().copied().zip(places).collect();

    let report = Regex::new(r"(?s)(.*?)SUMMARY: \w+: ([\w-]+)")?;
    let describe = |(_, [details, kind]): (&str, [&str; 2])| {
        let access = [" READ", " WRITE"].into_iter().find(|it| details.contains(&format!("{} of size", it.trim())));
        let place = frame.captures_iter(details).find_map(|it| places[&it[1]]).map(|place| format!(" at {place}"));
        format!("{kind}{}{}", access.unwrap_or_default(), place.unwrap_or_default())
    };
    Ok(logs.iter().map(|log| report.captures_iter(log).map(|it| describe(it.extract())).collect()).collect())
}

/// The reports of every case of a program built on `cases.h`.
pub fn cases(program: &Path) -> Result<BTreeMap<String, Vec<String>>> {
    let names = Command::new(program).env("ASAN_OPTIONS", ADDRESS_OPTIONS).run_text()?;
    let commands = names.lines().map(|name| {
        let mut command = Command::new(program);
        command.arg(name);
        command
    });
    Ok(names.lines().map(str::to_owned).zip(reports_of(program, commands)?).collect())
}

/// The same, having checked that just the faulty cases have any.
pub fn checked_cases(program: &Path) -> Result<BTreeMap<String, Vec<String>>> {
    let all = cases(program)?;
    let wrong: Vec<_> = all.iter().filter(|(name, reports)| name.starts_with("fault") == reports.is_empty()).collect();
    ensure!(wrong.is_empty() && !all.is_empty(), "in {}: {wrong:?}", program.display());
    Ok(all)
}
