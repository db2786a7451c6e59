//! Phis that choose nothing, and cycles of values that only feed each other.

use planish_analysis::value_facts::ValueFacts;
use planish_ir::{Inst, Opcode, Value};
use smallvec::SmallVec;

use super::Simplifier;

/// The most phis that are looked at together.
const MAX_WEB: usize = 12;

/// The longest dead cycle that is found.
const MAX_CYCLE: usize = 6;

impl Simplifier<'_> {
    /// Says whether the phi is gone.
    pub(super) fn simplify_phi(&mut self, phi: Inst) -> bool {
        let poison = || self.m.poison(self.body.ty(phi));
        let value = self.sole_input(phi).or_else(|| self.is_in_dead_cycle(phi).then(poison));
        value.map(|value| self.replace(phi, value)).is_some()
    }

    /// The one value that enters a phi, or the web of phis that it takes its values from.
    fn sole_input(&self, phi: Inst) -> Option<Value> {
        self.sole_input_of_web(phi, 1).or_else(|| self.sole_input_of_web(phi, MAX_WEB))
    }

    fn sole_input_of_web(&self, root: Inst, limit: usize) -> Option<Value> {
        let mut web = SmallVec::<[Inst; MAX_WEB]>::from_slice(&[root]);
        let (mut sole, mut undefined, mut next) = (None, None, 0);
        while let Some(&phi) = web.get(next) {
            next += 1;
            for &operand in self.body.operands(phi) {
                match self.body.defined_by(operand, Opcode::Phi) {
                    Some(inner) if web.contains(&inner) => {}
                    Some(inner) if web.len() < limit && self.body.operands(inner).len() <= MAX_WEB => web.push(inner),
                    _ if operand.is_undef() => undefined = Some(operand),
                    _ if operand.is_poison() => undefined = undefined.or(Some(operand)),
                    _ if *sole.get_or_insert(operand) != operand => return None,
                    _ => {}
                }
            }
        }
        let Some((value, undefined)) = sole.zip(undefined) else { return sole.or(undefined) };
        // Further up a web, `undef` may be what stands for the value before a loop's first trip has made it.
        (web.len() == 1).then_some(())?;
        let is_above = value.as_inst().is_none_or(|inst| {
            let is_sibling =
                self.body.opcode(inst) == Opcode::Phi && self.body.block_of(inst) == self.body.block_of(root);
            !is_sibling && self.dominates(inst, root)
        });
        // Poison is no refinement of `undef`.
        let refines = || undefined.is_poison() || ValueFacts::new(self.m, self.body, self.id).is_well_defined(value);
        (is_above && refines()).then_some(value)
    }

    /// Whether a phi's only use leads back to it, through instructions that do nothing else.
    fn is_in_dead_cycle(&self, phi: Inst) -> bool {
        let only_user = |&inst: &Inst| {
            let user = self.body.users(inst).next().filter(|_| self.body.has_one_use(inst))?;
            (self.body.opcode(user) == Opcode::Phi || self.body.effects(self.m, user).is_empty()).then_some(user)
        };
        std::iter::successors(only_user(&phi), only_user).take(MAX_CYCLE).any(|user| user == phi)
    }
}
