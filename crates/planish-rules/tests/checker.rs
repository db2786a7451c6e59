//! The checker accepts right rules and refutes wrong ones, and the parser names mistakes.

use planish_rules::RuleSet;
use planish_rules::check::{Failure, Solver, by_enumeration};
use planish_rules::syntax::Rule;

const RIGHT: [&str; 7] = [
    "(x + C1) + C2 => x + (C1 + C2)",
    "(x +nsw 1) >s x => true if width(x) >u 1",
    "x *nuw? C => x <<nuw? cttz(C) if ctpop(C) == 1",
    "zext(x) CMP zext(y) => x CMP.unsigned y",
    "a & b => a && b",
    "x /s C => x /u C if C >s 0, non_negative(x)",
    "(x << C1) | (x >>u C2) => fshl(x, x, C1) if C1 + C2 == WIDTH",
];

const WRONG: [(&str, &str); 8] = [
    ("(x + 1) >s x => true", "wraps"),
    ("(x +nsw C1) +nsw C2 => x +nsw (C1 + C2)", "the constants' sum overflows"),
    ("x *nsw? C => x <<nsw? cttz(C) if ctpop(C) == 1", "the flag does not carry over"),
    ("a && b => a & b", "lets poison through"),
    ("x * 2 => x + x", "undef + undef can be odd"),
    ("-(x /s y) => x /s -y", "adds undefined behaviour"),
    ("zext(x) CMP zext(y) => x CMP y", "signed predicates"),
    ("x /s C => x >>s cttz(C) if ctpop(C) == 1", "rounds the other way"),
];

const RIGHT_ON_FLOATS: [&str; 5] = [
    "fadd(x, -0.0) => x",
    "fadd nsz(x, 0.0) => x",
    "fmul nnan nsz(x, 0.0) => 0.0",
    "x folt y => y fogt x",
    "fsub fast?(x, y) => fadd fast?(x, fneg(y))",
];

const WRONG_ON_FLOATS: [(&str, &str); 7] = [
    ("fadd(x, 0.0) => x", "-0.0 + 0.0 is 0.0"),
    ("fmul nsz(x, 0.0) => 0.0", "infinity times zero is NaN"),
    ("!(x folt y) => x foge y", "NaN is unordered"),
    ("fneg(fsub(x, y)) => fsub(y, x)", "the sign of zero"),
    ("fadd(fadd(x, 1.0), 1.0) => fadd(x, 2.0)", "rounds twice"),
    ("fadd(x, y) => fadd nsz(x, y)", "gains a liberty"),
    ("fneg(x) => fneg ninf(x)", "gains a promise"),
];

fn parse(text: &str) -> Rule {
    let mut set = RuleSet::default();
    set.add_file("test", text).unwrap();
    set.rules()[0].clone()
}

#[test]
fn enumeration_tells_right_from_wrong() {
    for text in RIGHT {
        by_enumeration(&parse(text)).unwrap_or_else(|failure| panic!("{failure}"));
    }
    for (text, why) in WRONG {
        assert!(matches!(by_enumeration(&parse(text)), Err(Failure::Wrong(_))), "{text}: {why}");
    }
    assert!(matches!(by_enumeration(&parse("x + C => x if C != C")), Err(Failure::NeverApplies(_))));
}

#[test]
fn the_solver_tells_right_from_wrong() {
    let mut solver = Solver::start(50_000_000).expect("z3 is installed");
    for text in RIGHT {
        assert!(solver.prove(&parse(text), &[1, 8]).unwrap(), "{text}");
    }
    for (text, why) in WRONG {
        assert!(matches!(solver.prove(&parse(text), &[1, 8]), Err(Failure::Wrong(_))), "{text}: {why}");
    }
}

#[test]
fn the_solver_knows_floats() {
    let mut solver = Solver::start(50_000_000).expect("z3 is installed");
    for text in RIGHT_ON_FLOATS {
        assert!(solver.prove(&parse(text), &[16]).unwrap(), "{text}");
    }
    for (text, why) in WRONG_ON_FLOATS {
        assert!(matches!(solver.prove(&parse(text), &[16]), Err(Failure::Wrong(_))), "{text}: {why}");
    }
}

#[test]
fn a_rule_that_is_wrong_only_when_wide_gets_a_counterexample() {
    let rule = parse("x == 255 => x == -1");
    by_enumeration(&rule).unwrap();
    let Err(Failure::Wrong(counterexample)) = Solver::start(1_000_000).unwrap().prove(&rule, &[16]) else { panic!() };
    assert!([255, 65535].contains(&counterexample.inputs[0].value), "{counterexample}");
}

#[test]
fn mistakes_are_named() {
    for (text, message) in [
        ("x + 0 => y", "test:1: the pattern does not bind `y`"),
        ("x & nsw y => x", "test:1: `and` does not take `nsw`"),
        ("x + y => zext(trunc(x))", "test:1: nothing gives the width of a value in the result"),
        ("x {+, -} 0 => {x}", "test:1: all braces of a rule must hold the same number of choices"),
        ("\nx + y => x if y == 0", "test:2: a condition is a constant expression, or a fact about named values"),
        ("fadd(x, 0) => x", "test:1: a value is both a float and an integer"),
        ("i8 (x == y) => true", "test:1: a value is both i1 and i8"),
    ] {
        assert_eq!(RuleSet::default().add_file("test", text).unwrap_err().to_string(), message);
    }
}
