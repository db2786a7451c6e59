//! Decodes the record of one node. References stay file ids, disguised as [`Md::loaded`], until they are resolved.

use planish_ir::metadata::schema::field::compile_unit;
use planish_ir::metadata::schema::{Field, FieldType};
use planish_ir::{Md, Module, NodeKind, Type};

use crate::codes::decode_signed;
use crate::error::{Result, ensure, unsupported};
use crate::node_layouts::{Layout, SECOND_CHOICE, Slot};
use crate::reader::record::{Fields, int_type, wide_int};

/// More ids than an [`Md`] could tell apart.
pub const MAX_IDS: u64 = 1 << 28;

/// An unresolved reference from an id plus one.
#[inline]
pub fn reference(number: u64) -> Md {
    if number == 0 { Md::NULL } else { Md::loaded((number - 1).min(MAX_IDS) as u32) }
}

/// Puts a specialised node's operands into `operands`, and says whether the node is distinct.
pub fn decode(m: &Module, layout: &Layout, mut fields: Fields<'_>, operands: &mut Vec<Md>) -> Result<bool> {
    let (header, schema) = (fields.next()?, layout.kind.fields());
    if header & layout.version != layout.version {
        return Err(unsupported(format!("an obsolete form of {}", layout.kind.name())));
    }
    operands.extend(schema.iter().map(|field| field.default.map_or(Md::NULL, |value| m.md_int(value))));
    if let Some(field) = layout.header_field {
        operands[field] = m.md_int(header >> 1 & 1);
    }
    let int = |field: usize, value: u64| (field, m.md_int(narrowed(&schema[field], value)));
    let mut width = 0;
    for &slot in layout.slots {
        let Some(word) = fields.optional() else { break };
        let (field, operand) = match slot {
            Slot::Ref(field) | Slot::ConstantRef(field) | Slot::ExpressionRef(field) => (field, reference(word)),
            Slot::Size(field) if header & layout.sizes_are_refs != 0 && word != 0 => (field, reference(word)),
            Slot::NonNullRef(field) => (field, reference(word.saturating_add(1))),
            Slot::IntOr(_, absent) if word == absent => continue,
            Slot::Int(field) | Slot::Size(field) | Slot::IntOr(field, _) => int(field, word),
            Slot::OneBased(field) if word != 0 => int(field, word - 1),
            Slot::Either(first, second) => int(if word & SECOND_CHOICE == 0 { first } else { second }, word),
            Slot::Packed(parts) => {
                let mut rest = word;
                for &(field, bits) in parts {
                    operands[field] = int(field, rest).1;
                    rest >>= bits;
                }
                continue;
            }
            Slot::Width(_) => {
                width = word;
                continue;
            }
            Slot::Words(field) => {
                let words: Vec<_> = [word].iter().chain(fields.rest()).copied().collect();
                (field, wide(m, int_type(width)?, &words))
            }
            Slot::Wide(field) => match fields.take(word >> 32)? {
                [] | [0] => continue,
                words => (field, wide(m, int_type(word & 0xffff_ffff)?, words)),
            },
            Slot::OneBased(_) | Slot::Unused => continue,
        };
        operands[field] = operand;
    }
    check_names(m, schema, operands)?;
    // Only a `sourceLanguageName` has a version. LLVM ignores one that stands beside a `language`.
    if layout.kind == NodeKind::CompileUnit && !operands[compile_unit::LANGUAGE].is_null() {
        operands[compile_unit::SOURCE_LANGUAGE_VERSION] = m.md_int(0);
    }
    match layout.kind {
        NodeKind::Expression => operands.extend(fields.0.iter().map(|&element| m.md_int(element))),
        NodeKind::Generic => operands.extend(fields.0.iter().map(|&number| reference(number))),
        kind if !fields.is_empty() => return Err(unsupported(format!("a {} has an unknown field", kind.name()))),
        kind => {
            ensure(kind != NodeKind::Location || operands.iter().any(|md| md.is_node()), "a location has no scope")?
        }
    }
    Ok(header & 1 != 0)
}

/// Refuses a tag, a kind or the like that lies past the end of its vocabulary, since no text could state it.
#[inline]
fn check_names(m: &Module, schema: &[Field], operands: &[Md]) -> Result<()> {
    schema.iter().zip(operands).try_for_each(|(field, &operand)| match (field.ty, m.as_md_int(operand)) {
        (FieldType::Named(names), Some(number)) if number > names.max() => {
            Err(unsupported(format!("unknown {} {number}", names.description())))
        }
        _ => Ok(()),
    })
}

/// `value` cut down to what the field can hold, as LLVM does.
#[inline]
fn narrowed(field: &Field, value: u64) -> u64 {
    match field.ty {
        _ if value <= 1 => value,
        FieldType::Unsigned(max) => value & max,
        FieldType::Signed32 => value as i32 as u64,
        FieldType::Bool => value & 1,
        FieldType::Named(_) | FieldType::Flags(_) => value & 0xffff_ffff,
        _ => value,
    }
}

/// Nodes that differ only in the width of an integer are different nodes, so only 64 bits give a plain integer.
fn wide(m: &Module, ty: Type, words: &[u64]) -> Md {
    match (ty, words) {
        (Type::I64, &[word, ..]) => m.md_int(decode_signed(word) as u64),
        _ => m.md_value(wide_int(m, ty, words)),
    }
}

/// Turns the `i64` constants that stand for plain integers into those, once the operands are resolved.
#[inline]
pub fn unwrap_integers(m: &Module, kind: NodeKind, operands: &mut [Md]) {
    for (slot, field) in Layout::computed_slots(kind) {
        if let Some(int) = m.as_md_value(operands[field]).and_then(|value| m.as_int(value))
            && int.width() == 64
            && slot != Slot::ExpressionRef(field)
        {
            operands[field] = m.md_int(int.unsigned() as u64);
        }
    }
}

#[test]
fn a_number_past_its_vocabulary_is_refused() {
    let m = Module::new();
    let with_every_field = |number| check_names(&m, NodeKind::File.fields(), &[m.md_int(number); 8]);
    assert!(with_every_field(3).is_ok());
    assert!(with_every_field(28).unwrap_err().to_string().contains("unknown checksum kind 28"));
}
