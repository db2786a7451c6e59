//! The reverse of `mem2reg`: values that cross from block to block go through the stack.

use planish_ir::{Block, Body, Inst, Module, Opcode, Use, Value};
use planish_pass::FunctionContext;
use rustc_hash::FxHashMap;

/// Gives a stack slot to each phi and each value that is used outside its block. Functions with `callbr` or
/// `catchswitch`, whose edges have no room for a store, are left alone.
pub fn demote_to_memory(cx: &mut FunctionContext<'_>) {
    let (m, body) = (cx.module, &mut *cx.body);
    let ends: Vec<Inst> = body.blocks().map(|block| body.terminator(block)).collect();
    if ends.iter().any(|&end| matches!(body.opcode(end), Opcode::CallBr | Opcode::CatchSwitch)) {
        return;
    }
    for end in ends {
        if body.opcode(end) == Opcode::Invoke && body.has_uses(end) {
            body.split_edge(body.block_of(end), 0);
        }
    }
    for inst in body.all_insts().filter(|&inst| crosses_blocks(m, body, inst)).collect::<Vec<_>>() {
        demote_value(m, body, inst);
    }
    for phi in body.blocks().flat_map(|block| body.phis(block)).collect::<Vec<_>>() {
        demote_phi(m, body, phi);
    }
}

fn crosses_blocks(m: &Module, body: &Body, inst: Inst) -> bool {
    let home = body.block_of(inst);
    let is_slot = home == Block::ENTRY && body.opcode(inst) == Opcode::Alloca;
    let is_far = |user| body.block_of(user) != home || body.opcode(user) == Opcode::Phi;
    !is_slot && body.users(inst).any(is_far) && m.is_sized(body.ty(inst))
}

fn slot_for(m: &Module, body: &mut Body, inst: Inst) -> Value {
    let (ty, first) = (body.ty(inst), body.first_non_phi(Block::ENTRY));
    body.before(m, first).alloca(ty, m.abi_align(ty))
}

fn start_of(body: &Body, block: Block) -> Inst {
    body.insertion_point(block).expect("no block is a catchswitch")
}

fn demote_value(m: &Module, body: &mut Body, inst: Inst) {
    let (slot, ty, home) = (slot_for(m, body, inst), body.ty(inst), body.block_of(inst));
    // Several edges from one block must give a phi one value.
    let mut loaded = FxHashMap::default();
    for one @ Use { user, index } in body.uses(inst).collect::<Vec<_>>() {
        let place = if body.opcode(user) == Opcode::Phi { body.terminator(body.use_block(one)) } else { user };
        if body.opcode(place).is_pad() {
            continue;
        }
        let load = *loaded.entry(place).or_insert_with(|| body.before(m, place).load(ty, slot, m.abi_align(ty)));
        body.set_operand(user, index, load.into());
    }
    let next = match body.opcode(inst) {
        Opcode::Invoke => start_of(body, body.successor(home, 0)),
        Opcode::Phi => start_of(body, home),
        _ => body.next_inst(inst).expect("only a terminator ends a block"),
    };
    body.before(m, next).store(inst.into(), slot, m.abi_align(ty));
}

fn demote_phi(m: &Module, body: &mut Body, phi: Inst) {
    let (slot, ty) = (slot_for(m, body, phi), body.ty(phi));
    for (value, source) in body.incoming(phi).collect::<Vec<_>>() {
        body.before(m, body.terminator(source)).store(value, slot, m.abi_align(ty));
    }
    let load = body.before(m, start_of(body, body.block_of(phi))).load(ty, slot, m.abi_align(ty));
    body.set_name(load, body.name(phi));
    body.replace(phi, load.into());
}
