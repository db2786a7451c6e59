//! The memory that one access touches.

use planish_ir::{
    Align, Attachments, Attr, AttrKind, AttrList, Body, Builder, Inst, Intrinsic, MdKind, Module, Opcode, Position,
    Type, Value,
};

use crate::FunctionView;
use crate::fold::load_from_constant;

/// How far an access reaches from its pointer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Extent {
    /// Exactly this many bytes.
    Bytes(u64),
    /// Any number of bytes from the pointer on.
    Onward,
    /// Any part of the object, before the pointer too.
    Anywhere,
}

impl Extent {
    /// The exact size.
    #[inline]
    pub fn bytes(self) -> Option<u64> {
        if let Extent::Bytes(bytes) = self { Some(bytes) } else { None }
    }
}

impl From<Option<u64>> for Extent {
    #[inline]
    fn from(size: Option<u64>) -> Extent {
        size.map_or(Extent::Onward, Extent::Bytes)
    }
}

/// A range of memory, with its pointer already taken apart. It is good for as long as `base` and `object` are live.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct MemoryLocation {
    /// The pointer without its constant offsets.
    pub base: Value,
    /// The distance in bytes from `base` to the start.
    pub offset: i64,
    /// The underlying object.
    pub object: Value,
    /// The size.
    pub extent: Extent,
    /// The metadata of the access, for its type and scopes.
    pub tags: Attachments,
}

impl MemoryLocation {
    /// Four-byte granules, modulo 64, that cover the location's offsets from its base: a quick test for overlap.
    #[inline]
    pub fn granules(&self) -> u64 {
        match self.extent {
            Extent::Bytes(size @ 1..248) => {
                let count = (self.offset as u64 % 4 + size).div_ceil(4);
                ((1u64 << count) - 1).rotate_left((self.offset >> 2) as u32)
            }
            _ => u64::MAX,
        }
    }

    /// The distance from the start of this location to that of `inner`, if that lies wholly inside.
    #[inline]
    pub fn position_of(&self, inner: &MemoryLocation) -> Option<u64> {
        let start = u64::try_from(inner.offset.checked_sub(self.offset)?).ok()?;
        (self.base == inner.base && start.checked_add(inner.extent.bytes()?)? <= self.extent.bytes()?).then_some(start)
    }
}

/// A `memcpy`, `memmove` or `memset` that is not volatile.
#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    /// Which it is.
    pub intrinsic: Intrinsic,
    /// The pointer that is written through.
    pub target: Value,
    /// The pointer that is read through, or the byte of a `memset`.
    pub source: Value,
    /// The number of bytes.
    pub length: Value,
}

impl Transfer {
    /// The position of `target` among the call's operands.
    pub const TARGET: usize = 1;
    /// The position of `source`.
    pub const SOURCE: usize = 2;
    /// The position of `length`.
    pub const LENGTH: usize = 3;

    /// The alignment that a call states for one of its operands.
    pub fn alignment(m: &Module, body: &Body, call: Inst, operand: usize) -> Align {
        let stated = body.call(m, call).and_then(|call| call.attr(Position::Param(operand - 1), AttrKind::Alignment));
        stated.and_then(Attr::as_int).and_then(Align::new).unwrap_or(Align::ONE)
    }

    /// Emits a transfer with this target, source and length, and one alignment for each of its pointers.
    pub fn emit(builder: &mut Builder<'_>, intrinsic: Intrinsic, operands: [Value; 3], aligns: &[Align]) -> Inst {
        let (m, [target, source, length]) = (builder.module, operands.map(|operand| builder.type_of(operand)));
        let overloads: &[_] =
            if intrinsic == Intrinsic::Memset { &[target, length] } else { &[target, source, length] };
        let call =
            builder.call(m.intrinsic(intrinsic, overloads).0, &[operands[0], operands[1], operands[2], Value::FALSE]);
        let attributes = aligns.iter().enumerate().fold(AttrList::EMPTY, |list, (index, align)| {
            m.add_attrs(list, Position::Param(index), [Attr::Int(AttrKind::Alignment, align.bytes())])
        });
        builder.body.set_call_attributes(m, call, attributes);
        call
    }

    /// Whether it is a `memset`.
    #[inline]
    pub fn is_fill(&self) -> bool {
        self.intrinsic == Intrinsic::Memset
    }
}

impl FunctionView<'_> {
    /// The memory at `pointer`.
    #[inline]
    pub fn location(self, pointer: Value, extent: Extent, tags: Attachments) -> MemoryLocation {
        let (base, offset) = self.strip_offsets(pointer);
        MemoryLocation { base, offset, object: self.underlying_object(base), extent, tags }
    }

    /// The memory that a `load`, `store`, `cmpxchg`, `atomicrmw` or `va_arg` names.
    #[inline]
    pub fn location_of(self, inst: Inst) -> Option<MemoryLocation> {
        let body = self.body;
        let (pointer, ty) = match body.opcode(inst) {
            Opcode::Load => (0, Some(body.ty(inst))),
            Opcode::Store => (1, Some(self.type_of(body.operand(inst, 0)))),
            Opcode::CmpXchg | Opcode::AtomicRmw => (0, Some(self.type_of(body.operand(inst, 1)))),
            Opcode::VaArg => (0, None),
            _ => return None,
        };
        let size = ty.and_then(|ty| self.module.store_size(ty));
        Some(self.location(body.operand(inst, pointer), size.into(), body.attachments(inst)))
    }

    /// The transfer that `inst` is.
    #[inline]
    pub fn transfer(self, inst: Inst) -> Option<Transfer> {
        let intrinsic = self.body.intrinsic(self.module, inst)?;
        match (intrinsic, self.body.operands(inst)) {
            (
                Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset,
                &[_, target, source, length, Value::FALSE],
            ) => Some(Transfer { intrinsic, target, source, length }),
            _ => None,
        }
    }

    /// The byte that a constant consists of throughout.
    pub fn repeated_byte(self, value: Value) -> Option<Value> {
        let (m, ty) = (self.module, self.type_of(value));
        let is_number = m.scalar_type(ty).is_int() || m.scalar_type(ty).is_float();
        if value.is_zero() && (is_number || ty == Type::PTR) {
            return Some(m.zero(Type::I8));
        }
        let size = m.store_size(ty).filter(|&size| value.is_constant() && is_number && size <= 64)?;
        let byte = load_from_constant(m, Type::I8, value, 0)?;
        (1..size).all(|offset| load_from_constant(m, Type::I8, value, offset) == Some(byte)).then_some(byte)
    }

    /// The alloca whose lifetime `inst` starts or ends, and whether it starts it.
    #[inline]
    pub fn lifetime_marker(self, inst: Inst) -> Option<(Value, bool)> {
        let marker = self.body.intrinsic(self.module, inst)?;
        matches!(marker, Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
            .then(|| (self.body.operand(inst, 1), marker == Intrinsic::LifetimeStart))
    }

    /// Whether `inst` declares an alias scope that `tags` name. On its other side, their scopes say
    /// nothing.
    #[inline]
    pub fn bounds_scopes_of(self, inst: Inst, tags: Attachments) -> bool {
        let m = self.module;
        self.body.declared_scopes(m, inst).is_some_and(|declared| {
            let lists = [MdKind::ALIAS_SCOPE, MdKind::NOALIAS].map(|kind| m.find_attached(tags, kind));
            lists
                .into_iter()
                .flatten()
                .flat_map(|list| m.md_operands(list))
                .any(|it| m.md_operands(declared).contains(it))
        })
    }

    /// The memory that a transfer touches through one of its operands.
    #[inline]
    pub fn transfer_location(self, inst: Inst, operand: usize) -> MemoryLocation {
        let size = self.module.as_u64(self.body.operand(inst, Transfer::LENGTH));
        self.location(self.body.operand(inst, operand), size.into(), self.body.attachments(inst))
    }
}
