//! Keeping one place in memory in a register throughout a loop that nothing else in the loop can see it from.

use planish_analysis::{FunctionView, Loop, LoopForest, MemoryLocation, ObjectKind, common_type_tag};
use planish_ir::{
    Align, Attachments, AttrKind, Block, Body, Effects, EntitySet, Inst, Md, MdKind, Opcode, Position, Symbol, Type,
    Value,
};
use planish_pass::FunctionContext;
use smallvec::SmallVec;

use super::{Motion, is_disabled};
use crate::canonical::{dedicate_exits, exit_blocks};

/// How many levels of a nest a store can leave.
const MAX_ROUNDS: usize = 4;
/// A loop with more blocks than this keeps its stores, or deep nests would be quadratic.
const MAX_BLOCKS: usize = 400;
/// With more exits than this, the stores stay in the loop.
const MAX_EXITS: usize = 12;
/// More places than this would not stay in registers anyway.
const MAX_CELLS: usize = 64;

/// The pointer of a load or store that is neither volatile nor atomic.
fn plain_pointer(body: &Body, inst: Inst) -> Option<Value> {
    body.pointer_and_value(inst).filter(|_| body.operation(inst).access().is_plain()).map(|(pointer, _)| pointer)
}

fn stored_place(body: &Body, forest: &LoopForest, this: Loop, inst: Inst) -> Option<Value> {
    let pointer = plain_pointer(body, inst).filter(|_| body.opcode(inst) == Opcode::Store)?;
    forest.is_invariant(body, this, pointer).then_some(pointer)
}

fn calls_setjmp(f: FunctionView<'_>) -> bool {
    f.body.all_insts().any(|inst| f.body.call(f.module, inst).is_some_and(|call| call.has(AttrKind::ReturnsTwice)))
}

/// Promotes in every loop that stores to a fixed place. A store that leaves a loop may then leave the one around it.
pub(super) fn promote_all(cx: &mut FunctionContext<'_>) {
    for _ in 0..MAX_ROUNDS {
        let (forest, body) = (cx.analysis::<LoopForest>(), &mut *cx.body);
        let stores_to_fixed_place = |&this: &Loop| {
            let mut insts = forest.own_blocks(this).flat_map(|block| body.insts(block));
            forest.blocks(this).len() <= MAX_BLOCKS
                && insts.any(|inst| stored_place(body, &forest, this, inst).is_some())
        };
        let wanted: Vec<Loop> = forest
            .inner_first()
            .filter(stores_to_fixed_place)
            .filter(|&this| !is_disabled(cx.module, body, &forest, this))
            .collect();
        wanted.iter().for_each(|&this| dedicate_exits(body, &forest, this));
        let headers: Vec<Block> = wanted.into_iter().map(|this| forest.header(this)).collect();
        if headers.is_empty() || Motion::run(cx, |motion| motion.promote_in(&headers)) != Some(true) {
            return;
        }
    }
}

/// All of a loop's accesses through one pointer.
struct Cell {
    pointer: Value,
    ty: Type,
    /// In the order of the loop's blocks, and of the instructions in each.
    accesses: SmallVec<[Inst; 8]>,
    align: Align,
    type_tag: Md,
}

impl Motion<'_> {
    /// Says whether a loop has had to wait for the next round, because a change inside it has outdated its survey.
    fn promote_in(&mut self, headers: &[Block]) -> bool {
        let forest = self.forest;
        let (mut outdated, mut is_waiting) = (EntitySet::<Loop>::new(), false);
        let mut wanted = EntitySet::<Loop>::new();
        wanted.extend(headers.iter().filter_map(|&header| forest.headed_by(header)));
        for this in forest.inner_first() {
            let version = self.body.version();
            if wanted.contains(this) && !outdated.contains(this) && forest.preheader(self.body, this).is_some() {
                self.promote(this);
            }
            if let Some(parent) =
                forest.parent(this).filter(|_| outdated.contains(this) || self.body.version() != version)
            {
                outdated.insert(parent);
                is_waiting = true;
            }
        }
        is_waiting
    }

    fn promote(&mut self, this: Loop) {
        let Some(accesses) = self.survey.accesses(this) else { return };
        let mut pointers = SmallVec::<[Value; 8]>::new();
        for &(inst, _) in accesses {
            let place = stored_place(self.body, self.forest, this, inst);
            pointers.extend(place.filter(|pointer| !pointers.contains(pointer)));
        }
        for pointer in pointers.into_iter().take(MAX_CELLS) {
            if let Some(cell) = self.cell_at(pointer, accesses) {
                self.try_to_promote(this, accesses, &cell);
            }
        }
    }

    fn cell_at(&self, pointer: Value, all: &[(Inst, Effects)]) -> Option<Cell> {
        let (m, body) = (self.m, &*self.body);
        let is_member = |&inst: &Inst| body.is_live(inst) && plain_pointer(body, inst) == Some(pointer);
        let accesses: SmallVec<[Inst; 8]> = all.iter().map(|access| access.0).filter(is_member).collect();
        let type_of = |&inst: &Inst| match body.opcode(inst) {
            Opcode::Store => body.type_of(m, body.operand(inst, 0)),
            _ => body.ty(inst),
        };
        let ty = type_of(accesses.first()?);
        let align = accesses.iter().map(|&inst| body.operation(inst).access().align).min()?;
        let tags = accesses.iter().map(|&inst| body.attached(m, inst, MdKind::TBAA).unwrap_or_default());
        let type_tag = tags.reduce(|first, second| common_type_tag(m, first, second))?;
        let is_swift_error =
            self.view().value_attr(pointer.as_inst().unwrap_or(accesses[0]), AttrKind::SwiftError).is_some()
                || body
                    .defined_by(pointer, Opcode::Alloca)
                    .is_some_and(|alloca| body.operation(alloca).allocation().swift_error);
        let is_uniform = accesses.iter().all(|inst| type_of(inst) == ty) && !ty.is_aggregate() && !is_swift_error;
        // A sanitizer would check the new accesses.
        let is_exempt = accesses.iter().any(|&inst| body.attached(m, inst, MdKind::NOSANITIZE).is_some());
        (is_uniform && !is_exempt).then_some(Cell { pointer, ty, accesses, align, type_tag })
    }

    fn try_to_promote(&mut self, this: Loop, accesses: &[(Inst, Effects)], cell: &Cell) -> Option<()> {
        let part = self.certain_part(this);
        let (m, f) = (self.m, FunctionView::new(self.m, self.id, self.body));
        let is_store = |&&inst: &&Inst| f.body.opcode(inst) == Opcode::Store;
        let size = m.store_size(cell.ty)?;
        let is_surely_stored = cell.accesses.iter().filter(is_store).any(|&inst| self.is_certain(part, inst));
        let is_readable = cell.accesses.iter().any(|&inst| self.is_certain(part, inst))
            || (f.is_dereferenceable(cell.pointer, size, cell.align) && !f.is_sanitised());
        is_readable.then_some(())?;

        let location = f.location(cell.pointer, Some(size).into(), m.attachments([(MdKind::TBAA, cell.type_tag)]));
        // A store may give memory a new type, so without a load types do not show that the order of stores is free.
        let is_loaded = cell.accesses.iter().any(|inst| !is_store(&inst));
        let overwritten = if is_loaded { location } else { MemoryLocation { tags: Attachments::EMPTY, ..location } };
        let mut is_read_by_others = false;
        for &(other, effects) in
            accesses.iter().filter(|(inst, _)| f.body.is_live(*inst) && !cell.accesses.contains(inst))
        {
            self.queries_left = self.queries_left.checked_sub(1)?;
            if effects.contains(Effects::WRITES) && self.scratch.aliases.may_write(f, other, &overwritten) {
                return None;
            }
            is_read_by_others = is_read_by_others
                || (effects.contains(Effects::READS) && self.scratch.aliases.may_read(f, other, &location));
        }

        // A store may be added only where no other thread could notice, and delayed only past what cannot look.
        let always_continues = self.survey.effects(this).always_continues();
        let is_own = match f.object_kind(location.object) {
            ObjectKind::Stack | ObjectKind::CopiedArgument => true,
            // After a `longjmp` back into the function, locals may have lost their values, but the heap may not.
            ObjectKind::Allocation => {
                always_continues || !*self.scratch.returns_twice.get_or_insert_with(|| calls_setjmp(f))
            }
            _ => false,
        };
        let has_not_escaped = |object| self.scratch.aliases.access_escaped(f, object).is_empty();
        let is_private = is_own && location.object.as_inst().is_some_and(has_not_escaped);
        let exits = exit_blocks(f.body, self.forest, this);
        let can_hold_store = |&exit: &Block| {
            f.body.insertion_point(exit).is_some()
                && f.body.predecessors(exit).iter().all(|edge| self.forest.contains(this, edge.block))
        };
        let precedes_exits =
            |&store: &Inst| exits.iter().all(|&exit| self.dominators.dominates(f.body.block_of(store), exit));
        let is_stored_anyway = is_surely_stored || cell.accesses.iter().filter(is_store).any(precedes_exits);
        // Where a loop is left because its coroutine has been suspended, the frame may be gone.
        let delays_stores = !is_read_by_others
            && !f.kinds(Position::Function).has(AttrKind::PresplitCoroutine)
            && (is_private || (is_stored_anyway && always_continues))
            && (1..=MAX_EXITS).contains(&exits.len())
            && exits.iter().all(can_hold_store);
        if delays_stores || is_loaded {
            self.rewrite(this, cell, if delays_stores { &exits } else { &[] });
        }
        Some(())
    }

    /// Replaces the loads, and if there are `exits` moves the stores there.
    fn rewrite(&mut self, this: Loop, cell: &Cell, exits: &[Block]) -> Option<()> {
        // A sanitizer's report needs the line of the access.
        let location = self.view().is_sanitised().then(|| self.body.location(cell.accesses[0]));
        let (m, body, updater) = (self.m, &mut *self.body, &mut self.scratch.updater);
        let preheader = self.scratch.preheaders[this]?;
        let tags = m.attachments([(MdKind::TBAA, cell.type_tag)]);
        let initial = body.before(m, body.terminator(preheader)).load(cell.ty, cell.pointer, cell.align);
        body.set_attachments(initial, tags);
        match location {
            Some(location) => body.set_location(initial, location),
            None => body.forget_line(initial),
        }
        updater.reset(cell.ty, Symbol::EMPTY);
        updater.define(preheader, initial.into());
        let (stores, loads): (SmallVec<[Inst; 4]>, SmallVec<[Inst; 4]>) =
            cell.accesses.iter().copied().partition(|&inst| body.opcode(inst) == Opcode::Store);
        stores.iter().for_each(|&store| updater.define(body.block_of(store), body.operand(store, 0)));

        // The updater may hand out a load that was stored back, so none is replaced until it has been asked for all.
        // Meanwhile each holds its value as an operand, where later replacements reach it.
        for &load in &loads {
            let block = body.block_of(load);
            let is_earlier = |&&store: &&Inst| body.block_of(store) == block && body.comes_before(store, load);
            let stored = stores.iter().rfind(is_earlier).map(|&store| body.operand(store, 0));
            let value = stored.unwrap_or_else(|| updater.value_at_start(m, body, block));
            body.set_operand(load, 0, value);
        }
        for &exit in exits {
            let value = updater.value_at_start(m, body, exit);
            let store = body.before(m, body.insertion_point(exit)?).store(value, cell.pointer, cell.align);
            body.set_attachments(store, tags);
            if location.is_some() {
                body.set_location(store, body.location(stores[0]));
            }
        }
        loads.iter().for_each(|&load| body.replace(load, body.operand(load, 0)));
        stores.iter().filter(|_| !exits.is_empty()).for_each(|&store| body.erase(store));
        if !body.has_uses(initial) {
            body.erase(initial);
        }
        Some(())
    }
}
