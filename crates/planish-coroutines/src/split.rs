//! Splits a coroutine into its ramp and its resumers.

use planish_analysis::FunctionView;
use planish_ir::{
    Attr, AttrKind, AttrKinds, AttrSet, Block, Body, DebugRecord, Dominators, EntityRef, EntitySet, Global, GlobalId,
    Inst, Intrinsic, Linkage, MdKind, Module, Position, RecordKind, Type, Value,
};
use planish_pass::{CallGraphContext, CallGraphVisitor, FunctionContext, PassResult, RemarkKind};
use rustc_hash::FxHashMap;

use crate::frame::Frame;
use crate::header::{self, Resumer};
use crate::part::{Part, is_unwinding};
use crate::prepare::{Prepared, after, first_place_after};
use crate::shape::{Shape, id_operand, name_promise_directly, users_calling};
use crate::spills::{self, Reload};
use crate::{Refusal, coroutine_calls, early, slots};

/// The pass. A coroutine that it cannot split stays as it is, for [`clean_up`](crate::clean_up) to warn of.
#[derive(Clone, Copy, Debug)]
pub struct SplitCoroutines;

impl CallGraphVisitor for SplitCoroutines {
    fn run(&self, cx: &mut CallGraphContext<'_, '_>) -> PassResult {
        let (m, attributes) = (cx.function.module, cx.function.attributes());
        if !cx.function.has_attribute(AttrKind::PresplitCoroutine) {
            return Ok(());
        }
        match Plan::new(m, cx.function.id, cx.function.body) {
            Ok(Some(plan)) => plan.carry_out(cx.function),
            Ok(None) => forget_frame(m, cx.function.body),
            Err(_) => return Ok(()),
        }
        cx.set_attributes(m.remove_attrs(
            attributes,
            Position::Function,
            AttrKinds::of(&[AttrKind::PresplitCoroutine]),
        ));
        Ok(())
    }
}

/// Why a coroutine has not been split.
pub(crate) fn refusal(m: &Module, id: GlobalId, body: &Body) -> Option<Refusal> {
    Plan::new(m, id, body).err()
}

/// Lowers what is left of a coroutine that never begins.
fn forget_frame(m: &Module, body: &mut Body) {
    use Intrinsic::*;
    body.delete_unreachable_blocks(m);
    for (call, intrinsic) in coroutine_calls(m, body) {
        match intrinsic {
            CoroSize | CoroAlign | CoroIsInRamp => body.replace(call, m.int_of(body.ty(call), 1)),
            CoroFrame | CoroSave | CoroEnd => body.discard(m, call),
            _ => {}
        }
    }
}

/// All that is decided before anything changes.
struct Plan {
    whole: Prepared,
    resumers: Vec<(Resumer, Global, Part, Vec<Reload>)>,
    contents: Contents,
}

/// What a frame holds, and where.
struct Contents {
    frame: Frame,
    /// The allocas, the promise among them.
    slots: Vec<Inst>,
    spilled: Vec<Inst>,
}

impl Plan {
    fn new(m: &Module, id: GlobalId, body: &Body) -> Result<Option<Plan>, Refusal> {
        let mut body = body.clone();
        body.delete_unreachable_blocks(m);
        name_promise_directly(m, &mut body);
        let Some(shape) = Shape::find(m, &body)? else { return Ok(None) };
        let whole = Prepared::new(m, id, body, shape);
        let (mut resumers, mut is_spilled) = (Vec::new(), EntitySet::new());
        let mut may_elide = !m.attr_data(m.global(id).attributes()).has(AttrKind::OptimizeNone)
            && !users_calling(m, &whole.body, whole.shape.id, Intrinsic::CoroAlloc).is_empty();
        for resumer in [Resumer::Resume, Resumer::Destroy, Resumer::CleanUp] {
            if resumer == Resumer::CleanUp && !may_elide {
                break;
            }
            let name = [m.bytes(m.global(id).name()), resumer.suffix().as_bytes()].concat();
            let (global, copy) = m.copy_of_function(id, &whole.body, name).ok_or("it takes the address of a block")?;
            let mut part = Part::resumer(m, copy, &whole, resumer);
            // A frame on the stack would be freed by a coroutine that runs to its end.
            may_elide &= !drop_frees(m, &mut part) || resumer != Resumer::Resume;
            whole.shape.suspensions.iter().for_each(|it| part.body.set_operand(it.call, 1, m.zero(Type::TOKEN)));
            let reloads = spills::find_reloads(m, &part)?;
            reloads.iter().for_each(|reload| _ = is_spilled.insert(reload.value));
            resumers.push((resumer, global, part, reloads));
        }
        let spilled = Vec::from_iter(is_spilled.iter());
        let f = FunctionView::new(m, id, &whole.body);
        let mut slots = slots::find_slots(f, &whole.shape, &is_spilled)?;
        let frame = Frame::new(f, &whole.shape, &slots, &spilled);
        slots.extend(whole.shape.promise);
        Ok(Some(Plan { whole, resumers, contents: Contents { frame, slots, spilled } }))
    }

    fn carry_out(self, cx: &mut FunctionContext<'_>) {
        let (m, Plan { whole, resumers, contents }) = (cx.module, self);
        let finish = |(_, global, mut part, reloads): (Resumer, Global, Part, Vec<Reload>)| {
            contents.complete_resumer(m, cx.id, &mut part, &whole.shape, &reloads);
            Value::from(cx.request_function(as_resumer(m, global, cx, &contents.frame), part.body))
        };
        let resumers: Vec<Value> = resumers.into_iter().map(finish).collect();
        let mut ramp = Part::ramp(m, whole.body.clone(), &whole);
        contents.complete_ramp(m, cx.id, &mut ramp, &whole.shape, &resumers);
        if ramp.body.is_live(whole.shape.id) {
            let list = request_list(cx, &resumers);
            ramp.body.set_operand(whole.shape.id, id_operand::RESUMERS, list);
        }
        *cx.body = ramp.body;
        cx.count("coroutines split", 1);
        let Frame { size, align, .. } = contents.frame;
        cx.remark(RemarkKind::Passed, None, || {
            format!("'{}' split, with a frame of {size} bytes aligned to {}", cx.name(), align.bytes())
        });
    }
}

/// Erases a resumer's own calls of `llvm.coro.free`, and says whether any could run.
fn drop_frees(m: &Module, part: &mut Part) -> bool {
    let is_own = |&(call, intrinsic): &(Inst, Intrinsic)| {
        intrinsic == Intrinsic::CoroFree && part.body.operand(call, 1).is_constant()
    };
    let frees = Vec::from_iter(part.calls(m).into_iter().filter(is_own));
    frees.iter().for_each(|&(call, _)| part.body.replace(call, part.frame.into()));
    !frees.is_empty()
}

impl Contents {
    fn complete_resumer(&self, m: &Module, id: GlobalId, part: &mut Part, shape: &Shape, reloads: &[Reload]) {
        let (frame, dispatch) = (Value::from(part.frame), part.body.terminator(Block::ENTRY));
        spills::insert_reloads(m, part, reloads, &self.frame);
        let state = self.frame.load_state(&mut part.body.before(m, dispatch), frame);
        part.body.set_operand(dispatch, 0, state);
        self.move_into_frame(m, id, part, dispatch, |_, _| true);
        for &value in &self.spilled {
            if part.runs(value) && part.body.argument_index(value).is_none() {
                let place = first_place_after(&mut part.body, value);
                self.frame.spill(&mut part.body.before(m, place), frame, value);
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

    fn complete_ramp(&self, m: &Module, id: GlobalId, part: &mut Part, shape: &Shape, resumers: &[Value]) {
        let (frame, start, dominators) =
            (Value::from(shape.begin), after(&part.body, shape.begin), Dominators::new(&part.body));
        let has_frame = |body: &Body, inst| dominators.is_available_at(body, frame, inst);
        let body = &mut part.body;
        early::release_begin(m, body, shape.begin);
        body.set_operand(shape.id, id_operand::PROMISE, Value::NULL);
        let builder = &mut body.before(m, start);
        let mut destroy = resumers[Resumer::Destroy as usize];
        if let Some(&clean_up) = resumers.get(Resumer::CleanUp as usize) {
            let is_on_heap = builder.intrinsic(Intrinsic::CoroAlloc, &[], &[shape.id.into()]);
            destroy = builder.select(is_on_heap, destroy, clean_up);
        }
        header::store_entry(builder, frame, Resumer::Resume, resumers[Resumer::Resume as usize]);
        header::store_entry(builder, frame, Resumer::Destroy, destroy);

        self.move_into_frame(m, id, part, start, |body, one| dominators.is_available_for(body, frame, one));
        let is_early = |body: &Body, value: Inst| dominators.is_available_at(body, value.into(), shape.begin);
        let stored = self.spilled.iter().filter(|&&value| part.runs(value));
        let stored = Vec::from_iter(stored.map(|&it| (it, is_early(&part.body, it), has_frame(&part.body, it))));
        let ends = Vec::from_iter(part.calls(m).into_iter().map(|call| call.0).filter(|&it| has_frame(&part.body, it)));
        for (value, is_early, _) in stored.into_iter().filter(|&(_, is_early, is_late)| is_early || is_late) {
            let place = if is_early { start } else { first_place_after(&mut part.body, value) };
            self.frame.spill(&mut part.body.before(m, place), frame, value);
        }
        self.lower_intrinsics(m, part, shape, |_, end| ends.contains(&end));
    }

    /// Works out the address of each slot before `start`, for the uses that `has_frame` accepts. If there are others,
    /// they keep the alloca, and what they have left in it is copied.
    fn move_into_frame(
        &self,
        m: &Module,
        id: GlobalId,
        part: &mut Part,
        start: Inst,
        has_frame: impl Fn(&Body, planish_ir::Use) -> bool,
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
        let named = body.records(inst).flat_map(|record| record.values.iter().copied());
        let stale = named.filter(|&value| !dominators.is_available_at(body, value, inst));
        let stale = FxHashMap::from_iter(stale.map(|value| (value, m.poison(body.type_of(m, value)))));
        if !stale.is_empty() {
            body.retain_records(inst, |record| {
                record.values_mut().for_each(|value| *value = stale.get(value).copied().unwrap_or(*value));
                true
            });
        }
    }
}

/// A copy of the coroutine's own definition, made that of a function that takes a frame.
fn as_resumer(m: &Module, mut global: Global, cx: &FunctionContext<'_>, frame: &Frame) -> Global {
    use AttrKind::*;
    const OF_THE_RAMP: AttrKinds = AttrKinds::of(&[
        PresplitCoroutine,
        AlwaysInline,
        NoReturn,
        NoRecurse,
        Memory,
        AllocSize,
        AllocKind,
        CoroDestroyOnlyWhenComplete,
    ]);
    let own = m.attr_data(m.remove_attrs(cx.attributes(), Position::Function, OF_THE_RAMP)).set(Position::Function);
    let extent = [Attr::Int(Alignment, frame.align.bytes()), Attr::Int(Dereferenceable, frame.size)];
    let parameter = m.attr_set(extent.into_iter().chain([NoUndef.into(), NonNull.into()]));
    let site = header::resumer_call(m);
    global.value_type = site.function_type;
    global.metadata.retain(|entry| entry.0 == MdKind::DBG);
    if let Some(function) = global.function_mut() {
        (function.calling_conv, function.prefix, function.prologue) = (site.calling_conv, None, None);
        function.attributes = m.attr_list(own, AttrSet::EMPTY, &[parameter]);
    }
    global
}

/// The constant that lists a coroutine's resumers, for its `llvm.coro.id`.
fn request_list(cx: &FunctionContext<'_>, resumers: &[Value]) -> Value {
    let m = cx.module;
    let list = m.aggregate(m.array_type(m.constant_type(resumers[0]), resumers.len() as u64), resumers);
    let mut global = Global::internal_variable(m, [m.bytes(m.global(cx.id).name()), b".resumers"].concat(), list);
    (global.linkage, global.address_space) = (Linkage::Private, 0);
    global.variable_mut().into_iter().for_each(|variable| variable.is_constant = true);
    cx.request_variable(global).into()
}
