//! What no level of optimisation may do to the functions in `semantics/`.
//!
//! A comment `; has: TEXT` or `; lacks: TEXT` inside a function is about that function once it is optimised. Unlike an
//! expected file, it cannot be blessed away.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use planish_testkit::verify;

use crate::planish;

pub fn are_kept(path: &Path) -> Result<()> {
    let input = fs::read_to_string(path)?;
    for level in ["-O1", "-O2", "-O3", "-Os"] {
        let output = String::from_utf8(planish(input.as_bytes(), &[level, "-S"])?)?;
        verify(&output)?;
        let mut checked = 0;
        for (name, text) in functions(&input) {
            for (demand, wanted) in text.lines().filter_map(|line| line.trim().strip_prefix("; ")?.split_once(": ")) {
                let (_, optimised) =
                    functions(&output).find(|(other, _)| *other == name).context("a function is gone")?;
                ensure!(["has", "lacks"].contains(&demand), "@{name} says `{demand}:`");
                ensure!(
                    optimised.contains(wanted) == (demand == "has"),
                    "{level}: not `{demand}: {wanted}`\n{optimised}"
                );
                checked += 1;
            }
        }
        ensure!(checked > 0, "nothing is demanded");
    }
    Ok(())
}

/// The name and the text of each function.
fn functions(module: &str) -> impl Iterator<Item = (&str, &str)> {
    module
        .split("define ")
        .skip(1)
        .filter_map(|rest| Some((rest.split_once('@')?.1.split_once('(')?.0, rest.split_once("\n}")?.0)))
}
