//! Infers the types of a rule, and rejects rules that make no sense.
//!
//! The pattern is typed first, which gives what valid IR guarantees. Whatever the result, the conditions and the width
//! prefixes add to that is left for the matcher to check.

use crate::syntax::{Comparison, Condition, Expr, Kind, Literal, Op, Rule, RuleType};
use std::collections::{BTreeMap, BTreeSet};

/// The width of constants that nothing else constrains, as in `width(x) <u 8`.
const DEFAULT_WIDTH: u32 = 32;

pub(crate) fn infer(rule: &mut Rule) -> Result<(), String> {
    check_form(rule)?;
    let mut types = Unifier::default();
    for name in rule.pattern.values().into_iter().filter_map(Expr::binding) {
        let ty = types.fresh();
        types.names.insert(name.to_owned(), ty);
    }
    types.infer(&mut rule.pattern)?;
    let guaranteed: Vec<(usize, Option<u32>)> =
        rule.pattern.values().iter().map(|value| (types.find(value.ty), types.width(value.ty))).collect();

    types.infer(&mut rule.result)?;
    types.unify(rule.pattern.ty, rule.result.ty)?;
    for condition in &mut rule.conditions {
        types.infer_condition(condition)?;
    }
    for (ty, width) in std::mem::take(&mut types.prefixes) {
        types.fix(ty, width)?;
    }

    number_types(rule, &types);
    mark_floats(rule)?;
    find_witnesses(rule, &guaranteed)?;
    mark_opaque(rule);
    Ok(())
}

fn check_form(rule: &Rule) -> Result<(), String> {
    if rule.pattern.instruction().is_none() {
        return Err("a pattern must be an instruction".to_owned());
    }
    let matched: Vec<_> = rule.pattern.values().into_iter().filter_map(Expr::instruction).collect();
    let mut variables = matched.iter().filter_map(|apply| match apply.comparison? {
        Comparison::Variable(_, change) => Some(change),
        Comparison::Fixed(_) => None,
    });
    if variables.next().flatten().is_some() || variables.next().is_some() {
        return Err("a pattern has at most one predicate variable, without a suffix".to_owned());
    }
    for built in rule.result.values().into_iter().filter_map(Expr::instruction) {
        if matches!(built.comparison, Some(Comparison::Variable(family, _)) if rule.family() != Some(family)) {
            return Err("the pattern does not bind the result's predicate".to_owned());
        }
        if !built.kept_flags.iter().all(|flag| matched.iter().any(|apply| apply.kept_flags.contains(flag))) {
            return Err("a flag with `?` in the result needs one in the pattern".to_owned());
        }
    }
    let well_formed = |condition: &Condition| match condition {
        Condition::Holds(expr) => expr.is_constant(),
        Condition::Fact(_, arguments) => arguments.iter().all(|argument| argument.binding().is_some()),
    };
    if !rule.conditions.iter().all(well_formed) {
        return Err("a condition is a constant expression, or a fact about named values".to_owned());
    }
    Ok(())
}

/// Union-find over type variables.
#[derive(Default)]
struct Unifier {
    parents: Vec<usize>,
    widths: Vec<Option<u32>>,
    names: BTreeMap<String, usize>,
    /// Width prefixes, which are applied last.
    prefixes: Vec<(usize, u32)>,
}

impl Unifier {
    fn fresh(&mut self) -> usize {
        self.parents.push(self.parents.len());
        self.widths.push(None);
        self.parents.len() - 1
    }

    fn find(&self, mut ty: usize) -> usize {
        while self.parents[ty] != ty {
            ty = self.parents[ty];
        }
        ty
    }

    fn width(&self, ty: usize) -> Option<u32> {
        self.widths[self.find(ty)]
    }

    fn fix(&mut self, ty: usize, width: u32) -> Result<(), String> {
        let root = self.find(ty);
        match self.widths[root].replace(width) {
            Some(other) if other != width => Err(format!("a value is both i{other} and i{width}")),
            _ => Ok(()),
        }
    }

    fn unify(&mut self, a: usize, b: usize) -> Result<(), String> {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a] = b;
        self.widths[a].map_or(Ok(()), |width| self.fix(b, width))
    }

    fn named(&self, name: &str) -> Result<usize, String> {
        self.names.get(name).copied().ok_or_else(|| format!("the pattern does not bind `{name}`"))
    }

    fn infer(&mut self, expr: &mut Expr) -> Result<(), String> {
        expr.operands_mut().iter_mut().try_for_each(|operand| self.infer(operand))?;
        expr.ty = match expr.binding() {
            Some(name) => self.named(name)?,
            None => self.fresh(),
        };
        self.prefixes.extend(expr.width.map(|width| (expr.ty, width)));
        match &expr.kind {
            Kind::WidthOf(name) => self.named(name).map(drop),
            Kind::Apply(apply) => self.constrain(apply.op, expr.ty, &apply.operands),
            _ => Ok(()),
        }
    }

    fn constrain(&mut self, op: Op, result: usize, operands: &[Expr]) -> Result<(), String> {
        let alike = &operands[usize::from(op == Op::Select)..];
        alike.iter().try_for_each(|operand| self.unify(alike[0].ty, operand.ty))?;
        match op {
            Op::ICmp | Op::FCmp => return self.fix(result, 1),
            Op::Select => self.fix(operands[0].ty, 1)?,
            _ if op.has_own_width() => return Ok(()),
            _ => {}
        }
        self.unify(result, alike[0].ty)
    }

    fn infer_condition(&mut self, condition: &mut Condition) -> Result<(), String> {
        expressions(condition).iter_mut().try_for_each(|expr| self.infer(expr))?;
        match condition {
            Condition::Holds(expr) => self.fix(expr.ty, 1),
            Condition::Fact(..) => Ok(()),
        }
    }
}

fn expressions(condition: &mut Condition) -> &mut [Expr] {
    match condition {
        Condition::Holds(expr) => std::slice::from_mut(expr),
        Condition::Fact(_, arguments) => arguments,
    }
}

/// Replaces type variables by indexes into `rule.types`.
fn number_types(rule: &mut Rule, types: &Unifier) {
    let mut roots = Vec::new();
    let mut pending: Vec<&mut Expr> = rule.conditions.iter_mut().flat_map(expressions).collect();
    pending.extend([&mut rule.result, &mut rule.pattern]);
    while let Some(expr) = pending.pop() {
        let root = types.find(expr.ty);
        expr.ty = roots.iter().position(|&seen| seen == root).unwrap_or_else(|| {
            roots.push(root);
            roots.len() - 1
        });
        pending.extend(expr.operands_mut());
    }
    rule.types = roots.iter().map(|&root| RuleType { width: types.width(root), ..RuleType::default() }).collect();
}

/// Floats are never computed when a rule is applied, so they have no constants but literals.
fn mark_floats(rule: &mut Rule) -> Result<(), String> {
    let mut demands = BTreeSet::new();
    for value in [rule.pattern.values(), rule.result.values()].concat() {
        match &value.kind {
            Kind::Value(_) => {}
            Kind::Apply(apply) if apply.op == Op::Select => {}
            Kind::Apply(apply) => demands.extend([
                (value.ty, apply.op.gives_float() && !value.is_constant()),
                (apply.operands[0].ty, apply.op.takes_floats()),
            ]),
            constant => demands.extend([(value.ty, matches!(constant, Kind::Literal(Literal::Float(_))))]),
        }
    }
    for &(ty, _) in demands.iter().filter(|(_, is_float)| *is_float) {
        if demands.contains(&(ty, false)) || rule.types[ty].width.is_some() {
            return Err("a value is both a float and an integer".to_owned());
        }
        rule.types[ty].is_float = true;
    }
    Ok(())
}

/// `guaranteed` holds the type variable and the width of each value of the pattern, as valid IR has them.
fn find_witnesses(rule: &mut Rule, guaranteed: &[(usize, Option<u32>)]) -> Result<(), String> {
    let mut seen = BTreeSet::new();
    for (index, (value, &(variable, width))) in rule.pattern.values().iter().zip(guaranteed).enumerate() {
        if width.is_none() && seen.insert(variable) {
            rule.types[value.ty].witnesses.push(index);
        }
    }
    let is_unknown = |ty: &RuleType| ty.width.is_none() && ty.witnesses.is_empty();
    if rule.result.values().iter().any(|value| is_unknown(&rule.types[value.ty])) {
        return Err("nothing gives the width of a value in the result".to_owned());
    }
    for ty in rule.types.iter_mut().filter(|ty| is_unknown(ty)) {
        ty.width = Some(DEFAULT_WIDTH);
    }
    Ok(())
}

fn mark_opaque(rule: &mut Rule) {
    let count = rule.types.len();
    let (mut computed, mut compared, mut moved) = (vec![false; count], vec![false; count], vec![false; count]);
    moved[rule.pattern.ty] = true;
    let mut pending = vec![&rule.pattern, &rule.result];
    for condition in &rule.conditions {
        match condition {
            Condition::Holds(expr) => pending.push(expr),
            Condition::Fact(_, arguments) => arguments.iter().for_each(|argument| computed[argument.ty] = true),
        }
    }
    while let Some(expr) = pending.pop() {
        pending.extend(expr.operands());
        computed[expr.ty] |= expr.is_constant();
        match &expr.kind {
            Kind::Apply(apply) if apply.op == Op::Select => moved[expr.ty] = true,
            Kind::Apply(apply) if apply.op == Op::ICmp => compared[apply.operands[0].ty] = true,
            Kind::Apply(apply) => (computed[expr.ty], computed[apply.operands[0].ty]) = (true, true),
            Kind::WidthOf(name) => rule.bound(name).into_iter().for_each(|(_, value)| computed[value.ty] = true),
            _ => {}
        }
    }
    // Equal pointers need not be interchangeable, so a type that is both compared and moved must be an integer.
    for (index, ty) in rule.types.iter_mut().enumerate() {
        let needs_integer = computed[index] || (compared[index] && moved[index]);
        ty.opaque = !needs_integer && ty.width.is_none() && ty.witnesses.len() == 1;
    }
}
