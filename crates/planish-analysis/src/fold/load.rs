//! Reading constants as memory.

use planish_ir::{Constant, GlobalKind, Int, Module, Opcode, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::{constant_address, fold_cast, from_elements};

/// Values larger than this are not put together from bytes.
const MAX_BYTES: u64 = 256;
/// How many aliases, or levels of a loaded aggregate, are followed.
const MAX_DEPTH: u32 = 4;

/// What a plain load of `ty` through `pointer` gives, if that points into a constant global.
pub fn load_through(m: &Module, ty: Type, pointer: Value) -> Option<Value> {
    let (contents, offset) = constant_memory(m, pointer)?;
    load_from_constant(m, ty, contents, offset)
}

/// The bytes from `pointer` to the end of the constant array of `i8` that it points into.
pub fn constant_bytes(m: &Module, pointer: Value) -> Option<&[u8]> {
    static ZEROS: [u8; MAX_BYTES as usize] = [0; MAX_BYTES as usize];
    let (mut constant, mut offset) = constant_memory(m, pointer)?;
    loop {
        match m.constant_data(constant)? {
            Constant::Bytes(bytes) => return bytes.get(usize::try_from(offset).ok()?..),
            Constant::Zero => {
                return Some(
                    &ZEROS[..m.store_size(m.constant_type(constant))?.checked_sub(offset)?.min(MAX_BYTES) as usize],
                );
            }
            _ => (constant, offset) = part_at(m, constant, offset)?,
        }
    }
}

/// The initializer that `pointer` points into, and where.
fn constant_memory(m: &Module, mut pointer: Value) -> Option<(Value, u64)> {
    let mut total = 0i64;
    for _ in 0..MAX_DEPTH {
        let (base, offset) = constant_address(m, pointer);
        let id = base.as_global()?;
        total = total.checked_add(offset)?;
        match &m.global(id).kind {
            GlobalKind::Alias(target) if !m.is_interposable(id) => pointer = *target,
            GlobalKind::Variable(variable) if variable.is_constant => {
                return Some((m.definitive_initializer(id)?, total.try_into().ok()?));
            }
            _ => break,
        }
    }
    None
}

/// What a load of `ty` gives, `offset` bytes into memory that holds `constant`.
pub fn load_from_constant(m: &Module, ty: Type, constant: Value, offset: u64) -> Option<Value> {
    load(m, ty, constant, offset, MAX_DEPTH)
}

fn load(m: &Module, ty: Type, mut constant: Value, mut offset: u64, depth: u32) -> Option<Value> {
    let size = m.store_size(ty)?;
    let holds = |constant, offset: u64| Some(offset.checked_add(size)? <= m.store_size(m.constant_type(constant))?);
    if !holds(constant, offset)? {
        return None;
    }
    loop {
        let found = m.constant_type(constant);
        if offset == 0 && found == ty {
            return Some(constant);
        }
        if matches!(ty.kind(), planish_ir::TypeKind::Target | planish_ir::TypeKind::X86Amx) {
            return None;
        }
        if let Some(uniform @ (Constant::Zero | Constant::Undef | Constant::Poison)) = m.constant_data(constant) {
            return Some(m.constant(ty, uniform.clone()));
        }
        if found.is_pointer() && ty.is_int() && m.bit_size(found) == m.bit_size(ty) {
            return fold_cast(m, Opcode::PtrToInt, constant, ty);
        }
        match part_at(m, constant, offset) {
            Some((part, within)) if holds(part, within)? => (constant, offset) = (part, within),
            _ => break,
        }
    }
    if ty.is_aggregate() {
        let depth = depth.checked_sub(1)?;
        return from_elements(m, ty, |index| {
            load(m, m.element_type(ty, index)?, constant, offset + element_offset(m, ty, index)?, depth)
        });
    }
    let mut bytes: SmallVec<[u8; 32]> = smallvec![0; (size <= MAX_BYTES).then_some(size as usize)?];
    copy_bytes(m, constant, offset, &mut bytes)?;
    from_bytes(m, ty, &bytes)
}

/// A `bitcast`.
pub(super) fn reinterpret(m: &Module, value: Value, ty: Type) -> Option<Value> {
    if value.is_zero() || value.is_poison() {
        return Some(if value.is_zero() { m.zero(ty) } else { m.poison(ty) });
    }
    let from = m.constant_type(value);
    let position = |lane: u64, count: u64| if m.data_layout().big_endian { count - 1 - lane } else { lane } as u32;
    if m.scalar_type(ty) == Type::I1 && ty.is_vector() {
        let (bits, count) = (m.as_int(value)?.unsigned(), m.element_count(ty)?);
        return from_elements(m, ty, |lane| Some(Value::bool(bits >> position(lane, count) & 1 != 0)));
    }
    if m.scalar_type(from) == Type::I1 && from.is_vector() {
        let count = m.element_count(from).filter(|&count| ty.is_int() && count <= Int::MAX_WIDTH.into())?;
        let bit = |lane| Some(m.as_int(m.element(value, lane)?)?.unsigned() << position(lane, count));
        return Some(m.int(Int::new(count as u32, (0..count).map(bit).sum::<Option<u128>>()?)));
    }
    load_from_constant(m, ty, value, 0)
}

/// Where an element lies, if it starts at a byte.
pub fn element_offset(m: &Module, ty: Type, index: u64) -> Option<u64> {
    match m.field_offsets(ty) {
        Some(offsets) => offsets.get(index as usize).copied(),
        None => stride(m, ty)?.checked_mul(index),
    }
}

fn stride(m: &Module, sequence: Type) -> Option<u64> {
    let (element, _) = m.sequence(sequence)?;
    if sequence.is_vector() {
        m.bit_size(element).filter(|bits| bits % 8 == 0).map(|bits| bits / 8)
    } else {
        m.alloc_size(element)
    }
}

/// The last element that starts at or before `offset`.
fn index_at(m: &Module, ty: Type, offset: u64) -> Option<u64> {
    match m.field_offsets(ty) {
        Some(offsets) => Some(offsets.partition_point(|&start| start <= offset).checked_sub(1)? as u64),
        None => offset.checked_div(stride(m, ty)?),
    }
}

fn part_at(m: &Module, constant: Value, offset: u64) -> Option<(Value, u64)> {
    let ty = m.constant_type(constant);
    let index = index_at(m, ty, offset)?;
    Some((m.element(constant, index)?, offset - element_offset(m, ty, index)?))
}

/// Copies the bytes of `constant` from `offset` on into `out`, which holds zeros. Padding and `undef` stay zero.
fn copy_bytes(m: &Module, constant: Value, offset: u64, out: &mut [u8]) -> Option<()> {
    let ty = m.constant_type(constant);
    let mut copy =
        |bytes: &[u8]| out.iter_mut().zip(bytes.iter().skip(offset as usize)).for_each(|(to, from)| *to = *from);
    match m.constant_data(constant) {
        Some(Constant::Zero | Constant::Undef | Constant::Poison) => {}
        Some(Constant::Bytes(bytes)) => copy(bytes),
        Some(Constant::Aggregate(_) | Constant::Splat(_)) => {
            for index in index_at(m, ty, offset)?..m.element_count(ty)? {
                let start = element_offset(m, ty, index)?;
                match out.get_mut(start.saturating_sub(offset) as usize..) {
                    Some(rest @ [_, ..]) => {
                        copy_bytes(m, m.element(constant, index)?, offset.saturating_sub(start), rest)?
                    }
                    _ => break,
                }
            }
        }
        _ => {
            let bits = m.as_int(constant).map(Int::unsigned).or_else(|| m.as_float_bits(constant))?;
            let size = whole_bytes(m, ty)?;
            match m.data_layout().big_endian {
                true => copy(&bits.to_be_bytes()[16 - size..]),
                false => copy(&bits.to_le_bytes()[..size]),
            }
        }
    }
    Some(())
}

/// The size of a scalar whose bits fill its bytes in the plain order.
fn whole_bytes(m: &Module, ty: Type) -> Option<usize> {
    m.bit_size(ty).filter(|&bits| bits % 8 == 0 && bits <= 128 && ty != Type::PPC_FP128).map(|bits| bits as usize / 8)
}

fn from_bytes(m: &Module, ty: Type, bytes: &[u8]) -> Option<Value> {
    if ty.is_vector() {
        let (element, size) = (m.scalar_type(ty), stride(m, ty)? as usize);
        return from_elements(m, ty, |lane| from_bytes(m, element, &bytes[lane as usize * size..][..size]));
    }
    let width = 8 * whole_bytes(m, ty)? as u32;
    let append = |bits: u128, &byte: &u8| bits << 8 | u128::from(byte);
    let bits = if m.data_layout().big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) };
    match ty {
        _ if ty.is_float() => Some(m.float(ty, bits)),
        _ if ty.is_pointer() => fold_cast(m, Opcode::IntToPtr, m.int(Int::new(width, bits)), ty),
        _ => Some(m.int(Int::new(width, bits))),
    }
}
