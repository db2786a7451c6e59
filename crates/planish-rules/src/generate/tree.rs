//! The decision tree over the shapes of operands.
//!
//! Values are visited breadth first, and the generated code calls the n-th one `vn`. A node of the tree looks at one
//! value: it tries the patterns that demand its shape, and then those that take any value there.

use super::variants::Variant;
use super::{Code, comma_separated};
use crate::syntax::{Comparison, Family, Kind, Literal, Op, Rule};
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Constant,
    Operation(Op),
}

#[derive(Default)]
pub(super) struct Tree {
    by_shape: BTreeMap<Shape, Tree>,
    any_shape: Option<Box<Tree>>,
    /// A statement for each pattern whose shapes have all matched by now.
    attempts: Vec<String>,
}

impl Tree {
    pub fn insert(&mut self, rule_index: usize, rule: &Rule, root: &Variant) {
        let mut visited = vec![root];
        let mut next = 0;
        while let Some(&value) = visited.get(next) {
            visited.extend(&value.operands);
            next += 1;
        }
        let last_demand = visited.iter().rposition(|value| shape(value).is_some()).unwrap_or(0);
        let mut node = self;
        for value in &visited[1..=last_demand] {
            node = match shape(value) {
                Some(shape) => node.by_shape.entry(shape).or_default(),
                None => node.any_shape.get_or_insert_default(),
            };
        }
        node.attempts.push(attempt(rule_index, rule, &visited));
    }

    /// Writes the code that follows once value `position` is known to be an `op`; `named` values have names so far.
    pub fn write_operation(&self, code: &mut Code, op: Op, position: usize, named: usize) {
        let operands = comma_separated((named..named + op.arity()).map(|operand| format!("v{operand}")));
        code.line(format!("let [{operands}] = cx.operands(v{position});"));
        if op.compares() {
            code.line(format!("let p{position} = cx.predicate(v{position});"));
        }
        self.write(code, position + 1, named + op.arity());
    }

    fn write(&self, code: &mut Code, position: usize, named: usize) {
        if !self.by_shape.is_empty() {
            code.open(format!("match cx.shape(v{position})"));
            for (shape, subtree) in &self.by_shape {
                match *shape {
                    Shape::Constant => {
                        code.open("Shape::Constant =>");
                        subtree.write(code, position + 1, named);
                    }
                    Shape::Operation(op) => {
                        code.open(format!("Shape::{op:?} =>"));
                        subtree.write_operation(code, op, position, named);
                    }
                }
                code.close();
            }
            code.line("_ => {}");
            code.close();
        }
        if let Some(subtree) = &self.any_shape {
            subtree.write(code, position + 1, named);
        }
        self.attempts.iter().for_each(|attempt| code.line(attempt));
    }
}

fn shape(value: &Variant) -> Option<Shape> {
    match value.expr.instruction() {
        Some(apply) => Some(Shape::Operation(apply.op)),
        None if matches!(value.expr.kind, Kind::Literal(Literal::Float(_))) => None,
        None => value.expr.is_constant().then_some(Shape::Constant),
    }
}

/// The statement that makes the cheapest tests and then calls the rule's function.
fn attempt(rule_index: usize, rule: &Rule, visited: &[&Variant]) -> String {
    let position_of = |index: usize| visited.iter().position(|value| value.index == index).expect("all are visited");
    let mut tests = Vec::new();
    let mut predicate_argument = String::new();
    for (position, value) in visited.iter().enumerate() {
        match value.comparison() {
            Some(Comparison::Fixed(predicate)) => tests.push(format!("p{position} == Predicate::{predicate:?}")),
            Some(Comparison::Variable(family, swapped)) => {
                if !matches!(family, Family::Any | Family::Float) {
                    let members: Vec<_> = family.members().iter().map(|it| format!("Predicate::{it:?}")).collect();
                    tests.push(format!("matches!(p{position}, {})", members.join(" | ")));
                }
                predicate_argument = format!(", p{position}{}", if swapped.is_some() { ".swapped()" } else { "" });
            }
            None => {}
        }
        if let Some((first, _)) = value.expr.binding().and_then(|name| rule.bound(name))
            && first != value.index
        {
            tests.push(format!("v{position} == v{}", position_of(first)));
        }
        match value.expr.kind {
            Kind::Literal(Literal::Number(number)) => tests.push(format!("cx.is(v{position}, {number})")),
            Kind::Literal(Literal::Float(bits)) => {
                tests.push(format!("cx.is_float(v{position}, {:?})", f64::from_bits(bits)));
            }
            _ => {}
        }
    }
    let values = comma_separated((0..visited.len()).map(|index| format!("v{}", position_of(index))));
    tests.push(format!("let found @ Some(_) = rule_{rule_index}(cx, [{values}]{predicate_argument})"));
    format!("if {} {{ return found; }}", tests.join(" && "))
}
