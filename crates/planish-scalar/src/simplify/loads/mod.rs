//! Loads whose value is at hand, and stores of what memory holds already.

mod partial;
mod search;
mod source;

use planish_analysis::{Extent, FunctionView, MemoryLocation, Transfer};
use planish_ir::{Attachments, Block, Effects, Inst, MemoryClass, ModRef, Opcode, SsaUpdater, Value};
use rustc_hash::FxHashMap;
use search::{Query, Search};

use super::{Loads, Scratch, Simplifier};
use crate::tables::reset_table;

/// How many instructions are looked at between two calls that read memory.
const MAX_CALL_DISTANCE: usize = 64;

#[derive(Default)]
pub(super) struct LoadState {
    /// For each base pointer, the parts that the function is known to access. Most loads are the first to touch theirs,
    /// and need no search.
    touched: FxHashMap<Value, Touched>,
    search: Search,
    ssa: SsaUpdater,
    /// The loads that may be partly redundant.
    at_joins: Vec<Inst>,
}

/// Sets of four-byte granules, modulo 64.
#[derive(Clone, Copy, Default)]
struct Touched {
    once: u64,
    twice: u64,
}

impl LoadState {
    pub fn reset(&mut self, size: usize) {
        reset_table(&mut self.touched, size);
        self.search.reset(size);
        self.at_joins.clear();
    }

    /// Notes an access, and says whether another may have covered it.
    #[inline]
    fn touch(&mut self, location: &MemoryLocation) -> bool {
        let (touched, granules) = (self.touched.entry(location.base).or_default(), location.granules());
        let is_covered = touched.once & granules == granules;
        touched.twice |= touched.once & granules;
        touched.once |= granules;
        is_covered
    }
}

impl Simplifier<'_> {
    /// The location of a load or store that is neither volatile nor atomic, if memory is being followed.
    #[inline]
    fn plain_location(&self, inst: Inst) -> Option<MemoryLocation> {
        let is_followed = self.loads != Loads::Kept && self.body.operation(inst).access().is_plain();
        is_followed.then(|| FunctionView::new(self.m, self.id, self.body).location_of(inst))?
    }

    pub(super) fn visit_load(&mut self, load: Inst) {
        let Some(location) = self.plain_location(load) else { return };
        self.learn_accessed(self.body.operand(load, 0), location.base);
        let Scratch { alias, loads, .. } = &mut *self.scratch;
        let f = FunctionView::new(self.m, self.id, self.body);
        if loads.touch(&location) && loads.search.find(f, alias, Query { inst: load, ty: f.body.ty(load), location }) {
            return self.replace_with_found(load);
        }
        if self.loads == Loads::PartlyRedundant && self.body.predecessors(self.body.block_of(load)).len() > 1 {
            loads.at_joins.push(load);
        }
    }

    /// Replaces a load with what the latest search found for it.
    fn replace_with_found(&mut self, load: Inst) {
        let (m, first_new, block) = (self.m, self.body.inst_count(), self.body.block_of(load));
        let LoadState { search, ssa, .. } = &mut self.scratch.loads;
        let value = match *search.found() {
            [(home, source)] if home != block || search.is_local() => source.build(m, self.body, load, load),
            ref several => {
                ssa.reset(self.body.ty(load), self.body.name(load));
                for &(home, source) in several {
                    ssa.define(home, source.build(m, self.body, load, self.body.terminator(home)));
                }
                ssa.value_at_start(m, self.body, block)
            }
        };
        self.schedule_new(first_new, load);
        self.replace(load, value);
    }

    pub(super) fn visit_store(&mut self, store: Inst) {
        let Some(location) = self.plain_location(store) else { return };
        let Scratch { alias, loads, .. } = &mut *self.scratch;
        if !loads.touch(&location) {
            return;
        }
        let (f, value) = (FunctionView::new(self.m, self.id, self.body), self.body.operand(store, 0));
        let query = Query { inst: store, ty: f.type_of(value), location };
        let is_loaded_from_there = f
            .body
            .defined_by(value, Opcode::Load)
            .is_some_and(|load| f.strip_offsets(f.body.operand(load, 0)) == (location.base, location.offset));
        let is_known = match is_loaded_from_there {
            true => loads.search.find(f, alias, query),
            false => loads.search.find_nearby(f, alias, query),
        };
        if is_known && loads.search.found().iter().all(|&(_, source)| source.is(value)) {
            self.erase(store);
        }
    }

    /// Notes memory whose contents a call defines.
    pub(super) fn note_written_by_call(&mut self, call: Inst) {
        let f = FunctionView::new(self.m, self.id, self.body);
        if self.loads == Loads::Kept {
        } else if f.transfer(call).is_some() {
            self.scratch.loads.touch(&f.transfer_location(call, Transfer::TARGET));
        } else if f.body.ty(call).is_pointer() && f.fresh_contents(call).is_some() {
            self.scratch.loads.touch(&f.location(call.into(), Extent::Onward, Attachments::EMPTY));
        }
    }

    /// Whether nothing between two equal calls that only read, the first of which dominates, writes what they read.
    pub(super) fn sees_same_memory(&mut self, first: Inst, second: Inst) -> bool {
        let f = FunctionView::new(self.m, self.id, self.body);
        let Some(call) = f.body.call(f.module, second) else { return false };
        let reads_arguments_only = call.memory().with(MemoryClass::Argument, ModRef::empty()).overall().is_empty();
        let before = |&inst: &Inst| {
            let above =
                || f.body.single_predecessor(f.body.block_of(inst)).map(|block: Block| f.body.terminator(block));
            f.body.prev_inst(inst).or_else(above)
        };
        for inst in std::iter::successors(before(&second), before).take(MAX_CALL_DISTANCE) {
            if inst == first {
                return true;
            }
            let mut spares = |&argument: &Value| {
                let ty = f.type_of(argument);
                let read = || f.location(argument, Extent::Anywhere, Attachments::EMPTY);
                !f.module.scalar_type(ty).is_pointer()
                    || (ty.is_pointer() && !self.scratch.alias.may_write(f, inst, &read()))
            };
            let writes = f.body.effects(f.module, inst).contains(Effects::WRITES);
            if writes && !(reads_arguments_only && call.arguments().iter().all(&mut spares)) {
                return false;
            }
        }
        false
    }
}
