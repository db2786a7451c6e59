//! A function that calls itself last becomes a loop. An associative operation on the result moves into an accumulator.

use planish_analysis::FunctionView;
use planish_ir::{AttrKind, Block, Body, Flags, Inst, Intrinsic, Opcode, TailKind, Type, Value};
use planish_pass::FunctionContext;

use super::{IN_FRAME, StackUses};
use crate::dead_code::erase_if_dead;

/// How many instructions may stand between the call and the end of its block.
const MAX_DISTANCE: usize = 12;

/// A call of the function itself, after which it returns.
struct Site {
    call: Inst,
    /// The operation that makes the returned value of the call's.
    accumulation: Option<Inst>,
}

/// Turns a function's tail calls of itself into jumps.
pub fn eliminate_tail_recursion(cx: &mut FunctionContext<'_>) {
    let f = cx.view();
    let mut sites: Vec<Site> = f.body.blocks().filter_map(|block| site_in(f, block)).collect();
    let Some(stack) = (!sites.is_empty() && can_reuse_frame(f)).then(|| StackUses::find(f)).flatten() else { return };
    let opcode_of = |site: &Site| site.accumulation.map(|inst| f.body.opcode(inst));
    sites.retain(|site| stack.spares(site.call));
    let opcode = sites.iter().find_map(opcode_of);
    sites.retain(|site| opcode_of(site).is_none_or(|own| Some(own) == opcode));
    if !sites.is_empty() {
        cx.count("calls turned into jumps", sites.len() as u64);
        make_loop(cx, &sites, opcode);
    }
}

fn can_reuse_frame(f: FunctionView<'_>) -> bool {
    let (m, body) = (f.module, f.body);
    let (attributes, is_variadic) = (m.attr_data(f.attributes()), m.signature(m.global(f.id).value_type));
    let allows = |inst| match body.opcode(inst) {
        Opcode::Alloca => f.is_static_alloca(inst),
        // Such a call must be followed by a plain return, and a token belongs to one activation.
        Opcode::Call => body.tail_kind(inst) != TailKind::MustTail && body.ty(inst) != Type::TOKEN,
        _ => true,
    };
    !is_variadic.is_some_and(|signature| signature.variadic)
        && !attributes.param_kinds().has_any(IN_FRAME)
        && !attributes.param_kinds().has(AttrKind::SwiftError)
        && !m.is_interposable(f.id)
        && body.all_insts().all(allows)
}

/// Whether an instruction can be left out, or run earlier, when the call before it becomes a jump.
fn is_inert(f: FunctionView<'_>, inst: Inst) -> bool {
    f.body.effects(f.module, inst).is_speculatable() || f.body.intrinsic(f.module, inst) == Some(Intrinsic::LifetimeEnd)
}

/// What is returned straight after `block`: `Some(None)` in a function without a result.
fn returned_after(f: FunctionView<'_>, block: Block) -> Option<Option<Value>> {
    let (body, mut path) = (f.body, smallvec::SmallVec::<[_; 4]>::new());
    let mut last = block;
    while body.opcode(body.terminator(last)) != Opcode::Ret {
        let next = body.jump_target(last).filter(|_| path.len() < path.inline_size())?;
        path.push(body.successors(last)[0]);
        last = next;
    }
    let does_nothing = |inst| {
        matches!(body.opcode(inst), Opcode::Phi | Opcode::Br | Opcode::Ret)
            || body.intrinsic(f.module, inst) == Some(Intrinsic::LifetimeEnd)
    };
    path.iter().flat_map(|edge| body.insts(edge.block)).all(does_nothing).then_some(())?;
    let before = |value, edge: &planish_ir::Edge| {
        let phi = body.defined_by(value, Opcode::Phi).filter(|&phi| body.block_of(phi) == edge.block);
        phi.map_or(value, |phi| body.operand(phi, edge.index as usize))
    };
    Some(body.operands(body.terminator(last)).first().map(|&value| path.iter().rev().fold(value, before)))
}

fn site_in(f: FunctionView<'_>, block: Block) -> Option<Site> {
    let (m, body) = (f.module, f.body);
    (body.successors(block).len() < 2).then_some(())?;
    let earlier = body.insts_reversed(block).skip(1).take(MAX_DISTANCE);
    let call = earlier
        .clone()
        .find(|&inst| body.opcode(inst) == Opcode::Call && body.operand(inst, 0).as_global() == Some(f.id))?;
    let (details, returned) = (body.call(m, call)?, returned_after(f, block)?);
    let is_plain = details.function.is_some()
        && details.site.bundles.is_empty()
        && !m.attr_data(details.site.attributes).param_kinds().has_any(IN_FRAME)
        && body.tail_kind(call) != TailKind::NoTail;
    (is_plain && earlier.take_while(|&inst| inst != call).all(|inst| is_inert(f, inst))).then_some(())?;
    if returned.is_none_or(|value| value == call || value.is_poison()) {
        return Some(Site { call, accumulation: None });
    }
    let is_sole_user = |&inst: &Inst| body.has_one_use(call) && body.users(call).next() == Some(inst);
    let accumulation = returned?.as_inst().filter(is_sole_user)?;
    let is_associative = body.opcode(accumulation).is_commutative() && body.ty(accumulation).is_int();
    is_associative.then_some(Site { call, accumulation: Some(accumulation) })
}

/// Splits the entry block after its allocas, and gives the second half a phi for each argument.
fn make_header(body: &mut Body) -> (Block, Vec<Inst>) {
    let (allocas, rest): (Vec<_>, Vec<_>) =
        body.insts(Block::ENTRY).partition(|&inst| body.opcode(inst) == Opcode::Alloca);
    allocas.into_iter().for_each(|alloca| body.move_before(alloca, rest[0]));
    let (header, arguments) = (body.split_block(rest[0]), body.arguments());
    let mut phis: Vec<Inst> = arguments.map(|it| body.add_phi(header, body.ty(it), &[it.into()])).collect();
    for (argument, &mut phi) in body.arguments().zip(&mut phis) {
        body.set_name(phi, body.name(argument));
        body.replace_uses_if(argument, phi.into(), |_, one| one.user != phi);
    }
    for inst in body.all_insts().filter(|_| body.has_records()).collect::<Vec<_>>() {
        body.rename_in_records(inst, |body, value| Some(phis[body.argument_index(value)?].into()));
    }
    (header, phis)
}

fn make_loop(cx: &mut FunctionContext<'_>, sites: &[Site], opcode: Option<Opcode>) {
    let (m, body) = (cx.module, &mut *cx.body);
    body.settle_records(m);
    let ((header, phis), ty) = (make_header(body), body.ty(sites[0].call));
    let identity = |opcode| m.int_of(ty, i128::from(opcode == Opcode::Mul) - i128::from(opcode == Opcode::And));
    let total = opcode.map(|opcode| (opcode, body.add_phi(header, ty, &[identity(opcode)])));
    for &Site { call, accumulation } in sites {
        let (block, location) = (body.block_of(call), body.location(call));
        if let Some(((_, total), accumulation)) = total.zip(accumulation) {
            body.set_flags(accumulation, Flags::empty());
            body.replace_uses(call, total.into());
            // Its value is no longer the one that a debugger expects.
            let copy = body.duplicate(accumulation, block, Some(accumulation), |operand| operand);
            body.discard(m, accumulation);
            close_loop(body, call, header, &phis, Some(copy));
        } else {
            close_loop(body, call, header, &phis, total.map(|(_, total)| total));
        }
        body.set_location(body.terminator(block), location);
        body.discard(m, call);
    }
    body.delete_unreachable_blocks(m);
    for (ret, (opcode, total)) in body.returns().filter_map(|ret| Some((ret, total?))).collect::<Vec<_>>() {
        let result = body.operand(ret, 0);
        let result = body.before(m, ret).binary(opcode, Flags::empty(), total.into(), result);
        body.set_operand(ret, 0, result);
    }
    phis.into_iter().for_each(|phi| erase_if_dead(m, body, phi.into()));
}

/// Ends the block of `call` with a jump that hands the header the call's arguments.
fn close_loop(body: &mut Body, call: Inst, header: Block, phis: &[Inst], total: Option<Inst>) {
    let block = body.block_of(call);
    body.remove_successors(block);
    body.erase(body.terminator(block));
    body.append_jump(block, header, |body, phi| match phis.binary_search(&phi) {
        Ok(position) => body.operand(call, position + 1),
        Err(_) => total.expect("the only other phi is the accumulator").into(),
    });
}
