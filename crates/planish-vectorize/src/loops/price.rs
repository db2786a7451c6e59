//! What a plan costs as scalar code, and with some number of lanes.

use planish_ir::{Body, Opcode, SecondaryMap, Type};

use super::dependence::Dependences;
use super::forms::Forms;
use super::fuse::MAX_FACTOR;
use super::plan::{Access, Layout, Plan, Step};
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
/// Fewer neighbours than this seldom become one vector unless they are stored, and more than that gain little more.
const MIN_LOADED_ROW: u32 = 4;
const MAX_ROW: i64 = 16;

/// The cost of one iteration of the scalar loop, from a plan that has not been rewritten yet.
pub fn scalar_cost(plan: &Plan<'_>, body: &Body, target: &Target) -> Cost {
    let in_halves = plan.order.iter().filter(|&&id| !plan.graph[id].is_uniform).map(|&id| {
        let node = &plan.graph[id];
        let cost = match &node.kind {
            // Masks that are made for a block stand for branches, which are counted below.
            Kind::Op(_) if body.opcode(node.origin).is_terminator() => 0,
            &Kind::Op(op) => plan.graph.price_op(target, id, op, 1),
            Kind::Special(Step::Accumulate(reducer, _)) => target.scalar(reducer.op, Operands::of_type(node.ty)),
            Kind::Special(Step::Load(_) | Step::Store(_) | Step::Assigned(_) | Step::SumInOrder(_) | Step::Stop) => 1,
            // Each comparison of a contest waits for the one before.
            Kind::Special(Step::Leaders(_)) => 3,
            _ => 0,
        };
        if plan.conditional_blocks.contains(&body.block_of(node.origin)) { cost } else { 2 * cost }
    });
    let branches = plan.conditional_blocks.len().div_ceil(2) + plan.shape.other_counts.len().div_ceil(2);
    in_halves.sum::<Cost>().div_ceil(packed_speed(plan, target)) + BRANCH * branches as Cost + OVERHEAD / 2
}

/// How many neighbours an iteration accesses from `first` on, if the next iteration's are too far off to join a group.
pub fn row_length(plan: &Plan<'_>, first: &Access) -> u32 {
    let is_near = |stride: i64| stride.unsigned_abs() <= MAX_FACTOR * first.size as u64;
    let is_accessed = |&lane: &i64| {
        let is_there = |it: &Access| it.is_store == first.is_store && first.distance_to(it) == Some(lane * first.size);
        plan.accesses.iter().any(is_there)
    };
    if first.stride().is_some_and(is_near) { 0 } else { (0..MAX_ROW).take_while(is_accessed).count() as u32 }
}

/// How many times as fast the scalar loop will be once its rows are vectorised as straight-line code, in halves.
fn packed_speed(plan: &Plan<'_>, target: &Target) -> Cost {
    let speed = |first: &Access| match row_length(plan, first) {
        length if first.is_store && length >= target.register_bits / target.bits(first.ty) => length.max(5),
        // The order of float sums is fixed, so short rows of them mostly stay scalar.
        length if length >= MIN_LOADED_ROW << u32::from(first.ty.is_float()) => length,
        _ => 2,
    };
    plan.accesses.iter().map(speed).max().unwrap_or(2)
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
    pub fn register_type(&self, id: NodeId) -> Type {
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
                2 * target.parts(Type::I8, lanes)
            }
            Step::Accumulate(reducer, _) => self.combining(reducer, self.register_type(id), lanes),
            Step::SumInOrder(_) => lanes + target.move_lanes(ty, lanes),
            Step::Keep => target.select() * target.parts(ty, lanes),
            _ => 0,
        }
    }

    /// The nodes that have a vector of their own in each iteration.
    pub fn vectors(&self) -> impl Iterator<Item = NodeId> + Clone {
        let is_vector = |&id: &NodeId| match self.plan.graph.as_special(id) {
            Some(Step::Accumulate(..) | Step::Keep) => true,
            _ => self.forms.as_vector.contains(id) && !self.plan.graph[id].is_uniform,
        };
        self.plan.order.iter().copied().filter(is_vector)
    }

    /// How many registers are in use at once. Half of a load's are spared, since `llc` folds it or puts it off.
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
    pub fn iteration(&self, lanes: u32) -> Cost {
        let (graph, target) = (&self.plan.graph, self.target);
        let varying = self.plan.order.iter().filter(|&&id| !graph[id].is_uniform);
        let work: Cost = varying.map(|&id| self.node(id, lanes)).sum();
        let is_stalled =
            |&&(ty, since): &&(Type, u32)| since % (lanes / target.parts(ty, lanes)).max(1) != 0 && since < 8 * lanes;
        let stalls = self.dependences.reloads.iter().filter(is_stalled).map(|&(ty, _)| STALL * target.parts(ty, lanes));
        let cost = work + stalls.max().unwrap_or(0) + 2 * self.pressure(lanes).saturating_sub(target.registers());
        if self.sums_in_order() { cost.max(lanes * FLOAT_LATENCY) } else { cost }
    }

    pub fn sums_in_order(&self) -> bool {
        self.plan.carried.iter().any(|it| matches!(self.plan.graph.as_special(it.result), Some(Step::SumInOrder(_))))
    }

    /// The cost of a vector loop for `count` iterations, and how many it leaves.
    pub fn vector_loop(&self, lanes: u32, count: u64) -> (u64, u64) {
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
}
