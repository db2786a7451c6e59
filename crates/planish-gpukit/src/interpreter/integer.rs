//! Integer and bitwise instructions.

use anyhow::{Result, bail};

use super::program::{Instruction, Modifier, Op, Type, mask};

/// The result of an instruction on operands of type `ty`. `carry` is the condition code.
pub(super) fn compute(inst: &Instruction, ty: Type, operands: [u64; 4], carry: &mut bool) -> Result<u64> {
    let [x, y, z, w] = operands;
    let (a, b, width) = (ty.value(x), ty.value(y), ty.bits());
    let unsigned = x & mask(width);
    let count = y as u32;
    let result: i128 = match inst.op {
        Op::Add if inst.has(Modifier::Sat) => (a + b).clamp(i32::MIN.into(), i32::MAX.into()),
        Op::Sub if inst.has(Modifier::Sat) => (a - b).clamp(i32::MIN.into(), i32::MAX.into()),
        Op::Add | Op::Addc | Op::Sub | Op::Subc => add_with_carry(inst, width, x, y, carry),
        Op::Mul => product(inst, width, a, b),
        Op::Mad if inst.has(Modifier::Wide) => product(inst, width, a, b) + i128::from(z),
        Op::Mad | Op::Madc => add_with_carry(inst, width, product(inst, width, a, b) as u64, z, carry),
        Op::Mul24 => {
            let low_24 = |value: i128| if ty.is_signed() { value << 104 >> 104 } else { value & 0xff_ffff };
            (low_24(a) * low_24(b)) >> if inst.has(Modifier::Hi) { 16 } else { 0 }
        }
        Op::Sad => (a - b).abs() + i128::from(z),
        // The result of a division by zero is left open.
        Op::Div => a.checked_div(b).unwrap_or(-1),
        Op::Rem => a.checked_rem(b).unwrap_or(-1),
        Op::Abs => a.abs(),
        Op::Neg => -a,
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Not => !a,
        Op::Shl => a.wrapping_shl(count.min(width)),
        Op::Shr => a >> count.min(width),
        Op::Shf => {
            let count = if inst.has(Modifier::Clamp) { (z as u32).min(32) } else { z as u32 & 31 };
            let pair = b << 32 | a;
            if inst.has(Modifier::L) { pair << count >> 32 } else { pair >> count }
        }
        Op::Popc => unsigned.count_ones().into(),
        Op::Clz => (unsigned.leading_zeros() - (64 - width)).into(),
        Op::Bfind => match if a < 0 { !a } else { a }.checked_ilog2() {
            None => u32::MAX.into(),
            Some(bit) if inst.has(Modifier::Shiftamt) => (width - 1 - bit).into(),
            Some(bit) => bit.into(),
        },
        Op::Brev => (x.reverse_bits() >> (64 - width)).into(),
        Op::Bfe => extend(ty, a >> (count & 0xff).min(width), (z as u32 & 0xff).min(width)),
        Op::Szext => extend(ty, a, if inst.has(Modifier::Clamp) { count.min(32) } else { count & 31 }),
        Op::Bfi => {
            let position = z as u32 & 0xff;
            let field = mask(w as u32 & 0xff).unbounded_shl(position);
            (y & !field | x.unbounded_shl(position) & field).into()
        }
        Op::Prmt => permute((b << 32 | a) as u64, z).into(),
        _ => bail!("{:?} is not modelled for {ty:?}", inst.op),
    };
    Ok(result as u64)
}

fn add_with_carry(inst: &Instruction, width: u32, left: u64, right: u64, carry: &mut bool) -> i128 {
    let [left, right] = [left, right].map(|operand| i128::from(operand & mask(width)));
    let incoming = i128::from(*carry && matches!(inst.op, Op::Addc | Op::Subc | Op::Madc));
    let sum = if matches!(inst.op, Op::Sub | Op::Subc) { left - right - incoming } else { left + right + incoming };
    if inst.has(Modifier::Cc) {
        *carry = sum >> width != 0;
    }
    sum
}

fn product(inst: &Instruction, width: u32, left: i128, right: i128) -> i128 {
    left.wrapping_mul(right) >> if inst.has(Modifier::Hi) { width } else { 0 }
}

/// The low `length` bits, extended as the type says.
fn extend(ty: Type, value: i128, length: u32) -> i128 {
    let field = value & i128::from(mask(length));
    if ty.is_signed() && length > 0 && field >> (length - 1) != 0 { field - (1 << length) } else { field }
}

fn permute(bytes: u64, selectors: u64) -> u32 {
    u32::from_le_bytes([0, 4, 8, 12].map(|shift| {
        let selector = selectors >> shift;
        let byte = bytes.to_le_bytes()[selector as usize & 7];
        if selector & 8 != 0 { (byte as i8 >> 7) as u8 } else { byte }
    }))
}

/// What an integer `atom`, `red` or `redux` makes of two values.
pub(super) fn combine(inst: &Instruction, old: u64, operand: u64, replacement: u64) -> Result<u64> {
    use Modifier::*;
    let (a, b) = (inst.ty.value(old), inst.ty.value(operand));
    Ok(match inst.one_of(&[Add, And, Or, Xor, Min, Max, Inc, Dec, Exch, Cas]) {
        Some(Add) => a + b,
        Some(And) => a & b,
        Some(Or) => a | b,
        Some(Xor) => a ^ b,
        Some(Min) => a.min(b),
        Some(Max) => a.max(b),
        Some(Inc) if a >= b => 0,
        Some(Inc) => a + 1,
        Some(Dec) if a != 0 && a <= b => a - 1,
        Some(Dec | Exch) => b,
        Some(Cas) if a == b => replacement.into(),
        Some(Cas) => a,
        _ => bail!("the operation is missing"),
    } as u64)
}
