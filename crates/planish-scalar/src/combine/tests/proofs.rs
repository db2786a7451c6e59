//! Every rule is a refinement.

use expect_test::expect_file;
use planish_rules::check::{Solver, by_enumeration};
use rayon::prelude::*;

use super::files::rule_set;

/// The work that Z3 may spend on one query, in its own units.
const EFFORT: u32 = 1_000_000;

#[test]
fn every_rule_holds_at_small_widths() {
    let failures: Vec<String> =
        rule_set().unwrap().rules().iter().filter_map(|rule| Some(by_enumeration(rule).err()?.to_string())).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Floats cannot be enumerated, so here Z3 may not give up.
#[test]
fn every_float_rule_holds_in_a_small_format() {
    let (set, mut solver) = (rule_set().unwrap(), Solver::start(100 * EFFORT).expect("z3 is installed"));
    for rule in set.rules().iter().filter(|rule| rule.has_floats()) {
        assert!(solver.prove(rule, &[8]).unwrap_or_else(|failure| panic!("{failure}")), "{rule}");
    }
}

/// The rules that Z3 does not finish at some width are listed, with the widest at which it did.
#[test]
fn every_rule_holds_at_real_widths() {
    let set = rule_set().unwrap();
    let prove = |solver: &mut Solver, rule: &planish_rules::syntax::Rule| {
        // Rules with casts need several widths at once.
        let mut proves = |width: u32| {
            let mixes = rule.types.iter().filter(|ty| !ty.witnesses.is_empty() && ty.width.is_none()).count() > 1;
            let widths = if mixes { vec![width / 4, width / 2, width] } else { vec![width] };
            solver.prove(rule, &widths).unwrap_or_else(|failure| panic!("{failure}"))
        };
        let unfinished = [8, 16, 32, 64].into_iter().find(|&width| !proves(width))?;
        Some(format!("i{:<2} {}\n", unfinished / 2, rule.text))
    };
    let prove_batch = |rules: &[_]| {
        let mut solver = Solver::start(EFFORT).expect("z3 is installed");
        rules.iter().filter_map(|rule| prove(&mut solver, rule)).collect::<String>()
    };
    let unfinished: String = set.rules().par_chunks(32).map(prove_batch).collect();
    assert!(unfinished.lines().count() < set.rules().len() / 3, "z3 finishes too few rules:\n{unfinished}");
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        return expect_file!["unfinished.txt"].assert_eq(&unfinished);
    }
    // Just where Z3 gives up differs between its releases, so only a rule that it finds hard must be on the list.
    let is_listed = |rule: &str| include_str!("unfinished.txt").contains(rule);
    let hard = unfinished.lines().filter_map(|line| line.strip_prefix("i4  ").or(line.strip_prefix("i8  ")));
    let unlisted: Vec<&str> = hard.filter(|rule| !is_listed(rule)).collect();
    assert!(unlisted.is_empty(), "list these by running with UPDATE_EXPECT=1: {unlisted:#?}");
}
