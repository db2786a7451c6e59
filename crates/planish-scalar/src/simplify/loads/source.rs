//! Where the value of a load can be had, and the instructions that get it from there.

use planish_analysis::fold::{constant_address, load_from_constant};
use planish_analysis::{Contents, FunctionView, Transfer};
use planish_ir::{Body, Builder, Flags, Inst, Module, Opcode, Operation, Type, TypeKind, Value};

use crate::bytes;
use crate::simplify::numbering::keep_common_promises;

/// The largest load that is made from the byte of a `memset`.
const MAX_FILL: u64 = 64;
/// The widest value that is taken apart as an integer.
const MAX_BITS: u64 = 1024;

/// What defines the bytes that a load reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Constant(Value),
    /// The bytes from `position` on of what `access` loads or stores, which is `value`.
    Within {
        access: Inst,
        value: Value,
        position: u64,
    },
    /// This variable byte, repeated.
    Filled(Value),
    /// The bytes from `position` on of what a `memcpy` or `memmove` reads.
    Copied {
        transfer: Inst,
        position: u64,
    },
}

impl Source {
    /// What the memory that `definition` allocates starts with.
    pub fn fresh(f: FunctionView<'_>, definition: Inst, ty: Type) -> Option<Source> {
        match f.fresh_contents(definition)? {
            Contents::Undefined => Some(Source::Constant(f.module.undef(ty))),
            Contents::Zero => has_zero(ty).then(|| Source::Constant(f.module.zero(ty))),
        }
    }

    /// A `ty` at `position` in what a load or store accesses.
    pub fn within(f: FunctionView<'_>, access: Inst, position: i64, ty: Type) -> Option<Source> {
        let m = f.module;
        let value = if f.body.opcode(access) == Opcode::Load { access.into() } else { f.body.operand(access, 0) };
        let (whole, position) = (f.type_of(value), u64::try_from(position).ok()?);
        if position == 0 && whole == ty {
            return Some(if value.is_constant() {
                Source::Constant(value)
            } else {
                Source::Within { access, value, position }
            });
        }
        if position.checked_add(m.store_size(ty)?)? > m.store_size(whole)? {
            return None;
        }
        let constant = value.is_constant().then(|| load_from_constant(m, ty, value, position)).flatten();
        constant.map(Source::Constant).or_else(|| {
            let is_extractable = element_at(m, whole, position, ty).is_some()
                // One poison lane would spoil all the bits that a vector is cast to.
                || (is_plain_bits(m, whole) && is_plain_bits(m, ty) && (!whole.is_vector() || m.bit_size(whole) == m.bit_size(ty)));
            is_extractable.then_some(Source::Within { access, value, position })
        })
    }

    /// A `ty` at `position` in what a transfer writes.
    pub fn transferred(f: FunctionView<'_>, inst: Inst, transfer: Transfer, position: u64, ty: Type) -> Option<Source> {
        let m = f.module;
        if !transfer.is_fill() {
            let constant = constant_source(m, transfer.source, position, ty).map(Source::Constant);
            let is_same_space = f.type_of(transfer.source) == f.type_of(transfer.target);
            return constant.or(is_same_space.then_some(Source::Copied { transfer: inst, position }));
        }
        let size = m.store_size(ty)?;
        match m.as_int(transfer.source) {
            Some(byte) if byte.is_zero() => has_zero(ty).then(|| Source::Constant(m.zero(ty))),
            Some(byte) if size <= MAX_FILL => {
                let bytes = &[byte.unsigned() as u8; MAX_FILL as usize][..size as usize];
                load_from_constant(m, ty, m.byte_array(bytes), 0).map(Source::Constant)
            }
            _ => (size <= 8 && is_plain_bits(m, ty)).then_some(Source::Filled(transfer.source)),
        }
    }

    /// Whether this is the whole of `wanted`, which has the type that was searched for.
    pub fn is(self, wanted: Value) -> bool {
        matches!(self, Source::Constant(value) | Source::Within { value, position: 0, .. } if value == wanted)
    }

    pub fn needs_load(self) -> bool {
        matches!(self, Source::Copied { .. })
    }

    /// The value for `load`, computed before `next`.
    pub fn build(self, m: &Module, body: &mut Body, load: Inst, next: Inst) -> Value {
        let ty = body.ty(load);
        match self {
            Source::Constant(constant) => constant,
            Source::Within { access, value, position } => {
                if value == access {
                    keep_common_promises(m, body, access, Some(load).filter(|_| body.ty(access) == ty));
                }
                extract(&mut body.before(m, next), value, position, ty)
            }
            Source::Filled(byte) => bytes::repeat(&mut body.before(m, next), byte, ty),
            Source::Copied { transfer, position } => {
                let align = Transfer::alignment(m, body, transfer, Transfer::SOURCE);
                let (source, mut builder) = (body.operand(transfer, Transfer::SOURCE), body.before(m, transfer));
                let pointer = builder.offset(Flags::INBOUNDS, source, position as i64);
                builder.load(ty, pointer, align.at_offset(position)).into()
            }
        }
    }
}

fn has_zero(ty: Type) -> bool {
    !matches!(ty.kind(), TypeKind::Target | TypeKind::X86Amx)
}

fn constant_source(m: &Module, pointer: Value, position: u64, ty: Type) -> Option<Value> {
    let (base, offset) = pointer.is_constant().then(|| constant_address(m, pointer))?;
    let id = base.as_global().filter(|&id| m.global(id).variable().is_some_and(|variable| variable.is_constant))?;
    load_from_constant(m, ty, m.definitive_initializer(id)?, position.checked_add_signed(offset)?)
}

/// Whether a value of the type is just the bytes that it is stored in, and can be cast to an integer and back.
fn is_plain_bits(m: &Module, ty: Type) -> bool {
    bytes::has_plain_bits(m, ty)
        && m.scalar_type(ty) != Type::PPC_FP128
        && m.bit_size(ty).is_some_and(|bits| bits.is_multiple_of(8) && bits <= MAX_BITS)
}

/// The index of the field, element or lane of `whole` that is a `ty` at `position`.
fn element_at(m: &Module, whole: Type, position: u64, ty: Type) -> Option<u32> {
    let index = match m.field_offsets(whole) {
        Some(offsets) => offsets.iter().rposition(|&offset| offset == position)? as u64,
        None => {
            let stride = m.alloc_size(ty).filter(|&stride| stride > 0 && position.is_multiple_of(stride))?;
            (!whole.is_vector() || m.bit_size(ty) == Some(8 * stride)).then_some(position / stride)?
        }
    };
    (m.element_type(whole, index) == Some(ty)).then(|| index.try_into().ok())?
}

fn extract(builder: &mut Builder<'_>, value: Value, position: u64, ty: Type) -> Value {
    let (m, whole) = (builder.module, builder.type_of(value));
    if whole == ty {
        return value;
    }
    match element_at(m, whole, position, ty) {
        Some(index) if whole.is_vector() => {
            let lane = m.int_of(Type::I64, index.into());
            builder.emit(Operation::new(Opcode::ExtractElement, ty), &[value, lane]).into()
        }
        Some(index) => builder.extract_value(value, index),
        None => bytes::extract(builder, value, position..position + bytes::size_of(m, ty), ty),
    }
}
