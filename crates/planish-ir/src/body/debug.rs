//! Debug locations and debug records. They are kept beside the instructions, never among them or on a use list, so
//! they cannot change what a pass decides, and cost nothing in a body that has none.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use super::{Block, Body, Inst, Location, LocationId};
use crate::keyword::keyword_enum;
use crate::{Md, Module, Value};

keyword_enum! {
    /// The kinds of debug record.
    RecordKind { Value "dbg_value", Declare "dbg_declare", Assign "dbg_assign", DeclareValue "dbg_declare_value", Label "dbg_label", }
}

/// A `#dbg_...` record.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct DebugRecord {
    /// Which record.
    pub kind: RecordKind,
    /// Whether the values are written as a `DIArgList`.
    pub is_list: bool,
    /// Where the variable is. Other metadata in this place, such as `!{}`, is a [`Constant::Metadata`](crate::Constant).
    pub values: SmallVec<[Value; 2]>,
    /// The variable, or the label.
    pub variable: Md,
    /// The expression, and null for a label.
    pub expression: Md,
    /// The source location, which only invalid input lacks.
    pub location: Option<LocationId>,
    /// For `#dbg_assign`: the `DIAssignID`, the address and the address's expression.
    pub assignment: Option<(Md, Value, Md)>,
}

impl DebugRecord {
    /// The values and the assignment's address.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.values.iter_mut().chain(self.assignment.as_mut().map(|(_, address, _)| address))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct RecordId(u32);
entity_impl!(RecordId, "record");

/// A singly linked run of records.
#[derive(Clone, Copy, Default)]
pub(super) struct RecordList {
    first: PackedOption<RecordId>,
    last: PackedOption<RecordId>,
}

#[derive(Clone, Default)]
pub(super) struct DebugInfo {
    pub locations: PrimaryMap<LocationId, Location>,
    location_of: SecondaryMap<Inst, PackedOption<LocationId>>,
    records: PrimaryMap<RecordId, (DebugRecord, PackedOption<RecordId>)>,
    before: SecondaryMap<Inst, RecordList>,
    /// Records at the end of an open block, which the next instruction appended takes over.
    trailing: SecondaryMap<Block, RecordList>,
    /// What stands for an instruction once it is erased.
    replacements: SecondaryMap<Inst, Option<Value>>,
    /// How many records there were when an instruction's block was last bypassed, and the highest such number.
    pub bypassed_at: SecondaryMap<Inst, u32>,
    pub latest_bypass: u32,
    /// The version of the body when its records were last settled, unless they have been edited since.
    settled_version: Option<u64>,
}

impl DebugInfo {
    pub fn record_count(&self) -> u32 {
        self.records.len() as u32
    }

    pub fn replacement(&self, inst: Inst) -> Option<Value> {
        self.replacements[inst]
    }

    fn join(&mut self, front: RecordList, back: RecordList) -> RecordList {
        match front.last.expand() {
            Some(last) if back.first.is_some() => {
                self.records[last].1 = back.first;
                RecordList { first: front.first, last: back.last }
            }
            Some(_) => front,
            None => back,
        }
    }

    fn singleton(&mut self, record: DebugRecord) -> RecordList {
        self.settled_version = None;
        let id = self.records.push((record, None.into())).into();
        RecordList { first: id, last: id }
    }
}

impl Body {
    /// An instruction's source location.
    #[inline]
    pub fn location(&self, inst: Inst) -> Option<LocationId> {
        self.debug.location_of[inst].expand()
    }

    /// Changes an instruction's source location.
    #[inline]
    pub fn set_location(&mut self, inst: Inst, location: Option<LocationId>) {
        if location != self.location(inst) {
            self.debug.location_of[inst] = location.into();
        }
    }

    /// Takes the line from an instruction that has moved to another block, so that a debugger does not jump about. A call
    /// keeps its scope, which inlining needs.
    pub fn forget_line(&mut self, inst: Inst) {
        let old = self.location(inst).filter(|_| self.opcode(inst).is_call()).map(|id| self.locations()[id]);
        let new = old.map(|Location { scope, inlined_at, .. }| Location { scope, inlined_at, ..Location::default() });
        let new = new.map(|location| self.add_location(location));
        self.set_location(inst, new);
    }

    /// Adds a location to the body's table.
    #[inline]
    pub fn add_location(&mut self, location: Location) -> LocationId {
        self.debug.locations.push(location)
    }

    /// The body's table of locations. It may hold some that are no longer used.
    #[inline]
    pub fn locations(&self) -> &PrimaryMap<LocationId, Location> {
        &self.debug.locations
    }

    /// The same table, for editing.
    pub fn locations_mut(&mut self) -> &mut PrimaryMap<LocationId, Location> {
        &mut self.debug.locations
    }

    /// Whether the body has, or has had, any debug record.
    #[inline]
    pub fn has_records(&self) -> bool {
        !self.debug.records.is_empty()
    }

    /// The debug records just before an instruction. Until [`Body::settle_records`], they may name erased instructions.
    #[inline]
    pub fn records(&self, inst: Inst) -> impl Iterator<Item = &DebugRecord> + Clone {
        self.record_ids(inst).map(|id| self.record(id))
    }

    #[inline]
    pub(super) fn record_ids(&self, inst: Inst) -> impl Iterator<Item = RecordId> + Clone {
        std::iter::successors(self.debug.before[inst].first.expand(), |&id| self.debug.records[id].1.expand())
    }

    #[inline]
    pub(super) fn record(&self, id: RecordId) -> &DebugRecord {
        &self.debug.records[id].0
    }

    /// Adds a record just before `inst`, after those that are there.
    pub fn add_record(&mut self, inst: Inst, record: DebugRecord) {
        let added = self.debug.singleton(record);
        self.debug.before[inst] = self.debug.join(self.debug.before[inst], added);
    }

    /// Adds a record before `inst` and before the records that are there, so just after the previous instruction.
    pub fn add_record_in_front(&mut self, inst: Inst, record: DebugRecord) {
        let added = self.debug.singleton(record);
        self.restore_records(inst, added);
    }

    /// Adds a record at the end of an open block. It goes before the next instruction appended.
    pub fn append_record(&mut self, block: Block, record: DebugRecord) {
        let added = self.debug.singleton(record);
        self.debug.trailing[block] = self.debug.join(self.debug.trailing[block], added);
    }

    /// Passes the records before an instruction to `keep`, which may edit them, and drops those that it refuses.
    pub fn retain_records(&mut self, inst: Inst, mut keep: impl FnMut(&mut DebugRecord) -> bool) {
        self.debug.settled_version = None;
        self.retain_record_ids(inst, |_, record| keep(record));
    }

    fn retain_record_ids(&mut self, inst: Inst, mut keep: impl FnMut(RecordId, &mut DebugRecord) -> bool) {
        let (mut cursor, mut kept) = (self.take_records(inst).first, RecordList::default());
        while let Some(id) = cursor.expand() {
            cursor = self.debug.records[id].1.take().into();
            if keep(id, &mut self.debug.records[id].0) {
                kept = self.debug.join(kept, RecordList { first: id.into(), last: id.into() });
            }
        }
        self.restore_records(inst, kept);
    }

    /// Moves the records before `from` to just before `to`, after those that are there.
    pub fn move_records(&mut self, from: Inst, to: Inst) {
        let moved = self.take_records(from);
        if moved.first.is_some() {
            self.debug.before[to] = self.debug.join(self.debug.before[to], moved);
        }
    }

    /// Removes all locations and records.
    pub fn strip_debug_info(&mut self) {
        self.debug = DebugInfo::default();
    }

    #[inline]
    pub(super) fn take_records(&mut self, inst: Inst) -> RecordList {
        let list = self.debug.before[inst];
        if list.first.is_some() {
            self.debug.before[inst] = RecordList::default();
        }
        list
    }

    /// Puts records in front of those that `inst` has.
    #[inline]
    pub(super) fn restore_records(&mut self, inst: Inst, list: RecordList) {
        if list.first.is_some() {
            self.debug.before[inst] = self.debug.join(list, self.debug.before[inst]);
        }
    }

    #[inline]
    pub(super) fn leave_records_behind(&mut self, inst: Inst, block: Block, next: Option<Inst>) {
        let list = self.take_records(inst);
        if list.first.is_none() {
            return;
        }
        let ends_block = |prev: &Inst| self.opcode(*prev).is_terminator();
        match (next, self.prev_inst(inst).filter(ends_block)) {
            (Some(next), _) => self.restore_records(next, list),
            (None, Some(terminator)) => {
                self.debug.before[terminator] = self.debug.join(self.debug.before[terminator], list)
            }
            (None, None) => self.debug.trailing[block] = self.debug.join(list, self.debug.trailing[block]),
        }
    }

    #[inline]
    pub(super) fn adopt_trailing_records(&mut self, inst: Inst, block: Block) {
        if self.debug.trailing[block].first.is_some() {
            let list = std::mem::take(&mut self.debug.trailing[block]);
            self.restore_records(inst, list);
        }
    }

    #[inline]
    pub(super) fn note_replacement(&mut self, inst: Inst, value: Value) {
        if self.has_records() {
            self.debug.replacements[inst] = Some(value);
        }
    }

    /// What a debug record's `value` has become: live, or an erased instruction that nothing replaced.
    pub fn current_value(&self, mut value: Value) -> Value {
        // A replacement is live when it is noted and nothing erased comes back, so this cannot cycle.
        while let Some(next) =
            value.as_inst().filter(|&inst| !self.is_live(inst)).and_then(|inst| self.debug.replacements[inst])
        {
            value = next;
        }
        value
    }

    /// As [`Body::current_value`], and past the globals that have been replaced or deleted since.
    #[inline]
    pub(super) fn surviving_value(&self, m: &Module, value: Value) -> Value {
        let value = self.current_value(value);
        m.surviving(value).unwrap_or_else(|| m.poison(m.constant_type(value)))
    }

    /// What to write for a debug record's `value`, whether or not the records have been settled.
    #[inline]
    pub fn written_value(&self, m: &Module, value: Value) -> Value {
        let value = self.surviving_value(m, value);
        value.as_inst().filter(|&inst| !self.is_live(inst)).map_or(value, |lost| m.poison(self.ty(lost)))
    }

    /// Rewrites the records that name erased instructions, as expressions on live ones where that can be done, and
    /// drops the redundant ones. Whoever writes or copies a body needs this done.
    pub fn settle_records(&mut self, m: &Module) {
        if !self.has_records() || self.debug.settled_version == Some(self.version()) {
            return;
        }
        let attached: Vec<RecordId> = self.all_insts().flat_map(|inst| self.record_ids(inst)).collect();
        let mut records = std::mem::take(&mut self.debug.records);
        for id in attached {
            self.drop_bypassed_values(m, id, &mut records[id].0);
            self.salvage(m, &mut records[id].0);
        }
        self.debug.records = records;

        let redundant = self.redundant_records(m);
        let is_affected = |&inst: &Inst| self.record_ids(inst).any(|id| redundant.contains(id));
        for inst in self.all_insts().filter(is_affected).collect::<Vec<_>>() {
            self.retain_record_ids(inst, |id, _| !redundant.contains(id));
        }
        self.debug.settled_version = Some(self.version());
    }

    /// Puts real values for a reader's stand-ins, and leaves the records otherwise as they were written.
    pub(super) fn resolve_records(&mut self, m: &Module) {
        let mut records = std::mem::take(&mut self.debug.records);
        records.values_mut().for_each(|(record, _)| self.salvage(m, record));
        self.debug.records = records;
        self.debug.settled_version = Some(self.version());
    }

    pub(crate) fn follow_global_fates_in_records(&mut self, m: &Module) {
        let values = self.debug.records.values_mut().flat_map(|(record, _)| record.values_mut());
        values.for_each(|value| *value = m.surviving(*value).unwrap_or_else(|| m.poison(m.constant_type(*value))));
    }
}
