//! What it costs to run instructions needlessly, in units of one simple instruction.

use planish_analysis::FunctionView;
use planish_ir::{Block, Body, Inst, Intrinsic, Module, Opcode};

use crate::speculation::can_load_before;

const EXPENSIVE: u32 = 4;
/// A branch is predictable if one way is this many times as likely as the other.
const PREDICTABLE_RATIO: u64 = 99;
/// The most instructions, free ones included, that are run needlessly.
const MAX_SPECULATED: usize = 12;

/// The cost of an instruction.
pub fn of(m: &Module, body: &Body, inst: Inst) -> u32 {
    use Intrinsic::*;
    match body.opcode(inst) {
        Opcode::Phi | Opcode::BitCast | Opcode::Trunc | Opcode::PtrToInt | Opcode::IntToPtr | Opcode::Freeze => 0,
        Opcode::ExtractValue | Opcode::InsertValue => 0,
        Opcode::GetElementPtr => body.operands(inst)[1..].iter().any(|index| !index.is_constant()).into(),
        Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem | Opcode::FDiv | Opcode::FRem => EXPENSIVE,
        Opcode::Call => match body.intrinsic(m, inst) {
            Some(Assume | LifetimeStart | LifetimeEnd | NoAliasScopeDecl) => 0,
            Some(SMin | SMax | UMin | UMax | Abs | FAbs | BSwap | FShl | FShr | FMulAdd | Ctlz | Cttz) => 1,
            Some(UAddSat | USubSat | SCmp | UCmp | UAddWithOverflow | SAddWithOverflow | USubWithOverflow) => 2,
            _ => EXPENSIVE,
        },
        _ => 1,
    }
}

/// The cost of running all of a block but its terminator before `place`, if that is safe and within `limit`.
pub fn of_speculating(f: FunctionView<'_>, block: Block, place: Inst, limit: u32, drops_hints: bool) -> Option<u32> {
    let (m, body, end) = (f.module, f.body, f.body.terminator(block));
    let mut total = 0;
    for (count, inst) in body.insts(block).take_while(|&inst| inst != end).enumerate() {
        total += of(m, body, inst);
        let is_safe = || match body.opcode(inst) {
            // What the block itself says of a pointer holds only if the block is reached.
            Opcode::Load => {
                let base = f.strip_offsets(body.operand(inst, 0)).0.as_inst();
                base.is_none_or(|base| body.block_of(base) != block)
                    && can_load_before(f, inst, body.operand(inst, 0), 0, place)
            }
            _ => body.effects(m, inst).is_speculatable() || (drops_hints && is_assumption(m, body, inst)),
        };
        if total > limit || count >= MAX_SPECULATED || !is_safe() {
            return None;
        }
    }
    Some(total)
}

pub fn is_assumption(m: &Module, body: &Body, inst: Inst) -> bool {
    body.intrinsic(m, inst) == Some(Intrinsic::Assume)
}

/// The edge that a conditional branch nearly always takes, by its weights.
pub fn predicted_edge(m: &Module, body: &Body, branch: Inst) -> Option<usize> {
    let weights = body.branch_weights(m, branch).filter(|weights| weights.len() == 2)?;
    (0..2).find(|&index| u64::from(weights[index]) > PREDICTABLE_RATIO * u64::from(weights[1 - index]))
}

/// Weights scaled down until each fits 32 bits.
pub fn fit_weights(weights: &[u64]) -> smallvec::SmallVec<[u32; 4]> {
    let excess = weights.iter().max().map_or(0, |largest| 32u32.saturating_sub(largest.leading_zeros()));
    weights.iter().map(|&weight| (weight >> excess).max(u64::from(weight > 0)) as u32).collect()
}
