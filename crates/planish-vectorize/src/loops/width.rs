//! Pricing a plan, and choosing its number of lanes.
//!
//! There is no separate interleaving. A vector that fills several registers is split by `llc` into just the independent
//! chains that interleaving would give, and is less IR.

use planish_ir::{Body, Opcode, SecondaryMap, Type};

use super::dependence::{Dependences, MAX_LANES};
use super::forms::Forms;
use super::fuse::MAX_FACTOR;
use super::plan::{Access, Layout, Plan, Refusal, Step};
use crate::cost::{Cost, Operands, Target};
use crate::graph::{Kind, NodeId};
use crate::reducer::Reducer;

/// Counting and branching, for each iteration.
const OVERHEAD: Cost = 2;
/// A branch on data, with its share of mispredictions.
const BRANCH: Cost = 2;
/// A load that must wait for several stores to reach the cache.
const STALL: Cost = 40;
/// What could run during one float operation that the next iteration waits for.
const FLOAT_LATENCY: Cost = 10;
/// The most registers that one value may take.
const MAX_PARTS: u32 = 8;
/// Doubling the lanes makes more code and longer remainders, so it must save this many percent.
const MIN_GAIN_OF_DOUBLING: u64 = 5;
/// The costs are rough, so vectorising must save this many percent.
const MIN_GAIN: u64 = 10;
/// A loop with this many lanes leaves its remainder to a vector loop with a quarter as many.
const EPILOGUE_LANES: u32 = 16;
/// A loop that is known to run fewer times than this, but not how often, is left alone.
const MIN_TRIP_COUNT: u64 = 12;
/// The number of iterations that is assumed when it is unknown.
const USUAL_TRIP_COUNT: u64 = 4096;

#[derive(Clone, Copy, Debug)]
pub struct Width {
    pub lanes: u32,
    /// The lanes of a second vector loop, for the remainder of the first.
    pub epilogue: Option<u32>,
    /// With fewer iterations than this, only the scalar loop runs.
    pub threshold: u64,
}

/// What the source asks for, or how the function is to be optimised.
#[derive(Clone, Copy, Default)]
pub struct Wishes {
    pub is_forced: bool,
    pub lanes: Option<u32>,
    pub interleaving: Option<u32>,
    pub is_for_size: bool,
}

/// The cost of one iteration of the scalar loop, from a plan that has not been rewritten yet.
pub fn scalar_cost(plan: &Plan<'_>, body: &Body, target: &Target) -> Cost {
    let in_halves = plan.order.iter().filter(|&&id| !plan.graph[id].is_uniform).map(|&id| {
        let node = &plan.graph[id];
        let cost = match &node.kind {
            // Masks that are made for a block stand for branches, which are counted below.
            Kind::Op(_) if body.opcode(node.origin).is_terminator() => 0,
            &Kind::Op(op) => plan.graph.price_op(target, id, op, 1),
            Kind::Special(Step::Accumulate(reducer, _)) => target.scalar(reducer.op, Operands::of_type(node.ty)),
            Kind::Special(Step::Load(_) | Step::Store(_) | Step::Assigned(_) | Step::Stop) => 1,
            // Each comparison of a contest waits for the one before.
            Kind::Special(Step::Leaders(_)) => 3,
            _ => 0,
        };
        if plan.conditional_blocks.contains(&body.block_of(node.origin)) { cost } else { 2 * cost }
    });
    let branches = plan.conditional_blocks.len().div_ceil(2) + plan.shape.other_counts.len().div_ceil(2);
    // Stores that fill a register will be vectorised in the scalar loop, with most of what leads to them.
    let stores = plan.accesses.iter().filter(|access| access.is_store);
    let fills_register = |first: &Access| {
        let is_stored =
            |lane: u32| stores.clone().any(|it| first.distance_to(it) == Some(i64::from(lane) * first.size));
        (1..target.register_bits / target.bits(first.ty)).all(is_stored)
    };
    let is_packed = stores.clone().any(|store| {
        store.stride().is_some_and(|it| it.abs() > MAX_FACTOR as i64 * store.size) && fills_register(store)
    });
    in_halves.sum::<Cost>().div_ceil(if is_packed { 5 } else { 2 }) + BRANCH * branches as Cost + OVERHEAD / 2
}

pub struct Pricer<'a> {
    pub plan: &'a Plan<'a>,
    pub forms: &'a Forms,
    pub dependences: &'a Dependences,
    pub target: &'a Target,
    pub scalar: Cost,
}

impl Pricer<'_> {
    fn combining(&self, reducer: Reducer, ty: Type, lanes: u32) -> Cost {
        self.target.vector(reducer.op, Operands::of_type(ty), lanes)
    }

    /// The type that decides how many registers a node's vector takes.
    fn register_type(&self, id: NodeId) -> Type {
        let graph = &self.plan.graph;
        graph.register_type(if let Some(Step::Accumulate(..)) = graph.as_special(id) {
            graph[id].operands[0]
        } else {
            id
        })
    }

    fn node(&self, id: NodeId, lanes: u32) -> Cost {
        let (graph, target, ty) = (&self.plan.graph, self.target, self.plan.graph[id].ty);
        let lanes = lanes * self.forms.multiples[id];
        let is_moved = match self.forms.by_lane.contains(id) {
            true => self.forms.as_vector.contains(id),
            false => self.forms.as_scalars.contains(id) && self.plan.as_counter(id).is_none(),
        };
        let moves = if is_moved { target.move_lanes(ty, lanes) } else { 0 };
        moves
            + match &graph[id].kind {
                &Kind::Op(op) if self.forms.by_lane.contains(id) => lanes * graph.price_op(target, id, op, 1),
                &Kind::Op(op) => graph.price_op(target, id, op, lanes),
                Kind::Special(_) if self.forms.by_lane.contains(id) => lanes,
                Kind::Special(step) => self.step(id, step, lanes),
                Kind::Scalar(_) | Kind::Constants(_) => 0,
            }
    }

    fn step(&self, id: NodeId, step: &Step, lanes: u32) -> Cost {
        let (target, node) = (self.target, &self.plan.graph[id]);
        let (ty, is_masked) = (node.ty, self.plan.mask_of(id).is_some());
        let reversal = |is_reversed| if is_reversed { target.permute(ty, lanes) } else { 0 };
        match *step {
            Step::Counter(_) if self.forms.as_vector.contains(id) => target.parts(ty, lanes),
            Step::Previous(_) => target.blend(ty, lanes),
            Step::Load(Layout::Scattered) | Step::Store(Layout::Scattered) => target.masked_gather(ty, lanes),
            Step::Load(Layout::Adjacent { is_reversed }) | Step::Store(Layout::Adjacent { is_reversed }) => {
                target.access(ty, lanes, is_masked) + reversal(is_reversed) * (1 + Cost::from(is_masked))
            }
            Step::LoadGroup(_) | Step::StoreGroup(_) => target.parts(ty, lanes),
            Step::Field(_) => match self.plan.graph.as_special(node.operands[0]) {
                Some(Step::LoadGroup(group)) => {
                    target.stride(ty, lanes, group.factor, false) + reversal(group.is_reversed)
                }
                _ => unreachable!("a field is one of a group"),
            },
            Step::Weave(_) if node.operands.iter().all(|&field| self.plan.graph[field].is_uniform) => 0,
            Step::Weave(_) if node.operands.iter().all(|&field| field == node.operands[0]) => target.permute(ty, lanes),
            Step::Weave(group) => {
                let each = target.stride(ty, lanes / group.factor, group.factor, true);
                group.factor * each + reversal(group.is_reversed)
            }
            Step::Stop => 2 + target.parts(self.register_type(node.operands[0]), lanes),
            Step::Accumulate(..)
                if matches!(self.plan.graph.as_special(node.operands[0]), Some(Step::ByteDistance)) =>
            {
                0
            }
            Step::ByteDistance => 2 * target.parts(Type::I8, lanes),
            Step::Accumulate(reducer, _) => self.combining(reducer, self.register_type(id), lanes),
            Step::Keep => target.select() * target.parts(ty, lanes),
            _ => 0,
        }
    }

    /// The nodes that have a vector of their own in each iteration.
    fn vectors(&self) -> impl Iterator<Item = NodeId> + Clone {
        let is_vector = |&id: &NodeId| match self.plan.graph.as_special(id) {
            Some(Step::Accumulate(..) | Step::Keep) => true,
            _ => self.forms.as_vector.contains(id) && !self.plan.graph[id].is_uniform,
        };
        self.plan.order.iter().copied().filter(is_vector)
    }

    /// How many registers are in use at once. `llc` works on one register's share after another, so only values that
    /// live from one iteration to the next take all of theirs.
    fn pressure(&self, lanes: u32) -> u32 {
        let graph = &self.plan.graph;
        let mut uses = SecondaryMap::<NodeId, u32>::new();
        self.plan.order.iter().flat_map(|&id| &graph[id].operands).for_each(|&operand| uses[operand] += 1);
        let (mut lasting, mut live, mut peak) = (0, SecondaryMap::<NodeId, u32>::new(), 0);
        let mut total = 0;
        let mut vectors = self.vectors().peekable();
        for &id in &self.plan.order {
            for &operand in &graph[id].operands {
                uses[operand] -= 1;
                total -= if uses[operand] == 0 { live[operand] } else { 0 };
            }
            if vectors.next_if_eq(&id).is_some() {
                let parts = self.target.parts(self.register_type(id), lanes * self.forms.multiples[id]);
                match graph.as_special(id) {
                    Some(Step::Accumulate(..) | Step::Keep | Step::Counter(_)) => lasting += parts,
                    Some(Step::Load(_) | Step::LoadGroup(_)) => live[id] = parts.div_ceil(2),
                    _ => live[id] = parts,
                }
                total += live[id];
                peak = peak.max(total);
            }
        }
        lasting + peak
    }

    /// The cost of one iteration of the vector loop, without counting and branching.
    fn iteration(&self, lanes: u32) -> Cost {
        let (graph, target) = (&self.plan.graph, self.target);
        let varying = self.plan.order.iter().filter(|&&id| !graph[id].is_uniform);
        let work: Cost = varying.map(|&id| self.node(id, lanes)).sum();
        let is_stalled =
            |&&(ty, since): &&(Type, u32)| since % (lanes / target.parts(ty, lanes)).max(1) != 0 && since < 8 * lanes;
        let stalls = self.dependences.reloads.iter().filter(is_stalled).map(|&(ty, _)| STALL * target.parts(ty, lanes));
        work + stalls.max().unwrap_or(0) + 2 * self.pressure(lanes).saturating_sub(target.registers())
    }

    /// The cost of a vector loop for `count` iterations, and how many it leaves.
    fn vector_loop(&self, lanes: u32, count: u64) -> (u64, u64) {
        let (mut latency, mut finish) = (0, 0);
        for id in self.vectors() {
            if let Some(&Step::Accumulate(reducer, _)) = self.plan.graph.as_special(id) {
                let ty = self.plan.graph[id].ty;
                latency = latency.max(if ty.is_float() || reducer.op.is(Opcode::Mul) { FLOAT_LATENCY } else { 0 });
                finish += self.target.reduce(ty, lanes, self.combining(reducer, ty, 2));
            }
        }
        let each = (self.iteration(lanes) + OVERHEAD).max(latency);
        let rounds = count / u64::from(lanes);
        (rounds * u64::from(each) + u64::from(finish) * rounds.min(1), count % u64::from(lanes))
    }

    fn is_profitable(&self, lanes: u32) -> bool {
        u64::from(self.iteration(lanes)) * 100 < u64::from(self.scalar * lanes) * (100 - MIN_GAIN)
    }

    fn epilogue(&self, lanes: u32, remainder: Option<u64>) -> Option<u32> {
        let fewer = Some(lanes / 4).filter(|_| lanes >= EPILOGUE_LANES)?;
        (self.plan.stop.is_none() && remainder.is_none_or(|count| count >= fewer.into()) && self.is_profitable(fewer))
            .then_some(fewer)
    }

    /// How many iterations the vector loops are given, if that is known.
    fn known_count(&self) -> Option<u64> {
        let is_finished = self.plan.outputs.is_some() && self.plan.shape.other_counts.is_empty();
        Some(self.plan.shape.trip_count? - u64::from(!is_finished))
    }

    /// The cost of all iterations with this many lanes.
    fn total(&self, lanes: u32) -> u64 {
        let count = self.known_count().filter(|&count| count < USUAL_TRIP_COUNT).unwrap_or(USUAL_TRIP_COUNT);
        let (main, left) = self.vector_loop(lanes, count);
        let (second, left) = self.epilogue(lanes, Some(left)).map_or((0, left), |fewer| self.vector_loop(fewer, left));
        main + second + left * u64::from(self.scalar)
    }

    /// The most lanes that are worth trying.
    fn widest(&self, wishes: Wishes) -> u32 {
        let stores = self.plan.accesses.iter().filter(|access| access.is_store && access.stride() != Some(0));
        let ids = self.vectors().chain(stores.clone().map(|access| access.node));
        let sizes = ids.map(|id| self.target.bits(self.register_type(id)) * self.forms.multiples[id]);
        let (narrowest, widest) = (sizes.clone().min().unwrap_or(64), sizes.max().unwrap_or(64));
        let usual = if self.target.register_bits > 128 { 4 } else { 2 };
        let registers = wishes.interleaving.unwrap_or(if wishes.is_for_size { 1 } else { usual });
        let lanes = |registers: u32, bits: u32| registers * self.target.register_bits / bits;
        // Without stores, the only limit to speed is how long each sum waits for the one before.
        let filled = lanes(if stores.count() == 0 { registers } else { 1 }, narrowest);
        filled.max(lanes(registers, widest)).min(lanes(MAX_PARTS, widest))
    }

    pub fn choose(&self, wishes: Wishes) -> Result<Width, Refusal> {
        let shape = &self.plan.shape;
        let is_for_size = wishes.is_for_size && !wishes.is_forced;
        let has_checks = !self.dependences.checks.is_empty() || self.plan.has_assumptions();
        let most = self.known_count().unwrap_or(shape.max_trip_count).min(self.dependences.max_lanes.into()) as u32;
        if most < 2 || (shape.trip_count.is_none() && shape.max_trip_count < MIN_TRIP_COUNT && !wishes.is_forced) {
            return Err("it has too few iterations");
        } else if let Some(lanes) = wishes.lanes {
            let lanes = 1 << (lanes * wishes.interleaving.unwrap_or(1)).min(most).ilog2();
            return Ok(Width { lanes, epilogue: None, threshold: lanes.into() });
        }
        let divides = |lanes: u32| {
            self.known_count() == shape.trip_count && shape.trip_count.is_some_and(|it| it % u64::from(lanes) == 0)
        };
        let candidates = (1..=most.min(self.widest(wishes)).clamp(2, MAX_LANES).ilog2()).map(|log2| 1 << log2);
        let mut candidates = candidates.filter(|&lanes| !is_for_size || (!has_checks && divides(lanes))).peekable();
        candidates.peek().ok_or("it would grow, and the function is optimised for size")?;
        let priced =
            candidates.filter(|&lanes| wishes.is_forced || self.is_profitable(lanes)).map(|it| (it, self.total(it)));
        let best =
            priced.reduce(|best, next| if next.1 * 100 < best.1 * (100 - MIN_GAIN_OF_DOUBLING) { next } else { best });
        let (lanes, _) = best.ok_or("it would be no faster")?;

        let epilogue = self.epilogue(lanes, self.known_count().map(|count| count % u64::from(lanes)));
        let checks =
            self.dependences.checks.iter().map(|check| if check.pairs.is_empty() { 4 } else { 2 }).sum::<u64>();
        let saving = (self.scalar * lanes).saturating_sub(self.iteration(lanes)).max(1);
        let break_even = if wishes.is_forced { 0 } else { (checks * u64::from(lanes)).div_ceil(saving.into()) };
        if break_even > shape.max_trip_count {
            return Err("checking its pointers for overlap would cost more than it saves");
        }
        Ok(Width { lanes, epilogue, threshold: break_even.max(epilogue.unwrap_or(lanes).into()) })
    }
}
