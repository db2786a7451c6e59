//! Pipeline text: making random ones, and taking passes out.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use fastrand::Rng;
use planish_testkit::Run;

/// What comes first in a random order. Little has work to do before SROA, and many loop passes only after rotation.
const OPENINGS: &[&str] = &[
    "no-op-function",
    "sroa",
    "sroa",
    "sroa,simplifycfg",
    "sroa,instcombine,simplifycfg,loop-rotate",
    "sroa,instcombine,simplifycfg,loop-rotate,licm,simplifycfg,instcombine",
    "function(sroa,simplifycfg),inline,sroa",
];

const LEVELS: &[&str] = &["default<O1>", "default<O3>", "default<O3>", "default<Os>", "default<Oz>"];

/// Gives passes of every kind something to run on.
const PROBE: &str = "define void @f() { br label %loop loop: br label %loop }";

/// The names of the optimisations that a planish binary has.
pub struct Passes(Vec<String>);

impl Passes {
    pub fn of(planish: &Path) -> Result<Passes> {
        let listing = Command::new(planish).args(["opt", "-print-passes"]).run_text()?;
        // Bisection skips optimisations, and nothing that prints, instruments or lowers. These two are needed at times.
        let optimises = |name: &&str| {
            let (folder, mut planish) = (tempfile::tempdir(), Command::new(planish));
            planish.args(["opt", "-disable-output", "-opt-bisect-limit=0", "-passes", name]).input(PROBE);
            let outcome = folder.ok().and_then(|folder| planish.current_dir(&folder).outcome().ok());
            matches!(*name, "always-inline" | "alloca-hoisting")
                || outcome.is_some_and(|it| it.code == Some(0) && it.stderr.contains("NOT running"))
        };
        let passes = Passes(listing.lines().filter(optimises).map(str::to_owned).collect());
        ensure!(passes.0.iter().any(|name| name == "sroa"), "planish lists no optimisations");
        Ok(passes)
    }

    /// Up to twenty passes in any order, or at times another standard pipeline.
    pub fn random_order(&self, rng: &mut Rng) -> String {
        if rng.u32(..6) == 0 {
            return LEVELS[rng.usize(..LEVELS.len())].to_owned();
        }
        let first = OPENINGS[rng.usize(..OPENINGS.len())];
        let rest = (0..rng.usize(1..20)).map(|_| self.0[rng.usize(..self.0.len())].as_str());
        [first].into_iter().chain(rest).collect::<Vec<_>>().join(",")
    }
}

/// The pipeline with the likes of `default<O2>` spelled out.
pub fn expand(planish: &Path, pipeline: &str) -> Result<String> {
    let mut planish = Command::new(planish);
    Ok(planish.args(["opt", "-print-pipeline-passes", "-passes", pipeline]).input("").run_text()?.trim().to_owned())
}

/// Every pipeline that is this one less one pass, one group or one group's adaptor, with the later ones taken out first.
pub fn shortenings(pipeline: &str) -> Vec<String> {
    let items = items(pipeline);
    let mut shorter = Vec::new();
    for (index, item) in items.iter().enumerate().rev() {
        let (before, after) = (&items[..index], &items[index + 1..]);
        if items.len() > 1 {
            shorter.push([before, after].concat().join(","));
        }
        if let Some((group, inner)) = item.strip_suffix(')').and_then(|item| item.split_once('(')) {
            shorter.push([before, &[inner], after].concat().join(","));
            let regroup = |inner| [before, &[format!("{group}({inner})").as_str()], after].concat().join(",");
            shorter.extend(shortenings(inner).into_iter().map(regroup));
        }
    }
    shorter
}

/// The pipeline as a series of pipelines, split as finely as can be without changing what it does.
pub fn steps(pipeline: &str) -> Vec<String> {
    let steps_of = |item: &str| match item.strip_prefix("function(").and_then(|item| item.strip_suffix(')')) {
        Some(inner) => items(inner).iter().map(|pass| format!("function({pass})")).collect(),
        None => vec![item.to_owned()],
    };
    items(pipeline).into_iter().flat_map(steps_of).collect()
}

/// The passes and groups at the outermost level.
fn items(pipeline: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_outer_comma = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    };
    pipeline.split(is_outer_comma).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortening_reaches_into_groups_and_leaves_none_empty() {
        assert_eq!(
            shortenings("a,f(b<x;y>,l(c))"),
            ["a", "a,b<x;y>,l(c)", "a,f(b<x;y>)", "a,f(b<x;y>,c)", "a,f(l(c))", "f(b<x;y>,l(c))"]
        );
        assert_eq!(shortenings("f(l(c))"), ["l(c)", "f(c)"]);
        assert!(shortenings("c").is_empty());
    }

    #[test]
    fn only_function_groups_are_split_into_steps() {
        assert_eq!(steps("cgscc(a,b),function(c,loop(d,e))"), ["cgscc(a,b)", "function(c)", "function(loop(d,e))"]);
    }
}
