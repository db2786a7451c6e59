//! Dead-store removal.

use planish_analysis::{FunctionView, MemoryLocation, Transfer};
use planish_ir::{Inst, Opcode};

use super::liveness::{Fate, Question};
use super::{Cleaner, Scratch};
use crate::tables::reset_table;

/// What a write that may be removed defines.
fn written_by(f: FunctionView<'_>, inst: Inst) -> Option<MemoryLocation> {
    match f.body.opcode(inst) {
        _ if !f.body.is_live(inst) => None,
        Opcode::Store => f.location_of(inst).filter(|_| f.body.operation(inst).access().is_plain()),
        _ => f
            .transfer(inst)
            .filter(|_| f.body.opcode(inst) == Opcode::Call)
            .map(|_| f.transfer_location(inst, Transfer::TARGET)),
    }
}

impl Cleaner<'_> {
    pub(super) fn remove_dead_stores(&mut self) {
        self.count_writes();
        let mut last_fate = None;
        // Going backwards, a copy that has gone no longer keeps the stores to its source.
        for position in (0..self.scratch.writes.len()).rev() {
            let f = FunctionView::new(self.m, self.id, self.body);
            let Scratch { alias, liveness, writes, written, .. } = &mut *self.scratch;
            let Some(location) = written_by(f, writes[position]) else { continue };
            let known = last_fate.filter(|&(object, _)| object == location.object);
            let (_, fate) = *last_fate.insert(known.unwrap_or_else(|| (location.object, Fate::of(f, &location))));
            let may_be_overwritten = |&[_, twice]: &[u64; 2]| twice & location.granules() != 0;
            let may_be_dead = fate.dies_on_return || written.get(&location.base).is_some_and(may_be_overwritten);
            let question = Question { f, dominators: self.dominators.as_deref(), location, fate };
            let write = writes[position];
            if may_be_dead && liveness.is_dead_after(alias, &question, write) {
                self.erase(write);
            }
        }
    }

    /// Finds the memory that is written twice, or written and freed. Other stores outlive the function.
    fn count_writes(&mut self) {
        let f = FunctionView::new(self.m, self.id, self.body);
        let Scratch { writes, written, freed, .. } = &mut *self.scratch;
        reset_table(written, writes.len());
        written.extend(freed.iter().map(|&pointer| (pointer, [u64::MAX; 2])));
        for location in writes.iter().filter_map(|&write| written_by(f, write)) {
            let [once, twice] = written.entry(location.base).or_default();
            *twice |= *once & location.granules();
            *once |= location.granules();
        }
    }
}
