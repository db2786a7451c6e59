//! The examples of the guide to writing passes, run as it says.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

use planish_testkit::{Outcome, Run, emit_ir, interpret};

use crate::{Folder, PLANISH};

const DICE: &str = "declare i32 @rand()
define i32 @fair_dice() { ret i32 4 }
define i32 @main() {
  %first = call i32 @rand()
  %second = call i32 @rand()
  %none = sub i32 %first, %second
  ret i32 %none
}";

/// The file that an example is built into.
pub fn example(file: &str) -> PathBuf {
    static BUILD: Once = Once::new();
    BUILD.call_once(|| {
        let mut build = Command::new(env!("CARGO"));
        build
            .args(["build", "--quiet", "--workspace", "--examples"])
            .args((!cfg!(debug_assertions)).then_some("--release"));
        assert!(build.status().unwrap().success());
    });
    Path::new(PLANISH).with_file_name("examples").join(file)
}

fn run(folder: &Folder, name: &str, arguments: &str) -> Outcome {
    Command::new(example(name))
        .args(arguments.split_whitespace())
        .current_dir(folder.path(""))
        .env("TMPDIR", folder.path(""))
        .outcome()
        .unwrap()
}

fn passes(arguments: &str) -> Outcome {
    run(&Folder::new().with("dice.ll", DICE), "driver", arguments)
}

fn printed_by(module: Outcome) -> String {
    assert_eq!((module.code, module.stderr.as_str()), (Some(0), ""));
    String::from_utf8(interpret(&module.stdout).unwrap().unwrap().stdout).unwrap()
}

#[test]
fn hello_greets_each_function() {
    assert_eq!(run(&Folder::new(), "hello", "opt -passes=hello -disable-output small.ll").stderr, "hello, next\n");
}

#[test]
fn calls_are_counted_and_printed_at_exit() {
    let printed = printed_by(passes("opt -passes=count-calls,default<O2> primes.ll"));
    assert_eq!(printed, "1229 primes, the largest is 9973\nmain: 1\nis_prime: 10000\nrecord: 1229\n");
}

#[test]
fn functions_that_a_pass_adds_are_not_visited() {
    for level in ["0", "2"] {
        let printed = printed_by(passes(&format!("opt -O{level} -passes-ep-optimizer-last=trace primes.ll")));
        assert!(printed.starts_with("enter main\n") && printed.ends_with("leave main\n"), "at -O{level}");
        assert!(!printed.contains("trace"), "at -O{level}");
    }
}

#[test]
fn a_wrapped_copy_has_debug_info_of_its_own() {
    let source = "struct big { long a[5]; };
        static struct big twice(struct big b) { for (int i = 0; i < 5; i++) { long x = b.a[i]; b.a[i] += x; } return b; }
        struct big (*volatile hidden)(struct big) = twice;
        int main() { struct big b = {{1, 2, 3, 4, 5}}; return hidden(twice(b)).a[4] != 20 || b.a[4] != 5; }";
    let folder = Folder::new().with("big.c", source);
    emit_ir(&folder.path("big.c"), &folder.path("big.bc")).arg("-g").run().unwrap();
    let traced = run(&folder, "driver", "opt -O2 -passes-ep-optimizer-last=trace big.bc");
    planish_testkit::verify(&traced.stdout).unwrap();
    assert_eq!(interpret(&traced.stdout).unwrap().unwrap().code, Some(0));
    assert_eq!(printed_by(traced), "enter main\nenter twice\nleave twice\nleave main\n");
}

#[test]
fn finish_removes_the_prototype_before_the_next_pass() {
    let outcome = passes("opt -S -passes=replace-rand,verify -print-before=verify -stats dice.ll");
    assert!(!outcome.stderr.contains("@rand") && outcome.stderr.ends_with(" 2 replace-rand - calls replaced\n"));
    assert_eq!(String::from_utf8(outcome.stdout).unwrap().matches("call i32 @fair_dice()").count(), 2);
}

#[test]
fn a_loop_sweep_sums_up_once() {
    let said = passes("opt -disable-output -passes=loop-census,inline,globaldce,loop-census primes.ll").stderr;
    assert_eq!(said, "2 loops, nested 1 deep; 0 cycles of calls\n2 loops, nested 2 deep; 0 cycles of calls\n");
}

#[test]
fn a_pass_runs_others_and_may_fail() {
    let said =
        passes("opt -disable-output -passes=weigh -pass-remarks-analysis=weigh -debug-pass-manager dice.ll").stderr;
    assert!(said.contains("Running pass: weigh on main\n  Running pass: sroa on main\n"), "{said}");
    assert!(said.ends_with("remark: @main: weighs 4, and 4 once simplified\n"), "{said}");
    assert!(passes("opt -disable-output -passes=weigh -time-passes dice.ll").stderr.contains("sroa (nested)"));
    let trace = passes("opt -disable-output -passes=weigh -time-trace -time-trace-file=- dice.ll").stdout;
    assert!(String::from_utf8(trace).unwrap().contains(r#""name":"sroa""#));

    let failed = passes("opt -disable-output -passes=weigh<limit=3> dice.ll");
    let expected = "planish: error: pass 'weigh<limit=3>' failed on function @main: it weighs 4, which is over 3\n";
    assert_eq!((failed.code, failed.stderr.as_str()), (Some(1), expected));
    assert!(passes("opt -S -passes=weigh<limt=3> dice.ll").stderr.contains("it has no parameter 'limt=3'"));
}

#[test]
fn a_pass_that_leaves_invalid_ir_is_named_and_can_be_replayed() {
    let folder = Folder::new();
    let failed = run(&folder, "driver", "opt -S -passes=sroa,forget-argument,globaldce primes.ll");
    let complaint = "planish: error: pass 'forget-argument' failed on function @main: it left invalid IR\n";
    assert!(failed.code == Some(1) && failed.stderr.starts_with(complaint), "{}", failed.stderr);

    let kept = failed.stderr.split_whitespace().last().unwrap();
    let before = folder.prints(&format!("opt -S {kept}"));
    assert!(before.contains("%n = phi") && !before.contains("call i32 @puts"), "{before}");
    let replayed = folder.shell(&format!("TMPDIR=. {}", failed.stderr.lines().last().unwrap())).outcome().unwrap();
    assert!(replayed.stderr.starts_with(complaint), "{}", replayed.stderr);
}

#[test]
fn the_calculator_compiles_a_formula() {
    let text = String::from_utf8(run(&Folder::new(), "calculator", "x 2 + 3 + x -").stdout).unwrap();
    assert!(text.contains("ret i64 5"), "{text}");
}

#[test]
fn the_guide_shows_its_code_as_it_is() {
    let guide = include_str!("../../../../docs/writing-passes.md");
    assert!(guide.contains(include_str!("../../examples/hello.rs")));
    assert!(guide.contains(include_str!("../../templates/pass.rs")));
}

#[test]
fn the_first_examples_stay_short() {
    let lines_of_code = |text: &str| text.lines().filter(|line| !line.is_empty() && !line.starts_with("//")).count();
    assert!(lines_of_code(include_str!("../../examples/hello.rs")) <= 10);
    assert!(lines_of_code(include_str!("../../examples/passes/count_calls.rs")) <= 25);
}
