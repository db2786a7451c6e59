//! The search forward from a point for anything that can see what a location holds there.

use planish_analysis::{AliasAnalysis, FunctionView, MemoryLocation, ObjectKind, Transfer};
use planish_ir::{AttrKind, Block, CaptureParts, Dominators, Edge, Effects, Inst, Opcode, SecondaryMap};

use crate::budget::Budget;

/// The work that one search may do.
const WORK_PER_SEARCH: usize = 1000;

/// The bytes of a location that have not been overwritten. One that is too large to count by bytes has them all or none.
type Bytes = u128;

/// Whether the caller can see an object once the function has ended, in each way.
#[derive(Clone, Copy)]
pub(super) struct Fate {
    pub dies_on_return: bool,
    pub dies_on_unwind: bool,
}

impl Fate {
    pub fn of(f: FunctionView<'_>, location: &MemoryLocation) -> Fate {
        let has = |kind| location.object.as_inst().is_some_and(|argument| f.value_attr(argument, kind).is_some());
        let (dies_on_return, dies_on_unwind) = match (f.object_kind(location.object), location.object.as_inst()) {
            (ObjectKind::Stack | ObjectKind::CopiedArgument, _) => (true, true),
            (ObjectKind::Argument | ObjectKind::ExclusiveArgument, _) => {
                (has(AttrKind::DeadOnReturn), has(AttrKind::DeadOnUnwind))
            }
            (ObjectKind::Allocation, Some(call)) => {
                let captures = f.pointer_uses(call, |_| false).captures;
                let is_kept = |parts: CaptureParts| parts.intersects(CaptureParts::PROVENANCE);
                (!is_kept(captures.result | captures.other), !is_kept(captures.other))
            }
            _ => (false, false),
        };
        Fate { dies_on_return, dies_on_unwind }
    }
}

/// Can anything see what `location` holds?
#[derive(Clone, Copy)]
pub(super) struct Question<'a> {
    pub f: FunctionView<'a>,
    pub dominators: Option<&'a Dominators>,
    pub location: MemoryLocation,
    pub fate: Fate,
}

#[derive(Default)]
pub(super) struct Liveness {
    /// Counts the searches, so that marks need no clearing.
    number: u64,
    /// The search that last entered each block, and the bytes that it followed there.
    marks: SecondaryMap<Block, (u64, Bytes)>,
    pending: Vec<(Block, Bytes)>,
    budget: Budget,
    /// Whether the function has a call that can return again.
    has_setjmp: bool,
}

impl Liveness {
    pub fn reset(&mut self, size: usize, has_setjmp: bool) {
        (self.budget, self.has_setjmp) = (Budget::for_function(size), has_setjmp);
    }

    /// Whether nothing sees what the location holds just after `inst`.
    pub fn is_dead_after(&mut self, alias: &mut AliasAnalysis, question: &Question<'_>, inst: Inst) -> bool {
        let (body, bytes) = (question.f.body, self.begin(question));
        self.scan(alias, question, body.block_of(inst), body.next_inst(inst), bytes).is_some()
            && self.follow(alias, question).is_some()
    }

    /// Whether nothing sees what the location holds when `block` is entered.
    pub fn is_dead_in(&mut self, alias: &mut AliasAnalysis, question: &Question<'_>, block: Block) -> bool {
        let bytes = self.begin(question);
        self.enter(question, block, bytes).is_some() && self.follow(alias, question).is_some()
    }

    fn begin(&mut self, question: &Question<'_>) -> Bytes {
        self.budget.begin(WORK_PER_SEARCH);
        self.number += 1;
        self.pending.clear();
        question.location.extent.bytes().filter(|&size| size > 0).map_or(Bytes::MAX, low_bytes)
    }

    fn follow(&mut self, alias: &mut AliasAnalysis, question: &Question<'_>) -> Option<()> {
        while let Some((block, bytes)) = self.pending.pop() {
            self.scan(alias, question, block, question.f.body.first_inst(block), bytes)?;
        }
        Some(())
    }

    fn enter(&mut self, question: &Question<'_>, block: Block, bytes: Bytes) -> Option<()> {
        // Round a loop, the values that the address is made from would no longer be the same.
        if let Some((base, tree)) = question.location.base.as_inst().zip(question.dominators) {
            (!tree.dominates(block, question.f.body.block_of(base))).then_some(())?;
        }
        let mark = &mut self.marks[block];
        let followed = if mark.0 == self.number { mark.1 } else { 0 };
        if bytes & !followed != 0 {
            *mark = (self.number, bytes | followed);
            self.pending.push((block, bytes));
        }
        Some(())
    }

    /// Goes from `first` to the end of `block`. `None` if the bytes may be seen.
    fn scan(
        &mut self,
        alias: &mut AliasAnalysis,
        question: &Question<'_>,
        block: Block,
        first: Option<Inst>,
        mut bytes: Bytes,
    ) -> Option<()> {
        let body = question.f.body;
        for inst in std::iter::successors(first, |&inst| body.next_inst(inst)) {
            if self.budget.pass(body.opcode(inst))? {
                if self.has_setjmp && question.is_seen_after_jump_from(inst) {
                    return None;
                }
                bytes &= !question.overwritten_unseen(alias, inst, bytes)?;
                if bytes == 0 {
                    return Some(());
                }
            }
        }
        // A loop may run for ever, with the caller's memory as the store left it.
        let is_loop = |edge: &Edge| question.dominators.is_some_and(|tree| tree.rank(edge.block) <= tree.rank(block));
        self.budget.pass_edges(body.successors(block).len())?;
        (question.fate.dies_on_return || !body.successors(block).iter().any(is_loop)).then_some(())?;
        body.successors(block).iter().try_for_each(|edge| self.enter(question, edge.block, bytes))
    }
}

fn low_bytes(count: u64) -> Bytes {
    !Bytes::MAX.unbounded_shl(count.try_into().unwrap_or(u32::MAX))
}

impl Question<'_> {
    /// Whether `inst` may `longjmp` back into this function, where all but its local variables keep their contents.
    fn is_seen_after_jump_from(&self, inst: Inst) -> bool {
        let f = self.f;
        f.body.opcode(inst).is_call()
            && f.body.effects(f.module, inst).contains(Effects::MAY_NOT_RETURN)
            && !matches!(f.object_kind(self.location.object), ObjectKind::Stack | ObjectKind::CopiedArgument)
    }

    /// The bytes whose contents `inst` ends, unless it may see some of `bytes`.
    #[inline]
    fn overwritten_unseen(&self, alias: &mut AliasAnalysis, inst: Inst, bytes: Bytes) -> Option<Bytes> {
        let (f, location) = (self.f, &self.location);
        let opcode = f.body.opcode(inst);
        if opcode == Opcode::Ret {
            return self.fate.dies_on_return.then_some(0);
        } else if let Some((object, _)) = f.lifetime_marker(inst) {
            return Some(if object == location.object { Bytes::MAX } else { 0 });
        } else if opcode == Opcode::Call
            && f.body.operands(inst).contains(&location.object)
            && f.freed_pointer(inst) == Some(location.object)
        {
            return Some(Bytes::MAX);
        }
        let leaves = || opcode != Opcode::Invoke && f.body.effects(f.module, inst).contains(Effects::UNWINDS);
        if alias.may_read(f, inst, &self.hull(bytes)) || (!self.fate.dies_on_unwind && leaves()) {
            return None;
        }
        let written = match opcode {
            Opcode::Store if f.body.operation(inst).access().is_plain() => f.location_of(inst),
            _ => f.transfer(inst).map(|_| f.transfer_location(inst, Transfer::TARGET)),
        };
        Some(written.map_or(0, |written| self.covered_by(&written)))
    }

    /// The shortest part of the location that holds these bytes.
    #[inline]
    fn hull(&self, bytes: Bytes) -> MemoryLocation {
        if self.location.extent.bytes().is_none_or(|size| size == 0 || size > Bytes::BITS.into()) {
            return self.location;
        }
        let (start, end) = (bytes.trailing_zeros(), Bytes::BITS - bytes.leading_zeros());
        let extent = Some(u64::from(end - start)).into();
        MemoryLocation { offset: self.location.offset.wrapping_add(start.into()), extent, ..self.location }
    }

    fn covered_by(&self, written: &MemoryLocation) -> Bytes {
        let location = &self.location;
        let fills_object =
            || written.extent.bytes().is_some_and(|size| Some(size) == self.f.object_size(location.object));
        if written.position_of(location).is_some() || (written.object == location.object && fills_object()) {
            return Bytes::MAX;
        }
        let is_counted =
            written.base == location.base && location.extent.bytes().is_some_and(|size| size <= Bytes::BITS.into());
        let Some(size) = written.extent.bytes().filter(|_| is_counted) else { return 0 };
        let start = i128::from(written.offset) - i128::from(location.offset);
        let below = |position: i128| low_bytes(position.clamp(0, Bytes::BITS.into()) as u64);
        below(start + i128::from(size)) & !below(start)
    }
}
