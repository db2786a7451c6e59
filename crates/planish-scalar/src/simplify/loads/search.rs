//! The search back from a load for what last defined its memory on each path.

use planish_analysis::{Alias, AliasAnalysis, FunctionView, MemoryLocation, Transfer};
use planish_ir::{Attachments, Block, Edge, Inst, MdKind, Opcode, SecondaryMap, Type, Value};

use super::source::Source;
use crate::budget::Budget;
use crate::simplify::Loads;

/// The work that one search may do.
const WORK_PER_SEARCH: usize = 120;
/// The same, when partly redundant loads are looked for too.
const WORK_PER_THOROUGH_SEARCH: usize = 800;
/// How far before a store the load that it copies may be.
const MAX_COPY_DISTANCE: usize = 12;

/// What does `location` hold, as a `ty`, just before `inst`?
#[derive(Clone, Copy)]
pub(super) struct Query {
    pub inst: Inst,
    pub ty: Type,
    pub location: MemoryLocation,
}

/// What part of a block does to a location.
#[derive(Clone, Copy)]
pub(super) enum Scan {
    Defines(Source),
    Unknown,
    Keeps,
}

/// With which address a search has come to the end of a block.
#[derive(Clone, Copy, Default)]
struct Mark {
    search: u64,
    address: Option<(Value, i64)>,
    tags: Attachments,
}

#[derive(Default)]
pub(super) struct Search {
    /// Counts the searches, so that marks need no clearing.
    number: u64,
    marks: SecondaryMap<Block, Mark>,
    /// The blocks marked since [`Search::find_along`] began.
    marked: Vec<Block>,
    pending: Vec<(Block, MemoryLocation)>,
    found: Vec<(Block, Source)>,
    is_local: bool,
    /// The query's metadata, as it holds at the start of its block.
    tags_at_start: Attachments,
    work_per_search: usize,
    budget: Budget,
}

impl Search {
    pub fn reset(&mut self, size: usize, loads: Loads) {
        self.work_per_search = if loads == Loads::PartlyRedundant { WORK_PER_THOROUGH_SEARCH } else { WORK_PER_SEARCH };
        self.budget = Budget::for_function(size);
    }

    /// What the latest search found at the ends of blocks, or else just before its instruction.
    pub fn found(&self) -> &[(Block, Source)] {
        &self.found
    }

    /// Whether the latest search ended before it left its block.
    pub fn is_local(&self) -> bool {
        self.is_local
    }

    pub fn add_found(&mut self, block: Block, source: Source) {
        self.found.push((block, source));
    }

    /// Starts a search, with the part of the block before the instruction.
    pub fn begin(&mut self, f: FunctionView<'_>, alias: &mut AliasAnalysis, query: Query) -> Scan {
        self.begin_with(f, alias, query, self.work_per_search)
    }

    fn begin_with(&mut self, f: FunctionView<'_>, alias: &mut AliasAnalysis, query: Query, work: usize) -> Scan {
        self.budget.begin(work);
        self.number += 1;
        self.found.clear();
        let mut location = query.location;
        let scan = self.scan(f, alias, f.body.prev_inst(query.inst), &mut location, &query);
        self.tags_at_start = location.tags;
        self.is_local = matches!(scan, Scan::Defines(_));
        if let Scan::Defines(source) = scan {
            self.found.push((f.body.block_of(query.inst), source));
        }
        scan
    }

    /// Whether the value is defined shortly before, in the same block.
    pub fn find_nearby(&mut self, f: FunctionView<'_>, alias: &mut AliasAnalysis, query: Query) -> bool {
        matches!(self.begin_with(f, alias, query, Budget::NEARBY), Scan::Defines(_))
    }

    /// Whether the value is known on every path.
    pub fn find(&mut self, f: FunctionView<'_>, alias: &mut AliasAnalysis, query: Query) -> bool {
        match self.begin(f, alias, query) {
            Scan::Keeps => {
                let edges = 0..f.body.predecessors(f.body.block_of(query.inst)).len();
                !edges.is_empty()
                    && self.budget.pass_edges(edges.len()).is_some()
                    && edges.into_iter().all(|edge| self.find_along(f, alias, query, edge))
                    && self.is_worthwhile()
            }
            scan => matches!(scan, Scan::Defines(_)),
        }
    }

    /// Whether using what was found adds no load but in the stead of the one that it replaces.
    pub fn is_worthwhile(&self) -> bool {
        self.found.len() == 1 || (!self.found.is_empty() && !self.found.iter().any(|(_, source)| source.needs_load()))
    }

    /// Whether the value is known on every path along one edge into the query's block. If not, nothing is added to what
    /// has been found.
    pub fn find_along(&mut self, f: FunctionView<'_>, alias: &mut AliasAnalysis, query: Query, edge: usize) -> bool {
        let (found, block) = (self.found.len(), f.body.block_of(query.inst));
        self.pending.clear();
        self.marked.clear();
        let location = MemoryLocation { tags: self.tags_at_start, ..query.location };
        let is_known = self.cross(f, block, edge, &location).and_then(|()| self.follow(f, alias, query)).is_some();
        if !is_known {
            self.found.truncate(found);
            self.marked.iter().for_each(|&block| self.marks[block] = Mark::default());
        }
        is_known
    }

    fn follow(&mut self, f: FunctionView<'_>, alias: &mut AliasAnalysis, query: Query) -> Option<()> {
        while let Some((block, mut location)) = self.pending.pop() {
            match self.scan(f, alias, f.body.last_inst(block), &mut location, &query) {
                // The load, an iteration earlier, has whatever the start of its block had.
                Scan::Defines(Source::Within { access, value, .. }) if access == query.inst && value == access => {}
                Scan::Defines(_)
                    if location.tags != query.location.tags && self.found.iter().any(|it| it.0 == block) => {}
                Scan::Defines(source) => self.found.push((block, source)),
                Scan::Keeps if block != Block::ENTRY && block != f.body.block_of(query.inst) => {
                    let edges = f.body.predecessors(block).len();
                    self.budget.pass_edges(edges)?;
                    (0..edges).try_for_each(|edge| self.cross(f, block, edge, &location))?;
                }
                Scan::Keeps | Scan::Unknown => return None,
            }
        }
        Some(())
    }

    /// Goes on to the end of one predecessor of `block`. That fails if it has been reached with another address.
    #[inline]
    fn cross(&mut self, f: FunctionView<'_>, block: Block, edge: usize, location: &MemoryLocation) -> Option<()> {
        let Edge { block: source, .. } = f.body.predecessors(block)[edge];
        let location = along_edge(f, block, edge, location)?;
        let (mark, address) = (&mut self.marks[source], Some((location.base, location.offset)));
        // A block that was passed with the help of alias scopes is looked at again when it is reached outside them.
        let needs_no_look = || mark.tags == location.tags || mark.tags == f.module.without_alias_scopes(location.tags);
        if mark.search == self.number && (mark.address != address || needs_no_look()) {
            return (mark.address == address).then_some(());
        }
        *mark = Mark { search: self.number, address, tags: location.tags };
        self.marked.push(source);
        self.pending.push((source, location));
        Some(())
    }

    /// Goes back from `last` to the start of its block. The location loses its alias scopes where one is declared.
    fn scan(
        &mut self,
        f: FunctionView<'_>,
        alias: &mut AliasAnalysis,
        last: Option<Inst>,
        location: &mut MemoryLocation,
        query: &Query,
    ) -> Scan {
        for inst in std::iter::successors(last, |&inst| f.body.prev_inst(inst)) {
            let opcode = f.body.opcode(inst);
            if opcode == Opcode::Phi {
                break;
            } else if location.base == inst {
                return Source::fresh(f, inst, query.ty).map_or(Scan::Unknown, Scan::Defines);
            }
            let Some(may_touch_memory) = self.budget.pass(opcode) else { return Scan::Unknown };
            if opcode == Opcode::Call && f.bounds_scopes_of(inst, location.tags) {
                location.tags = f.module.without_alias_scopes(location.tags);
            }
            match if may_touch_memory { effect_on(f, alias, inst, location, query) } else { Scan::Keeps } {
                Scan::Keeps => {}
                scan => return scan,
            }
        }
        Scan::Keeps
    }
}

/// A location as the predecessor on one edge into `block` names it.
#[inline]
pub(super) fn along_edge(
    f: FunctionView<'_>,
    block: Block,
    edge: usize,
    at: &MemoryLocation,
) -> Option<MemoryLocation> {
    match f.body.defined_by(at.base, Opcode::Phi).filter(|&phi| f.body.block_of(phi) == block) {
        Some(phi) => {
            let start = f.location(f.body.operand(phi, edge), at.extent, f.module.without_alias_scopes(at.tags));
            Some(MemoryLocation { offset: start.offset.checked_add(at.offset)?, ..start })
        }
        None => Some(*at),
    }
}

#[inline]
fn effect_on(
    f: FunctionView<'_>,
    alias: &mut AliasAnalysis,
    inst: Inst,
    location: &MemoryLocation,
    query: &Query,
) -> Scan {
    let (operation, ty) = (f.body.operation(inst), query.ty);
    match operation.opcode {
        Opcode::Load if operation.access().is_plain() => {
            let (base, offset) = f.strip_offsets(f.body.operand(inst, 0));
            let position = location.offset.wrapping_sub(offset);
            let source = (base == location.base).then(|| Source::within(f, inst, position, ty));
            source.flatten().map_or(Scan::Keeps, Scan::Defines)
        }
        Opcode::Store if operation.access().is_plain() => {
            let Some(written) = f.location_of(inst) else { return Scan::Unknown };
            let position = match alias.alias(f, &written, location) {
                Alias::No => return Scan::Keeps,
                Alias::May if location.is_constant(f) => return Scan::Keeps,
                Alias::May => return copied_back(f, alias, inst, location, ty).map_or(Scan::Unknown, Scan::Defines),
                _ if f.body.opcode(query.inst) == Opcode::Store && changes_type(f, inst, query.inst) => {
                    return Scan::Unknown;
                }
                Alias::Must => 0,
                Alias::Partial(position) => position,
            };
            Source::within(f, inst, position, ty).map_or(Scan::Unknown, Scan::Defines)
        }
        _ if let Some((object, starts)) = f.lifetime_marker(inst) => {
            // A load may take what a marker has made undefined to be as it was, unless a sanitizer is to see it. A store
            // is needed to define that again.
            let is_lenient = || !f.is_sanitised() && (!starts || f.body.opcode(query.inst) == Opcode::Load);
            match object == location.object && starts {
                true => Scan::Defines(Source::Constant(f.module.undef(ty))),
                false if is_lenient() || !alias.may_write(f, inst, location) => Scan::Keeps,
                false => Scan::Unknown,
            }
        }
        _ if alias.may_write(f, inst, location) => {
            written_by_call(f, inst, location, ty).map_or(Scan::Unknown, Scan::Defines)
        }
        _ => Scan::Keeps,
    }
}

/// Whether the later of two stores lets the memory be read as a type that the earlier one does not, so that it is needed
/// even if it writes the same bits.
fn changes_type(f: FunctionView<'_>, earlier: Inst, later: Inst) -> bool {
    let tag = |store| f.body.attached(f.module, store, MdKind::TBAA);
    tag(earlier).is_some_and(|old| tag(later) != Some(old))
}

/// The load from `location` whose value `store` writes, if that cannot change the location. Aligned accesses of one size
/// overlap wholly or not at all.
fn copied_back(
    f: FunctionView<'_>,
    alias: &mut AliasAnalysis,
    store: Inst,
    location: &MemoryLocation,
    ty: Type,
) -> Option<Source> {
    let load = f.body.defined_by(f.body.operand(store, 0), Opcode::Load).filter(|&load| f.body.ty(load) == ty)?;
    let is_aligned = |inst| {
        let access = f.body.operation(inst).access();
        access.is_plain() && location.extent.bytes().is_some_and(|size| access.align.bytes() >= size)
    };
    let is_from_there = || f.strip_offsets(f.body.operand(load, 0)) == (location.base, location.offset);
    (is_aligned(load) && is_aligned(store) && is_from_there()).then_some(())?;
    let earlier = f.body.insts_before(store);
    let stop = earlier.take(MAX_COPY_DISTANCE).find(|&inst| inst == load || alias.may_write(f, inst, location))?;
    Source::within(f, load, 0, ty).filter(|_| stop == load)
}

fn written_by_call(f: FunctionView<'_>, inst: Inst, location: &MemoryLocation, ty: Type) -> Option<Source> {
    let transfer = f.transfer(inst)?;
    let position = f.transfer_location(inst, Transfer::TARGET).position_of(location)?;
    Source::transferred(f, inst, transfer, position, ty)
}
