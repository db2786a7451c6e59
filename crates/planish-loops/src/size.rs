//! How much machine code a copy of a loop takes, and whether it may be copied at all.

use planish_analysis::fits_addressing_mode;
use planish_ir::{Block, Body, Effects, Inst, Intrinsic, Module, Opcode};

/// The most bytes that a code generator copies or fills without a call.
const MAX_INLINE_TRANSFER: u64 = 128;

/// About how many machine instructions one instruction becomes.
pub(crate) fn size_of(m: &Module, body: &Body, inst: Inst) -> usize {
    use Opcode::*;
    let operands = body.operands(inst);
    match body.opcode(inst) {
        Phi | BitCast | Trunc | PtrToInt | IntToPtr | Freeze | ExtractValue | Unreachable => 0,
        ZExt | SExt => body.defined_by(operands[0], Load).is_none().into(),
        GetElementPtr => (!fits_addressing_mode(m, body, inst)).into(),
        Br | Switch => operands.len(),
        UDiv | SDiv | URem | SRem | FRem => 4,
        Call | Invoke => match body.intrinsic(m, inst) {
            Some(
                Intrinsic::Assume | Intrinsic::NoAliasScopeDecl | Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd,
            ) => 0,
            _ if is_real_call(m, body, inst) => operands.len(),
            _ => 1,
        },
        _ => 1,
    }
}

/// Whether an instruction is still a call in machine code.
pub(crate) fn is_real_call(m: &Module, body: &Body, inst: Inst) -> bool {
    body.call(m, inst).is_some_and(|call| match call.intrinsic() {
        Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset) => {
            m.as_u64(call.arguments()[2]).is_none_or(|length| length > MAX_INLINE_TRANSFER)
        }
        _ => !call.calls_intrinsic(),
    })
}

/// What copying some blocks involves.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bulk {
    pub size: usize,
    pub effects: Effects,
    pub has_calls: bool,
}

impl Bulk {
    /// Fails if the blocks cannot be copied, or are larger than `limit`.
    pub fn of(m: &Module, body: &Body, blocks: &[Block], limit: usize) -> Option<Bulk> {
        let (mut bulk, mut count) = (Bulk::default(), 0);
        for &block in blocks {
            body.label(block).is_none().then_some(())?;
            for inst in body.insts(block) {
                let is_unique = matches!(body.opcode(inst), Opcode::IndirectBr | Opcode::CallBr | Opcode::Alloca);
                bulk.effects |= body.effects(m, inst);
                bulk.size += size_of(m, body, inst);
                bulk.has_calls |= is_real_call(m, body, inst);
                // Free instructions still take time to copy.
                count += 1;
                (!is_unique && bulk.size <= limit && count <= 4 * limit + 16).then_some(())?;
            }
        }
        (!bulk.effects.contains(Effects::NO_DUPLICATE)).then_some(bulk)
    }
}
