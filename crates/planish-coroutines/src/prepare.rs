//! Brings a coroutine into the form from which its ramp and its resumers are all copied.

use planish_analysis::{FunctionView, LoopForest};
use planish_ir::{
    Align, Attr, AttrKind, Block, Body, CallSite, Dominators, EntityRef, EntitySet, GlobalId, Inst, Intrinsic, Module,
    Opcode, Operation, Position, Type, Use, Value,
};

use crate::coroutine_calls;
use crate::header::{self, Resumer};
use crate::part::{STOPPED, way_on};
use crate::shape::{Shape, Suspension, users_calling};

/// A coroutine whose entry block holds only its fixed allocas. A jump follows its call of `llvm.coro.begin` and each of its
/// suspensions, whose target starts with a phi that stands for the suspension's outcome.
pub(crate) struct Prepared {
    pub body: Body,
    pub shape: Shape,
    /// The calls by which a suspension hands control to another coroutine.
    pub transfers: Vec<Inst>,
    /// The blocks in which the frame may have been freed, by this thread or by one that has resumed the coroutine.
    pub frameless: EntitySet<Block>,
}

impl Prepared {
    pub fn new(m: &Module, id: GlobalId, mut body: Body, shape: Shape) -> Prepared {
        let mut transfers = Vec::new();
        for (call, intrinsic) in coroutine_calls(m, &body) {
            match intrinsic {
                Intrinsic::CoroFrame => body.replace(call, shape.begin.into()),
                Intrinsic::CoroAwaitSuspendVoid | Intrinsic::CoroAwaitSuspendBool => {
                    call_wrapper(m, &mut body, call, None)
                }
                Intrinsic::CoroAwaitSuspendHandle => transfers.push(transfer(m, &mut body, call)),
                _ => {}
            }
        }
        copy_byval_arguments(m, id, &mut body);
        isolate_allocas(&mut body);
        sink_addresses(m, id, &mut body, shape.begin);
        for suspension in &shape.suspensions {
            let rest = body.split_block(after(&body, suspension.call));
            let outcome = body.add_phi(rest, Type::I8, &[m.poison(Type::I8)]);
            body.replace_uses_if(suspension.call, outcome.into(), |_, _| true);
        }
        body.split_block(after(&body, shape.begin));
        Prepared { frameless: frameless_blocks(m, &body, &shape), body, shape, transfers }
    }
}

fn frameless_blocks(m: &Module, body: &Body, shape: &Shape) -> EntitySet<Block> {
    let on_stopping = |suspension: &Suspension| {
        let rest = body.successor(body.block_of(suspension.call), 0);
        way_on(m, body, rest, m.int_of(Type::I8, STOPPED)).map_or(rest, |edge| edge.block)
    };
    let frees = users_calling(m, body, shape.id, Intrinsic::CoroFree).into_iter().map(|free| body.block_of(free));
    let (mut blocks, mut pending) =
        (EntitySet::new(), Vec::from_iter(shape.suspensions.iter().map(on_stopping).chain(frees)));
    while let Some(block) = pending.pop() {
        if blocks.insert(block) {
            pending.extend(body.successors(block).iter().map(|edge| edge.block));
        }
    }
    for suspension in shape.suspensions.iter().filter(|it| body.block_of(it.save) != body.block_of(it.call)) {
        blocks.insert(body.block_of(suspension.call));
    }
    blocks
}

/// The instruction that follows one that is no terminator.
pub(crate) fn after(body: &Body, inst: Inst) -> Inst {
    body.next_inst(inst).expect("a block ends in a terminator")
}

/// The first place where the result of `inst` can be used. An `invoke` gets a block for the purpose.
pub(crate) fn first_place_after(body: &mut Body, inst: Inst) -> Inst {
    let block = body.block_of(inst);
    match body.opcode(inst) {
        Opcode::Invoke if body.single_predecessor(body.successor(block, 0)).is_some() => {
            body.first_non_phi(body.successor(block, 0))
        }
        Opcode::Invoke => {
            let middle = body.split_edge(block, 0);
            body.terminator(middle)
        }
        Opcode::Phi => body.insertion_point(block).expect("the phis of a catchswitch are refused"),
        _ => after(body, inst),
    }
}

/// Turns a call of `llvm.coro.await.suspend.*` into one of the wrapper that it names, perhaps with another result type.
fn call_wrapper(m: &Module, body: &mut Body, call: Inst, result: Option<Type>) {
    let (operation, mut operands) = (body.operation(call), body.operands(call).to_vec());
    let (result, old) = (result.unwrap_or(operation.ty), m.call_site_data(operation.call_site()));
    operands.swap(0, 3);
    operands.remove(3);
    let wrapper = operands[0].as_global().and_then(|id| m.global(id).function());
    let site = CallSite {
        function_type: m.function_type(result, &[Type::PTR; 2], false),
        attributes: m.with_attr_set(old.attributes, Position::Param(2), Default::default()),
        calling_conv: wrapper.map_or(old.calling_conv, |function| function.calling_conv),
        bundles: old.bundles.clone(),
    };
    body.set_operation(call, Operation::call(operation.opcode, result, m.call_site(site)));
    body.set_operands(call, &operands);
}

/// Lowers `llvm.coro.await.suspend.handle`, and gives the call that resumes the coroutine that its wrapper names.
fn transfer(m: &Module, body: &mut Body, call: Inst) -> Inst {
    call_wrapper(m, body, call, Some(Type::PTR));
    let (first, location) = (first_place_after(body, call), body.location(call));
    // Nothing after this call runs in a resumer, so it comes as late as it can.
    let mut rest = std::iter::successors(Some(first), |&inst| body.next_inst(inst));
    let place = rest.find(|&inst| body.intrinsic(m, inst) == Some(Intrinsic::CoroSuspend)).unwrap_or(first);
    let builder = &mut body.before(m, place);
    builder.location = location;
    let resume = Resumer::Resume.address(builder, call.into());
    builder.call_with(header::resumer_call(m), resume, &[call.into()])
}

/// The caller's copy of a `byval` argument ends with the ramp.
fn copy_byval_arguments(m: &Module, id: GlobalId, body: &mut Body) {
    for argument in body.arguments() {
        let attr = |kind| m.find_attr(m.global(id).attributes(), Position::Param(argument.index()), kind);
        let Some(ty) = attr(AttrKind::ByVal).and_then(Attr::as_type).filter(|_| body.has_uses(argument)) else {
            continue;
        };
        let stated = attr(AttrKind::Alignment).and_then(Attr::as_int).and_then(Align::new).unwrap_or_default();
        let (pointer, size) = (body.ty(argument), m.int_of(Type::I64, m.store_size(ty).unwrap_or(0).into()));
        let builder = &mut body.before(m, body.first_non_phi(Block::ENTRY));
        let slot = builder.alloca(ty, m.preferred_align(ty).max(stated));
        let copy = builder.cast(Opcode::AddrSpaceCast, slot, pointer);
        builder.body.replace_uses_if(argument, copy, |_, _| true);
        builder.intrinsic(
            Intrinsic::Memcpy,
            &[pointer, pointer, Type::I64],
            &[copy, argument.into(), size, Value::FALSE],
        );
    }
}

/// Leaves in the entry block the allocas of a fixed size that run at most once, and nothing else.
fn isolate_allocas(body: &mut Body) {
    let forest = LoopForest::new(body, &Dominators::new(body));
    let is_fixed = |&inst: &Inst| {
        body.opcode(inst) == Opcode::Alloca
            && body.operand(inst, 0).is_constant()
            && !body.operation(inst).allocation().in_alloca
            && forest.innermost(body.block_of(inst)).is_none()
    };
    let allocas = Vec::from_iter(body.all_insts().filter(is_fixed));
    body.split_block(body.first_non_phi(Block::ENTRY));
    allocas.into_iter().for_each(|alloca| body.move_before(alloca, body.terminator(Block::ENTRY)));
}

/// Moves to their uses the addresses within allocas and within the frame that are cheaper to compute again than to keep,
/// and those that are computed before the frame exists.
fn sink_addresses(m: &Module, id: GlobalId, body: &mut Body, begin: Inst) {
    let (f, dominators) = (FunctionView::new(m, id, body), Dominators::new(body));
    let is_sunk = |&inst: &Inst| {
        let is_own = |object: Value| object == begin || body.defined_by(object, Opcode::Alloca).is_some();
        body.opcode(inst) == Opcode::GetElementPtr
            && is_own(f.underlying_object(inst.into()))
            && (is_own(f.strip_offsets(inst.into()).0) || !dominators.is_available_at(body, begin.into(), inst))
    };
    let users_first = dominators.reverse_postorder().iter().rev().flat_map(|&block| body.insts_reversed(block));
    for address in Vec::from_iter(users_first.filter(is_sunk)) {
        for one in Vec::from_iter(body.uses(address)) {
            sink_to(body, address, one);
        }
        if !body.has_uses(address) {
            body.erase(address);
        }
    }
}

fn sink_to(body: &mut Body, address: Inst, one: Use) {
    let (block, is_phi) = (body.use_block(one), body.opcode(one.user) == Opcode::Phi);
    let place = if is_phi { body.terminator(block) } else { one.user };
    if body.operand(one.user, one.index) == address && !body.opcode(place).is_pad() {
        let copy = body.duplicate(address, block, Some(place), |operand| operand);
        // A phi has one value for all the edges from one block.
        let is_served = |body: &Body, other: Use| other.user == one.user && body.use_block(other) == block;
        let served = (0..body.operands(one.user).len()).map(|index| Use { user: one.user, index });
        let served =
            Vec::from_iter(served.filter(|&it| body.operand(it.user, it.index) == address && is_served(body, it)));
        served.into_iter().for_each(|it| body.set_operand(it.user, it.index, copy.into()));
    }
}
