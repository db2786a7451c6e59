//! `planish cc` beside clang, from source to object file.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use planish_testkit::llvm;

use super::{best_of, corpus};
use crate::workspace::root;

pub const COLUMNS: &[&str] = &["clang s", "faster, elapsed", "faster, processor time"];

/// A small file takes so little time that noise would swamp a few rounds.
const SMALL_FILE_ROUNDS: usize = 10;

pub fn planish_cc(planish: &Path) -> Command {
    let mut command = Command::new(planish);
    command.arg("cc").env("PLANISH_CLANG", llvm("clang").get_program());
    command
}

/// The figures for SQLite, and for a file of ten lines.
pub fn figures(planish: &Path, level: &str, rounds: usize) -> Result<[(&'static str, Vec<f64>); 2]> {
    let scratch = tempfile::tempdir()?;
    let compare = |source: &Path, rounds| -> Result<Vec<f64>> {
        let rivals = [llvm("clang"), planish_cc(planish)].map(|mut compiler| {
            compiler.args([level, "-c"]).arg(source).current_dir(&scratch);
            vec![compiler]
        });
        let [clang, ours] = best_of(rounds, rivals)?;
        Ok(vec![clang.wall, clang.wall / ours.wall, clang.cpu / ours.cpu])
    };
    let sqlite = corpus::select(&["sqlite".to_owned()])?["sqlite"].fetch(scratch.path())?.join("sqlite3/sqlite3.c");
    let small = root().join("bench/programs/ten_lines.c");
    Ok([("sqlite3.c", compare(&sqlite, rounds)?), ("ten lines", compare(&small, SMALL_FILE_ROUNDS * rounds)?)])
}
