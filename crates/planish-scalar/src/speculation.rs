//! Whether a load may run where it did not before.

use planish_analysis::{Extent, FunctionView};
use planish_ir::{Attachments, Effects, Inst, Intrinsic, Opcode, Value};

/// How many instructions are searched for an earlier access to the same memory.
const LOOK_BACK: usize = 24;

/// Whether a load like `load`, but from `offset` bytes past `pointer`, may run just before `place`: because the memory
/// is always there, or because the block has just used it.
pub fn can_load_before(f: FunctionView<'_>, load: Inst, pointer: Value, offset: i64, place: Inst) -> bool {
    let (m, body) = (f.module, f.body);
    let access = body.operation(load).access();
    let (Some(size), Ok(skipped)) = (m.store_size(body.ty(load)), u64::try_from(offset)) else { return false };
    if !access.is_plain() || f.is_sanitised() {
        return false;
    }
    if access.align.at_offset(skipped) == access.align && f.is_dereferenceable(pointer, skipped + size, access.align) {
        return true;
    }
    let mut wanted = f.location(pointer, Extent::Bytes(size), Attachments::EMPTY);
    wanted.offset = wanted.offset.wrapping_add(offset);
    let may_free = |inst| {
        let only_marks =
            || f.lifetime_marker(inst).is_some() || body.intrinsic(m, inst) == Some(Intrinsic::NoAliasScopeDecl);
        body.opcode(inst).is_call() && !only_marks() && body.effects(m, inst).contains(Effects::WRITES)
    };
    let accesses = body.insts_before(place).take(LOOK_BACK).take_while(|&inst| !may_free(inst));
    accesses.filter(|&inst| matches!(body.opcode(inst), Opcode::Load | Opcode::Store)).any(|inst| {
        let known = body.operation(inst).access();
        let position = f.location_of(inst).and_then(|location| location.position_of(&wanted));
        !known.volatile && position.is_some_and(|position| known.align.at_offset(position) >= access.align)
    })
}
