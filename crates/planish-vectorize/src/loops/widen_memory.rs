//! Writing the loads and stores of a vector loop.

use planish_analysis::FunctionView;
use planish_ir::{Align, Attachments, Attr, AttrKind, Flags, Inst, Intrinsic, MdKind, Position, Value};

use super::plan::{Group, Layout, Step};
use super::widen::{Place, Widener};
use crate::graph::NodeId;
use crate::vectors::{Lanes, VectorBuilder, common_tags};

/// What the scalar accesses behind a node all promise.
#[derive(Clone, Copy)]
struct Promises {
    align: Align,
    tags: Attachments,
}

impl Group {
    /// Where, in fields, the loaded vector with this number starts. None reaches past the last field that is used.
    fn start_of(self, vector: u32, lanes: u32) -> u32 {
        (vector * lanes).min((self.factor - 1) * lanes - self.gap)
    }
}

impl Widener<'_> {
    fn promises(&self, id: NodeId) -> Promises {
        let accesses = self.plan.accesses.iter().filter(|access| access.node == id);
        let tags = common_tags(self.m, self.body, accesses.clone().map(|access| access.inst));
        let scopes_last = self.plan.local_scopes.is_empty();
        Promises {
            align: accesses.map(|access| access.align).min().unwrap_or(Align::ONE),
            tags: self.m.filter_attachments(tags, |kind, _| {
                scopes_last || ![MdKind::ALIAS_SCOPE, MdKind::NOALIAS].contains(&kind)
            }),
        }
    }

    /// A store of `value`, or without one a load of the type `ty`.
    fn access(
        &mut self,
        place: Place,
        promises: Promises,
        ty: planish_ir::Type,
        pointer: Value,
        value: Option<Value>,
    ) -> Value {
        let mut b = self.at(place);
        let access = match value {
            Some(value) => b.store(value, pointer, promises.align),
            None => b.load(ty, pointer, promises.align),
        };
        self.body.set_attachments(access, promises.tags);
        access.into()
    }

    /// The value that a node stores.
    fn stored(&self, id: NodeId) -> Option<NodeId> {
        matches!(self.plan.graph.as_special(id), Some(Step::Store(_))).then(|| self.plan.graph[id].operands[1])
    }

    /// The lowest address of an access whose lanes rise or fall, and what can be promised of the vector there.
    fn lowest(&mut self, id: NodeId, is_reversed: bool) -> (Value, Promises) {
        let (pointer, mut promises) = (self.plan.graph[id].operands[0], self.promises(id));
        let lane = if is_reversed { self.lanes - 1 } else { 0 };
        if let Some((form, stride)) = self.plan.as_counter(pointer).and_then(|form| Some((form, form.stride()? as u64)))
        {
            let start = self.start(pointer, form);
            let known = FunctionView::new(self.m, self.plan.function, self.body).known_alignment(start);
            let moved = [self.lanes, lane].map(|lanes| stride.wrapping_mul(lanes.into()));
            promises.align = promises.align.max(known.at_offset(moved[0] | moved[1]));
        }
        (self.lane(pointer, lane), promises)
    }

    fn reversed_if(&mut self, is_reversed: bool, vector: Value) -> Value {
        if is_reversed { self.at(Place::Inside).reverse(vector) } else { vector }
    }

    pub fn access_once(&mut self, id: NodeId) {
        let (node, value) = (&self.plan.graph[id], self.stored(id).map(|result| self.scalar(result)));
        let place = if value.is_some() { Place::After } else { Place::Before };
        self.scalars[id] = Some(self.access(place, self.promises(id), node.ty, self.scalar(node.operands[0]), value));
    }

    pub fn access_by_lane(&mut self, id: NodeId) {
        let (node, promises) = (&self.plan.graph[id], self.promises(id));
        for lane in 0..self.lanes {
            let (pointer, value) = (self.lane(node.operands[0], lane), self.stored(id).map(|it| self.lane(it, lane)));
            let access = self.access(Place::Inside, promises, node.ty, pointer, value);
            self.by_lane[id].push(access);
        }
    }

    pub fn access_as_vector(&mut self, id: NodeId, layout: Layout) {
        let node = &self.plan.graph[id];
        let (ty, is_reversed) = (self.vector_type(node.ty), layout == Layout::Adjacent { is_reversed: true });
        let is_scattered = layout == Layout::Scattered;
        let (pointer, promises) = if is_scattered {
            (self.vector(node.operands[0]), self.promises(id))
        } else {
            self.lowest(id, is_reversed)
        };
        let [value, mask] = [self.stored(id), self.plan.mask_of(id)].map(|operand| {
            let vector = self.vector(operand?);
            Some(self.reversed_if(is_reversed, vector))
        });
        let access = match mask {
            None => self.access(Place::Inside, promises, ty, pointer, value),
            Some(mask) => {
                let (intrinsic, arguments) = match (value, is_scattered) {
                    (None, false) => (Intrinsic::MaskedLoad, [pointer, mask, self.m.poison(ty)]),
                    (None, true) => (Intrinsic::MaskedGather, [pointer, mask, self.m.poison(ty)]),
                    (Some(value), false) => (Intrinsic::MaskedStore, [value, pointer, mask]),
                    (Some(value), true) => (Intrinsic::MaskedScatter, [value, pointer, mask]),
                };
                let (function, _) = self.m.intrinsic(intrinsic, &[ty, self.body.type_of(self.m, pointer)]);
                let call = self.at(Place::Inside).call(function, &arguments);
                self.promise_of_call(call, Position::Param(value.is_some().into()), promises);
                call.into()
            }
        };
        self.vectors[id] = Some(self.reversed_if(is_reversed && value.is_none(), access));
    }

    fn promise_of_call(&mut self, call: Inst, pointer: Position, promises: Promises) {
        let aligned = [Attr::Int(AttrKind::Alignment, promises.align.bytes())];
        self.body.set_call_attributes(self.m, call, self.m.add_attrs(planish_ir::AttrList::EMPTY, pointer, aligned));
        self.body.set_attachments(call, promises.tags);
    }

    pub fn load_group(&mut self, id: NodeId, group: Group) {
        let (ty, lanes) = (self.plan.graph[id].ty, self.lanes);
        let (pointer, promises) = self.lowest(id, group.is_reversed);
        self.vectors[id] = Some(if group.gap == 0 {
            self.access(Place::Inside, promises, self.m.vector_type(ty, lanes * group.factor, false), pointer, None)
        } else {
            let size = self.m.store_size(ty).expect("a lane has a size") as i64;
            let load = |vector| {
                let offset = size * i64::from(group.start_of(vector, lanes));
                let start = self.at(Place::Inside).offset(Flags::empty(), pointer, offset);
                let promises = Promises { align: promises.align.at_offset(offset as u64), ..promises };
                self.access(Place::Inside, promises, self.vector_type(ty), start, None)
            };
            let vectors: Lanes<Value> = (0..group.factor).map(load).collect();
            self.at(Place::Inside).concatenate(&vectors)
        });
    }

    pub fn pick_field(&mut self, id: NodeId, field: u32) {
        let (whole, lanes) = (self.plan.graph[id].operands[0], self.lanes);
        let Some(&Step::LoadGroup(group)) = self.plan.graph.as_special(whole) else { unreachable!("it is of a group") };
        let picks = (0..lanes).map(|lane| lane * group.factor + field);
        let picks = picks.map(|at| at / lanes * lanes + at - group.start_of(at / lanes, lanes));
        let whole = self.vector(whole);
        let fields = self.at(Place::Inside).pick(whole, picks);
        self.vectors[id] = Some(self.reversed_if(group.is_reversed, fields));
    }

    pub fn weave(&mut self, id: NodeId, group: Group) -> Value {
        let (graph, lanes) = (&self.plan.graph, self.lanes);
        let (fields, all) = (&graph[id].operands, 0..lanes * group.factor);
        if fields.iter().all(|&field| graph[field].is_uniform) {
            let scalars: Lanes<Value> = fields.iter().map(|&field| self.scalar(field)).collect();
            let mut b = self.at(Place::Before);
            let record = b.vector_of(&scalars);
            return b.pick(record, all.map(|at| at % group.factor));
        }
        let iteration = |at: u32| if group.is_reversed { lanes - 1 - at / group.factor } else { at / group.factor };
        let mut vectors: Lanes<Value> = fields.iter().map(|&field| self.vector(field)).collect();
        let mut b = self.at(Place::Inside);
        if fields.iter().all(|&field| field == fields[0]) {
            return b.pick(vectors[0], all.map(iteration));
        }
        // `llc` looks for one shuffle of two halves.
        vectors.resize(fields.len().next_power_of_two(), b.module.poison(b.type_of(vectors[0])));
        let (low, high) = vectors.split_at(vectors.len() / 2);
        let (low, high) = (b.concatenate(low), b.concatenate(high));
        b.shuffle(low, high, all.map(|at| at % group.factor * lanes + iteration(at)))
    }

    pub fn store_group(&mut self, id: NodeId, group: Group) {
        let (node, (pointer, promises)) = (&self.plan.graph[id], self.lowest(id, group.is_reversed));
        let records = self.vector(node.operands[1]);
        self.access(Place::Inside, promises, node.ty, pointer, Some(records));
    }
}
