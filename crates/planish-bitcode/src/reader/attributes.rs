//! Attribute groups, and the lists of them that functions, calls and variables name.

use planish_compat::{attr_set, decode_memory, old_attribute_coded};
use planish_ir::{Align, Attr, AttrKind, AttrList, AttrSet, Captures, Module, Payload, Position, Symbol, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::record::{Fields, int_type, lookup_optional, symbol, undefined};
use super::types::TypeTable;
use crate::bitstream::{BlockReader, Operands};
use crate::codes::attribute as code;
use crate::error::{Result, ensure, invalid, unknown, unsupported};

/// Stands for the type that `byval` and its like lacked before they had to state one.
const IMPLIED_TYPE: Type = Type::VOID;
/// What `uwtable` meant before it had an argument.
const ASYNCHRONOUS_UNWIND_TABLE: u64 = 2;

/// The intrinsics that took a type from a pointer argument, with its position. They now need `elementtype` there.
const TYPED_BY_POINTEE: [(&str, usize); 10] = [
    ("llvm.preserve.array.access.index.", 0),
    ("llvm.preserve.struct.access.index.", 0),
    ("llvm.aarch64.ldxr.", 0),
    ("llvm.aarch64.ldaxr.", 0),
    ("llvm.aarch64.stxr.", 1),
    ("llvm.aarch64.stlxr.", 1),
    ("llvm.arm.ldrex.", 0),
    ("llvm.arm.ldaex.", 0),
    ("llvm.arm.strex.", 1),
    ("llvm.arm.stlex.", 1),
];

#[derive(Default)]
pub struct AttributeTable {
    /// By id: the position in a list, with the function's as 0, and the attributes.
    groups: FxHashMap<u64, (usize, AttrSet)>,
    lists: Vec<AttrList>,
    has_implied_types: bool,
}

impl AttributeTable {
    pub fn read_groups(&mut self, m: &Module, types: &TypeTable, mut reader: BlockReader<'_>) -> Result<()> {
        let (mut operands, mut attrs) = (Operands::default(), Vec::new());
        while let Some(code) = reader.next_record(&mut operands)? {
            if code != code::GROUP {
                return Err(unknown("attribute group record", code));
            }
            let mut fields = Fields(&operands);
            let [id, slot] = fields.array()?;
            while !fields.is_empty() {
                attrs.push(attribute(m, types, slot == code::FUNCTION_SLOT, &mut fields)?);
            }
            self.has_implied_types |= attrs.iter().any(|attr| attr.as_type() == Some(IMPLIED_TYPE));
            self.groups.insert(id, ((slot as u32).wrapping_add(1) as usize, attr_set(m, attrs.drain(..))));
        }
        Ok(())
    }

    /// A list has room for every position up to its last, so `budget` bounds the room that all of them take together.
    pub fn read_lists(&mut self, m: &Module, mut reader: BlockReader<'_>, mut budget: usize) -> Result<()> {
        let mut operands = Operands::default();
        while let Some(code) = reader.next_record(&mut operands)? {
            if code != code::LIST {
                return Err(unknown("attribute list record", code));
            }
            let mut sets = SmallVec::<[AttrSet; 16]>::from_elem(AttrSet::EMPTY, 2);
            for id in &*operands {
                let &(position, set) = self.groups.get(id).ok_or_else(|| undefined("attribute group", *id))?;
                let added = (position + 1).saturating_sub(sets.len());
                budget = budget.checked_sub(added).ok_or_else(|| invalid("an attribute is on an absurd parameter"))?;
                sets.resize(sets.len() + added, AttrSet::EMPTY);
                ensure(sets[position] == AttrSet::EMPTY, "an attribute list has two groups for one position")?;
                sets[position] = set;
            }
            self.lists.push(m.attr_list(sets[0], sets[1], &sets[2..]));
        }
        Ok(())
    }

    /// The list with this number, where zero means none.
    #[inline]
    pub fn list(&self, number: u64) -> Result<AttrList> {
        Ok(lookup_optional(&self.lists, number, "attribute list")?.unwrap_or_default())
    }

    /// The list of a function or call whose type has the id `function_type`.
    #[inline]
    pub fn list_for(&self, m: &Module, types: &TypeTable, number: u64, function_type: u64) -> Result<AttrList> {
        let list = self.list(number)?;
        if self.has_implied_types { state_types(m, types, list, function_type) } else { Ok(list) }
    }
}

/// The attributes of a call in a file with typed pointers, with the `elementtype` that its callee may now need.
pub fn with_element_type(m: &Module, types: &TypeTable, list: AttrList, callee: Value, function_type: u64) -> AttrList {
    let added = || {
        let name = m.bytes(m.global(callee.as_global()?).name());
        let &(_, index) = TYPED_BY_POINTEE.iter().find(|entry| name.starts_with(entry.0.as_bytes()))?;
        let attr = Attr::Type(AttrKind::ElementType, types.parameter_pointee(function_type, index)?);
        let position = Position::Param(index);
        m.find_attr(list, position, AttrKind::ElementType).is_none().then(|| m.add_attrs(list, position, [attr]))
    };
    added().unwrap_or(list)
}

/// Gives each attribute that lacks its type the type that its parameter points to.
fn state_types(m: &Module, types: &TypeTable, mut list: AttrList, function_type: u64) -> Result<AttrList> {
    for (position, set) in m.attr_data(list).sets() {
        for attr in m.attrs(set) {
            let &Attr::Type(kind, IMPLIED_TYPE) = attr else { continue };
            let pointee = match position {
                Position::Param(index) => types.parameter_pointee(function_type, index),
                _ => None,
            };
            let pointee = pointee.ok_or_else(|| invalid(format!("`{}` lacks its type", kind.name())))?;
            list = m.add_attrs(list, position, [Attr::Type(kind, pointee)]);
        }
    }
    Ok(list)
}

fn attribute(m: &Module, types: &TypeTable, on_function: bool, fields: &mut Fields<'_>) -> Result<Attr> {
    let form = fields.next()?;
    if matches!(form, code::KEY | code::KEY_AND_VALUE) {
        let key = symbol(m, fields.terminated()?);
        return Ok(Attr::String(key, if form == code::KEY { Symbol::EMPTY } else { symbol(m, fields.terminated()?) }));
    }
    let number = fields.next()?;
    if let Some(replacement) = old_attribute_coded(number, on_function).filter(|_| form == code::FLAG) {
        return Ok(replacement);
    }
    let kind = AttrKind::from_code(number).ok_or_else(|| unknown("attribute", number))?;
    Ok(match (form, kind.payload()) {
        (code::FLAG, Payload::Flag) => Attr::Flag(kind),
        (code::FLAG, _) if kind == AttrKind::UWTable => Attr::Int(kind, ASYNCHRONOUS_UNWIND_TABLE),
        (code::INTEGER, Payload::Int) => integer_attribute(kind, fields.next()?)?,
        (code::TYPE, Payload::Type) => Attr::Type(kind, types.get(fields.next()?)?),
        (code::FLAG | code::MISSING_TYPE, Payload::Type) => Attr::Type(kind, IMPLIED_TYPE),
        (code::RANGE, Payload::Range) => {
            let ty = int_type(fields.next()?)?;
            let (low, high) = fields.range(m, ty)?;
            Attr::Range(low, high)
        }
        (code::RANGE_LIST, Payload::RangeList) => {
            let (count, ty) = (fields.next()?, int_type(fields.next()?)?);
            Attr::Initializes((0..count).map(|_| fields.small_range(m, ty)).collect::<Result<_>>()?)
        }
        _ => return Err(unsupported(format!("an unknown form of the attribute `{}`", kind.name()))),
    })
}

fn integer_attribute(kind: AttrKind, value: u64) -> Result<Attr> {
    match kind {
        AttrKind::Memory => Ok(decode_memory(value).into()),
        AttrKind::Captures => Ok(Captures::from_bits(value).into()),
        AttrKind::Dereferenceable | AttrKind::DereferenceableOrNull if value == 0 => {
            Err(invalid("a dereferenceable attribute covers no bytes"))
        }
        AttrKind::UWTable if !(1..=ASYNCHRONOUS_UNWIND_TABLE).contains(&value) => {
            Err(unknown("kind of uwtable", value))
        }
        AttrKind::Alignment | AttrKind::StackAlignment if Align::new(value).is_none() => {
            Err(invalid("an attribute's alignment is not a power of two, or is too large"))
        }
        _ => Ok(Attr::Int(kind, value)),
    }
}

#[test]
fn integers_that_no_text_could_state_are_widened_or_refused() {
    assert_eq!(integer_attribute(AttrKind::Captures, 0x28).unwrap(), Attr::Int(AttrKind::Captures, 0x3c));
    assert!(integer_attribute(AttrKind::Dereferenceable, 0).is_err());
    assert!(integer_attribute(AttrKind::UWTable, 3).is_err());
}
