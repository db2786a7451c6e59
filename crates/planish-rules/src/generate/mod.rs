//! Compiles rules to a matcher in Rust.
//!
//! The output defines `apply(cx: &mut Rewriter, shape: Shape, v0: Value) -> Option<Outcome>` and is meant for
//! `include!`. It is a tree of `match`es on the shapes of an instruction and its operands, whose leaves call one
//! function per rule. The including module supplies `Rewriter`, `Recipe`, `Shape`, `Flags`, `Predicate`, `Value`,
//! `Outcome` and a module `k` of arithmetic on constants.

mod rewrite;
mod tree;
mod variants;

use crate::syntax::{Op, Rule};
use std::collections::BTreeMap;
use tree::Tree;

/// The Rust source of a matcher for `rules`.
///
/// Where several rules match, one that builds no instruction wins, then the one that looks deeper into the operands,
/// and then the one written first.
pub fn generate(rules: &[Rule]) -> String {
    let mut trees: BTreeMap<Op, [Tree; 2]> = BTreeMap::new();
    for (index, rule) in rules.iter().enumerate() {
        for variant in variants::of(rule) {
            let op = rule.pattern.instruction().expect("a pattern is an instruction").op;
            let builds = rule.result.instruction().is_some();
            trees.entry(op).or_default()[usize::from(builds)].insert(index, rule, &variant);
        }
    }
    let mut code = Code::default();
    code.open("pub(super) fn apply(cx: &mut Rewriter, shape: Shape, v0: Value) -> Option<Outcome>");
    code.open("match shape");
    for op in trees.keys() {
        code.line(format!("Shape::{op:?} => match_{}(cx, v0),", op.name()));
    }
    code.line("_ => None,");
    code.close();
    code.close();
    for (&op, phases) in &trees {
        code.line("#[inline(never)]");
        code.open(format!("fn match_{}(cx: &mut Rewriter, v0: Value) -> Option<Outcome>", op.name()));
        phases.iter().for_each(|tree| tree.write_operation(&mut code, op, 0, 1));
        code.line("None");
        code.close();
    }
    for (index, rule) in rules.iter().enumerate() {
        rewrite::write(&mut code, index, rule);
    }
    code.text
}

/// Indented source text.
#[derive(Default)]
struct Code {
    text: String,
    depth: usize,
}

impl Code {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend(std::iter::repeat_n("    ", self.depth).chain([line.as_ref(), "\n"]));
    }

    fn open(&mut self, head: impl AsRef<str>) {
        self.line(format!("{} {{", head.as_ref()));
        self.depth += 1;
    }

    fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }
}

fn comma_separated(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
