//! Debug locations and debug records. Both follow the instruction that they belong to.

use planish_ir::{DebugRecord, Inst, Location, Md, RecordKind, Value};
use smallvec::{SmallVec, smallvec};

use super::BodyReader;
use crate::codes::function as code;
use crate::encoding::{DEBUG_RECORDS, decode};
use crate::error::{Result, invalid};
use crate::reader::metadata::Item;
use crate::reader::record::Fields;

impl BodyReader<'_, '_> {
    #[inline]
    fn last_inst(&self) -> Result<Inst> {
        self.scratch.insts.last().copied().ok_or_else(|| invalid("debug information comes before any instruction"))
    }

    #[inline]
    pub(super) fn location(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        let [line, column, scope, inlined_at] = fields.array()?;
        let location = Location {
            line: line as u32,
            column: column.try_into().unwrap_or(0),
            scope: self.metadata.node(scope.wrapping_sub(1))?,
            inlined_at: inlined_at.checked_sub(1).map_or(Ok(Md::NULL), |id| self.metadata.node(id))?,
            is_implicit: fields.or_zero() != 0,
            atom_group: fields.or_zero(),
            atom_rank: fields.or_zero() as u8,
            distinct_node: Md::NULL,
        };
        self.last_location = Some(self.body.add_location(location));
        self.repeat_location()
    }

    #[inline]
    pub(super) fn repeat_location(&mut self) -> Result<()> {
        let inst = self.last_inst()?;
        self.body.set_location(inst, self.last_location);
        Ok(())
    }

    pub(super) fn debug_record(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<()> {
        let (inst, [location, variable]) = (self.last_inst()?, fields.array()?);
        let mut record = DebugRecord {
            kind: decode(&DEBUG_RECORDS, code).unwrap_or(RecordKind::Value),
            is_list: false,
            values: SmallVec::new(),
            variable: self.metadata.node(variable)?,
            expression: Md::NULL,
            location: Location::of_node(self.m, self.metadata.plain(location)?).map(|at| self.body.add_location(at)),
            assignment: None,
        };
        if record.kind != RecordKind::Label {
            record.expression = self.metadata.node(fields.next()?)?;
            if code == code::DEBUG_PLAIN_VALUE {
                record.values.push(self.value(fields)?);
            } else {
                let item = self.metadata.item(fields.next()?)?;
                (record.is_list, record.values) = (matches!(item, Item::List(..)), self.described_values(item)?);
            }
        }
        if record.kind == RecordKind::Assign {
            let [id, expression, address] = fields.array()?;
            let address = self.described_value(self.metadata.item(address)?)?;
            record.assignment = Some((self.metadata.node(id)?, address, self.metadata.node(expression)?));
        }
        self.body.add_record(inst, record);
        Ok(())
    }

    /// The entries of a list, or any other item as one value.
    pub(super) fn described_values(&mut self, item: Item) -> Result<SmallVec<[Value; 2]>> {
        let Item::List(start, end) = item else { return Ok(smallvec![self.described_value(item)?]) };
        let entries = self.list_entries[start as usize..end as usize].iter();
        entries.map(|&id| self.described_value(self.metadata.item(id)?)).collect()
    }

    fn described_value(&mut self, item: Item) -> Result<Value> {
        let m = self.m;
        match item {
            Item::Local(id, ty) => self.value_with_id(id, ty),
            Item::Plain(md) => Ok(m.as_md_value(md).unwrap_or_else(|| m.metadata_argument(md))),
            Item::List(..) => Err(invalid("a DIArgList stands where one value must")),
        }
    }
}
