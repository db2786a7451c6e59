//! Loads whose value is at hand, and stores of what memory holds already.

mod partial;
mod search;
mod source;

use std::cmp::Ordering;

use planish_analysis::{Extent, FunctionView, MemoryLocation, Transfer};
use planish_ir::{Attachments, Effects, Inst, MdKind, MemoryClass, MemoryEffects, ModRef, Opcode, SsaUpdater, Value};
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
    /// The latest barrier that dominates the walk. What was touched before it is of no help.
    barrier: Barrier,
    /// That at the end of the entry block, and of each block below it that the walk is in.
    outer_barriers: Vec<Barrier>,
    barrier_count: Barrier,
    search: Search,
    ssa: SsaUpdater,
    /// The loads that may be partly redundant.
    at_joins: Vec<Inst>,
}

/// Which [granules](MemoryLocation::granules) of a base pointer have been accessed.
#[derive(Clone, Copy, Default)]
struct Touched {
    once: u64,
    twice: u64,
    /// Those accessed since `barrier`.
    recently: u64,
    barrier: Barrier,
}

/// A call that may write all memory but that of local objects, by its place in the walk.
type Barrier = u32;

impl LoadState {
    pub fn reset(&mut self, size: usize, loads: Loads) {
        reset_table(&mut self.touched, size);
        self.search.reset(size, loads);
        self.at_joins.clear();
        self.outer_barriers.clear();
        (self.barrier, self.barrier_count) = (0, 0);
    }

    /// Goes on to a block at this depth of the dominator tree. At depth zero, no barrier is known.
    pub fn enter_depth(&mut self, depth: u32) {
        self.outer_barriers.push(self.barrier);
        self.outer_barriers.truncate(depth as usize);
        self.barrier = self.outer_barriers.last().copied().unwrap_or(0);
    }

    /// Notes an access, and says whether what others have accessed may tell its value.
    #[inline]
    fn touch(&mut self, f: FunctionView<'_>, location: &MemoryLocation) -> bool {
        let (touched, granules) = (self.touched.entry(location.base).or_default(), location.granules());
        let Touched { once, twice, .. } = *touched;
        let recently = match touched.barrier.cmp(&self.barrier) {
            Ordering::Less => 0,
            Ordering::Equal => touched.recently,
            Ordering::Greater => once,
        };
        *touched = Touched {
            once: once | granules,
            twice: twice | once & granules,
            recently: recently | granules,
            barrier: self.barrier,
        };
        let is_sheltered = || f.object_kind(location.object).is_local() || location.is_constant(f);
        granules & !recently == 0 || (granules & !once == 0 && is_sheltered())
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
        if loads.touch(f, &location) && loads.search.find(f, alias, Query { inst: load, ty: f.body.ty(load), location })
        {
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
        let (f, value) = (FunctionView::new(self.m, self.id, self.body), self.body.operand(store, 0));
        if !loads.touch(f, &location) {
            return;
        }
        let query = Query { inst: store, ty: f.type_of(value), location };
        let is_loaded_from_there = f
            .body
            .defined_by(value, Opcode::Load)
            .is_some_and(|load| f.strip_offsets(f.body.operand(load, 0)) == (location.base, location.offset));
        let is_known = match is_loaded_from_there {
            true => loads.search.find(f, alias, query),
            false => {
                self.loads == Loads::PartlyRedundant && value.is_constant() && loads.search.find_nearby(f, alias, query)
            }
        };
        if is_known && loads.search.found().iter().all(|&(_, source)| source.is(value)) {
            self.erase(store);
        }
    }

    /// Notes the memory whose contents a call defines, or that it is a barrier.
    pub(super) fn note_writes_of_call(&mut self, call: Inst, memory: MemoryEffects) {
        let (f, loads) = (FunctionView::new(self.m, self.id, self.body), &mut self.scratch.loads);
        if self.loads == Loads::Kept {
            return;
        }
        if f.transfer(call).is_some() {
            loads.touch(f, &f.transfer_location(call, Transfer::TARGET));
        } else if f.is_heap_allocation(call) {
            loads.touch(f, &f.location(call.into(), Extent::Onward, Attachments::EMPTY));
        } else if memory.get(MemoryClass::Other).contains(ModRef::WRITE)
            && self.block.is_some()
            && f.body.attached(f.module, call, MdKind::NOALIAS).is_none()
            && f.body.intrinsic(f.module, call).is_none()
        {
            loads.barrier_count += 1;
            loads.barrier = loads.barrier_count;
        }
    }

    /// Whether nothing between two equal calls that only read, the first of which dominates, writes what they read.
    pub(super) fn sees_same_memory(&mut self, first: Inst, second: Inst) -> bool {
        let f = FunctionView::new(self.m, self.id, self.body);
        let Some(call) = f.body.call(f.module, second) else { return false };
        let reads_arguments_only = call.memory().with(MemoryClass::Argument, ModRef::empty()).overall().is_empty();
        for inst in f.body.insts_since_join(second).take(MAX_CALL_DISTANCE) {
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
