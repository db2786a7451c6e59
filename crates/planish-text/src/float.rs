//! Floating-point literals. The formats up to `double` are written as the `double` of the same value.

use std::io::Write;

use planish_ir::{Type, TypeKind};
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

const DOUBLE_FRACTION_BITS: usize = 52;

/// The bits in format `ty` of the `double` with these bits, if that format holds the value exactly.
pub(crate) fn from_double(ty: Type, double: u64) -> Option<u128> {
    match ty.kind() {
        TypeKind::Double => Some(double.into()),
        TypeKind::Float => narrow::<Single>(double),
        TypeKind::Half => narrow::<Half>(double),
        TypeKind::BFloat => narrow::<BFloat>(double),
        _ => None,
    }
}

/// A NaN's payload is moved by hand, because a conversion would make a signalling NaN quiet.
fn narrow<F: Float>(double: u64) -> Option<u128>
where
    Double: FloatConvert<F>,
{
    let value = Double::from_bits(double.into());
    if value.is_nan() {
        let dropped = DOUBLE_FRACTION_BITS - (F::PRECISION - 1);
        let fraction = double & ((1 << DOUBLE_FRACTION_BITS) - 1);
        let infinity = if value.is_negative() { -F::INFINITY } else { F::INFINITY };
        let is_exact = fraction.trailing_zeros() as usize >= dropped;
        return is_exact.then(|| infinity.to_bits() | u128::from(fraction >> dropped));
    }
    let mut loses_information = false;
    let narrowed: F = value.convert(&mut loses_information).value;
    (!loses_information).then(|| narrowed.to_bits())
}

fn widen(single: u32) -> f64 {
    let value = f32::from_bits(single);
    if !value.is_nan() {
        return value.into();
    }
    let (sign, fraction) = (u64::from(single >> 31), u64::from(single & 0x7f_ffff));
    f64::from_bits(sign << 63 | f64::INFINITY.to_bits() | fraction << 29)
}

/// Appends the literal for these bits of format `ty`.
pub(crate) fn push_float(out: &mut Vec<u8>, ty: Type, bits: u128) {
    let (low, high) = (bits as u64, (bits >> 64) as u64);
    let written = match ty.kind() {
        TypeKind::Half => write!(out, "0xH{low:04X}"),
        TypeKind::BFloat => write!(out, "0xR{low:04X}"),
        TypeKind::X86Fp80 => write!(out, "0xK{high:04X}{low:016X}"),
        TypeKind::Fp128 => write!(out, "0xL{low:016X}{high:016X}"),
        TypeKind::PpcFp128 => write!(out, "0xM{low:016X}{high:016X}"),
        TypeKind::Float => write_double(out, widen(bits as u32)),
        _ => write_double(out, f64::from_bits(low)),
    };
    written.expect("writing to memory cannot fail");
}

/// In decimal if six significant digits give the value back, and otherwise as its bits.
fn write_double(out: &mut Vec<u8>, value: f64) -> std::io::Result<()> {
    let decimal = format!("{value:.5e}");
    match decimal.split_once('e').filter(|_| decimal.parse() == Ok(value)) {
        Some((digits, exponent)) => {
            let (sign, magnitude) = exponent.strip_prefix('-').map_or(('+', exponent), |magnitude| ('-', magnitude));
            write!(out, "{digits}0e{sign}{magnitude:0>2}")
        }
        None => write!(out, "0x{:X}", value.to_bits()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(ty: Type, bits: u128) -> String {
        let mut out = Vec::new();
        push_float(&mut out, ty, bits);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn decimal_is_used_only_when_it_is_exact() {
        assert_eq!(printed(Type::DOUBLE, (-0.0f64).to_bits().into()), "-0.000000e+00");
        assert_eq!(printed(Type::DOUBLE, 1.5e-100f64.to_bits().into()), "1.500000e-100");
        assert_eq!(printed(Type::DOUBLE, 1234567f64.to_bits().into()), "0x4132D68700000000");
        assert_eq!(printed(Type::FLOAT, 0.1f32.to_bits().into()), "0x3FB99999A0000000");
    }

    #[test]
    fn a_signalling_nan_keeps_its_bits() {
        assert_eq!(from_double(Type::FLOAT, 0xFFF4_0000_2000_0000), Some(0xFFA0_0001));
        assert_eq!(printed(Type::FLOAT, 0xFFA0_0001), "0xFFF4000020000000");
        assert_eq!(from_double(Type::FLOAT, 0x7FF8_0000_0000_0001), None);
    }

    #[test]
    fn an_inexact_value_is_refused() {
        assert_eq!(from_double(Type::HALF, 1.0f64.to_bits()), Some(0x3C00));
        assert_eq!(from_double(Type::FLOAT, 0.1f64.to_bits()), None);
    }
}
