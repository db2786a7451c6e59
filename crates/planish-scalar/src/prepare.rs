//! Last touches that help the code generator, and that would only hinder other optimisations.

use planish_ir::{Access, Dominators, Inst, Intrinsic, Opcode, Value};
use planish_pass::FunctionContext;
use rustc_hash::FxHashMap;

use crate::dead_code::erase_with_operands;

/// Gives loads and stores the alignment that their address is known to have.
pub fn infer_alignment(cx: &mut FunctionContext<'_>) {
    let f = cx.view();
    let raised = |inst| {
        let (pointer, _) = f.body.pointer_and_value(inst)?;
        let (access, align) = (f.body.operation(inst).access(), f.known_alignment(pointer));
        (align > access.align).then_some((inst, Access { align, ..access }))
    };
    for (inst, access) in f.body.all_insts().filter_map(raised).collect::<Vec<_>>() {
        cx.body.set_operation(inst, cx.body.operation(inst).with_access(access));
    }
}

/// Brings together a division and the remainder of the same operands, which one machine instruction gives.
pub fn pair_divisions(cx: &mut FunctionContext<'_>) {
    let key = |inst| {
        let opcode = cx.body.opcode(inst);
        let is_division = (Opcode::UDiv..=Opcode::SRem).contains(&opcode);
        let operands = || <[Value; 2]>::try_from(cx.body.operands(inst)).ok();
        Some(((matches!(opcode, Opcode::SDiv | Opcode::SRem), is_division.then(operands)??), inst))
    };
    let mut first_with = FxHashMap::default();
    let pair = |(key, inst)| Some([*first_with.entry(key).or_insert(inst), inst]);
    let is_apart = |pair: &[Inst; 2]| cx.body.block_of(pair[0]) != cx.body.block_of(pair[1]);
    for pair in cx.body.all_insts().filter_map(key).filter_map(pair).filter(is_apart).collect::<Vec<_>>() {
        let tree = cx.analysis::<Dominators>();
        let is_above = |&[upper, lower]: &[Inst; 2]| {
            tree.is_reachable(cx.body.block_of(lower)) && tree.is_available_at(cx.body, upper.into(), lower)
        };
        if let Some([upper, lower]) = [pair, [pair[1], pair[0]]].into_iter().find(is_above) {
            cx.body.move_before(lower, upper);
            cx.body.forget_line(lower);
        }
    }
}

/// Erases the assumptions, which have told the optimiser all they can, and what only they use.
pub fn drop_assumptions(cx: &mut FunctionContext<'_>) {
    let (m, body) = (cx.module, &mut *cx.body);
    let is_assumption =
        |&inst: &Inst| body.opcode(inst) == Opcode::Call && body.intrinsic(m, inst) == Some(Intrinsic::Assume);
    for assume in body.all_insts().filter(is_assumption).collect::<Vec<_>>() {
        erase_with_operands(m, body, assume);
    }
}
