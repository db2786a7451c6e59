//! Removal of instructions whose results nothing needs.

use planish_ir::{Body, Inst, Intrinsic, Module, Value};
use planish_pass::FunctionContext;
use smallvec::SmallVec;

/// Whether an instruction can be erased as it stands.
#[inline]
pub(crate) fn is_dead(m: &Module, body: &Body, inst: Inst) -> bool {
    !body.has_uses(inst) && is_removable(m, body, inst)
}

#[inline]
pub(crate) fn is_removable(m: &Module, body: &Body, inst: Inst) -> bool {
    body.effects(m, inst).is_removable()
        || match (body.intrinsic(m, inst), body.operands(inst)) {
            (Some(Intrinsic::Assume), &[_, Value::TRUE]) | (Some(Intrinsic::StackSave), _) => true,
            (Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd), &[_, pointer]) => pointer.is_undef_or_poison(),
            _ => false,
        }
}

/// Erases `value` if it is dead, and then whatever that leaves dead.
#[inline]
pub fn erase_if_dead(m: &Module, body: &mut Body, value: Value) {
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

/// Erases the instructions that have no uses and no effects.
pub fn dce(cx: &mut FunctionContext<'_>) {
    let dead: Vec<Inst> = cx.body.all_insts().filter(|&inst| is_dead(cx.module, cx.body, inst)).collect();
    dead.into_iter().for_each(|inst| erase_if_dead(cx.module, cx.body, inst.into()));
}
