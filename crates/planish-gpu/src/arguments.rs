//! `nvptx-lower-args`: the pointers that CUDA hands to a kernel point to global memory.

use planish_analysis::FunctionView;
use planish_ir::{AttrKind, Block, Inst, ModRef, Opcode, Position, Type};
use planish_pass::FunctionContext;

use crate::spaces::{GLOBAL, cast_and_back, is_kernel};

/// Casts a kernel's pointer arguments, and the pointers in its `byval` arguments, to global memory and back, from which
/// [`infer_address_spaces`](crate::infer_address_spaces) goes on.
pub fn mark_global_arguments(cx: &mut FunctionContext<'_>) {
    let m = cx.module;
    // OpenCL's driver also passes pointers to shared memory.
    if !is_kernel(m, cx.id) || m.target().runs_on(&["nvcl"]) {
        return;
    }
    let f = FunctionView::new(m, cx.id, cx.body);
    let mut given = Vec::new();
    for (index, argument) in f.body.arguments().enumerate() {
        match f.kinds(Position::Param(index)).has(AttrKind::ByVal) {
            true => given.extend(loads_of_unchanged(f, argument).unwrap_or_default()),
            false => given.push(argument),
        }
    }
    // A struct that is passed as a value, and an address that is passed as an integer.
    let mut next = 0;
    while let Some(&value) = given.get(next) {
        let is_part = |&user: &Inst| matches!(f.body.opcode(user), Opcode::ExtractValue | Opcode::IntToPtr);
        let is_address = |&user: &Inst| f.body.opcode(user) != Opcode::IntToPtr || f.body.ty(value) == Type::I64;
        given.extend(f.body.users(value).filter(is_part).filter(is_address));
        next += 1;
    }
    given.retain(|&value| f.body.ty(value) == Type::PTR && f.body.has_uses(value));
    let start = f.body.insts(Block::ENTRY).find(|&inst| !f.is_static_alloca(inst));
    for pointer in given {
        let next = if cx.body.argument_index(pointer).is_some() { start } else { cx.body.next_inst(pointer) };
        cast_and_back(m, cx.body, pointer, GLOBAL, next.expect("a block has a terminator"));
    }
}

/// The loads from a `byval` argument, unless the kernel may store pointers of its own there.
fn loads_of_unchanged(f: FunctionView<'_>, argument: Inst) -> Option<Vec<Inst>> {
    let (mut loads, mut pending) = (Vec::new(), vec![argument]);
    while let Some(pointer) = pending.pop() {
        for one in f.body.uses(pointer) {
            let effect = f.use_effect(one);
            match f.body.opcode(one.user) {
                Opcode::Load => loads.push(one.user),
                Opcode::GetElementPtr | Opcode::AddrSpaceCast => pending.push(one.user),
                _ if effect.is_passed_on || !effect.captured.is_empty() => return None,
                _ if effect.access.contains(ModRef::WRITE) => return None,
                _ => {}
            }
        }
    }
    Some(loads)
}
