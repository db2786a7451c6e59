//! `asm goto` of LLVM 14, whose labels were `blockaddress` arguments as well as successors.

use planish_ir::{Body, CallSite, Constant, InlineAsm, Inst, Module, Opcode, Value};

use crate::calls::{attributes_with, with_attributes};

pub(super) fn upgrade(m: &mut Module) {
    if !m.all_constants().any(|constant| matches!(constant, Constant::InlineAsm(_))) {
        return;
    }
    m.with_bodies(|m, bodies| {
        for (_, body) in bodies {
            let last_insts = body.blocks().filter_map(|block| body.last_inst(block));
            for inst in last_insts.filter(|&inst| body.opcode(inst) == Opcode::CallBr).collect::<Vec<_>>() {
                drop_label_arguments(m, body, inst);
            }
        }
    });
}

fn drop_label_arguments(m: &Module, body: &mut Body, inst: Inst) -> Option<()> {
    let call = body.call(m, inst)?;
    let (asm, signature) = (call.inline_asm()?, m.signature(call.site.function_type)?);
    let mut arguments = with_attributes(m, call.arguments(), call.site.attributes);
    let label_count = body.successors(body.block_of(inst)).len().checked_sub(1)?;
    let kept = arguments.len().checked_sub(label_count)?;
    let is_label = |value| matches!(m.constant_data(value), Some(Constant::BlockAddress(..)));
    if !arguments[kept..].iter().all(|argument| is_label(argument.0)) || !call.site.bundles.is_empty() {
        return None;
    }
    arguments.truncate(kept);

    // The labels are the last inputs, and only clobbers follow the inputs.
    let text = m.text(asm.constraints);
    let mut constraints: Vec<&str> = text.split(',').collect();
    let end = constraints.iter().position(|constraint| constraint.starts_with('~')).unwrap_or(constraints.len());
    constraints[end.checked_sub(label_count)?..end].fill("!i");

    let function_type = m.function_type(signature.result, signature.params.get(..kept)?, false);
    let asm = InlineAsm { function_type, constraints: m.symbol(constraints.join(",")), ..asm.clone() };
    let callee = m.constant(body.type_of(m, call.callee()), Constant::InlineAsm(Box::new(asm)));
    let attributes = attributes_with(m, call.site.attributes, &arguments);
    let site = m.call_site(CallSite { function_type, attributes, ..call.site.clone() });
    let operands: Vec<Value> = [callee].into_iter().chain(arguments.iter().map(|argument| argument.0)).collect();
    body.set_operation(inst, body.operation(inst).with_call_site(site));
    body.set_operands(inst, &operands);
    Some(())
}
