//! Floating-point instructions and conversions. Those that the hardware approximates are exact here.

use anyhow::{Result, bail};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::program::{Instruction, Modifier, Op, Type, mask};

/// Evaluates `$body` with `$format` standing for the soft float of a type.
macro_rules! with_format {
    ($ty:expr, $format:ident => $body:expr) => {
        match $ty {
            Type::F16 => with_format!(@ Half, $format => $body),
            Type::Bf16 => with_format!(@ BFloat, $format => $body),
            Type::F32 => with_format!(@ Single, $format => $body),
            _ => with_format!(@ Double, $format => $body),
        }
    };
    (@ $actual:ty, $format:ident => $body:expr) => {{
        type $format = $actual;
        $body
    }};
}

const NEAREST: Round = Round::NearestTiesToEven;

fn rounding(inst: &Instruction) -> Round {
    use Modifier::*;
    match inst.one_of(&[Rz, Rzi, Rm, Rmi, Rp, Rpi]) {
        Some(Rz | Rzi) => Round::TowardZero,
        Some(Rm | Rmi) => Round::TowardNegative,
        Some(_) => Round::TowardPositive,
        None => NEAREST,
    }
}

fn widen(ty: Type, bits: u64) -> Quad {
    with_format!(ty, F => F::from_bits((bits & mask(ty.bits())).into()).convert(&mut false).value)
}

fn narrow(ty: Type, value: Quad, round: Round) -> u64 {
    with_format!(ty, F => FloatConvert::<F>::convert_r(value, round, &mut false).value.to_bits() as u64)
}

/// The number that the low bits of a register stand for.
pub(super) fn to_f64(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::F32 => f32::from_bits(bits as u32).into(),
        Type::F64 => f64::from_bits(bits),
        _ => f64::from_bits(narrow(Type::F64, widen(ty, bits), NEAREST)),
    }
}

fn from_f64(ty: Type, value: f64) -> u64 {
    match ty {
        Type::F32 => (value as f32).to_bits().into(),
        Type::F64 => value.to_bits(),
        _ => narrow(ty, widen(Type::F64, value.to_bits()), NEAREST),
    }
}

/// Flushes a subnormal `f32` to zero if the instruction says so.
pub(super) fn flush(inst: &Instruction, ty: Type, bits: u64) -> u64 {
    let is_flushed = inst.has(Modifier::Ftz) && ty == Type::F32 && f32::from_bits(bits as u32).is_subnormal();
    if is_flushed { bits & 1 << 31 } else { bits }
}

fn finish(inst: &Instruction, ty: Type, bits: u64) -> u64 {
    if !inst.has(Modifier::Sat) {
        return flush(inst, ty, bits);
    }
    let value = to_f64(ty, bits);
    from_f64(ty, if value > 0.0 { value.min(1.0) } else { 0.0 })
}

pub(super) fn compute(inst: &Instruction, ty: Type, operands: [u64; 4]) -> Result<u64> {
    let [x, y, z, _] = operands.map(|operand| flush(inst, ty, operand & mask(ty.bits())));
    let (a, b, sign) = (to_f64(ty, x), to_f64(ty, y), 1 << (ty.bits() - 1));
    let result = match inst.op {
        Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Fma | Op::Mad => arithmetic(inst.op, ty, [x, y, z], rounding(inst)),
        Op::Rcp => arithmetic(Op::Div, ty, [from_f64(ty, 1.0), x, 0], rounding(inst)),
        Op::Abs => x & !sign,
        Op::Neg => x ^ sign,
        Op::Copysign => x & sign | y & !sign,
        Op::Min | Op::Max if a.is_nan() || b.is_nan() => {
            if a.is_nan() == inst.has(Modifier::NaN) {
                x
            } else {
                y
            }
        }
        Op::Min | Op::Max => {
            if a.total_cmp(&b).is_lt() == (inst.op == Op::Min) {
                x
            } else {
                y
            }
        }
        Op::Testp => match inst.one_of(&[Modifier::Finite, Modifier::Infinite, Modifier::Number]) {
            Some(Modifier::Finite) => a.is_finite(),
            Some(Modifier::Infinite) => a.is_infinite(),
            Some(_) => !a.is_nan(),
            None => a.is_nan(),
        }
        .into(),
        Op::Sqrt if rounding(inst) == NEAREST => from_f64(ty, a.sqrt()),
        Op::Rsqrt => from_f64(ty, a.sqrt().recip()),
        Op::Sin => from_f64(ty, a.sin()),
        Op::Cos => from_f64(ty, a.cos()),
        Op::Tanh => from_f64(ty, a.tanh()),
        Op::Lg2 => from_f64(ty, a.log2()),
        Op::Ex2 => from_f64(ty, a.exp2()),
        _ => bail!("this form of {:?} is not modelled for {ty:?}", inst.op),
    };
    Ok(if inst.op == Op::Testp { result } else { finish(inst, ty, result) })
}

pub(super) fn arithmetic(op: Op, ty: Type, operands: [u64; 3], round: Round) -> u64 {
    if round != NEAREST || ty.bits() < 32 {
        return with_format!(ty, F => soft_arithmetic::<F>(op, operands.map(|bits| bits & mask(ty.bits())), round));
    }
    // A double has enough digits that rounding twice does no harm to the basic operations on floats.
    let [a, b, c] = operands.map(|operand| to_f64(ty, operand));
    let result = match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a / b,
        _ if ty == Type::F32 => (a as f32).mul_add(b as f32, c as f32).into(),
        _ => a.mul_add(b, c),
    };
    from_f64(ty, result)
}

fn soft_arithmetic<F: Float>(op: Op, operands: [u64; 3], round: Round) -> u64 {
    let [a, b, c] = operands.map(|operand| F::from_bits(operand.into()));
    let result = match op {
        Op::Add => a.add_r(b, round),
        Op::Sub => a.sub_r(b, round),
        Op::Mul => a.mul_r(b, round),
        Op::Div => a.div_r(b, round),
        _ => a.mul_add_r(b, c, round),
    };
    result.value.to_bits() as u64
}

/// `cvt`. Every source fits a quad exactly, so the result is rounded once.
pub(super) fn convert(inst: &Instruction, to: Type, from: Type, bits: u64) -> u64 {
    use Modifier::*;
    let mut value = match from.is_float() {
        true => widen(from, flush(inst, from, bits)),
        false if to.is_float() => Quad::from_i128(from.value(bits)).value,
        false if inst.has(Sat) => return saturate(to, from.value(bits)),
        false => return to.value(from.value(bits) as u64) as u64,
    };
    if inst.one_of(&[Rni, Rzi, Rmi, Rpi]).is_some() {
        value = value.round_to_integral(rounding(inst)).value;
    }
    if to.is_float() {
        finish(inst, to, narrow(to, value, rounding(inst)))
    } else {
        saturate(to, value.to_i128(128).value)
    }
}

fn saturate(ty: Type, value: i128) -> u64 {
    let lowest = if ty.is_signed() { -1 << (ty.bits() - 1) } else { 0 };
    value.clamp(lowest, lowest + i128::from(mask(ty.bits()))) as u64
}
