//! Proves that rules are refinements.
//!
//! A rule is right if, wherever its conditions hold and the pattern has no undefined behaviour, the result has none
//! either, and equals the pattern unless that is poison. For each choice of widths and predicate this becomes one
//! formula over bit vectors, which [`by_enumeration`] evaluates on every input and [`Solver`] hands to Z3.

mod floats;
mod formula;
mod refinement;
mod semantics;
mod solver;

pub use floats::FLOAT_WIDTHS;
pub use solver::Solver;

use crate::syntax::{Op, Predicate, Rule, cast_orders};
use refinement::Refinement;
use std::fmt;

/// Enumeration skips the widths at which a rule has more input bits than this.
const MAX_ENUMERATED_BITS: u32 = 16;

/// A rule at one choice of widths and predicate.
#[derive(Clone, Debug)]
pub struct Instance<'a> {
    pub rule: &'a Rule,
    /// The width of each of the rule's types.
    pub widths: Vec<u32>,
    /// The value of the predicate variable.
    pub predicate: Predicate,
}

impl<'a> Instance<'a> {
    /// The well-typed instances of `rule` whose free widths are among `choices`.
    pub fn all(rule: &'a Rule, choices: &[u32]) -> Vec<Instance<'a>> {
        let mut assignments = vec![Vec::new()];
        for ty in &rule.types {
            let suits = |width: &&u32| !ty.is_float || floats::is_float_width(**width);
            let options: Vec<u32> =
                ty.width.map_or_else(|| choices.iter().filter(suits).copied().collect(), |it| vec![it]);
            let extend = |widths: &Vec<u32>| options.iter().map(|&w| [widths, &[w][..]].concat()).collect::<Vec<_>>();
            assignments = assignments.iter().flat_map(extend).collect();
        }
        let orders = [cast_orders(&rule.pattern), cast_orders(&rule.result)].concat();
        let values = [rule.pattern.values(), rule.result.values()].concat();
        let three_way =
            values.iter().filter(|it| it.instruction().is_some_and(|it| matches!(it.op, Op::UCmp | Op::SCmp)));
        assignments.retain(|widths| {
            orders.iter().all(|&(narrow, wide)| widths[narrow] < widths[wide])
                && three_way.clone().all(|value| widths[value.ty] >= 2)
        });
        let predicates = rule.family().map_or(&[Predicate::Eq][..], |family| family.members());
        let instances = |widths: Vec<u32>| predicates.iter().map(move |&predicate| (widths.clone(), predicate));
        assignments
            .into_iter()
            .flat_map(instances)
            .map(|(widths, predicate)| Instance { rule, widths, predicate })
            .collect()
    }

    /// Values for the rule's constants that meet its conditions and leave its pattern defined on some input.
    pub fn examples(&self) -> Vec<Vec<Assignment>> {
        let refinement = Refinement::of(self);
        if refinement.formula.input_bits() > MAX_ENUMERATED_BITS {
            return Vec::new();
        }
        let mut examples = Vec::new();
        refinement.formula.for_each_model(refinement.applies, |values| {
            let mut inputs = refinement.formula.assignments(values);
            inputs.retain(|input| input.name.starts_with('C'));
            examples.push(inputs);
        });
        examples.sort();
        examples.dedup();
        examples
    }
}

/// The value of one input of a rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Assignment {
    pub name: String,
    pub width: u32,
    pub value: u64,
}

/// Why a rule is refused.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Wrong(Counterexample),
    #[error("{0}\n    never applies")]
    NeverApplies(String),
    #[error("cannot run z3: {0}")]
    Solver(#[from] std::io::Error),
}

/// Inputs on which a rule's result does not refine its pattern.
#[derive(Debug)]
pub struct Counterexample {
    rule: String,
    predicate: Option<Predicate>,
    pub inputs: Vec<Assignment>,
}

impl Counterexample {
    fn failure(instance: &Instance, inputs: Vec<Assignment>) -> Failure {
        let predicate = instance.rule.family().map(|_| instance.predicate);
        Failure::Wrong(Counterexample { rule: instance.rule.to_string(), predicate, inputs })
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n    is wrong for", self.rule)?;
        if let Some(predicate) = self.predicate {
            write!(f, " {predicate:?},")?;
        }
        let inputs: Vec<_> = self.inputs.iter().map(|it| format!("{} = i{} {}", it.name, it.width, it.value)).collect();
        write!(f, " {}", inputs.join(", "))
    }
}

/// Tries `rule` on every input, at every mix of widths from 1 to 4 bits that leaves few enough inputs. No float is
/// that narrow.
pub fn by_enumeration(rule: &Rule) -> Result<(), Failure> {
    let mut applies = false;
    for instance in Instance::all(rule, &[1, 2, 3, 4]) {
        let refinement = Refinement::of(&instance);
        if refinement.formula.input_bits() > MAX_ENUMERATED_BITS {
            continue;
        }
        let mut counterexample = None;
        refinement.formula.for_each_model(refinement.assumed, |values| {
            applies |= values[refinement.applies.index()] != 0;
            if values[refinement.broken.index()] != 0 && counterexample.is_none() {
                counterexample = Some(refinement.formula.assignments(values));
            }
        });
        if let Some(inputs) = counterexample {
            return Err(Counterexample::failure(&instance, inputs));
        }
    }
    if applies || rule.has_floats() { Ok(()) } else { Err(Failure::NeverApplies(rule.to_string())) }
}
