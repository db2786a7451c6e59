//! Writing what a vector loop gathers over its iterations, and turning that into scalars after it.

use planish_ir::{Builder, Intrinsic, Opcode, Predicate, Type, Value};

use super::contest::better;
use super::widen::{Place, Widener, counter_at};
use crate::graph::NodeId;
use crate::lane_op::{Action, LaneOp};
use crate::reducer::Reducer;
use crate::vectors::{Lanes, VectorBuilder};

fn extreme(b: &mut Builder<'_>, which: Intrinsic, vector: Value) -> Value {
    Reducer::of(Action::Builtin(which).into()).expect("a minimum or maximum is associative").reduce(b, vector)
}

impl Widener<'_> {
    pub fn accumulate(&mut self, id: NodeId, reducer: Reducer, carried: Option<usize>) -> Value {
        let (m, graph, node) = (self.m, &self.plan.graph, &self.plan.graph[id]);
        // `llc` packs and unpacks a vector of `i1` at the end of every block, so a mask is kept at its own size.
        let mask_bits =
            m.bit_size(graph.register_type(node.operands[0])).filter(|_| node.ty == Type::I1 && reducer.is_bitwise());
        let lane = mask_bits.map_or(node.ty, |bits| Type::int(bits as u32));
        let (delta, ty) = (self.vector(node.operands[0]), self.vector_type(lane));
        let (_, all) = self.cycle(m.splat(ty, reducer.identity(m, lane)), |b, so_far| {
            let delta = b.cast(Opcode::SExt, delta, ty);
            reducer.combine(b, delta, so_far)
        });
        let start = carried.map(|carried| self.range.carried[carried]).filter(|&it| it != reducer.identity(m, node.ty));
        let mut b = self.at(Place::After);
        let all = if lane == node.ty { all } else { b.compare(Predicate::Slt, all, m.zero(ty)) };
        let total = reducer.reduce(&mut b, all);
        start.map_or(total, |start| reducer.combine(&mut b, total, start))
    }

    /// After the loop, what a node was in the iteration that has this number, counting from 1. Unless the node is
    /// uniform or a counter, that must be the latest iteration of its lane, which may be known.
    pub fn in_iteration(&mut self, id: NodeId, number: Value, lane: Option<u32>) -> Value {
        let (node, lanes, counter) = (&self.plan.graph[id], self.lanes, self.plan.as_counter(id));
        if node.is_uniform {
            return self.scalar(id);
        }
        let vector = counter.is_none().then(|| self.vector(id));
        let mut b = self.at(Place::After);
        if let Some((vector, lane)) = vector.zip(lane) {
            return b.extract(vector, lane);
        }
        let iteration = b.arithmetic(Opcode::Add, number, b.int_like(number, -1));
        match (counter, vector) {
            (Some(form), _) => counter_at(&mut b, form, node.ty, iteration),
            (None, vector) => {
                let lane = b.arithmetic(Opcode::And, iteration, b.int_like(number, (lanes - 1).into()));
                let operands: Lanes<Value> = vector.into_iter().chain([lane]).collect();
                LaneOp::from(Opcode::ExtractElement).emit(&mut b, node.ty, &operands)
            }
        }
    }

    pub fn keep(&mut self, id: NodeId) -> Value {
        let node = &self.plan.graph[id];
        let [mask, value] = [0, 1].map(|at| self.vector(node.operands[at]));
        let Some(leaders) = node.operands.get(2).and_then(|&leaders| self.vector(leaders).as_inst()) else {
            return self.cycle(self.m.zero(self.vector_type(node.ty)), |b, kept| b.select(mask, value, kept)).1;
        };
        let next = self.at(Place::Inside).select(mask, value, leaders.into());
        self.body.set_operand(leaders, 1, next);
        next
    }

    pub fn latest(&mut self, id: NodeId) -> Value {
        let numbers = self.vector(self.plan.graph[id].operands[0]);
        extreme(&mut self.at(Place::After), Intrinsic::SMax, numbers)
    }

    pub fn winner(&mut self, id: NodeId, predicate: Predicate) -> Value {
        use Predicate::*;
        let ([numbers, leaders], lanes) = ([0, 1].map(|at| self.vector(self.plan.graph[id].operands[at])), self.lanes);
        let mut b = self.at(Place::After);
        let best = extreme(&mut b, better(predicate).expect("a contest is for an extreme"), leaders);
        let best = b.splat(best, lanes);
        let is_best = b.compare(if predicate.is_float() { FOeq } else { Eq }, leaders, best);
        let numbers = b.select(is_best, numbers, b.int_like(numbers, 0));
        if matches!(predicate, Sle | Sge | Ule | Uge | FOle | FOge) {
            return extreme(&mut b, Intrinsic::SMax, numbers);
        }
        // Zero, which stands for never, wraps round to come last.
        let iterations = b.arithmetic(Opcode::Add, numbers, b.int_like(numbers, -1));
        let first = extreme(&mut b, Intrinsic::UMin, iterations);
        b.arithmetic(Opcode::Add, first, b.int_like(first, 1))
    }

    pub fn assigned(&mut self, id: NodeId, start: Value) -> Value {
        let (when, value) = (self.scalar(self.plan.graph[id].operands[0]), self.plan.graph[id].operands[1]);
        let assigned = self.in_iteration(value, when, None);
        let mut b = self.at(Place::After);
        let has_happened = b.compare(Predicate::Ne, when, b.int_like(when, 0));
        b.select(has_happened, assigned, start)
    }
}
