//! Lowers what is done with a handle, and readies a coroutine for being optimised as one function.

use planish_analysis::FunctionView;
use planish_ir::{
    Align, AttrKind, AttrKinds, AttrList, Block, Body, CallSite, CallingConv, Dominators, Flags, Global, GlobalId,
    Inst, Intrinsic, Linkage, Module, Opcode, Operation, Position, Predicate, Type, Value, same_as,
};
use planish_pass::{FunctionContext, ModuleContext, PassResult};

use crate::header::{self, Resumer};
use crate::part::is_unwinding;
use crate::prepare::after;
use crate::shape::{Shape, is_unsplit_id, name_promise_directly};
use crate::{coroutine_calls, has_coroutines, is_coroutine_intrinsic};

/// Copies of these calls would be taken for one another, or two of them for one.
const UNIQUE: [AttrKind; 2] = [AttrKind::NoDuplicate, AttrKind::NoMerge];

/// Lowers the intrinsics that resume, destroy or look into a coroutine. This must precede all optimisations.
pub fn lower_early(cx: &mut ModuleContext<'_>) -> PassResult {
    if !has_coroutines(cx.module) {
        return Ok(());
    }
    let idle = cx.module.global_named("llvm.coro.noop").map(|_| add_idle_frame(cx.module));
    let coroutines = cx.sweep_functions(|cx| Ok(lower_in_function(cx, idle)))?;
    for (id, _) in coroutines.into_iter().filter(|&(_, is_coroutine)| is_coroutine) {
        let attributes = coroutine_attributes(cx.module, id);
        cx.module.global_mut(id).set_attributes(attributes);
    }
    Ok(())
}

/// Says whether the function is a coroutine.
fn lower_in_function(cx: &mut FunctionContext<'_>, idle: Option<GlobalId>) -> bool {
    let (m, body) = (cx.module, &mut *cx.body);
    if !body.mentions(m).all().any(|id| is_coroutine_intrinsic(m, id)) {
        return false;
    }
    let calls = coroutine_calls(m, body);
    let is_coroutine = calls.iter().any(|&(call, _)| is_unsplit_id(m, body, call));
    for (call, intrinsic) in calls {
        match (intrinsic, idle) {
            (Intrinsic::CoroNoop, Some(idle)) => {
                let handle = body.before(m, call).cast(Opcode::AddrSpaceCast, idle.into(), Type::PTR);
                body.replace(call, handle);
            }
            _ => lower_use_of_handle(m, body, call, intrinsic),
        }
    }
    if is_coroutine {
        body.delete_unreachable_blocks(m);
        name_promise_directly(m, body);
    }
    if is_coroutine && let Some(linked) = with_exceptions_as_final_suspensions(m, body) {
        *body = linked;
    }
    if let Ok(Some(shape)) = Shape::find(m, body) {
        for call in shape.suspensions.iter().map(|it| it.call).chain([shape.begin]) {
            let own = m.call_site_data(body.operation(call).call_site()).attributes;
            body.set_call_attributes(m, call, m.add_attrs(own, Position::Function, UNIQUE.map(Into::into)));
        }
        shape.promise.inspect(|&promise| address_promise_by_handle(m, cx.id, body, &shape, promise));
    }
    is_coroutine
}

fn lower_use_of_handle(m: &Module, body: &mut Body, call: Inst, intrinsic: Intrinsic) {
    let Some(&handle) = body.operands(call).get(1) else { return };
    match intrinsic {
        Intrinsic::CoroResume | Intrinsic::CoroDestroy => {
            let resumer = if intrinsic == Intrinsic::CoroResume { Resumer::Resume } else { Resumer::Destroy };
            let (address, operation) = (resumer.address(&mut body.before(m, call), handle), body.operation(call));
            let site = CallSite { calling_conv: CallingConv::FAST, ..m.call_site_data(operation.call_site()).clone() };
            body.set_operation(call, operation.with_call_site(m.call_site(site)));
            body.set_operand(call, 0, address);
        }
        Intrinsic::CoroDone => {
            let builder = &mut body.before(m, call);
            let resume = header::load_entry(builder, handle, Resumer::Resume as u64);
            let is_done = builder.compare(Predicate::Eq, resume, Value::NULL);
            body.replace(call, is_done);
        }
        Intrinsic::CoroPromise => {
            let align = m.as_u64(body.operand(call, 2)).and_then(Align::new).unwrap_or_default();
            let offset = header::promise_offset(m, align) as i64;
            let distance = if body.operand(call, 3) == Value::TRUE { -offset } else { offset };
            let other = body.before(m, call).offset(Flags::INBOUNDS, handle, distance);
            body.replace(call, other);
        }
        _ => {}
    }
}

/// A coroutine that an exception leaves is destroyed as from its final suspension. This says so in the control flow, or
/// that way would be deleted wherever the final suspension itself turns out to be unreachable.
fn with_exceptions_as_final_suspensions(m: &Module, original: &Body) -> Option<Body> {
    let (shape, mut body) = (Shape::find(m, original).ok()??, original.clone());
    let last = shape.suspensions.iter().find(|it| it.is_final)?.call;
    let (switch, outcomes) = (body.next_inst(last)?, [0, 1].map(|outcome| m.int_of(Type::I8, outcome)));
    let index = body.taken_edge(m, switch, outcomes[1]).filter(|_| body.operand(switch, 0) == last)?;
    let dominators = Dominators::new(&body);
    let is_exit = |&(end, intrinsic): &(Inst, Intrinsic)| {
        intrinsic == Intrinsic::CoroEnd
            && is_unwinding(&body, end)
            && body.call(m, end).is_some_and(|call| call.site.bundles.is_empty())
            && body.intrinsic(m, after(&body, end)) != Some(Intrinsic::CoroSuspend)
            && dominators.is_available_at(&body, shape.begin.into(), end)
    };
    for (end, _) in Vec::from_iter(coroutine_calls(m, &body).into_iter().filter(is_exit)) {
        let block = body.block_of(end);
        body.split_block(after(&body, end));
        let (jump, arguments) = (body.terminator(block), [m.zero(Type::TOKEN), Value::TRUE]);
        let outcome = body.before(m, jump).intrinsic(Intrinsic::CoroSuspend, &[], &arguments);
        body.set_operation(jump, Operation::new(Opcode::Switch, Type::VOID));
        body.set_operands(jump, &[outcome]);
        let edge = body.successors(body.block_of(switch))[index];
        outcomes.into_iter().for_each(|case| body.add_case(block, case, edge.block, same_as(edge.index)));
    }
    // That way may use a value that need not have been computed when the exception comes.
    let dominators = Dominators::new(&body);
    let is_sound = |inst: Inst| body.uses(inst).all(|one| dominators.is_available_for(&body, inst.into(), one));
    let is_sound = body.all_insts().all(is_sound);
    is_sound.then_some(body)
}

/// The promise is also reached from the handle, so it must not pass for an object of its own, nor have its alignment
/// raised.
fn address_promise_by_handle(m: &Module, id: GlobalId, body: &mut Body, shape: &Shape, promise: Inst) {
    let (f, dominators) = (FunctionView::new(m, id, body), Dominators::new(body));
    let uses = body.uses(promise).filter(|one| one.user != shape.id);
    let (markers, accesses): (Vec<_>, Vec<_>) = uses.partition(|one| f.lifetime_marker(one.user).is_some());
    let is_late = accesses.iter().all(|&one| dominators.is_available_for(body, shape.begin.into(), one));
    let Some(next) = body.next_inst(shape.begin).filter(|_| is_late && body.ty(promise) == Type::PTR) else { return };
    let offset = header::promise_offset(m, body.operation(promise).allocation().align);
    let address = header::field(&mut body.before(m, next), shape.begin.into(), offset);
    accesses.into_iter().for_each(|one| body.set_operand(one.user, one.index, address));
    markers.into_iter().for_each(|one| body.erase(one.user));
}

/// Other code runs during a suspension, and may use what a `noalias` parameter points to.
fn coroutine_attributes(m: &Module, id: GlobalId) -> AttrList {
    let list = m.add_attrs(m.global(id).attributes(), Position::Function, [AttrKind::PresplitCoroutine.into()]);
    let parameters = (0..m.signature(m.global(id).value_type).map_or(0, |it| it.params.len())).map(Position::Param);
    parameters.fold(list, |list, at| m.remove_attrs(list, at, AttrKinds::of(&[AttrKind::NoAlias])))
}

/// The frame of `llvm.coro.noop`, whose resumers do nothing.
fn add_idle_frame(m: &mut Module) -> GlobalId {
    let site = header::resumer_call(m);
    let (mut function, mut body) =
        (Global::internal_function(m, "coro.noop", site.function_type), Body::new(&[Type::PTR]));
    function.function_mut().into_iter().for_each(|function| function.calling_conv = site.calling_conv);
    body.at_end(m, Block::ENTRY).ret(None);
    let entries = [Value::from(m.add_function(function, body)); 2];
    let contents = m.aggregate(m.array_type(m.constant_type(entries[0]), 2), &entries);
    let mut frame = Global::internal_variable(m, "coro.noop.frame", contents);
    frame.linkage = Linkage::Private;
    frame.variable_mut().into_iter().for_each(|variable| variable.is_constant = true);
    m.add_global(frame)
}

/// Lets a ramp's call of `llvm.coro.begin` be copied by the inliner, and says that its result is never null.
pub(crate) fn release_begin(m: &Module, body: &mut Body, begin: Inst) {
    let own = m.call_site_data(body.operation(begin).call_site()).attributes;
    let own = m.remove_attrs(own, Position::Function, AttrKinds::of(&UNIQUE));
    body.set_call_attributes(m, begin, m.add_attrs(own, Position::Result, [AttrKind::NonNull.into()]));
}
