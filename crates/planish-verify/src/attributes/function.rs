//! The attributes of a function or call as a whole.

use planish_ir::AttrKind::*;
use planish_ir::{AllocFlags, Attr, AttrKind, AttrList, FunctionType, Module, Places, Position, SizeParameters, Type};

use super::{check_exclusive, check_places, strings};
use crate::report::Verdict;

const EXCLUSIVE: &[&[AttrKind]] = &[
    &[NoInline, AlwaysInline],
    &[OptimizeNone, OptimizeForDebugging, OptimizeForSize],
    &[OptimizeNone, OptimizeForDebugging, MinSize],
    &[SanitizeRealtime, SanitizeRealtimeBlocking],
];

fn int_attr(m: &Module, list: AttrList, kind: AttrKind) -> Option<u64> {
    m.find_attr(list, Position::Function, kind)?.as_int()
}

fn alloc_flags(m: &Module, list: AttrList) -> Option<AllocFlags> {
    int_attr(m, list, AllocKind).map(AllocFlags::from_bits_retain)
}

/// The rules that depend on the function attributes alone.
pub(super) fn check_alone(m: &Module, list: AttrList) -> Verdict {
    let data = m.attr_data(list);
    check_places(m, data.set(Position::Function), Places::FUNCTION)?;
    check_exclusive(data.kinds(Position::Function), EXCLUSIVE)?;
    ensure!(!data.has(OptimizeNone) || data.has(NoInline), "`optnone` needs `noinline`");
    if let Some(flags) = alloc_flags(m, list) {
        let action = flags & (AllocFlags::ALLOC | AllocFlags::REALLOC | AllocFlags::FREE);
        ensure!(action.bits().is_power_of_two(), "`allockind` needs exactly one of alloc, realloc and free");
        ensure!(action != AllocFlags::FREE || flags == action, "`allockind` cannot say more about free");
        let is_both = flags.contains(AllocFlags::ZEROED | AllocFlags::UNINITIALIZED);
        ensure!(!is_both, "`allockind` cannot be zeroed and uninitialized");
    }
    if let Some((least, most)) = int_attr(m, list, VScaleRange).map(|bits| (bits >> 32, bits & 0xffff_ffff)) {
        let is_unbounded = most == 0;
        ensure!(
            least.is_power_of_two() && (is_unbounded || (most.is_power_of_two() && least <= most)),
            "the bounds of `vscale_range` must be powers of two, the lower one first"
        );
    }
    strings::check_function(m, list)
}

/// The rules for attributes that refer to parameters.
pub(super) fn check_against_signature(m: &Module, list: AttrList, ty: Type, signature: &FunctionType) -> Verdict {
    if let Some(SizeParameters { size, count }) = int_attr(m, list, AllocSize).map(SizeParameters::from_bits) {
        let is_int = |index: u32| signature.params.get(index as usize).is_some_and(|ty| ty.is_int());
        ensure!(is_int(size) && count.is_none_or(is_int), "`allocsize` must name integer parameters");
    }
    for attr in m.attrs(m.attr_data(list).set(Position::Function)) {
        let Attr::String(key, value) = *attr else { continue };
        match m.bytes(key) {
            b"alloc-variant-zeroed" => check_zeroed_variant(m, list, ty, m.bytes(value))?,
            b"modular-format" => strings::check_modular_format(&m.text(value), signature)?,
            b"vector-function-abi-variant" => strings::check_vector_variants(&m.text(value), signature)?,
            _ => {}
        }
    }
    Ok(())
}

fn check_zeroed_variant(m: &Module, list: AttrList, ty: Type, name: &[u8]) -> Verdict {
    ensure!(!name.is_empty(), "\"alloc-variant-zeroed\" must name a function");
    let Some(variant) = m.global_named(name).map(|id| m.global(id)).filter(|global| global.function().is_some()) else {
        return Ok(());
    };
    let family = |list| m.string_attr(list, "alloc-family");
    let is_related = family(list).is_none() || family(list) == family(variant.attributes());
    let zeroes = alloc_flags(m, variant.attributes()).is_some_and(|flags| flags.contains(AllocFlags::ZEROED));
    ensure!(
        is_related && zeroes && variant.value_type == ty,
        "\"alloc-variant-zeroed\" must name a zeroing allocator of the same family and type"
    );
    Ok(())
}
