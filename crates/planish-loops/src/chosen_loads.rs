//! A search that keeps the place of the best element so far need not load that element again on each trip.

use planish_analysis::{FunctionView, Loop, LoopForest};
use planish_ir::{Attachments, Block, Body, Dominators, Effects, Inst, Module, Opcode, Value};

use crate::ensure_preheader;

/// The most instructions between a phi and the address that is made from it.
const MAX_DEPTH: usize = 3;
/// Loops with more loads are left alone.
const MAX_LOADS: usize = 16;

/// A load from the place that a phi holds, where the next place is one of two that this trip has loaded from.
pub(crate) struct Choice {
    load: Inst,
    phi: Inst,
    condition: Value,
    candidates: [Inst; 2],
    latch: Block,
}

impl Choice {
    /// `certain` are the loads that run whenever the loop is entered.
    pub fn find(
        f: FunctionView<'_>,
        forest: &LoopForest,
        dominators: &Dominators,
        this: Loop,
        certain: &[Inst],
    ) -> Option<Choice> {
        let (body, header) = (f.body, forest.header(this));
        let edges = Some(body.predecessors(header)).filter(|edges| edges.len() == 2)?;
        let back = edges.iter().position(|edge| forest.contains(this, edge.block))?;
        let (latch, select_of) = (edges[back].block, |phi| body.defined_by(body.operand(phi, back), Opcode::Select));
        let mut phis = body.phis(header).take(MAX_LOADS).filter_map(|phi| Some((phi, select_of(phi)?))).peekable();
        let all = || forest.blocks(this).iter().flat_map(|&block| body.insts(block));
        if phis.peek().is_none() || all().any(|inst| body.effects(f.module, inst).contains(Effects::WRITES)) {
            return None;
        }
        let is_plain = |inst| body.opcode(inst) == Opcode::Load && body.operation(inst).access().is_plain();
        let runs = |&inst: &Inst| is_plain(inst) && dominators.dominates(body.block_of(inst), latch);
        let loads = Vec::from_iter(all().filter(runs).take(MAX_LOADS));
        let is_invariant = |value| forest.is_invariant(body, this, value);
        let choice = |(phi, select): (Inst, Inst), load: Inst| {
            let candidate = |arm| {
                let substitution = Substitution { body, phi, value: body.operand(select, arm), is_invariant };
                let is_alike =
                    |it: Inst| body.ty(it) == body.ty(load) && body.attachments(it) == body.attachments(load);
                let is_there = |it: Inst| substitution.gives(body.operand(load, 0), body.operand(it, 0), MAX_DEPTH);
                loads.iter().copied().find(|&it| is_alike(it) && is_there(it))
            };
            let candidates = Some([candidate(1)?, candidate(2)?]).filter(|[yes, no]| yes != no)?;
            Some(Choice { load, phi, condition: body.operand(select, 0), candidates, latch })
        };
        phis.find_map(|phi| certain.iter().filter(|&&load| is_plain(load)).find_map(|&load| choice(phi, load)))
    }

    /// Gives the load, and the phi that can take its place.
    pub fn carry(&self, m: &Module, body: &mut Body, forest: &LoopForest, this: Loop) -> Option<(Inst, Inst)> {
        let (header, preheader) = (forest.header(this), ensure_preheader(body, forest, this)?);
        let entry = body.predecessors(header).iter().position(|edge| edge.block == preheader)?;
        let start = Start { phi: self.phi, value: body.operand(self.phi, entry), preheader, forest, this };
        let [yes, no] = self.candidates.map(Value::from);
        let mut incoming = [body.before(m, body.terminator(self.latch)).select(self.condition, yes, no); 2];
        incoming[entry] = start.copy_of(body, self.load.into());
        Some((self.load, body.add_phi(header, body.ty(self.load), &incoming)))
    }
}

/// A value in the place of a phi.
struct Substitution<'a, F> {
    body: &'a Body,
    phi: Inst,
    value: Value,
    is_invariant: F,
}

impl<F: Fn(Value) -> bool> Substitution<'_, F> {
    /// Whether it turns one expression into the other.
    fn gives(&self, from: Value, to: Value, depth: usize) -> bool {
        if from == self.phi || (self.is_invariant)(from) {
            return to == if from == self.phi { self.value } else { from };
        }
        let (body, Some((from, to))) = (self.body, from.as_inst().zip(to.as_inst())) else { return false };
        let (parts, others) = (body.operands(from), body.operands(to));
        depth > 0
            && (body.opcode(from) == Opcode::GetElementPtr || body.opcode(from).is_cast())
            && body.operation(from) == body.operation(to)
            && parts.len() == others.len()
            && parts.iter().zip(others).all(|(&part, &other)| self.gives(part, other, depth - 1))
    }
}

/// What a phi is on a loop's first trip.
struct Start<'a> {
    phi: Inst,
    value: Value,
    preheader: Block,
    forest: &'a LoopForest,
    this: Loop,
}

impl Start<'_> {
    /// Computes, before the loop, an expression that a [`Substitution`] has been through.
    fn copy_of(&self, body: &mut Body, value: Value) -> Value {
        let inside = value.as_inst().filter(|&it| self.forest.contains(self.this, body.block_of(it)));
        let Some(inst) = inside.filter(|&it| it != self.phi) else {
            return if value == self.phi { self.value } else { value };
        };
        let operands = Vec::from_iter(body.operands(inst).to_vec().into_iter().map(|it| self.copy_of(body, it)));
        let copy = body.duplicate(inst, self.preheader, Some(body.terminator(self.preheader)), |operand| operand);
        body.set_operands(copy, &operands);
        // Alias scopes that the loop declares do not hold before it.
        body.set_attachments(copy, Attachments::EMPTY);
        copy.into()
    }
}
