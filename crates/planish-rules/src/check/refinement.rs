//! Builds the formula that says when one instance of a rule goes wrong.
//!
//! Every use of an undef value may see different bits. So each use of a name in the result is an input of its own, and
//! the rule is broken only if no way of giving those values to the uses in the pattern explains the result.

use super::Instance;
use super::floats::Format;
use super::formula::{Formula, Term};
use crate::syntax::{Apply, Condition, Expr, Fact, Flag, Kind, Literal, Op, Predicate};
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
            Fact::GoodWidth | Fact::Number | Fact::Variable => self.formula.truth(true),
            // An analysis may claim anything about the bits of poison.
            Fact::NonNegative => {
                let value = self.meaning(&arguments[0], &mut Choices::new());
                let is_negative = self.formula.with_number(Predicate::Slt, value.bits, 0);
                let holds = self.formula.not(is_negative);
                self.formula.or(holds, value.poison)
            }
        }
    }

    fn fails_to_refine(&mut self, pattern: Meaning, result: Meaning) -> Term {
        let other_bits = self.differ(pattern.bits, result.bits);
        let f = &mut self.formula;
        let other_value = f.or(other_bits, result.poison);
        let has_value = f.not(pattern.poison);
        let wrong_value = f.and(has_value, other_value);
        let wrong = f.or(wrong_value, result.undefined);
        let defined = f.not(pattern.undefined);
        f.and(defined, wrong)
    }

    /// All NaNs are alike, and so are both zeros if the root of the pattern has `nsz`.
    fn differ(&mut self, pattern: Term, result: Term) -> Term {
        let (rule, other_bits) = (self.instance.rule, self.formula.differ(pattern, result));
        if !rule.types[rule.pattern.ty].is_float {
            return other_bits;
        }
        let has_nsz = self.has_flag(rule.pattern.instruction().expect("a pattern is an instruction"), Flag::Nsz);
        let f = &mut self.formula;
        let ([nan, other_nan], [zero, other_zero]) =
            ([pattern, result].map(|it| f.is_nan(it)), [pattern, result].map(|it| f.is_zero_float(it)));
        let (both_nan, both_zero) = (f.and(nan, other_nan), f.and(zero, other_zero));
        let sign_is_free = f.and(both_zero, has_nsz);
        let (are_alike, no) = (f.or(both_nan, sign_is_free), f.truth(false));
        f.choose(are_alike, no, other_bits)
    }

    /// Whether an operation has a flag. For one written with `?`, that is an input.
    fn has_flag(&mut self, apply: &Apply, flag: Flag) -> Term {
        let is_among = |flags: &[Flag]| flags.contains(&flag) || flag >= Flag::NNan && flags.contains(&Flag::Fast);
        match is_among(&apply.flags) {
            false if is_among(&apply.kept_flags) => self.formula.input(&format!("{}?", flag.name()), 1),
            is_demanded => self.formula.truth(is_demanded),
        }
    }

    /// Lets an operation of the result that has `nsz` give either zero.
    fn with_either_zero(&mut self, apply: &Apply, bits: Term) -> Term {
        let has_nsz = self.has_flag(apply, Flag::Nsz);
        let f = &mut self.formula;
        let (is_zero, flips) = (f.is_zero_float(bits), f.input(&format!("flips({})", bits.index()), 1));
        let (may_flip, flipped) = (f.and(has_nsz, is_zero), f.float_bits(Op::FNeg, &[bits], f.width(bits)));
        let does_flip = f.and(may_flip, flips);
        f.choose(does_flip, flipped, bits)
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
                    let is_built = self.instance.rule.result.values().iter().any(|&it| std::ptr::eq(it, expr));
                    let bits =
                        if is_built && apply.op.gives_float() { self.with_either_zero(apply, bits) } else { bits };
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
            Literal::Float(bits) => self.formula.number(width, Format::of(width).encode(bits)),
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
        for flag in Flag::ALL.into_iter().filter(|&flag| flag < Flag::Nsz && apply.op.takes(flag)) {
            let (present, f) = (self.has_flag(apply, flag), &mut self.formula);
            if present != f.truth(false) {
                let violated = f.violates(flag, apply.op, inputs, bits);
                let violated = f.and(violated, present);
                poison = f.or(poison, violated);
            }
        }
        let f = &mut self.formula;
        let here = f.is_undefined(apply.op, inputs, &poisons);
        let undefined = operands.iter().fold(here, |any, operand| f.or(any, operand.undefined));
        Meaning { bits, poison, undefined }
    }
}
