//! The memory that instructions touch.

use std::ops::Range;

use planish_analysis::value_facts::ValueFacts;
use planish_analysis::{Extension, FunctionView, Transfer};
use planish_ir::{Align, AttrKind, Inst, Int, Intrinsic, Opcode, Position, Use, Value};

/// An access of a known size through one operand.
#[derive(Clone, Copy)]
pub struct Touch {
    pub pointer: Value,
    pub size: u64,
    pub align: Align,
    pub is_write: bool,
}

/// The bytes of an object, counted from its start, within which an access stays.
pub type Span = Range<i128>;

/// A `memcpy`, `memmove` or `memset` of any kind, which all have the operands that [`Transfer`] names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bulk {
    Copy,
    Move,
    Fill,
}

impl Bulk {
    pub fn of(f: FunctionView<'_>, inst: Inst) -> Option<Bulk> {
        match f.body.intrinsic(f.module, inst)? {
            Intrinsic::Memcpy | Intrinsic::MemcpyInline => Some(Bulk::Copy),
            Intrinsic::Memmove => Some(Bulk::Move),
            Intrinsic::Memset | Intrinsic::MemsetInline => Some(Bulk::Fill),
            _ => None,
        }
    }

    /// The positions of its pointers among the operands.
    pub fn pointers(self) -> &'static [usize] {
        if self == Bulk::Fill { &[Transfer::TARGET] } else { &[Transfer::TARGET, Transfer::SOURCE] }
    }
}

/// The access that an instruction makes through one operand, if that is all it does with it.
pub fn touch(f: FunctionView<'_>, Use { user, index }: Use) -> Option<Touch> {
    let (m, body) = (f.module, f.body);
    let (operation, operands) = (body.operation(user), body.operands(user));
    let simple = |ty, is_write| Some((m.store_size(ty)?, operation.access().align, is_write));
    let (size, align, is_write) = match (operation.opcode, index) {
        (Opcode::Load, 0) => simple(operation.ty, false)?,
        (Opcode::Store, 1) => simple(f.type_of(operands[0]), true)?,
        (Opcode::CmpXchg | Opcode::AtomicRmw, 0) => simple(f.type_of(operands[1]), true)?,
        (Opcode::Call | Opcode::Invoke, 1..) => match Bulk::of(f, user) {
            Some(bulk) => {
                let size = m.as_u64(operands[Transfer::LENGTH]).filter(|_| bulk.pointers().contains(&index))?;
                (size, Transfer::alignment(m, body, user, index), index == Transfer::TARGET)
            }
            None => {
                let copied = body.call(m, user)?.attr(Position::Param(index - 1), AttrKind::ByVal)?.as_type()?;
                (m.alloc_size(copied)?, Align::ONE, false)
            }
        },
        _ => return None,
    };
    Some(Touch { pointer: operands[index], size, align, is_write })
}

/// Where the bytes `accessed`, counted from a pointer, may lie.
pub struct Bounds {
    pub base: Value,
    pub span: Span,
    /// Whether the pointer is a constant distance from the base.
    pub is_fixed: bool,
}

impl Bounds {
    pub fn of(f: FunctionView<'_>, pointer: Value, accessed: Span) -> Option<Bounds> {
        let (address, facts) = (f.address(pointer), ValueFacts::new(f.module, f.body, f.id));
        let (mut start, mut end) =
            (accessed.start + i128::from(address.offset), accessed.end + i128::from(address.offset));
        for index in &address.indices {
            let is_signed = index.extension == Extension::Signed;
            let (least, most) = facts.range(index.value)?.bounds(is_signed);
            let bytes = |int: Int| {
                let value = if is_signed { int.to_i64()? } else { int.to_u64()?.try_into().ok()? };
                value.checked_mul(index.scale).map(i128::from)
            };
            let (first, last) = (bytes(least)?, bytes(most)?);
            (start, end) = (start + first.min(last), end + first.max(last));
        }
        Some(Bounds { base: address.base, span: start..end, is_fixed: address.indices.is_empty() })
    }
}

/// Whether a span lies within an object of this size.
pub fn fits(span: &Span, size: u64) -> bool {
    span.start >= 0 && span.end <= size.into()
}
