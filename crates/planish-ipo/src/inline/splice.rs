//! Putting a copy of the callee in the place of a call.

use planish_analysis::FunctionView;
use planish_analysis::value_facts::NEVER_POISON;
use planish_ir::{
    Align, Appended, Attr, AttrKind, Block, Body, Inst, Intrinsic, Module, Opcode, Position, Renewer, TailKind, Type,
    Value, no_phis,
};
use planish_pass::FunctionContext;
use smallvec::SmallVec;

use super::callee::Callee;
use super::{exceptions, metadata, scopes};

/// Whether [`inline`] can handle this call.
pub(super) fn is_possible(caller: FunctionView<'_>, inst: Inst, callee: Callee<'_>) -> bool {
    let (m, body) = (caller.module, caller.body);
    let Some(call) = body.call(m, inst) else { return false };
    let (Some(own), Some(other)) = (m.global(caller.id).function(), m.global(callee.id).function()) else {
        return false;
    };
    let unwinds_to_landing_pad =
        || body.opcode(body.first_non_phi(body.successor(body.block_of(inst), 1))) == Opcode::LandingPad;
    let is_in_other_space = |(index, &argument): (usize, &Value)| {
        call.param_has(index, AttrKind::ByVal)
            && caller.type_of(argument).address_space() != Some(m.data_layout().alloca_address_space)
    };
    let fits_form = match body.opcode(inst) {
        Opcode::Call => body.tail_kind(inst) != TailKind::MustTail,
        Opcode::Invoke => {
            unwinds_to_landing_pad() || (!callee.summary.has_real_calls && callee.body().personality.is_none())
        }
        _ => false,
    };
    fits_form
        && (call.site.bundles.is_empty() || !callee.summary.has_real_calls)
        && call.site.calling_conv == other.calling_conv
        && (other.gc.is_empty() || own.gc == other.gc)
        && body.personality.zip(callee.body().personality).is_none_or(|(own, other)| own == other)
        && !call.arguments().iter().enumerate().any(is_in_other_space)
}

/// Inlines `call`, and says where the callee's instructions went.
pub(super) fn inline(cx: &mut FunctionContext<'_>, call: Inst, callee: Callee<'_>, renewer: &mut Renewer) -> Appended {
    let (m, body) = (cx.module, &mut *cx.body);
    let mut pad = exceptions::OuterPad::detach(m, body, call);
    let mut slots = SmallVec::<[Inst; 4]>::new();
    let arguments = pass_arguments(m, body, call, callee, &mut slots);
    let keeps_tail_marks = slots.is_empty() && body.tail_kind(call) == TailKind::Tail;

    let is_straight = callee.body().last_block() == Block::ENTRY
        && callee.body().opcode(callee.body().terminator(Block::ENTRY)) == Opcode::Ret;
    let (head, tail) = if is_straight {
        (body.block_of(call), None)
    } else {
        let (head, tail) = body.split_block_evenly(call);
        (head, Some(tail))
    };
    let copy = body.append_body(callee.body(), &arguments, head);
    body.personality = body.personality.or(callee.body().personality);
    if callee.summary.frame_size.is_some() {
        hoist_allocas(body, copy.entry(), &mut slots);
    }
    metadata::renew(m, cx.id, body, call, callee, &copy, renewer);
    scopes::declare(m, cx.id, body, call, callee, &copy);
    // A `tail` call leaves the callee's stack alone, but may be handed the caller's.
    if callee.summary.has_calls && !keeps_tail_marks {
        copy.insts().for_each(|inst| body.clear_tail_mark(inst));
    }
    if callee.summary.has_real_calls {
        keep_result_promises(m, body, call, &copy);
    }
    bound_stack_use(m, body, call, &copy, &slots, callee.summary.has_dynamic_alloca);

    let result = match tail {
        None => splice_block(m, body, call, copy.entry()),
        Some(tail) => link_blocks(m, body, call, &copy, head, tail),
    };
    match result {
        Some(result) if result != call => body.replace(call, result),
        _ => body.discard(m, call),
    }
    if let Some(pad) = &mut pad {
        pad.catch_from(m, body, &copy);
    }
    copy
}

/// The values of the callee's parameters. A `byval` argument is copied into a new alloca, which joins `slots`.
fn pass_arguments(
    m: &Module,
    body: &mut Body,
    inst: Inst,
    callee: Callee<'_>,
    slots: &mut SmallVec<[Inst; 4]>,
) -> SmallVec<[Value; 8]> {
    let mut arguments = SmallVec::from_slice(&body.operands(inst)[1..=callee.body().arguments().len()]);
    let own = m.call_site_data(body.operation(inst).call_site()).attributes;
    let lists = [callee.finished.attributes, own];
    if !lists.iter().any(|&list| m.attr_data(list).param_kinds().has(AttrKind::ByVal)) {
        return arguments;
    }
    for (index, argument) in arguments.iter_mut().enumerate() {
        let attr = |kind| lists.iter().find_map(|&list| m.find_attr(list, Position::Param(index), kind));
        let Some(ty) = attr(AttrKind::ByVal).and_then(Attr::as_type) else { continue };
        let stated = attr(AttrKind::Alignment).and_then(Attr::as_int).and_then(Align::new).unwrap_or_default();
        let mut at_entry = body.before(m, body.first_non_phi(Block::ENTRY));
        at_entry.location = None;
        let slot = at_entry.alloca(ty, m.preferred_align(ty).max(stated));
        let size = m.int_of(Type::I64, m.store_size(ty).unwrap_or(0).into());
        let mut at_call = body.before(m, inst);
        let pointer = at_call.type_of(slot);
        at_call.intrinsic(Intrinsic::LifetimeStart, &[pointer], &[slot]);
        at_call.intrinsic(Intrinsic::Memcpy, &[pointer, pointer, Type::I64], &[slot, *argument, size, Value::FALSE]);
        slots.extend(slot.as_inst());
        *argument = slot;
    }
    arguments
}

/// Moves the copy's static allocas to the caller's entry. They join `slots`.
fn hoist_allocas(body: &mut Body, entry: Block, slots: &mut SmallVec<[Inst; 4]>) {
    let is_static = |&inst: &Inst| {
        body.opcode(inst) == Opcode::Alloca
            && body.operand(inst, 0).is_constant()
            && !body.operation(inst).allocation().in_alloca
    };
    let first = body.first_non_phi(Block::ENTRY);
    for alloca in body.insts(entry).filter(is_static).collect::<SmallVec<[Inst; 8]>>() {
        body.move_before(alloca, first);
        if !body.operation(alloca).allocation().swift_error {
            slots.push(alloca);
        }
    }
}

/// Hands what `call` promises of its result to the calls whose results the copy returns at once.
fn keep_result_promises(m: &Module, body: &mut Body, call: Inst, copy: &Appended) {
    let Some(outer) = body.call(m, call).filter(|_| body.has_uses(call)) else { return };
    let kinds = [AttrKind::NonNull, AttrKind::Range, AttrKind::Alignment, AttrKind::Dereferenceable];
    let is_binding = outer.kinds(Position::Result).has_any(NEVER_POISON);
    let promises = SmallVec::<[Attr; 4]>::from_iter(
        kinds.into_iter().filter_map(|kind| outer.attr(Position::Result, kind).cloned()),
    );
    for block in copy.blocks().filter(|_| !promises.is_empty()) {
        let end = body.terminator(block);
        let is_returned = |&inner: &Inst| body.opcode(end) == Opcode::Ret && body.operands(end) == [inner];
        let Some((inst, inner)) = body.prev_inst(end).filter(is_returned).and_then(|it| Some((it, body.call(m, it)?)))
        else {
            continue;
        };
        let is_new = |attr: &&Attr| attr.kind().is_some_and(|kind| !inner.kinds(Position::Result).has(kind));
        // A broken promise that only made the result poison must not become undefined behaviour.
        let is_too_strict = !is_binding && inner.kinds(Position::Result).has_any(NEVER_POISON);
        if !inner.calls_intrinsic() && !is_too_strict && promises.iter().any(|attr| is_new(&attr)) {
            let list = m.add_attrs(inner.site.attributes, Position::Result, promises.iter().filter(is_new).cloned());
            body.set_call_attributes(m, inst, list);
        }
    }
}

/// Makes what the callee had on its stack end where it returns, as it did when it had a frame of its own.
fn bound_stack_use(m: &Module, body: &mut Body, call: Inst, copy: &Appended, slots: &[Inst], is_dynamic: bool) {
    if slots.is_empty() && !is_dynamic {
        return;
    }
    let start = body.first_non_phi(copy.entry());
    let ends = copy.blocks().map(|block| body.terminator(block));
    let returns: SmallVec<[Inst; 4]> = ends.filter(|&end| body.opcode(end) == Opcode::Ret).collect();
    let pointer = [Type::pointer(m.data_layout().alloca_address_space)];
    let emit = |body: &mut Body, next, intrinsic, arguments: &[Value]| {
        let location = body.location(call);
        let mut builder = body.before(m, next);
        builder.location = location;
        builder.intrinsic(intrinsic, &pointer, arguments)
    };
    for &slot in slots.iter().filter(|&&slot| body.ty(slot) == pointer[0]).collect::<SmallVec<[_; 4]>>() {
        let has = |body: &Body, marker| body.users(slot).any(|user| body.intrinsic(m, user) == Some(marker));
        if has(body, Intrinsic::LifetimeEnd) {
            continue;
        }
        if !has(body, Intrinsic::LifetimeStart) {
            emit(body, start, Intrinsic::LifetimeStart, &[slot.into()]);
        }
        for &end in &returns {
            emit(body, end, Intrinsic::LifetimeEnd, &[slot.into()]);
        }
    }
    if is_dynamic {
        let saved = emit(body, start, Intrinsic::StackSave, &[]);
        for &end in &returns {
            emit(body, end, Intrinsic::StackRestore, &[saved]);
        }
    }
}

/// Moves the instructions of a one-block copy before the call, and gives the result.
fn splice_block(m: &Module, body: &mut Body, call: Inst, block: Block) -> Option<Value> {
    let (home, first, end) = (body.block_of(call), body.first_non_phi(block), body.terminator(block));
    // The records before the call come first, then the callee's, and those before its return last.
    body.move_records(first, call);
    body.move_records(call, first);
    body.move_records(end, call);
    while let Some(inst) = body.first_inst(block).filter(|&inst| inst != end) {
        body.move_with_records(inst, home, Some(call));
    }
    let result = body.operands(end).first().copied();
    body.delete_blocks(m, &[block]);
    result
}

/// Leads `head` into the copy and its returns to `tail`, which starts with the call, and gives the result.
fn link_blocks(m: &Module, body: &mut Body, call: Inst, copy: &Appended, head: Block, tail: Block) -> Option<Value> {
    body.move_records(call, body.terminator(head));
    body.redirect_edge(head, 0, copy.entry(), no_phis);
    let mut results = SmallVec::<[Value; 4]>::new();
    for block in copy.blocks() {
        let end = body.terminator(block);
        if body.opcode(end) == Opcode::Ret {
            results.extend_from_slice(body.operands(end));
            body.add_edge(block, tail, no_phis);
            body.keep_only_edge(m, block, 0);
        }
    }
    match results[..] {
        [_, _, ..] if body.has_uses(call) => Some(body.add_phi(tail, body.ty(call), &results).into()),
        [only] => Some(only),
        _ => None,
    }
}
