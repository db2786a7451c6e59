//! Arithmetic on floats.
//!
//! A function may flush denormals to zero, so arithmetic that takes or gives one is left alone. So is `ppc_fp128`,
//! whose results depend on the runtime library.

use std::cmp::Ordering;

use planish_ir::{Int, Intrinsic, Module, Opcode, Predicate, Type, TypeKind, Value};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round as Rounding, Status};

/// Evaluates `$body` with `$format` naming the format of `$ty`, or returns `None`.
macro_rules! with_format {
    ($ty:expr, $format:ident => $body:expr) => {
        with_format!(@cases $ty, $format, $body,
            Half Half, BFloat BFloat, Float Single, Double Double, X86Fp80 X87DoubleExtended, Fp128 Quad)
    };
    (@cases $ty:expr, $format:ident, $body:expr, $($kind:ident $concrete:ident),*) => {
        match $ty.kind() {
            $(TypeKind::$kind => { type $format = $concrete; $body })*
            _ => return None,
        }
    };
}

fn read<F: Float>(m: &Module, value: Value) -> Option<F> {
    Some(F::from_bits(m.as_float_bits(value)?)).filter(|float| !float.is_denormal())
}

fn write<F: Float>(m: &Module, ty: Type, float: F) -> Option<Value> {
    (!float.is_denormal()).then(|| m.float(ty, float.to_bits()))
}

/// Quadruple precision holds every other format exactly.
fn widen(m: &Module, value: Value) -> Option<Quad> {
    Some(with_format!(m.constant_type(value), F => read::<F>(m, value)?.convert(&mut false).value))
}

fn narrow(m: &Module, ty: Type, wide: Quad) -> Option<Value> {
    with_format!(ty, F => write::<F>(m, ty, wide.convert(&mut false).value))
}

/// The value of a float constant or splat, if a `double` holds it exactly.
pub fn float_value(m: &Module, value: Value) -> Option<f64> {
    let mut is_inexact = false;
    let double: Double = widen(m, m.splat_element(value)?)?.convert(&mut is_inexact).value;
    (!is_inexact).then(|| f64::from_bits(double.to_bits() as u64))
}

/// `value` rounded to a float type, in every lane if `ty` is a vector.
pub fn float_constant(m: &Module, ty: Type, value: f64) -> Option<Value> {
    let wide = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
    Some(m.splat(ty, narrow(m, m.scalar_type(ty), wide)?))
}

/// A power by the multiplications that `llc` makes for `llvm.powi`, in their order. It is none for an exponent of zero.
pub fn power_by_squaring(base: Value, exponent: u64, mut multiply: impl FnMut(Value, Value) -> Value) -> Option<Value> {
    let (mut power, mut square) = (None, base);
    for bit in 0..u64::BITS - exponent.leading_zeros() {
        square = if bit == 0 { base } else { multiply(square, square) };
        if exponent >> bit & 1 != 0 {
            power = Some(power.map_or(square, |power| multiply(power, square)));
        }
    }
    power
}

/// One over a float constant or splat, if that is exact.
pub fn exact_reciprocal(m: &Module, value: Value) -> Option<Value> {
    let (ty, element) = (m.constant_type(value), m.splat_element(value)?);
    let scalar = m.scalar_type(ty);
    Some(m.splat(ty, with_format!(scalar, F => write(m, scalar, read::<F>(m, element)?.get_exact_inverse()?)?)))
}

fn sign_bit(ty: Type) -> Option<u128> {
    (ty != Type::PPC_FP128).then_some(1 << (ty.float_width()? - 1))
}

pub(super) fn negate(m: &Module, ty: Type, value: Value) -> Option<Value> {
    if value.is_undef() { Some(value) } else { Some(m.float(ty, m.as_float_bits(value)? ^ sign_bit(ty)?)) }
}

pub(super) fn binary(m: &Module, opcode: Opcode, ty: Type, left: Value, right: Value) -> Option<Value> {
    fn compute<F: Float>(opcode: Opcode, left: F, right: F) -> F {
        match opcode {
            Opcode::FAdd => (left + right).value,
            Opcode::FSub => (left - right).value,
            Opcode::FMul => (left * right).value,
            Opcode::FDiv => (left / right).value,
            _ => left.c_fmod(right).value,
        }
    }
    with_format!(ty, F => write(m, ty, compute::<F>(opcode, read(m, left)?, read(m, right)?)))
}

pub(super) fn compare(m: &Module, predicate: Predicate, left: Value, right: Value) -> Option<bool> {
    let outcome = match widen(m, left)?.partial_cmp(&widen(m, right)?) {
        Some(Ordering::Equal) => Predicate::FOeq,
        Some(Ordering::Greater) => Predicate::FOgt,
        Some(Ordering::Less) => Predicate::FOlt,
        None => Predicate::FUno,
    };
    Some(predicate as u8 & outcome as u8 != 0)
}

pub(super) fn cast(m: &Module, opcode: Opcode, value: Value, ty: Type) -> Option<Value> {
    match opcode {
        Opcode::UiToFp => with_format!(ty, F => write(m, ty, F::from_u128(m.as_int(value)?.unsigned()).value)),
        Opcode::SiToFp => with_format!(ty, F => write(m, ty, F::from_i128(m.as_int(value)?.signed()).value)),
        Opcode::FpToUi | Opcode::FpToSi => {
            let (int, fits) = to_int(m, value, ty, opcode == Opcode::FpToSi)?;
            Some(if fits { int } else { m.poison(ty) })
        }
        _ => narrow(m, ty, widen(m, value)?),
    }
}

/// The nearest integer of type `ty` towards zero, and whether no saturation was needed.
fn to_int(m: &Module, value: Value, ty: Type, signed: bool) -> Option<(Value, bool)> {
    let width = ty.int_width().filter(|width| (2..=Int::MAX_WIDTH).contains(width))?;
    let float = widen(m, value)?;
    let result = match signed {
        true => float.to_i128_r(width as usize, Rounding::TowardZero, &mut false).map(|int| int as u128),
        false => float.to_u128_r(width as usize, Rounding::TowardZero, &mut false),
    };
    Some((m.int(Int::new(width, result.value)), !result.status.contains(Status::INVALID_OP)))
}

/// A scalar floating-point intrinsic.
pub(super) fn intrinsic(m: &Module, intrinsic: Intrinsic, ty: Type, x: &[Value]) -> Option<Value> {
    use Intrinsic::*;
    let round = |mode| narrow(m, ty, widen(m, x[0])?.round_to_integral(mode).value);
    let magnitude = || Some(m.as_float_bits(x[0])? & !sign_bit(ty)?);
    match intrinsic {
        FAbs => Some(m.float(ty, magnitude()?)),
        CopySign => Some(m.float(ty, magnitude()? | m.as_float_bits(x[1])? & sign_bit(ty)?)),
        Floor => round(Rounding::TowardNegative),
        Ceil => round(Rounding::TowardPositive),
        Trunc => round(Rounding::TowardZero),
        Round => round(Rounding::NearestTiesToAway),
        Rint | NearbyInt | RoundEven => round(Rounding::NearestTiesToEven),
        FpToSiSat | FpToUiSat => Some(to_int(m, x[0], ty, intrinsic == FpToSiSat)?.0),
        MinNum | Minimum | MinimumNum | MaxNum | Maximum | MaximumNum => {
            let (left, right) = (widen(m, x[0])?, widen(m, x[1])?);
            let is_less = left.partial_cmp(&right)?.then(right.is_negative().cmp(&left.is_negative())).is_lt();
            Some(if is_less == matches!(intrinsic, MinNum | Minimum | MinimumNum) { x[0] } else { x[1] })
        }
        Fma => with_format!(ty, F => write(m, ty, read::<F>(m, x[0])?.mul_add(read(m, x[1])?, read(m, x[2])?).value)),
        FMulAdd => binary(m, Opcode::FAdd, ty, binary(m, Opcode::FMul, ty, x[0], x[1])?, x[2]),
        _ => fold_math(m, intrinsic, ty, x),
    }
}

/// A function of the C maths library, named by its intrinsic, where it reports no error. Like LLVM, this asks the
/// host's library, so that a folded call agrees with one that runs.
pub fn fold_math(m: &Module, function: Intrinsic, ty: Type, x: &[Value]) -> Option<Value> {
    use Intrinsic::*;
    if ty != Type::FLOAT && ty != Type::DOUBLE {
        return None;
    }
    let argument = |index: usize| float_value(m, *x.get(index)?).filter(|argument| argument.is_finite());
    let first = argument(0)?;
    let result = match function {
        Sqrt => first.sqrt(),
        Sin => first.sin(),
        Cos => first.cos(),
        Tan => first.tan(),
        Asin => first.asin(),
        Acos => first.acos(),
        Atan => first.atan(),
        Exp => first.exp(),
        Exp2 => first.exp2(),
        Log => first.ln(),
        Log2 => first.log2(),
        Log10 => first.log10(),
        Pow => first.powf(argument(1)?),
        _ => return None,
    };
    let rounded = float_constant(m, ty, result)?;
    let is_true_zero = result == 0.0 && (first == 0.0 || first == 1.0);
    (float_value(m, rounded)?.is_normal() || is_true_zero).then_some(rounded)
}
