//! How a value is cut into words of at most 64 bits, which is what registers hold.
//!
//! Aggregates are flattened, vectors are a word or more for each lane, and wide scalars are limbs, the lowest first.

use planish_ir::{Module, Type, TypeKind};
use planish_pass::{PassError, PassResult};
use planish_text::type_to_string;
use smallvec::{SmallVec, smallvec};

use crate::unsupported;

/// The most fields, elements and lanes in a value that is kept in registers.
const MAX_PARTS: u64 = 1 << 16;
/// The code to multiply integers grows with the square of their width.
const MAX_INTEGER_BITS: u64 = 8192;

pub(crate) type Widths = SmallVec<[u32; 4]>;

/// A scalar or vector within a value.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    /// Its place in memory, in bytes from the value's.
    pub offset: u64,
    pub lanes: u32,
    pub lane_bits: u32,
}

impl Leaf {
    pub fn bits(self) -> u32 {
        self.lanes * self.lane_bits
    }

    pub fn widths(self) -> impl Iterator<Item = u32> {
        (0..self.lanes).flat_map(move |_| limb_widths(self.lane_bits))
    }
}

pub(crate) fn limb_widths(bits: u32) -> impl Iterator<Item = u32> {
    (0..bits).step_by(64).map(move |start| (bits - start).min(64))
}

pub(crate) fn unsupported_type(m: &Module, ty: Type) -> PassError {
    unsupported(format_args!("the type {}", type_to_string(m, ty)))
}

/// The scalars and vectors of a value, in order.
pub(crate) fn leaves(m: &Module, whole: Type) -> PassResult<SmallVec<[Leaf; 2]>> {
    let (mut leaves, mut parts) = (SmallVec::new(), 0u64);
    let mut pending: SmallVec<[(Type, u64); 4]> = smallvec![(whole, 0)];
    while let Some((ty, offset)) = pending.pop() {
        let count = m.element_count(ty).unwrap_or(1);
        parts = parts.saturating_add(m.element_count(ty).unwrap_or(0));
        if parts > MAX_PARTS {
            return Err(unsupported(format_args!("a value of over {MAX_PARTS} elements in registers")));
        }
        if ty.is_aggregate() {
            for index in (0..count).rev() {
                let (part, at) = element(m, ty, index).ok_or_else(|| unsupported_type(m, ty))?;
                pending.push((part, offset.saturating_add(at)));
            }
        } else if !matches!(ty.kind(), TypeKind::Void | TypeKind::Token) {
            let lane_bits = lane_bits(m, ty).ok_or_else(|| unsupported_type(m, ty))?;
            leaves.push(Leaf { offset, lanes: count as u32, lane_bits });
        }
    }
    Ok(leaves)
}

/// The type and byte offset of a field or element of an aggregate.
pub(crate) fn element(m: &Module, aggregate: Type, index: u64) -> Option<(Type, u64)> {
    let part = m.element_type(aggregate, index)?;
    match aggregate.is_struct() {
        true => Some((part, *m.field_offsets(aggregate)?.get(index as usize)?)),
        false => Some((part, m.alloc_size(part)?.checked_mul(index)?)),
    }
}

fn lane_bits(m: &Module, ty: Type) -> Option<u32> {
    use TypeKind::*;
    let lane = if ty.kind() == Vector { m.scalar_type(ty) } else { ty };
    let is_storable = matches!(lane.kind(), Int | Pointer | Half | BFloat | Float | Double | Fp128);
    m.bit_size(lane).filter(|&bits| is_storable && bits <= MAX_INTEGER_BITS).map(|bits| bits as u32)
}

/// The width of each word of a value.
pub(crate) fn widths(m: &Module, ty: Type) -> PassResult<Widths> {
    Ok(leaves(m, ty)?.into_iter().flat_map(Leaf::widths).collect())
}

/// The same, with narrow lanes packed as PTX's vector types are: `<2 x half>` and `<4 x i8>` are one word.
pub(crate) fn packed_widths(m: &Module, ty: Type) -> PassResult<Widths> {
    let packed = |leaf: Leaf| match (leaf.lane_bits, leaf.bits() % 32) {
        (8 | 16, 0) => Leaf { lanes: leaf.bits() / 32, lane_bits: 32, ..leaf },
        _ => leaf,
    };
    Ok(leaves(m, ty)?.into_iter().map(packed).flat_map(Leaf::widths).collect())
}
