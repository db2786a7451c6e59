//! The module's tables of types, attributes and names.

use std::io;

use planish_compat::{Dialect, Feature, NO_CAPTURE_CODE};
use planish_ir::{Attr, AttrKind, MemoryEffects, Position, Symbol, Type, TypeKind};

use super::constants::push_range;
use super::numbering::Numbering;
use super::unwritable;
use crate::bitstream::BitWriter;
use crate::codes::{STRING_ENTRY, attribute, block, encode_signed, metadata, types};
use crate::encoding::{PRIMITIVE_TYPES, encode};

/// The width of abbreviation ids in a block that has no abbreviations.
pub const PLAIN_WIDTH: u32 = 2;

pub fn write_types(out: &mut BitWriter, numbering: &Numbering<'_>, dialect: Dialect) {
    let (m, mut record) = (numbering.m, Vec::new());
    out.block(block::TYPES, PLAIN_WIDTH, |out| {
        out.record(types::COUNT, &[numbering.types.len() as u64]);
        for &ty in numbering.types.iter() {
            if dialect.is_mmx(m, ty) {
                out.record(types::X86_MMX, &[]);
                continue;
            }
            let name = m.struct_name(ty).or_else(|| Some(m.target_type_parts(ty)?.name)).unwrap_or_default();
            if !name.is_empty() {
                out.text_record(types::NAME, &[], m.bytes(name));
            }
            record.clear();
            let code = type_record(numbering, ty, &mut record);
            out.record(code, &record);
        }
    });
}

fn type_record(numbering: &Numbering<'_>, ty: Type, record: &mut Vec<u64>) -> u32 {
    let (m, id) = (numbering.m, |&ty: &Type| numbering.types.id(ty));
    if let Some(width) = ty.int_width() {
        record.push(width.into());
        types::INTEGER
    } else if let Some(address_space) = ty.address_space() {
        record.push(address_space.into());
        types::POINTER
    } else if let Some((element, count)) = m.sequence(ty) {
        record.extend([count, id(&element)]);
        record.extend((ty.kind() == TypeKind::ScalableVector).then_some(1));
        if ty.is_vector() { types::VECTOR } else { types::ARRAY }
    } else if let Some(body) = m.struct_body(ty) {
        record.push(body.packed.into());
        record.extend(body.fields.iter().map(id));
        if ty.kind() == TypeKind::Struct { types::LITERAL_STRUCT } else { types::NAMED_STRUCT }
    } else if let Some(signature) = m.signature(ty) {
        record.extend([signature.variadic.into(), id(&signature.result)]);
        record.extend(signature.params.iter().map(id));
        types::FUNCTION
    } else if let Some(target) = m.target_type_parts(ty) {
        record.push(target.types.len() as u64);
        record.extend(target.types.iter().map(id).chain(target.ints.iter().map(|&int| int.into())));
        types::TARGET
    } else if ty.is_struct() {
        record.push(0);
        types::OPAQUE
    } else {
        encode(&PRIMITIVE_TYPES, ty)
    }
}

pub fn write_attributes(out: &mut BitWriter, numbering: &Numbering<'_>, dialect: Dialect) -> io::Result<()> {
    let (m, groups, mut record) = (numbering.m, &numbering.attribute_groups, Vec::new());
    let has_zero = |attr: &Attr| matches!(*attr, Attr::String(key, value) if m.bytes(key).contains(&0) || m.bytes(value).contains(&0));
    if groups.iter().flat_map(|group| m.attrs(group.1)).any(has_zero) {
        return Err(unwritable("a string attribute contains a zero byte, which would end it"));
    }
    out.block(block::ATTRIBUTE_GROUPS, PLAIN_WIDTH, |out| {
        for (&(position, set), number) in groups.iter().zip(1..) {
            let slot = match position {
                Position::Function => attribute::FUNCTION_SLOT,
                Position::Result => 0,
                Position::Param(index) => index as u64 + 1,
            };
            record.clear();
            record.extend([number, slot]);
            m.attrs(set).iter().for_each(|attr| push_attribute(numbering, dialect, attr, &mut record));
            out.record(attribute::GROUP, &record);
        }
    });
    out.block(block::ATTRIBUTE_LISTS, PLAIN_WIDTH, |out| {
        for &list in numbering.attribute_lists.iter() {
            record.clear();
            record.extend(m.attr_data(list).sets().map(|group| groups.id(group) + 1));
            out.record(attribute::LIST, &record);
        }
    });
    Ok(())
}

fn push_attribute(numbering: &Numbering<'_>, dialect: Dialect, attr: &Attr, record: &mut Vec<u64>) {
    let m = numbering.m;
    let terminated = |text: Symbol| m.bytes(text).iter().map(|&byte| u64::from(byte)).chain([0]);
    match *attr {
        Attr::Flag(kind) => record.extend([attribute::FLAG, kind.code()]),
        Attr::Int(AttrKind::Captures, _) if !dialect.has(Feature::Captures) => {
            record.extend([attribute::FLAG, NO_CAPTURE_CODE]);
        }
        Attr::Int(kind @ AttrKind::Memory, bits) => {
            record.extend([attribute::INTEGER, kind.code(), dialect.encode_memory(MemoryEffects::from_bits(bits))]);
        }
        Attr::Int(kind, value) => record.extend([attribute::INTEGER, kind.code(), value]),
        Attr::Type(kind, ty) => record.extend([attribute::TYPE, kind.code(), numbering.types.id(ty)]),
        Attr::Range(low, high) => {
            record.extend([attribute::RANGE, AttrKind::Range.code()]);
            push_range(m, low, high, record);
        }
        Attr::Initializes(ref ranges) => {
            record.extend([attribute::RANGE_LIST, AttrKind::Initializes.code(), ranges.len() as u64, 64]);
            record.extend(ranges.iter().flat_map(|&(low, high)| [low, high]).map(encode_signed));
        }
        Attr::String(key, Symbol::EMPTY) => record.extend([attribute::KEY].into_iter().chain(terminated(key))),
        Attr::String(key, value) => {
            record.extend([attribute::KEY_AND_VALUE].into_iter().chain(terminated(key)).chain(terminated(value)));
        }
    }
}

/// Writes the names of attachment kinds, bundle tags and synchronisation scopes.
pub fn write_names(out: &mut BitWriter, numbering: &Numbering<'_>) {
    let m = numbering.m;
    out.block(block::METADATA_KINDS, PLAIN_WIDTH, |out| {
        for (&kind, number) in numbering.kinds.iter().zip(0..) {
            out.text_record(metadata::KIND, &[number], m.md_kind_name(kind));
        }
    });
    let scopes = Vec::from_iter(numbering.sync_scopes.iter().map(|&scope| m.sync_scope_name(scope)));
    for (id, names) in [(block::BUNDLE_TAGS, &*numbering.bundle_tags), (block::SYNC_SCOPES, &scopes)] {
        if !names.is_empty() {
            out.block(id, PLAIN_WIDTH, |out| {
                names.iter().for_each(|&name| out.text_record(STRING_ENTRY, &[], m.bytes(name)))
            });
        }
    }
}
