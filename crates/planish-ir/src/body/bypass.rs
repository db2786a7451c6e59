//! Debug records that name a value whose block control can now go around.
//!
//! Records are on no use list, so the distant ones cannot be found when that happens. Instead the value notes how many
//! records there were, and those that name it lose their value when they are next settled.

use super::debug::RecordId;
use super::{Block, Body, DebugRecord, Inst};
use crate::{Module, Value};

/// How many erased instructions are looked through. Past that, a record is taken to depend on a bypassed value.
const MAX_DEPTH: u32 = 4;

impl Body {
    /// Says that `block` may no longer run before the debug records that name its instructions. Those in `block` itself
    /// and in `dominated` keep their values, as do those added later.
    pub fn note_bypass(&mut self, m: &Module, block: Block, dominated: &[Block]) {
        let kept: Vec<Inst> = [block].iter().chain(dominated).flat_map(|&one| self.insts(one)).collect();
        let renewed: Vec<_> = kept.into_iter().map(|inst| (inst, self.valid_records(m, inst))).collect();
        let count = self.debug.record_count();
        for inst in self.insts(block).collect::<Vec<_>>() {
            self.debug.bypassed_at[inst] = count;
        }
        self.debug.latest_bypass = count;
        for (inst, records) in renewed {
            self.take_records(inst);
            records.into_iter().for_each(|record| self.add_record(inst, record));
        }
    }

    /// Copies of the records before `inst` that can be added elsewhere, since they name no bypassed value.
    pub fn valid_records(&self, m: &Module, inst: Inst) -> Vec<DebugRecord> {
        let checked = |(id, record): (RecordId, &DebugRecord)| {
            let mut record = record.clone();
            self.drop_bypassed_values(m, id, &mut record);
            record
        };
        self.record_ids(inst).zip(self.records(inst)).map(checked).collect()
    }

    #[inline]
    pub(super) fn drop_bypassed_values(&self, m: &Module, id: RecordId, record: &mut DebugRecord) {
        if id.as_u32() < self.debug.latest_bypass {
            for value in record.values_mut().filter(|value| self.is_bypassed(**value, id, MAX_DEPTH)) {
                *value = m.poison(self.type_of(m, *value));
            }
        }
    }

    fn is_bypassed(&self, mut value: Value, record: RecordId, depth: u32) -> bool {
        while let Some(inst) = value.as_inst() {
            match self.debug.replacement(inst) {
                _ if record.as_u32() < self.debug.bypassed_at[inst] => return true,
                _ if self.is_live(inst) => return false,
                Some(next) => value = next,
                None if !self.opcode(inst).is_pure() => return false,
                None => {
                    return depth == 0
                        || self.operands(inst).iter().any(|&part| self.is_bypassed(part, record, depth - 1));
                }
            }
        }
        false
    }
}
