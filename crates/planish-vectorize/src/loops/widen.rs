//! Writing one vector loop.

use planish_induction::Affine;
use planish_ir::{
    Block, Body, Builder, Flags, Inst, Intrinsic, Module, Opcode, Predicate, SecondaryMap, Type, Value, no_phis,
};

use super::forms::Forms;
use super::plan::{Layout, Plan, Step};
use crate::graph::{Kind, NodeId};
use crate::lane_op::{Action, LaneOp};
use crate::reducer::Reducer;
use crate::vectors::{Lanes, VectorBuilder};

/// The three blocks of a vector loop.
#[derive(Clone, Copy)]
pub enum Place {
    Before,
    Inside,
    After,
}

/// The iterations that a vector loop runs, at least one vector of them, and the carried values before the first.
pub struct Range<'a> {
    pub first: Value,
    pub end: Value,
    pub carried: &'a [Value],
}

pub struct Widener<'a> {
    pub m: &'a Module,
    pub body: &'a mut Body,
    pub plan: &'a Plan<'a>,
    forms: &'a Forms,
    pub lanes: u32,
    pub range: Range<'a>,
    /// In the order of [`Place`]. The last is left open.
    pub blocks: [Block; 3],
    /// The number of the iteration in the first lane.
    index: Value,
    /// How many iterations are done after the loop.
    pub done: Value,
    /// The instruction that new ones take their source location from.
    origin: Inst,
    pub vectors: SecondaryMap<NodeId, Option<Value>>,
    /// A uniform node's value, a result, or a counter's first lane.
    pub scalars: SecondaryMap<NodeId, Option<Value>>,
    pub by_lane: SecondaryMap<NodeId, Lanes<Value>>,
    starts: SecondaryMap<NodeId, Option<Value>>,
    /// What advances the vector counters. It goes last, so that the old and the new value can share a register.
    steps: Vec<Inst>,
}

/// The value of a counter of type `ty` in an iteration.
pub fn counter_at(b: &mut Builder<'_>, form: &Affine, ty: Type, iteration: Value) -> Value {
    let (start, step) = (form.expand_start(b, ty), step_of(b, form, ty));
    advance(b, start, step, iteration)
}

fn step_of(b: &mut Builder<'_>, form: &Affine, ty: Type) -> Value {
    let step = form.step.expand(b, if ty.is_pointer() { b.module.index_type(ty) } else { ty });
    // A step that is poison does not spoil the first iteration, though zero times it would.
    if step.is_constant() { step } else { b.freeze(step) }
}

/// `start + step × times`, for an integer or pointer, or vectors of them.
fn advance(b: &mut Builder<'_>, start: Value, step: Value, times: Value) -> Value {
    let times = b.fit(times, b.type_of(step));
    let distance = b.arithmetic(Opcode::Mul, times, step);
    match b.module.scalar_type(b.type_of(start)).is_pointer() {
        true if distance.is_zero() && b.type_of(start).is_vector() == b.type_of(distance).is_vector() => start,
        true => b.gep(Flags::empty(), Type::I8, start, &[distance]),
        false => b.arithmetic(Opcode::Add, start, distance),
    }
}

impl<'a> Widener<'a> {
    /// Writes a loop after the open block `before`.
    pub fn write(
        body: &'a mut Body,
        plan: &'a Plan<'a>,
        forms: &'a Forms,
        lanes: u32,
        before: Block,
        range: Range<'a>,
    ) -> Self {
        let (m, origin) = (plan.graph.m, body.terminator(plan.shape.latch));
        let inside = body.add_block_after(before);
        let after = body.add_block_after(inside);
        let enter = body.append_jump(before, inside, no_phis);
        let repeat = body.at_end(m, inside).branch(Value::TRUE, [after, inside], no_phis);
        [enter, repeat].into_iter().for_each(|branch| body.set_location(branch, body.location(origin)));
        let index = body.add_phi(inside, plan.shape.index_type, &[range.first, range.first]);
        let (blocks, (vectors, scalars, by_lane, starts, steps)) = ([before, inside, after], Default::default());
        let mut this = Widener {
            m,
            body,
            plan,
            forms,
            lanes,
            done: range.end,
            range,
            blocks,
            index: index.into(),
            origin,
            vectors,
            scalars,
            by_lane,
            starts,
            steps,
        };
        plan.order.iter().for_each(|&id| this.write_node(id));
        this.steps.iter().for_each(|&step| this.body.move_before(step, repeat));

        let (end, stops) = (this.range.end, plan.stop.map(|stop| this.scalar(stop)));
        let mut b = this.body.before(m, repeat);
        let next = b.binary(Opcode::Add, Flags::NUW, index.into(), b.int_like(end, lanes.into()));
        let is_done = b.compare(Predicate::Eq, next, end);
        let is_done = stops.map_or(is_done, |stops| b.arithmetic(Opcode::Or, stops, is_done));
        this.body.set_operand(index, 1, next);
        this.body.set_operand(repeat, 0, is_done);
        this.done = stops.map_or(end, |stops| this.at(Place::After).select(stops, index.into(), end));
        this
    }

    pub fn at(&mut self, place: Place) -> Builder<'_> {
        let (block, location) = (self.blocks[place as usize], self.body.location(self.origin));
        let mut builder = match place {
            Place::After => self.body.at_end(self.m, block),
            _ => self.body.before(self.m, self.body.terminator(block)),
        };
        builder.location = location;
        builder
    }

    pub fn vector_type(&self, ty: Type) -> Type {
        self.m.vector_type(ty, self.lanes, false)
    }

    /// The value of a uniform node, or a result.
    pub fn scalar(&self, id: NodeId) -> Value {
        self.scalars[id].expect("operands are written first")
    }

    pub fn vector(&mut self, id: NodeId) -> Value {
        let (lanes, node) = (self.lanes, &self.plan.graph[id]);
        let vector = self.vectors[id].unwrap_or_else(|| match self.plan.as_counter(id) {
            _ if node.is_uniform => match node.kind {
                // `llc` multiplies narrow lanes faster, if it sees that they are.
                Kind::Op(op) if op.is(Opcode::SExt) || op.is(Opcode::ZExt) => {
                    let (narrow, ty) = (self.vector(node.operands[0]), self.vector_type(node.ty));
                    op.emit(&mut self.at(Place::Before), ty, &[narrow])
                }
                _ => {
                    let scalar = self.scalar(id);
                    self.at(Place::Before).splat(scalar, lanes)
                }
            },
            Some(form) => self.vector_counter(form, node.ty),
            None => {
                let scalars = self.by_lane[id].clone();
                self.at(Place::Inside).vector_of(&scalars)
            }
        });
        *self.vectors[id].insert(vector)
    }

    /// A counter's value in the scalar loop's first iteration.
    pub fn start(&mut self, id: NodeId, form: &Affine) -> Value {
        let ty = self.plan.graph[id].ty;
        let start = self.starts[id].unwrap_or_else(|| form.expand_start(&mut self.at(Place::Before), ty));
        *self.starts[id].insert(start)
    }

    pub fn lane(&mut self, id: NodeId, lane: u32) -> Value {
        let node = &self.plan.graph[id];
        match self.plan.as_counter(id) {
            _ if node.is_uniform => self.scalar(id),
            Some(form) => {
                let (index, step) = (self.index, step_of(&mut self.at(Place::Before), form, node.ty));
                let first = self.scalars[id].unwrap_or_else(|| {
                    let start = self.start(id, form);
                    advance(&mut self.at(Place::Inside), start, step, index)
                });
                self.scalars[id] = Some(first);
                let lane = self.m.int_of(self.plan.shape.index_type, lane.into());
                advance(&mut self.at(Place::Inside), first, step, lane)
            }
            None if self.forms.by_lane.contains(id) => self.by_lane[id][lane as usize],
            None => {
                let vector = self.vector(id);
                self.at(Place::Inside).extract(vector, lane)
            }
        }
    }

    /// A vector that starts as `first`, and then is what `next` makes of it. Gives what it is and what it becomes.
    pub fn cycle(&mut self, first: Value, next: impl FnOnce(&mut Builder<'_>, Value) -> Value) -> (Value, Value) {
        let phi =
            self.body.add_phi(self.blocks[Place::Inside as usize], self.body.type_of(self.m, first), &[first, first]);
        let next = next(&mut self.at(Place::Inside), phi.into());
        self.body.set_operand(phi, 1, next);
        (phi.into(), next)
    }

    fn vector_counter(&mut self, form: &Affine, ty: Type) -> Value {
        let (lanes, first) = (self.lanes, self.range.first);
        let mut b = self.at(Place::Before);
        let (start, step) = (counter_at(&mut b, form, ty, first), step_of(&mut b, form, ty));
        let numbers: Lanes<Value> = (0..lanes).map(|lane| b.int_like(step, lane.into())).collect();
        let stride = b.arithmetic(Opcode::Mul, step, b.int_like(step, lanes.into()));
        let [start, step, stride] = [start, step, stride].map(|scalar| b.splat(scalar, lanes));
        let (numbers, once) = (b.vector_of(&numbers), b.int_like(step, 1));
        let first = advance(&mut b, start, step, numbers);
        let (current, next) = self.cycle(first, |b, current| advance(b, current, stride, once));
        self.steps.extend(next.as_inst().filter(|&next| current != next));
        current
    }

    /// Whether any lane of a mask is set.
    fn stops(&mut self, id: NodeId) -> Value {
        let mask = self.vector(self.plan.graph[id].operands[0]);
        let mut b = self.at(Place::Inside);
        // The lanes after the first that is set may be poison.
        let mask = b.freeze(mask);
        Reducer::any().reduce(&mut b, mask)
    }

    fn write_node(&mut self, id: NodeId) {
        let node = &self.plan.graph[id];
        self.origin = node.origin;
        match &node.kind {
            &Kind::Scalar(value) => self.scalars[id] = Some(value),
            Kind::Constants(_) => unreachable!("a loop has no constants that differ by lane"),
            &Kind::Op(op) if node.is_uniform => {
                let operands: Lanes<Value> = node.operands.iter().map(|&operand| self.scalar(operand)).collect();
                self.scalars[id] = Some(op.emit(&mut self.at(Place::Before), node.ty, &operands));
            }
            &Kind::Op(op) if self.forms.by_lane.contains(id) => {
                for lane in 0..self.lanes {
                    let operands: Lanes<Value> = node.operands.iter().map(|&it| self.lane(it, lane)).collect();
                    let value = op.emit(&mut self.at(Place::Inside), node.ty, &operands);
                    self.by_lane[id].push(value);
                }
            }
            &Kind::Op(op) => {
                let operands: Lanes<Value> = node.operands.iter().map(|&operand| self.vector(operand)).collect();
                let ty = self.m.with_scalar_type(self.body.type_of(self.m, operands[0]), node.ty);
                self.vectors[id] = Some(op.emit(&mut self.at(Place::Inside), ty, &operands));
            }
            Kind::Special(step) => self.write_step(id, step),
        }
    }

    fn write_step(&mut self, id: NodeId, step: &Step) {
        let (node, lanes) = (&self.plan.graph[id], self.lanes);
        let is_by_lane = self.forms.by_lane.contains(id);
        match *step {
            Step::Counter(ref form) if node.is_uniform => {
                self.scalars[id] = Some(form.expand_start(&mut self.at(Place::Before), node.ty));
            }
            Step::Counter(_) | Step::Impossible(_) => {}
            Step::Load(Layout::Invariant) | Step::Store(Layout::Invariant) => self.access_once(id),
            Step::Load(_) | Step::Store(_) if is_by_lane => self.access_by_lane(id),
            Step::Load(layout) | Step::Store(layout) => self.access_as_vector(id, layout),
            Step::LoadGroup(group) => self.load_group(id, group),
            Step::Field(field) => self.pick_field(id, field),
            Step::StoreGroup(group) => self.store_group(id, group),
            Step::Previous(carried) => {
                let (start, current) = (self.range.carried[carried], self.vector(node.operands[0]));
                let first = self.at(Place::Before).splat(start, lanes);
                let (earlier, _) = self.cycle(first, |_, _| current);
                self.vectors[id] = Some(self.at(Place::Inside).shuffle(earlier, current, lanes - 1..2 * lanes - 1));
            }
            Step::ByteDistance => {
                let (ty, bytes) = (self.vector_type(node.ty), [0, 1].map(|at| self.vector(node.operands[at])));
                let mut b = self.at(Place::Inside);
                let [left, right] = bytes.map(|bytes| b.cast(Opcode::ZExt, bytes, ty));
                let difference = b.binary(Opcode::Sub, Flags::NSW, left, right);
                self.vectors[id] = Some(LaneOp::from(Action::Builtin(Intrinsic::Abs)).emit(&mut b, ty, &[difference]));
            }
            Step::Accumulate(reducer, carried) => self.scalars[id] = Some(self.accumulate(id, reducer, carried)),
            Step::SumInOrder(carried) => {
                let (start, added) = (self.range.carried[carried], self.vector(node.operands[0]));
                let ty = [self.vector_type(node.ty)];
                self.scalars[id] =
                    Some(self.cycle(start, |b, sum| b.intrinsic(Intrinsic::VectorReduceFAdd, &ty, &[sum, added])).1);
            }
            Step::Leaders(carried) => {
                let start = self.range.carried[carried];
                let first = self.at(Place::Before).splat(start, lanes);
                self.vectors[id] = Some(self.cycle(first, |_, leaders| leaders).0);
            }
            Step::Keep => self.vectors[id] = Some(self.keep(id)),
            Step::Latest => self.scalars[id] = Some(self.latest(id)),
            Step::Winner(predicate) => self.scalars[id] = Some(self.winner(id, predicate)),
            Step::Stop => self.scalars[id] = Some(self.stops(id)),
            Step::Weave(group) => self.vectors[id] = Some(self.weave(id, group)),
            Step::Assigned(carried) => self.scalars[id] = Some(self.assigned(id, self.range.carried[carried])),
            Step::Last => {
                let end = self.range.end;
                self.scalars[id] = Some(self.in_iteration(node.operands[0], end, Some(lanes - 1)));
            }
        }
    }
}
