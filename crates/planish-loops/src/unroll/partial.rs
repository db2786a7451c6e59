//! A loop that does several iterations at a time. The original stays behind it for those that are left over.

use std::fmt;

use planish_analysis::LoopHints;
use planish_induction::Count;
use planish_ir::{Block, Builder, Edge, Flags, Inst, Module, Opcode, Predicate, Type, Value};

use super::{Candidate, Copier, FORCED_SIZE, Request};
use crate::deletion::cut_back_edge;

/// The most iterations at a time, unless the trip count is constant or the source asks for more.
const MAX_FACTOR: u64 = 8;
/// The comparison and the branch, of which an unrolled loop still has one each.
const TEST_SIZE: usize = 2;
/// How many instructions the trip count may take to compute.
const MAX_COUNT_COST: usize = 5;

/// The size up to which a longer loop body pays: on x86, what the processor replays without decoding it again.
fn profitable_size(m: &Module) -> usize {
    match m.target() {
        target if target.is_x86_64() || target.is_x86_32() => 28,
        target if target.is_gpu() => 32,
        _ => 0,
    }
}

pub(super) struct Plan {
    factor: u64,
    /// The condition of the latch, with the value that goes on, if only the last copy needs it.
    test: Option<(Inst, bool)>,
    remainder: Option<Remainder>,
}

/// What it takes to leave some iterations to the original loop.
struct Remainder {
    count: Count,
    /// Whether the loop may end before its first test, so that the count may be poison.
    needs_freeze: bool,
    /// Once they are computed: whether there are too few iterations for the new loop, and how many it does.
    values: Option<(Value, Value)>,
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rest = if self.remainder.is_some() { ", with a loop for the remainder" } else { "" };
        write!(f, "unrolled the loop {} times{rest}", self.factor)
    }
}

impl Candidate<'_> {
    pub(super) fn plan_partial(&mut self) -> Option<Plan> {
        let most = self.greatest_factor().filter(|&factor| factor > 1)?;
        let (is_forced, is_fixed) = (self.request != Request::Nothing, matches!(self.request, Request::Times(_)));
        let (count, latch) = (self.induction.backedge_count(), self.induction.latch());
        let test = self.induction.exit_tests().first().filter(|test| test.block == latch);
        let test = test.and_then(|test| Some((test.condition.as_inst()?, test.stays_if)));
        let keeping_tests = is_fixed.then_some(Plan { factor: most, test: None, remainder: None });
        let Some(count) = count.filter(|_| test.is_some()) else { return keeping_tests };

        let trips = count.as_constant().and_then(|count| count.checked_add(1));
        let factors = if is_fixed { most..=most } else { 2..=most };
        if let Some(factor) = trips.and_then(|trips| factors.rev().find(|&factor| trips.is_multiple_of(factor))) {
            return (is_forced || self.options.partial).then_some(Plan { factor, test, remainder: None });
        }
        let factor = if is_fixed { most } else { 1 << most.min(MAX_FACTOR).ilog2() };
        let is_long = self.induction.max_backedge_count().is_none_or(|count| count >= MAX_FACTOR);
        let is_enabled = if trips.is_some() { self.options.partial } else { self.options.runtime };
        let pays = is_forced || (is_enabled && is_long && count.cost() <= MAX_COUNT_COST);
        let is_possible = self.may_branch_around() && factor.is_power_of_two() && factor.ilog2() < count.width;
        if !pays || !is_possible || self.hints.has("llvm.loop.unroll.runtime.disable") {
            return keeping_tests;
        }
        let needs_freeze = !self.bulk.effects.always_continues();
        Some(Plan { factor, test, remainder: Some(Remainder { count, needs_freeze, values: None }) })
    }

    fn greatest_factor(&self) -> Option<u64> {
        let within =
            |size: usize| (size.saturating_sub(TEST_SIZE) / self.bulk.size.saturating_sub(TEST_SIZE).max(1)) as u64;
        match self.request {
            Request::Nothing if !self.bulk.has_calls => Some(within(profitable_size(self.f.module))),
            Request::Somehow if self.options.counts_from_hints => Some(within(FORCED_SIZE).min(MAX_FACTOR)),
            Request::Times(count) if self.options.counts_from_hints => (count <= within(FORCED_SIZE)).then_some(count),
            _ => None,
        }
    }
}

impl Plan {
    pub fn expand_count(&mut self, b: &mut Builder<'_>) {
        let Some(remainder) = &mut self.remainder else { return };
        let (m, ty, factor) = (b.module, Type::int(remainder.count.width), i128::from(self.factor));
        let count = remainder.count.expand(b, ty);
        let count = if remainder.needs_freeze { b.freeze(count) } else { count };
        let is_short = b.compare(Predicate::Ult, count, m.int_of(ty, factor - 1));
        // If this wraps to zero, so does the new loop's counter when it gets there.
        let trips = b.binary(Opcode::Add, Flags::empty(), count, m.int_of(ty, 1));
        remainder.values = Some((is_short, b.binary(Opcode::And, Flags::empty(), trips, m.int_of(ty, -factor))));
    }

    pub fn apply(&self, copier: &mut Copier<'_>, hints: LoopHints<'_>) {
        let (m, preheader, header) = (copier.m, copier.last, copier.blocks[0]);
        let hints = hints.without_prefix("llvm.loop.unroll.").with("llvm.loop.unroll.disable", None);
        let first_values = copier.values_on(Edge { block: preheader, index: 0 });
        let top = open_loop(copier, preheader, &first_values);
        for _ in 1..self.factor {
            copier.add_iteration(self.test.map(|(test, stays_if)| (test, Value::bool(stays_if))));
        }
        copier.add_iteration([]);
        let Some(back_edge) = copier.entry else { return };
        let mut next_values = copier.values_on(back_edge).into_iter();
        let mut next_value = move |_: &_, _| next_values.next().expect("one value for each phi").1;
        let body = &mut *copier.body;
        let Some((is_short, trips)) = self.remainder.as_ref().and_then(|remainder| remainder.values) else {
            body.redirect_edge(back_edge.block, back_edge.index as usize, top, next_value);
            return hints.attach(m, body, back_edge.block);
        };

        // The last copy's own test now runs once, after the new loop, and says whether anything is left.
        let (latch, test) = (back_edge.block, body.terminator(back_edge.block));
        body.split_block(test);
        if let Some(condition) = body.defined_by(body.operand(test, 0), Opcode::ICmp).filter(|&it| body.has_one_use(it))
        {
            body.move_before(condition, test);
        }
        body.add_edge(latch, top, &mut next_value);
        let (jump, ty) = (body.terminator(latch), body.type_of(m, trips));
        let done = body.add_phi(top, ty, &[m.zero(ty); 2]);
        let mut b = body.before(m, jump);
        let next = b.binary(Opcode::Add, Flags::empty(), done.into(), m.int_of(ty, self.factor.into()));
        let is_done = b.compare(Predicate::Eq, next, trips);
        body.set_operand(done, 1, next);
        body.set_operands(jump, &[is_done]);
        hints.attach(m, body, latch);

        let mut first_values = first_values.into_iter();
        body.add_edge(preheader, header, |_, _| first_values.next().expect("one value for each phi").1);
        body.swap_edges(preheader, 0, 1);
        body.set_operands(body.terminator(preheader), &[is_short]);
        match self.factor {
            2 => cut_back_edge(m, body, copier.latch, header),
            _ => hints.attach(m, body, copier.latch),
        }
    }
}

/// Puts the header of the new loop on the edge into the old one, with a phi for each of that one's.
fn open_loop(copier: &mut Copier<'_>, preheader: Block, first_values: &[(Inst, Value)]) -> Block {
    let body = &mut *copier.body;
    let position = body.successors(preheader)[0].index as usize;
    let top = body.split_edge(preheader, 0);
    for &(phi, first) in first_values.iter().rev() {
        let new = body.add_phi(top, body.ty(phi), &[first]);
        body.set_name(new, body.name(phi));
        body.set_operand(phi, position, new.into());
    }
    (copier.entry, copier.last) = (Some(Edge { block: top, index: 0 }), top);
    top
}
