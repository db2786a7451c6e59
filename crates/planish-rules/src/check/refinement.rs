//! Builds the formula that says when one instance of a rule goes wrong.
//!
//! Every use of an undef value may see different bits. So each use of a name in the result is an input of its own, and
//! the rule is broken only if no way of giving those values to the uses in the pattern explains the result.

use super::Instance;
use super::formula::{Binary, Formula, Term};
use crate::syntax::{Apply, Condition, Expr, Fact, Kind, Literal, Op};
use std::collections::BTreeMap;

pub(super) struct Refinement {
    pub formula: Formula,
    /// The conditions hold.
    pub assumed: Term,
    /// They hold, and the pattern has a value.
    pub applies: Term,
    /// They hold, and the result does not refine the pattern.
    pub broken: Term,
}

#[derive(Clone, Copy)]
struct Meaning {
    bits: Term,
    poison: Term,
    undefined: Term,
}

/// For each use of a name, in order, the number of the value that it sees. Uses beyond the list see the first.
type Choices<'a> = BTreeMap<&'a str, Vec<usize>>;

impl Refinement {
    pub fn of(instance: &Instance) -> Refinement {
        let rule = instance.rule;
        let mut builder = Builder { formula: Formula::default(), instance };
        let assumed = builder.conditions();
        let result_uses = builder.uses(&rule.result);
        let mut each_its_own = result_uses.iter().map(|(&name, &count)| (name, (0..count).collect())).collect();
        let result = builder.meaning(&rule.result, &mut each_its_own);

        let mut broken = assumed;
        for mut choices in all_choices(&builder.uses(&rule.pattern), &result_uses) {
            let pattern = builder.meaning(&rule.pattern, &mut choices);
            let unexplained = builder.fails_to_refine(pattern, result);
            broken = builder.formula.and(broken, unexplained);
        }
        let pattern = builder.meaning(&rule.pattern, &mut Choices::new());
        let mut formula = builder.formula;
        let no_value = formula.or(pattern.poison, pattern.undefined);
        let has_value = formula.not(no_value);
        let applies = formula.and(assumed, has_value);
        Refinement { formula, assumed, applies, broken }
    }
}

fn all_choices<'a>(pattern_uses: &BTreeMap<&'a str, usize>, values: &BTreeMap<&'a str, usize>) -> Vec<Choices<'a>> {
    let mut all = vec![Choices::new()];
    for (&name, &count) in values.iter().filter(|(_, count)| **count > 1) {
        for _ in 0..pattern_uses[name] {
            let extended = |(mut choices, value): (Choices<'a>, usize)| {
                choices.entry(name).or_default().push(value);
                choices
            };
            all =
                all.iter().flat_map(|choices| std::iter::repeat(choices.clone()).zip(0..count)).map(extended).collect();
        }
    }
    all
}

struct Builder<'a> {
    formula: Formula,
    instance: &'a Instance<'a>,
}

impl<'a> Builder<'a> {
    /// Looks through a name given with `@`.
    fn resolve(&self, expr: &'a Expr) -> &'a Expr {
        match &expr.kind {
            Kind::Value(name) => self.instance.rule.bound(name).expect("names are bound").1,
            _ => expr,
        }
    }

    fn uses(&self, expr: &'a Expr) -> BTreeMap<&'a str, usize> {
        let mut uses = BTreeMap::new();
        let mut pending = vec![expr];
        while let Some(expr) = pending.pop().map(|expr| self.resolve(expr)) {
            pending.extend(expr.operands());
            if let Kind::Value(name) = &expr.kind {
                *uses.entry(name.as_str()).or_default() += 1;
            }
        }
        uses
    }

    fn conditions(&mut self) -> Term {
        let mut all = self.formula.truth(true);
        for condition in &self.instance.rule.conditions {
            let holds = match condition {
                Condition::Holds(expr) => self.meaning(expr, &mut Choices::new()).bits,
                Condition::Fact(fact, arguments) => self.fact(*fact, arguments),
            };
            all = self.formula.and(all, holds);
        }
        all
    }

    fn fact(&mut self, fact: Fact, arguments: &'a [Expr]) -> Term {
        match fact {
            Fact::GoodWidth => self.formula.truth(true),
            // An analysis may claim anything about the bits of poison.
            Fact::NonNegative => {
                let value = self.meaning(&arguments[0], &mut Choices::new());
                let is_negative = self.formula.with_number(Binary::Slt, value.bits, 0);
                let holds = self.formula.not(is_negative);
                self.formula.or(holds, value.poison)
            }
        }
    }

    fn fails_to_refine(&mut self, pattern: Meaning, result: Meaning) -> Term {
        let f = &mut self.formula;
        let other_bits = f.differ(pattern.bits, result.bits);
        let other_value = f.or(other_bits, result.poison);
        let has_value = f.not(pattern.poison);
        let wrong_value = f.and(has_value, other_value);
        let wrong = f.or(wrong_value, result.undefined);
        let defined = f.not(pattern.undefined);
        f.and(defined, wrong)
    }

    fn meaning(&mut self, expr: &'a Expr, choices: &mut Choices) -> Meaning {
        let expr = self.resolve(expr);
        let width = self.instance.widths[expr.ty];
        let no = self.formula.truth(false);
        let bits = match &expr.kind {
            Kind::Value(name) => {
                let choice = choices.get_mut(name.as_str()).and_then(Vec::pop).unwrap_or(0);
                let bits = self.formula.input(&format!("{name}{}", "'".repeat(choice)), width);
                return Meaning { bits, poison: self.formula.input(&format!("poison({name})"), 1), undefined: no };
            }
            Kind::Constant(name) => self.formula.input(name, width),
            Kind::Literal(literal) => self.literal(*literal, width),
            Kind::WidthOf(name) => {
                let (_, value) = self.instance.rule.bound(name).expect("names are bound");
                self.formula.number(width, self.instance.widths[value.ty].into())
            }
            Kind::Apply(apply) => {
                let operands: Vec<Meaning> = apply.operands.iter().map(|it| self.meaning(it, choices)).collect();
                let inputs: Vec<Term> = operands.iter().map(|operand| operand.bits).collect();
                let variable = self.instance.predicate;
                let predicate = apply.comparison.map_or(variable, |comparison| comparison.resolve(variable));
                let bits = self.formula.bits(apply.op, predicate, &inputs, width);
                if !expr.is_constant() {
                    return self.instruction(apply, &operands, &inputs, bits);
                }
                bits
            }
        };
        Meaning { bits, poison: no, undefined: no }
    }

    fn literal(&mut self, literal: Literal, width: u32) -> Term {
        match literal {
            Literal::Number(number) => self.formula.number(width, number),
            Literal::Width => self.formula.number(width, width.into()),
            Literal::SignedMin => self.formula.signed_min(width),
            Literal::SignedMax => {
                let minimum = self.formula.signed_min(width);
                self.formula.not(minimum)
            }
        }
    }

    fn instruction(&mut self, apply: &Apply, operands: &[Meaning], inputs: &[Term], bits: Term) -> Meaning {
        let f = &mut self.formula;
        let poisons: Vec<Term> = operands.iter().map(|operand| operand.poison).collect();
        let mut poison = f.makes_poison(apply.op, inputs, f.width(bits));
        if apply.op == Op::Select {
            let chosen = f.choose(inputs[0], poisons[1], poisons[2]);
            poison = f.or(poisons[0], chosen);
        } else {
            poison = poisons.iter().fold(poison, |any, &one| f.or(any, one));
        }
        for &flag in apply.flags.iter().chain(&apply.kept_flags) {
            let mut violated = f.violates(flag, apply.op, inputs, bits);
            if !apply.flags.contains(&flag) {
                let present = f.input(&format!("{}?", flag.name()), 1);
                violated = f.and(violated, present);
            }
            poison = f.or(poison, violated);
        }
        let here = f.is_undefined(apply.op, inputs, &poisons);
        let undefined = operands.iter().fold(here, |any, operand| f.or(any, operand.undefined));
        Meaning { bits, poison, undefined }
    }
}
