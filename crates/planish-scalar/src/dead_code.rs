//! Removal of instructions whose results nothing needs.

use planish_ir::{Body, EntitySet, Inst, Intrinsic, Module, Value};
use planish_pass::FunctionContext;
use smallvec::SmallVec;

/// Whether an instruction can be erased as it stands.
#[inline]
pub(crate) fn is_dead(m: &Module, body: &Body, inst: Inst) -> bool {
    !body.has_uses(inst) && is_removable(m, body, inst)
}

#[inline]
fn is_removable(m: &Module, body: &Body, inst: Inst) -> bool {
    body.effects(m, inst).is_removable()
        || match (body.intrinsic(m, inst), body.operands(inst)) {
            (Some(Intrinsic::Assume), &[_, Value::TRUE]) | (Some(Intrinsic::StackSave), _) => true,
            (Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd), &[_, pointer]) => pointer.is_undef_or_poison(),
            _ => false,
        }
}

/// Erases `value` if it is dead, and then whatever that leaves dead.
#[inline]
pub(crate) fn erase_if_dead(m: &Module, body: &mut Body, value: Value) {
    if let Some(inst) = value.as_inst().filter(|&inst| body.is_live(inst) && is_dead(m, body, inst)) {
        erase_with_operands(m, body, inst);
    }
}

/// Erases an unused instruction, and then whatever that leaves dead.
pub(crate) fn erase_with_operands(m: &Module, body: &mut Body, root: Inst) {
    let mut stack = SmallVec::<[Inst; 16]>::from_slice(&[root]);
    while let Some(inst) = stack.pop() {
        if body.is_live(inst) && (inst == root || is_dead(m, body, inst)) {
            stack.extend(body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            body.erase(inst);
        }
    }
}

#[derive(Default)]
struct Scratch {
    insts: Vec<Inst>,
    needed: EntitySet<Inst>,
}

/// Erases the instructions that have no uses and no effects.
pub fn dce(cx: &mut FunctionContext<'_>) {
    cx.with_scratch(|cx, Scratch { insts, .. }: &mut Scratch| {
        insts.extend(cx.body.all_insts().filter(|&inst| is_dead(cx.module, cx.body, inst)));
        insts.drain(..).for_each(|inst| erase_if_dead(cx.module, cx.body, inst.into()));
    });
}

/// Erases all instructions that no effect or branch depends on, those that keep each other alive through phis included.
pub fn adce(cx: &mut FunctionContext<'_>) {
    cx.with_scratch(|cx, Scratch { insts, needed }: &mut Scratch| {
        let (m, body) = (cx.module, &mut *cx.body);
        needed.clear();
        insts.extend(body.all_insts().filter(|&inst| !is_removable(m, body, inst) && needed.insert(inst)));
        while let Some(inst) = insts.pop() {
            let operands = body.operands(inst).iter().filter_map(|operand| operand.as_inst());
            insts.extend(operands.filter(|&operand| needed.insert(operand)));
        }
        insts.extend(body.all_insts().filter(|&inst| !needed.contains(inst)));
        insts.drain(..).rev().for_each(|inst| body.discard(m, inst));
    });
}
