//! The attributes of one parameter or result.

use planish_ir::AttrKind::*;
use planish_ir::{Attr, AttrKind, AttrKinds, AttrSet, Module, Type};

use super::{check_exclusive, strings};
use crate::report::Verdict;
use crate::types::{StorableTypes, Storage, is_made_of_floats};

const EXCLUSIVE: &[&[AttrKind]] = &[
    &[ByVal, InAlloca, Preallocated, StructRet, Nest, ByRef],
    &[ByVal, InAlloca, Preallocated, InReg, Nest, ByRef],
    &[InAlloca, ReadOnly],
    &[StructRet, Returned],
    &[ZExt, SExt],
    &[ReadNone, ReadOnly, WriteOnly],
    &[Writable, ReadNone],
    &[Writable, ReadOnly],
];

const FOR_INTEGERS: AttrKinds = AttrKinds::of(&[AllocAlign, SExt, ZExt]);

#[rustfmt::skip]
const FOR_POINTERS: AttrKinds = AttrKinds::of(&[
    NoAlias, NonNull, ReadNone, ReadOnly, Dereferenceable, DereferenceableOrNull, Writable, DeadOnUnwind, DeadOnReturn,
    Initializes, Captures, Nest, SwiftError, Preallocated, InAlloca, ByVal, StructRet, ByRef, ElementType,
    AllocatedPointer,
]);

/// One bit for each class of floating-point value.
pub(crate) const ALL_FLOAT_CLASSES: u64 = 0x3ff;

pub(super) fn check(m: &Module, storable: &mut StorableTypes, set: AttrSet, ty: Type) -> Verdict {
    let attrs = m.attrs(set);
    let kinds =
        attrs.iter().filter_map(Attr::kind).fold(AttrKinds::default(), |all, kind| all | AttrKinds::of(&[kind]));
    check_exclusive(kinds, EXCLUSIVE)?;
    ensure!(
        !kinds.has(ImmArg) || attrs.len() == 1 + usize::from(kinds.has(Range)),
        "`immarg` can be combined with `range` only"
    );
    for attr in attrs {
        if let Some(kind) = attr.kind() {
            ensure!(applies_to(m, kind, ty), "`{}` does not apply to a value of this type", kind.name());
        }
        check_payload(m, storable, attr, ty)?;
    }
    Ok(())
}

fn applies_to(m: &Module, kind: AttrKind, ty: Type) -> bool {
    match kind {
        _ if FOR_POINTERS.has(kind) => ty.is_pointer(),
        _ if FOR_INTEGERS.has(kind) => ty.is_int(),
        Range => m.scalar_type(ty).is_int(),
        Alignment => m.scalar_type(ty).is_pointer(),
        NoFPClass => is_made_of_floats(m, ty),
        NoUndef => ty != Type::VOID,
        _ => true,
    }
}

fn check_payload(m: &Module, storable: &mut StorableTypes, attr: &Attr, ty: Type) -> Verdict {
    match *attr {
        Attr::Type(kind @ (ByVal | ByRef | InAlloca | Preallocated), pointee) => {
            let bits = require!(m.min_bit_size(pointee), "the type of `{}` must be sized", kind.name());
            ensure!(bits / 8 < 1 << 32, "the type of `{}` must be smaller than 4 GiB", kind.name());
            let is_copyable = kind != ByVal || storable.obstacle(m, pointee, Storage::Stack).is_none();
            ensure!(is_copyable, "`byval` cannot copy this target extension type");
        }
        Attr::Int(Alignment, bytes) => {
            ensure!(planish_ir::Align::new(bytes).is_some(), "an alignment must be a power of two up to 2^32");
        }
        Attr::Int(NoFPClass, classes) => {
            ensure!((1..=ALL_FLOAT_CLASSES).contains(&classes), "`nofpclass` must name some classes of floats");
        }
        Attr::Range(low, high) => {
            ensure!(m.constant_type(low) == m.scalar_type(ty), "the bounds of `range` must have the value's width");
            ensure!(low != high || low.is_zero(), "`range` cannot hold every value");
        }
        Attr::Initializes(ref ranges) => ensure!(
            !ranges.is_empty() && ranges.iter().flat_map(|&(start, end)| [start, end]).is_sorted_by(|a, b| a < b),
            "`initializes` needs ranges that are not empty, ascending and apart"
        ),
        Attr::String(key, value) => strings::check_boolean(m.bytes(key), m.bytes(value))?,
        _ => {}
    }
    Ok(())
}
