//! Reading and writing some of the bytes of a value, as memory would.

use std::ops::Range;

use planish_analysis::fold::emit_folded;
use planish_ir::{Builder, Flags, Module, Opcode, Operation, Type, TypeKind, Value};
use smallvec::SmallVec;

/// Whether a type has no padding bits in memory.
pub fn fills_its_bytes(m: &Module, ty: Type) -> bool {
    m.bit_size(ty).is_some_and(|bits| bits.is_multiple_of(8))
}

/// Whether values of a type can be turned into integers and back.
pub fn has_plain_bits(m: &Module, ty: Type) -> bool {
    let scalar = m.scalar_type(ty);
    let is_integral = scalar.address_space().is_some_and(|space| !m.data_layout().is_non_integral(space));
    let is_packed = || fills_its_bytes(m, scalar) && m.bit_size(ty) <= Some(Type::MAX_INT_WIDTH.into());
    (scalar.is_int() || scalar.is_float() || is_integral)
        && (scalar == ty || (ty.kind() == TypeKind::Vector && is_packed()))
}

/// The bytes in each lane of a vector, if that is a power of two.
pub fn lane_size(m: &Module, ty: Type) -> Option<u64> {
    let bits = m.bit_size(m.scalar_type(ty)).filter(|_| ty.kind() == TypeKind::Vector)?;
    (bits >= 8 && bits.is_power_of_two()).then_some(bits / 8)
}

/// The integer type of so many bytes.
pub fn integer(bytes: u64) -> Type {
    Type::int(bytes as u32 * 8)
}

/// The bytes that a value of a sized type is stored in.
pub fn size_of(m: &Module, ty: Type) -> u64 {
    m.store_size(ty).expect("only sized values are taken apart")
}

fn emit(b: &mut Builder<'_>, opcode: Opcode, flags: Flags, ty: Type, operands: &[Value]) -> Value {
    emit_folded(b, Operation::new(opcode, ty).with_flags(flags), operands)
}

fn cast(b: &mut Builder<'_>, opcode: Opcode, value: Value, ty: Type) -> Value {
    if b.type_of(value) == ty { value } else { emit(b, opcode, Flags::empty(), ty, &[value]) }
}

/// The type with integers in place of pointers, and without padding bits.
fn arithmetic_type(m: &Module, ty: Type) -> Type {
    let scalar = m.scalar_type(ty);
    if scalar.is_float() { ty } else { m.with_scalar_type(ty, integer(size_of(m, scalar))) }
}

/// What a load of `ty` gives where `value`, of the same size, was stored.
pub fn convert(b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    let (m, from) = (b.module, b.type_of(value));
    if from == ty {
        return value;
    }
    let is_pointer = |ty| m.scalar_type(ty).is_pointer();
    let value =
        cast(b, if is_pointer(from) { Opcode::PtrToInt } else { Opcode::ZExt }, value, arithmetic_type(m, from));
    let value = cast(b, Opcode::BitCast, value, arithmetic_type(m, ty));
    cast(b, if is_pointer(ty) { Opcode::IntToPtr } else { Opcode::Trunc }, value, ty)
}

/// How far the bytes in `range` are from the low end of an integer of `size` bytes, in bits.
fn shift_of(m: &Module, size: u64, range: &Range<u64>) -> u64 {
    8 * if m.data_layout().big_endian { size - range.end } else { range.start }
}

/// The lanes that `range` spans, if it is made of whole ones.
fn lanes_of(m: &Module, ty: Type, range: &Range<u64>) -> Option<Range<u64>> {
    let lane = lane_size(m, ty).filter(|&lane| (range.start | range.end).is_multiple_of(lane))?;
    Some(range.start / lane..range.end / lane)
}

/// The type that holds the bytes in `range` of a `whole` most naturally.
pub fn part_type(m: &Module, whole: Type, range: &Range<u64>) -> Type {
    match lanes_of(m, whole, range).map(|lanes| lanes.end - lanes.start) {
        _ if range.end - range.start == size_of(m, whole) => whole,
        Some(1) => m.scalar_type(whole),
        Some(count) => m.vector_type(m.scalar_type(whole), count as u32, false),
        None => integer(range.end - range.start),
    }
}

fn shuffle(b: &mut Builder<'_>, first: Value, second: Value, lanes: impl Iterator<Item = Option<u64>>) -> Value {
    let m = b.module;
    let lane = |lane: Option<u64>| lane.map_or_else(|| m.poison(Type::I32), |lane| m.field_index(lane as u32));
    let lanes: SmallVec<[Value; 16]> = lanes.map(lane).collect();
    let mask_type = m.vector_type(Type::I32, lanes.len() as u32, false);
    let ty = m.with_scalar_type(mask_type, m.scalar_type(b.type_of(first)));
    emit(b, Opcode::ShuffleVector, Flags::empty(), ty, &[first, second, m.aggregate(mask_type, &lanes)])
}

/// The bytes in `range` of `whole`, as a `ty`.
pub fn extract(b: &mut Builder<'_>, whole: Value, range: Range<u64>, ty: Type) -> Value {
    let (m, whole_type) = (b.module, b.type_of(whole));
    let (size, part) = (size_of(m, whole_type), part_type(m, whole_type, &range));
    let value = match lanes_of(m, whole_type, &range) {
        _ if part == whole_type => whole,
        Some(lanes) if part.is_vector() => shuffle(b, whole, m.poison(whole_type), lanes.map(Some)),
        Some(lanes) => {
            emit(b, Opcode::ExtractElement, Flags::empty(), part, &[whole, m.int_of(Type::I64, lanes.start.into())])
        }
        None => {
            let (wide, shift) = (integer(size), shift_of(m, size, &range));
            let mut bits = convert(b, whole, wide);
            if shift > 0 {
                bits = emit(b, Opcode::LShr, Flags::empty(), wide, &[bits, m.int_of(wide, shift.into())]);
            }
            cast(b, Opcode::Trunc, bits, part)
        }
    };
    convert(b, value, ty)
}

/// `whole` with `part` as its bytes in `range`.
pub fn insert(b: &mut Builder<'_>, whole: Value, range: Range<u64>, part: Value) -> Value {
    let (m, ty) = (b.module, b.type_of(whole));
    let (size, part_type) = (size_of(m, ty), part_type(m, ty, &range));
    let part = convert(b, part, part_type);
    match lanes_of(m, ty, &range) {
        _ if part_type == ty => part,
        Some(lanes) if part_type.is_vector() => {
            let count = m.element_count(ty).unwrap_or(0);
            let spread = (0..count).map(|lane| lanes.contains(&lane).then(|| lane - lanes.start));
            let spread = shuffle(b, part, m.poison(part_type), spread);
            shuffle(b, whole, spread, (0..count).map(|lane| Some(lane + count * u64::from(lanes.contains(&lane)))))
        }
        Some(lanes) => {
            emit(b, Opcode::InsertElement, Flags::empty(), ty, &[whole, part, m.int_of(Type::I64, lanes.start.into())])
        }
        None => {
            let (wide, shift) = (integer(size), shift_of(m, size, &range));
            let mut bits = cast(b, Opcode::ZExt, part, wide);
            if shift > 0 {
                bits = emit(b, Opcode::Shl, Flags::NUW, wide, &[bits, m.int_of(wide, shift.into())]);
            }
            let hole = shift / 8..shift / 8 + (range.end - range.start);
            let mask = from_bytes(m, size, |byte| if hole.contains(&byte) { 0 } else { 0xff });
            let rest = convert(b, whole, wide);
            let rest = emit(b, Opcode::And, Flags::empty(), wide, &[rest, mask]);
            let merged = if rest.is_zero() { bits } else { emit(b, Opcode::Or, Flags::DISJOINT, wide, &[rest, bits]) };
            convert(b, merged, ty)
        }
    }
}

/// An integer constant from its bytes, lowest first.
fn from_bytes(m: &Module, size: u64, byte: impl Fn(u64) -> u8) -> Value {
    let word = |first: u64| u64::from_le_bytes(std::array::from_fn(|at| byte(first + at as u64)));
    m.wide_int(integer(size), &(0..size).step_by(8).map(word).collect::<SmallVec<[u64; 4]>>())
}

/// A `ty` with `byte` in each of its bytes.
pub fn repeat(b: &mut Builder<'_>, byte: Value, ty: Type) -> Value {
    let (m, size) = (b.module, size_of(b.module, ty));
    let bits = match byte.as_small_int() {
        Some((_, 0)) => return m.zero(ty),
        Some((_, byte)) => from_bytes(m, size, |_| byte as u8),
        None if byte.is_undef_or_poison() => return m.undef(ty),
        None => {
            let wide = cast(b, Opcode::ZExt, byte, integer(size));
            emit(b, Opcode::Mul, Flags::NUW, integer(size), &[wide, from_bytes(m, size, |_| 1)])
        }
    };
    convert(b, bits, ty)
}
