//! Gives `llvm.is.constant`, `llvm.objectsize` and `llvm.allow.*` their final answers.

use planish_analysis::FunctionView;
use planish_analysis::fold::fold_instruction;
use planish_ir::{AttrKind, AttrListData, Body, Constant, Inst, Intrinsic, Module, Opcode, Value};
use planish_pass::FunctionContext;
use smallvec::SmallVec;

/// How many phis and selects are followed to find the objects that a pointer may be in.
const MAX_DEPTH: u32 = 3;
const MAX_CHOICES: usize = 8;

/// Replaces these intrinsics with constants, and deletes the code that those rule out, since it may hold inline assembly
/// that is only valid with constant operands.
pub fn lower_constant_intrinsics(cx: &mut FunctionContext<'_>) {
    let (m, body) = (cx.module, &mut *cx.body);
    let attributes = m.global(cx.id).attributes();
    let permission = |body: &Body, inst| is_allowed(body.intrinsic(m, inst)?, m.attr_data(attributes));
    let is_query = |&inst: &Inst| {
        body.opcode(inst) == Opcode::Call
            && (matches!(body.intrinsic(m, inst), Some(Intrinsic::IsConstant | Intrinsic::ObjectSize))
                || permission(body, inst).is_some())
    };
    let graph = body.cfg_version();
    for call in body.all_insts().filter(is_query).collect::<SmallVec<[Inst; 4]>>() {
        if body.is_live(call) {
            let answer = match body.intrinsic(m, call) {
                Some(Intrinsic::IsConstant) => Value::bool(is_manifest(m, body.operand(call, 1))),
                Some(Intrinsic::ObjectSize) => object_size(FunctionView::new(m, cx.id, body), call),
                _ => Value::bool(permission(body, call) == Some(true)),
            };
            propagate(m, body, call, answer);
        }
    }
    if body.cfg_version() != graph {
        body.delete_unreachable_blocks(m);
    }
}

/// The answer of an intrinsic that asks whether a check is to run in a function with these attributes.
fn is_allowed(question: Intrinsic, attributes: &AttrListData) -> Option<bool> {
    match question {
        Intrinsic::AllowRuntimeCheck | Intrinsic::AllowUbsanCheck => Some(true),
        Intrinsic::AllowSanitizeAddress => Some(attributes.has(AttrKind::SanitizeAddress)),
        Intrinsic::AllowSanitizeHwaddress => Some(attributes.has(AttrKind::SanitizeHWAddress)),
        Intrinsic::AllowSanitizeMemory => Some(attributes.has(AttrKind::SanitizeMemory)),
        Intrinsic::AllowSanitizeThread => Some(attributes.has(AttrKind::SanitizeThread)),
        _ => None,
    }
}

/// Whether a value is known without knowing any address.
fn is_manifest(m: &Module, value: Value) -> bool {
    match m.constant_data(value) {
        Some(Constant::BlockAddress(..) | Constant::InlineAsm(_)) => false,
        Some(constant) => constant.parts().all(|part| is_manifest(m, part)),
        None => value.as_small_int().is_some(),
    }
}

fn object_size(f: FunctionView<'_>, call: Inst) -> Value {
    let (m, ty, operands) = (f.module, f.body.ty(call), f.body.operands(call));
    let (pointer, wants_minimum) = (operands[1], operands[2] == Value::TRUE);
    let null_is_empty = pointer == Value::NULL && operands[3] == Value::FALSE;
    let size = if null_is_empty { Some(0) } else { bytes_left(f, pointer, 0, wants_minimum, MAX_DEPTH) };
    let fits = |&size: &u64| ty.int_width().is_some_and(|width| size.unbounded_shr(width) == 0);
    m.int_of(ty, size.filter(fits).map_or(if wants_minimum { 0 } else { -1 }, i128::from))
}

/// The least or the most bytes from `extra` past `pointer` to the end of its object.
fn bytes_left(f: FunctionView<'_>, pointer: Value, extra: i64, wants_minimum: bool, depth: u32) -> Option<u64> {
    let (base, offset) = f.strip_offsets(pointer);
    let offset = offset.checked_add(extra)?;
    let choices = match base.as_inst().map(|inst| (f.body.opcode(inst), f.body.operands(inst))) {
        Some((Opcode::Select, operands)) => &operands[1..],
        Some((Opcode::Phi, operands)) => operands,
        _ => return f.object_size(base).map(|size| size.saturating_sub(offset.try_into().unwrap_or(u64::MAX))),
    };
    let depth = depth.checked_sub(1).filter(|_| choices.len() <= MAX_CHOICES)?;
    let sizes = choices.iter().map(|&choice| bytes_left(f, choice, offset, wants_minimum, depth));
    let sizes = sizes.collect::<Option<SmallVec<[u64; MAX_CHOICES]>>>()?.into_iter();
    if wants_minimum { sizes.min() } else { sizes.max() }
}

/// Replaces an instruction with a constant, and folds the instructions and branches that this decides.
pub fn propagate(m: &Module, body: &mut Body, root: Inst, answer: Value) {
    let mut stack: Vec<Inst> = body.users(root).collect();
    body.replace(root, answer);
    while let Some(inst) = stack.pop() {
        if !body.is_live(inst) {
            continue;
        }
        if body.opcode(inst) == Opcode::Br {
            body.fold_branch(m, body.block_of(inst));
        } else if let Some(value) = fold_instruction(m, body, inst, body.operands(inst)).filter(|&value| value != inst)
        {
            stack.extend(body.users(inst));
            body.replace(inst, value);
        }
    }
}
