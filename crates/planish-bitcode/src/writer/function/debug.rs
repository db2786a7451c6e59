//! Debug locations and records, and the metadata that is local to a function.

use planish_compat::Feature;
use planish_ir::{DebugRecord, Inst, Location, RecordKind, Value};
use smallvec::SmallVec;

use super::{BodyWriter, forms, metadata_forms};
use crate::codes::{function as code, metadata};
use crate::encoding::{DEBUG_RECORDS, encode};
use crate::writer::survey::written_metadata;

impl BodyWriter<'_> {
    /// Writes what follows an instruction's record: its location, and the debug records that stand before it.
    #[inline]
    pub(super) fn debug_info(&mut self, inst: Inst) {
        let body = self.body;
        if let Some(location) = body.location(inst).map(|id| &body.locations()[id]) {
            if self.last_location.replace(location) == Some(location) {
                forms::record(&mut self.scratch.instructions, code::SAME_LOCATION, &[]);
            } else {
                let (fields, length) = self.location_fields(location);
                forms::record(&mut self.scratch.instructions, code::LOCATION, &fields[1..length]);
            }
        }
        for record in body.records(inst) {
            // The format has no way to say that a record lacks its location, which only invalid input does.
            if let Some(location) = record.location {
                self.debug_record(record, &body.locations()[location]);
            }
        }
    }

    /// A zero, then the operands of an instruction's location record, and how many of them all are needed.
    #[inline]
    fn location_fields(&self, location: &Location) -> ([u64; 8], usize) {
        let number = |md| self.numbering.metadata.number(md);
        let fields = [
            0,
            location.line.into(),
            location.column.into(),
            number(location.scope),
            number(location.inlined_at),
            location.is_implicit.into(),
            location.atom_group,
            location.atom_rank.into(),
        ];
        let has_atom = fields[6..] != [0, 0] && self.dialect.has(Feature::KeyInstructions);
        (fields, if has_atom { 8 } else { 6 })
    }

    /// The id of a node for the location.
    fn location_id(&mut self, location: &Location) -> u64 {
        if location.distinct_node.is_node() {
            return self.numbering.metadata.id(location.distinct_node);
        }
        // A node's record starts with `distinct`, and its scope cannot be null.
        let (mut fields, length) = self.location_fields(location);
        fields[3] = fields[3].saturating_sub(1);
        self.local_metadata(metadata::LOCATION, &fields[..length])
    }

    fn debug_record(&mut self, record: &DebugRecord, location: &Location) {
        let (m, body, numbering) = (self.m, self.body, self.numbering);
        let id = |md| numbering.metadata.id(md);
        let mut code = encode(&DEBUG_RECORDS, record.kind);
        let mut fields = SmallVec::<[u64; 7]>::from_slice(&[self.location_id(location), id(record.variable)]);
        if record.kind != RecordKind::Label {
            let values: SmallVec<[Value; 4]> =
                record.values.iter().map(|&value| body.written_value(m, value)).collect();
            let described = match (record.is_list, values.as_slice()) {
                (false, &[value]) if record.kind == RecordKind::Value && self.is_defined_by_now(value) => {
                    code = code::DEBUG_PLAIN_VALUE;
                    (self.next_value - self.value_id(value)).into()
                }
                (false, &[value]) => self.metadata_id(value),
                _ => {
                    let entries: SmallVec<[u64; 4]> = values.iter().map(|&value| self.metadata_id(value)).collect();
                    self.local_metadata(metadata::ARG_LIST, &entries)
                }
            };
            fields.extend_from_slice(&[id(record.expression), described]);
        }
        if let Some((assignment, address, expression)) = record.assignment {
            let address = self.metadata_id(body.written_value(m, address));
            fields.extend_from_slice(&[id(assignment), id(expression), address]);
        }
        forms::record(&mut self.scratch.instructions, code, &fields);
    }

    fn is_defined_by_now(&self, value: Value) -> bool {
        written_metadata(self.m, value).is_none() && self.value_id(value) < self.next_value
    }

    /// The id of the metadata that an operand wraps, or of new metadata that wraps the operand.
    pub(super) fn metadata_id(&mut self, value: Value) -> u64 {
        if let Some(md) = written_metadata(self.m, value) {
            return self.numbering.metadata.id(md);
        }
        let ty = self.numbering.types.id(self.body.type_of(self.m, value));
        self.local_metadata(metadata::VALUE, &[ty, self.value_id(value).into()])
    }

    /// Adds a record to the function's metadata block, and gives its id.
    fn local_metadata(&mut self, code: u32, operands: &[u64]) -> u64 {
        metadata_forms::record(&mut self.scratch.metadata, code, operands);
        self.next_metadata += 1;
        self.next_metadata - 1
    }
}
