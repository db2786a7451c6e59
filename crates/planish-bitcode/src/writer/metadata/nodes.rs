//! Encodes the record of one node.

use planish_compat::Dialect;
use planish_ir::metadata::dwarf::DW_OP_consts;
use planish_ir::{Int, Md, Module, Node, NodeKind};
use smallvec::{SmallVec, smallvec};

use super::MetadataNumbering;
use crate::codes::{encode_signed, metadata as code};
use crate::node_layouts::{Layout, SECOND_CHOICE, Slot};
use crate::writer::constants::integer_words;

/// Whether a size or offset is computed. Plain ones are written in the older form, which needs no constants.
fn has_computed_size(m: &Module, node: Node<'_>) -> bool {
    let is_computed = |md: Md| !md.is_null() && m.as_md_int(md).is_none();
    Layout::computed_slots(node.kind).any(|(slot, field)| slot == Slot::Size(field) && is_computed(node.operand(field)))
}

/// What the record names for an operand in a slot that cannot hold a plain integer.
fn stand_in(m: &Module, slot: Slot, operand: Md) -> Md {
    match (slot, m.as_md_int(operand)) {
        (_, None) => operand,
        (Slot::Size(_), Some(0)) => Md::NULL,
        (Slot::ExpressionRef(_), Some(_)) => m.md_node(NodeKind::Expression, &[m.md_int(DW_OP_consts), operand]),
        (_, Some(int)) => m.md_value(m.int(Int::new(64, int.into()))),
    }
}

/// The metadata that a node's record may name although it is not among the operands.
#[inline]
pub fn stand_ins<'a>(m: &'a Module, node: Node<'a>) -> impl Iterator<Item = Md> + 'a {
    let is_needed = move |&(slot, field): &(Slot, usize)| {
        m.as_md_int(node.operand(field)).is_some() && (slot != Slot::Size(field) || has_computed_size(m, node))
    };
    Layout::computed_slots(node.kind).filter(is_needed).map(move |(slot, field)| stand_in(m, slot, node.operand(field)))
}

pub struct NodeEncoder<'a> {
    m: &'a Module,
    numbering: &'a MetadataNumbering,
    dialect: Dialect,
    /// The slots that the dialect has, by kind.
    slots: Vec<&'static [Slot]>,
}

impl<'a> NodeEncoder<'a> {
    pub fn new(m: &'a Module, numbering: &'a MetadataNumbering, dialect: Dialect) -> Self {
        let slots = |&kind| Layout::of(kind).map_or(&[][..], |layout| layout.slots_in(dialect));
        Self { m, numbering, dialect, slots: NodeKind::ALL.iter().map(slots).collect() }
    }

    /// Fills in the record and gives its code.
    pub fn encode(&self, node: Node<'_>, record: &mut Vec<u64>) -> u32 {
        let (m, number) = (self.m, |&md: &Md| self.numbering.number(md));
        let Some(layout) = Layout::of(node.kind) else {
            record.extend(node.operands.iter().map(number));
            return if node.distinct { code::DISTINCT_TUPLE } else { code::TUPLE };
        };
        let sizes_are_refs = layout.sizes_are_refs != 0 && has_computed_size(m, node);
        let header_field = layout.header_field.filter(|&field| self.dialect.has_field(&node.kind.fields()[field]));
        let flag = header_field.and_then(|field| m.as_md_int(node.operand(field))).unwrap_or(0);
        let sizes = if sizes_are_refs { layout.sizes_are_refs } else { 0 };
        record.push(layout.version | sizes | flag << 1 | u64::from(node.distinct));
        for &slot in self.slots[node.kind as usize] {
            self.push_slot(node, slot, sizes_are_refs, record);
        }
        let tail = node.operands.get(node.kind.fields().len()..).unwrap_or_default();
        match node.kind {
            NodeKind::Expression => record.extend(tail.iter().filter_map(|&element| m.as_md_int(element))),
            _ => record.extend(tail.iter().map(number)),
        }
        layout.code
    }

    #[inline(always)]
    fn push_slot(&self, node: Node<'_>, slot: Slot, sizes_are_refs: bool, record: &mut Vec<u64>) {
        let m = self.m;
        let int = |field| m.as_md_int(node.operand(field));
        let word = match slot {
            Slot::Ref(field) => self.numbering.number(node.operand(field)),
            Slot::NonNullRef(field) => self.numbering.id(node.operand(field)),
            Slot::Int(field) => int(field).unwrap_or(0),
            Slot::Size(field) if !sizes_are_refs => int(field).unwrap_or(0),
            Slot::Size(field) | Slot::ConstantRef(field) | Slot::ExpressionRef(field) => {
                self.numbering.number(stand_in(m, slot, node.operand(field)))
            }
            Slot::IntOr(field, absent) => int(field).unwrap_or(absent),
            Slot::OneBased(field) => int(field).map_or(0, |value| value + 1),
            Slot::Packed(parts) => {
                parts.iter().rev().fold(0, |word, &(field, bits)| word << bits | int(field).unwrap_or(0))
            }
            Slot::Either(first, second) => int(second).map(|value| value | SECOND_CHOICE).or(int(first)).unwrap_or(0),
            Slot::Width(field) => wide(m, node.operand(field)).0,
            Slot::Words(field) => return record.extend(wide(m, node.operand(field)).1),
            Slot::Wide(field) => {
                let (width, words) = wide(m, node.operand(field));
                record.push((words.len() as u64) << 32 | width);
                return record.extend(words);
            }
            Slot::Unused => 0,
        };
        record.push(word);
    }
}

/// The width and the words of a wide integer field.
fn wide(m: &Module, operand: Md) -> (u64, SmallVec<[u64; 4]>) {
    match m.as_md_value(operand) {
        Some(constant) => (m.constant_type(constant).int_width().unwrap_or(64).into(), integer_words(m, constant)),
        None => (64, smallvec![encode_signed(m.as_md_int(operand).unwrap_or(0) as i64)]),
    }
}
