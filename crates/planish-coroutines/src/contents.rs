//! Has the ramp and the resumers keep in the frame what must outlast a suspension.

use planish_analysis::FunctionView;
use planish_ir::{
    Block, Body, Builder, DebugRecord, Dominators, EntityRef, GlobalId, Inst, Intrinsic, Module, RecordKind, Type, Use,
    Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::frame::Frame;
use crate::header::{self, Resumer};
use crate::part::{Part, is_unwinding};
use crate::prepare::{after, first_place_after};
use crate::shape::{Shape, id_operand};
use crate::spills::{self, Reload};
use crate::{coroutine_calls, early};

/// What a frame holds, and where.
pub(crate) struct Contents {
    pub frame: Frame,
    /// The allocas, the promise among them.
    pub slots: Vec<Inst>,
    pub spilled: Vec<Inst>,
}

impl Contents {
    /// Makes a resumer a whole function of one parameter.
    pub fn complete_resumer(&self, m: &Module, id: GlobalId, part: &mut Part, shape: &Shape, reloads: &[Reload]) {
        let (frame, dispatch) = (Value::from(part.frame), part.body.terminator(Block::ENTRY));
        spills::insert_reloads(m, part, reloads, &self.frame);
        let state = self.frame.load_state(&mut part.body.before(m, dispatch), frame);
        part.body.set_operand(dispatch, 0, state);
        self.move_into_frame(m, id, part, dispatch, |_, _| true);
        for &value in &self.spilled {
            if part.runs(value) && part.body.argument_index(value).is_none() {
                self.spill_after_definition(m, part, value);
            }
        }
        self.lower_intrinsics(m, part, shape, |_, _| true);

        let body = &mut part.body;
        let arguments = Vec::from_iter(body.arguments().map(|argument| m.poison(body.ty(argument))));
        body.reshape_arguments(m, &[Type::PTR], &arguments);
        // What stood for the parameter is still the first instruction.
        body.replace(body.first_non_phi(Block::ENTRY), Inst::new(0).into());
        body.settle_records(m);
    }

    /// Has the ramp fill the frame, and stop at its first suspension.
    pub fn complete_ramp(&self, m: &Module, id: GlobalId, part: &mut Part, shape: &Shape, resumers: &[Value]) {
        let (frame, start) = (Value::from(shape.begin), after(&part.body, shape.begin));
        let dominators = Dominators::new(&part.body);
        early::release_begin(m, &mut part.body, shape.begin);
        part.body.set_operand(shape.id, id_operand::PROMISE, Value::NULL);
        fill_header(&mut part.body.before(m, start), shape, resumers);
        self.move_into_frame(m, id, part, start, |body, one| dominators.is_available_for(body, frame, one));

        // Spilling adds blocks, so all questions of dominance come first.
        let has_frame = |&inst: &Inst| dominators.is_available_at(&part.body, frame, inst);
        let is_early = |&value: &Inst| dominators.is_available_at(&part.body, value.into(), shape.begin);
        let defined = self.spilled.iter().copied().filter(|&value| part.runs(value));
        let (early, late) =
            (Vec::from_iter(defined.clone().filter(is_early)), Vec::from_iter(defined.filter(has_frame)));
        let framed: FxHashSet<Inst> = part.calls(m).into_iter().map(|call| call.0).filter(has_frame).collect();
        early.into_iter().for_each(|value| self.frame.spill(&mut part.body.before(m, start), frame, value));
        late.into_iter().for_each(|value| self.spill_after_definition(m, part, value));
        self.lower_intrinsics(m, part, shape, |_, end| framed.contains(&end));
    }

    fn spill_after_definition(&self, m: &Module, part: &mut Part, value: Inst) {
        let place = first_place_after(&mut part.body, value);
        self.frame.spill(&mut part.body.before(m, place), part.frame.into(), value);
    }

    /// Works out the address of each slot before `start`, for the uses that `has_frame` accepts. If there are others,
    /// they keep the alloca, and what they have left in it is copied.
    fn move_into_frame(
        &self,
        m: &Module,
        id: GlobalId,
        part: &mut Part,
        start: Inst,
        has_frame: impl Fn(&Body, Use) -> bool,
    ) {
        let (body, mut addresses) = (&mut part.body, FxHashMap::default());
        for &alloca in &self.slots {
            let f = FunctionView::new(m, id, body);
            let size = m.int_of(Type::I64, f.object_size(alloca.into()).unwrap_or(0).into());
            let markers = Vec::from_iter(body.users(alloca).filter(|&user| f.lifetime_marker(user).is_some()));
            markers.into_iter().for_each(|marker| body.erase(marker));
            let address = self.frame.slot(&mut body.before(m, start), part.frame.into(), alloca);
            addresses.insert(Value::from(alloca), address);
            if body.uses(alloca).all(|one| has_frame(body, one) || !part.reachable.contains(body.block_of(one.user))) {
                body.replace(alloca, address);
                continue;
            }
            body.replace_uses_if(alloca, address, &has_frame);
            let (ty, arguments) = (body.ty(alloca), [address, alloca.into(), size, Value::FALSE]);
            body.before(m, start).intrinsic(Intrinsic::Memcpy, &[ty, ty, Type::I64], &arguments);
        }
        if body.has_records() {
            declare_variables(body, &addresses, start);
        }
    }

    /// Lowers the intrinsics that mark the coroutine's course, and deletes what this part never runs.
    fn lower_intrinsics(&self, m: &Module, part: &mut Part, shape: &Shape, has_frame: impl Fn(&Body, Inst) -> bool) {
        let frame = Value::from(part.frame);
        let mark = |body: &mut Body, place: Inst, state: Option<usize>, is_done: bool| {
            let builder = &mut body.before(m, place);
            state.inspect(|&state| self.frame.store_state(builder, frame, state));
            if is_done {
                header::store_entry(builder, frame, Resumer::Resume, Value::NULL);
            }
        };
        for (state, suspension) in shape.suspensions.iter().enumerate() {
            mark(&mut part.body, suspension.save, Some(state), suspension.is_final);
        }
        let (body, last) = (&mut part.body, shape.suspensions.iter().position(|it| it.is_final));
        for (call, intrinsic) in coroutine_calls(m, body).into_iter().rev() {
            match intrinsic {
                Intrinsic::CoroSize => body.replace(call, m.int_of(body.ty(call), self.frame.size.into())),
                Intrinsic::CoroAlign => body.replace(call, m.int_of(body.ty(call), self.frame.align.bytes().into())),
                Intrinsic::CoroEnd if is_unwinding(body, call) && has_frame(body, call) => {
                    mark(body, call, last, true);
                    body.erase(call);
                }
                Intrinsic::CoroEnd | Intrinsic::CoroSuspend | Intrinsic::CoroSave => body.discard(m, call),
                _ => {}
            }
        }
        body.delete_unreachable_blocks(m);
        if body.has_records() {
            forget_stale_values(m, body);
        }
    }
}

/// A frame that is not on the heap is destroyed without being freed.
fn fill_header(builder: &mut Builder<'_>, shape: &Shape, resumers: &[Value]) {
    let mut destroy = resumers[Resumer::Destroy as usize];
    if let Some(&clean_up) = resumers.get(Resumer::CleanUp as usize) {
        let is_on_heap = builder.intrinsic(Intrinsic::CoroAlloc, &[], &[shape.id.into()]);
        destroy = builder.select(is_on_heap, destroy, clean_up);
    }
    header::store_entry(builder, shape.begin.into(), Resumer::Resume, resumers[Resumer::Resume as usize]);
    header::store_entry(builder, shape.begin.into(), Resumer::Destroy, destroy);
}

/// Moves to `start` the declarations of the variables that are in the frame, which hold in every part.
fn declare_variables(body: &mut Body, addresses: &FxHashMap<Value, Value>, start: Inst) {
    let mut moved = Vec::new();
    for inst in Vec::from_iter(body.all_insts()) {
        body.retain_records(inst, |record| {
            let address = record.values.first().and_then(|old| addresses.get(old));
            let address = address.filter(|_| record.kind == RecordKind::Declare);
            moved.extend(address.map(|&address| DebugRecord { values: [address][..].into(), ..record.clone() }));
            address.is_none()
        });
    }
    moved.into_iter().for_each(|record| body.add_record(start, record));
}

/// A record may name a value that was computed before a suspension, and so not in this call of this part.
fn forget_stale_values(m: &Module, body: &mut Body) {
    body.settle_records(m);
    let dominators = Dominators::new(body);
    for inst in Vec::from_iter(body.all_insts()) {
        body.rename_in_records(inst, |body, value| {
            (!dominators.is_available_at(body, value, inst)).then(|| m.poison(body.type_of(m, value)))
        });
    }
}
