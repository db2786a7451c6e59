//! Spells out the orders in which a pattern's commutative operations can match.

use crate::syntax::{Change, Comparison, Expr, Kind, Rule};

/// A pattern with one order of operands chosen.
#[derive(Clone)]
pub(super) struct Variant<'a> {
    pub expr: &'a Expr,
    /// The index among the values of the pattern as written.
    pub index: usize,
    pub swapped: bool,
    pub operands: Vec<Variant<'a>>,
}

impl Variant<'_> {
    /// The comparison that the instruction must have, with its operands in this order.
    pub fn comparison(&self) -> Option<Comparison> {
        Some(match self.expr.instruction()?.comparison? {
            Comparison::Fixed(predicate) if self.swapped => Comparison::Fixed(predicate.changed(Change::Swapped)),
            Comparison::Variable(family, _) => Comparison::Variable(family, self.swapped.then_some(Change::Swapped)),
            fixed => fixed,
        })
    }

    /// A description that two variants share if they match the same instructions, whatever their names.
    fn signature<'a>(&'a self, names: &mut Vec<&'a str>) -> String {
        let name = self.expr.binding().map(|name| {
            names.push(name);
            names.iter().position(|&seen| seen == name)
        });
        let head = match (&self.expr.kind, self.expr.instruction()) {
            (_, Some(apply)) => {
                let fixed = self.comparison().filter(|comparison| matches!(comparison, Comparison::Fixed(_)));
                format!("{:?}", (apply.op, &apply.flags, fixed))
            }
            (Kind::Value(_) | Kind::Constant(_), _) => self.expr.is_constant().to_string(),
            (constant, _) => format!("{constant:?}"),
        };
        let operands: Vec<String> = self.operands.iter().map(|operand| operand.signature(names)).collect();
        format!("{head}{name:?}{}{:?}{operands:?}", self.expr.once, self.expr.width)
    }
}

pub(super) fn of(rule: &Rule) -> Vec<Variant<'_>> {
    let mut variants = orders(&rule.pattern, 0);
    // Conditions and casts can tell apart operands that the pattern treats alike.
    if rule.conditions.is_empty() && crate::syntax::cast_orders(&rule.result).len() < 2 {
        let mut seen = std::collections::BTreeSet::new();
        variants.retain(|variant| seen.insert(variant.signature(&mut Vec::new())));
    }
    variants
}

fn orders(expr: &Expr, index: usize) -> Vec<Variant<'_>> {
    let mut variants = vec![Variant { expr, index, swapped: false, operands: Vec::new() }];
    let Some(apply) = expr.instruction() else { return variants };
    let mut next_index = index + 1;
    for operand in &apply.operands {
        let choices = orders(operand, next_index);
        next_index += operand.values().len();
        variants = variants.iter().flat_map(|variant| choices.iter().map(|choice| with(variant, choice))).collect();
    }
    // Constants are on the right before any rule is tried.
    if apply.op.commutes() && !apply.operands[1].is_constant() {
        for mut variant in variants.clone() {
            variant.swapped = true;
            variant.operands.reverse();
            variants.push(variant);
        }
    }
    variants
}

fn with<'a>(variant: &Variant<'a>, operand: &Variant<'a>) -> Variant<'a> {
    let mut extended = variant.clone();
    extended.operands.push(operand.clone());
    extended
}
