//! Phis: what their edges say of their operands, those that choose nothing, and cycles that only feed themselves.

use planish_analysis::FunctionView;
use planish_analysis::value_facts::{Comparison, ValueFacts};
use planish_ir::{Block, Edge, Inst, Opcode, Predicate, Type, Value};
use smallvec::SmallVec;

use super::{Loads, Simplifier, congruence};
use crate::cfg::EdgeFacts;

/// The most phis that are looked at together.
const MAX_WEB: usize = 12;

/// The most successors that a block may have for its edges to be looked at one by one.
const MAX_FORK: usize = 8;

/// The longest dead cycle that is found.
const MAX_CYCLE: usize = 6;

impl Simplifier<'_> {
    /// Simplifies the operands that phis take from a block, by what is known on each edge.
    pub(super) fn refine_phis_after(&mut self, block: Block) {
        let count = self.body.successors(block).len();
        for index in 0..if count <= MAX_FORK { count } else { 0 } {
            let (edges, edge) = (self.body.successors(block), self.body.successors(block)[index]);
            let has_twin = || edges.iter().filter(|other| other.block == edge.block).count() > 1;
            if self.body.phis(edge.block).next().is_none() || has_twin() {
                continue;
            }
            let mark = self.scratch.facts.mark();
            if count > 1 && self.is_tested_for_phis(block, edge) {
                self.learn_along(&[Edge { block, index: index as u32 }]);
            }
            let phis = self.body.phis(edge.block).take(MAX_WEB).filter(|_| !self.scratch.facts.is_empty());
            let refine = |phi| Some((phi, self.refined_operand(phi, edge.index as usize)?));
            for (phi, value) in phis.filter_map(refine).collect::<SmallVec<[_; 4]>>() {
                if self.body.is_live(phi) && value.as_inst().is_none_or(|inst| self.body.is_live(inst)) {
                    self.enqueue(phi);
                    self.set_operand(phi, edge.index as usize, value);
                }
            }
            self.scratch.facts.rewind(mark);
        }
    }

    /// Whether the branch out of `block` may say something of what the phis at the end of `edge` are given.
    fn is_tested_for_phis(&self, block: Block, edge: Edge) -> bool {
        let body = &*self.body;
        let Some(&condition) = body.operands(body.terminator(block)).first() else { return false };
        let tested = condition.as_inst().and_then(|inst| body.operands(inst).first().copied()).unwrap_or(condition);
        body.phis(edge.block).take(MAX_WEB).any(|phi| {
            let is_chosen = |select| body.operand(select, 0) == condition;
            body.operands(phi).iter().take(MAX_WEB).any(|&operand| operand == condition || operand == tested)
                || body.defined_by(body.operand(phi, edge.index as usize), Opcode::Select).is_some_and(is_chosen)
        })
    }

    /// A constant operand lets jumps be threaded, but one value on all edges needs no phi at all.
    fn refined_operand(&self, phi: Inst, edge: usize) -> Option<Value> {
        let (operands, known) = (self.body.operands(phi), |value| self.scratch.facts.known_value(self.body, value));
        let operand = operands[edge];
        let others =
            || operands.iter().enumerate().filter(|&(at, _)| at != edge).map(|(_, &other)| other).take(MAX_WEB);
        if operand.is_constant() {
            let shared =
                others().next().filter(|&shared| known(shared) == Some(operand) && operands.len() <= MAX_WEB)?;
            // A `select` is known wherever its condition is, even where it has not been computed.
            let end = self.body.terminator(self.body.predecessors(self.body.block_of(phi))[edge].block);
            let is_available = || shared.as_inst().is_none_or(|inst| self.dominates(inst, end));
            return (others().all(|other| other == shared) && is_available()).then_some(shared);
        }
        let is_choice = self.body.defined_by(operand, Opcode::Select).is_some();
        known(operand).filter(|value| match self.body.ty(phi) == Type::I1 {
            true => others().any(|other| other != operand),
            false => (is_choice || value.is_constant()) && others().all(|other| other != operand),
        })
    }

    /// Learns what the branches on the way in say of all of a phi's operands.
    pub(super) fn learn_from_edges(&mut self, phi: Inst) -> Option<()> {
        let (f, ty) = (FunctionView::new(self.m, self.id, self.body), self.body.ty(phi));
        let edges = Some(f.body.operands(phi)).filter(|operands| operands.len() <= MAX_FORK && ty != Type::I1)?;
        let mut edges = edges.iter().enumerate().filter(|&(_, &operand)| operand != phi);
        let way_in = |position| EdgeFacts::new(f, f.body.block_of(phi), position);
        let facts = ValueFacts::new(f.module, f.body, f.id);
        if ty == Type::PTR && f.body.users(phi).take(MAX_WEB).any(|user| f.body.opcode(user) == Opcode::ICmp) {
            let is_set = |(at, &it)| facts.on_path(&way_in(at)).compare(Predicate::Ne, it, Value::NULL) == Some(true);
            let fact = Comparison { predicate: Predicate::Ne, left: phi.into(), right: Value::NULL };
            return edges.all(is_set).then(|| self.scratch.facts.add_comparison(fact));
        }
        let range = |(at, &it): (usize, &Value)| facts.on_path(&way_in(at)).range(it).filter(|range| !range.is_full());
        let first = edges.next().filter(|_| ty.is_int()).and_then(range)?;
        let all = edges.try_fold(first, |all, edge| Some(all.union(range(edge)?)))?;
        self.scratch.facts.add_range(phi, all).map(drop)
    }

    /// Says whether the phi is gone.
    pub(super) fn simplify_phi(&mut self, phi: Inst) -> bool {
        let poison = || self.m.poison(self.body.ty(phi));
        let value = self.sole_input(phi).or_else(|| self.is_in_dead_cycle(phi).then(poison));
        let twin = || (self.loads == Loads::PartlyRedundant).then(|| congruence::twin_of(self.body, phi))?;
        let value = value.or_else(|| twin().map(Value::from));
        value.map(|value| self.replace(phi, value)).is_some()
    }

    /// The one value that enters a phi, or the web of phis that it takes its values from.
    fn sole_input(&self, phi: Inst) -> Option<Value> {
        let is_phi = |&operand: &Value| self.body.defined_by(operand, Opcode::Phi).is_some();
        let has_web = || self.body.operands(phi).iter().any(is_phi);
        self.sole_input_of_web(phi, 1).or_else(|| has_web().then(|| self.sole_input_of_web(phi, MAX_WEB))?)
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
            (self.body.opcode(user) == Opcode::Phi || self.body.opcode(user).is_pure()).then_some(user)
        };
        std::iter::successors(only_user(&phi), only_user).take(MAX_CYCLE).any(|user| user == phi)
    }
}
