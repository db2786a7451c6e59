//! Removing a copy by giving its source and its target one place.

use planish_analysis::{FunctionView, MemoryLocation, ObjectKind, Transfer, UseEffect};
use planish_ir::{
    Align, Allocation, Attachments, AttrKind, Block, CaptureParts, Effects, Flags, Inst, MdKind, ModRef, Opcode,
    Operation, Use, Value,
};
use smallvec::SmallVec;

use super::liveness::{Fate, Question};
use super::{Cleaner, Scratch, before, whole};

/// The most accesses that an alloca may have to be moved.
const MAX_ACCESSES: usize = 64;

/// What is done with an alloca, its lifetime markers aside.
#[derive(Default)]
struct SlotUses {
    accesses: SmallVec<[(Inst, ModRef); 16]>,
    /// The instructions that compute other pointers into it.
    derived: SmallVec<[Inst; 8]>,
    has_escaped: bool,
    shows_address: bool,
}

impl SlotUses {
    fn of(f: FunctionView<'_>, slot: Inst) -> Option<SlotUses> {
        let mut uses = SlotUses::default();
        f.for_each_pointer_use(slot, |one, effect| {
            uses.has_escaped |= effect.captured.intersects(CaptureParts::PROVENANCE);
            uses.shows_address |= effect.captured.contains(CaptureParts::ADDRESS);
            match f.body.opcode(one.user) {
                Opcode::GetElementPtr if effect.is_passed_on => uses.derived.push(one.user),
                _ if f.lifetime_marker(one.user).is_some() => {}
                _ => uses.accesses.push((one.user, effect.access)),
            }
            (uses.accesses.len() <= MAX_ACCESSES && !f.body.effects(f.module, one.user).contains(Effects::VOLATILE))
                .then_some(())
        })?;
        Some(uses)
    }

    fn is_accessed_by(&self, inst: Inst) -> bool {
        self.accesses.iter().any(|access| access.0 == inst)
    }
}

/// The static alloca that `location` is the whole of.
fn whole_slot(f: FunctionView<'_>, location: &MemoryLocation) -> Option<Inst> {
    let slot = location.base.as_inst().filter(|&inst| location.offset == 0 && f.is_static_alloca(inst))?;
    let is_whole = location.extent.bytes().is_some_and(|size| f.object_size(location.base) == Some(size));
    (is_whole && !f.body.operation(slot).allocation().swift_error).then_some(slot)
}

/// The first of `needed`, if they all lie on the one path to `copy`, after `slot` has come to hold nothing.
fn first_on_path(f: FunctionView<'_>, copy: Inst, slot: Inst, needed: impl Iterator<Item = Inst>) -> Option<Inst> {
    let mut missing: SmallVec<[Inst; 16]> = needed.filter(|&inst| inst != copy).collect();
    let mut first = None;
    for inst in before(f.body, copy) {
        if inst == slot || f.lifetime_marker(inst).is_some_and(|(object, _)| object == slot) {
            return first.filter(|_| missing.is_empty());
        } else if missing.contains(&inst) {
            missing.retain(|other| *other != inst);
            first = Some(inst);
        }
    }
    None
}

/// What lies between the first write to a temporary and its copy.
#[derive(Default)]
struct Stretch {
    /// Where the lifetime of the copy's target starts.
    target_start: Option<Inst>,
    has_exits: bool,
    may_stop: bool,
}

impl Cleaner<'_> {
    /// Has a temporary that is only built and then copied be built where it is copied to.
    pub(super) fn build_in_target(
        &mut self,
        copy: Inst,
        target: &MemoryLocation,
        source: &MemoryLocation,
    ) -> Option<()> {
        let f = FunctionView::new(self.m, self.id, self.body);
        let slot =
            whole_slot(f, source).filter(|&slot| target.object != slot && f.body.ty(slot) == f.type_of(target.base))?;
        let uses = SlotUses::of(f, slot)?;
        let is_everywhere = target
            .base
            .as_inst()
            .is_none_or(|inst| f.body.opcode(inst) == Opcode::Argument || f.is_static_alloca(inst));
        let derived = uses.derived.iter().copied().filter(|_| !is_everywhere);
        let first = first_on_path(f, copy, slot, uses.accesses.iter().map(|access| access.0).chain(derived))?;
        let target = MemoryLocation { tags: Attachments::EMPTY, ..*target };
        let stretch = self.stretch_free_of(&target, first, copy)?;
        let f = self.view();
        let align = f.body.operation(slot).allocation().align;
        let is_aligned = Transfer::alignment(f.module, f.body, copy, Transfer::TARGET) >= align
            || f.known_alignment(f.body.operand(copy, Transfer::TARGET)) >= align;
        let can_align =
            f.body.defined_by(target.base, Opcode::Alloca).filter(|_| align.at_offset(target.offset as u64) == align);
        // A sanitizer is to find a bad target at the copy, and not inside whatever builds the value.
        let is_safe = (!(stretch.may_stop || f.is_sanitised()) || is_writable(f, &target))
            // After a `longjmp` from the stretch, the target must still hold its old value.
            && !(stretch.may_stop && self.scratch.has_setjmp)
            && (!uses.shows_address || self.is_unknown_before(target.object, copy))
            && (!uses.has_escaped || (!stretch.has_exits && self.ends_at_once(slot, copy)));
        (is_safe && (is_aligned || can_align.is_some())).then_some(())?;

        can_align.into_iter().for_each(|alloca| self.align_slot(alloca, align));
        stretch.target_start.into_iter().for_each(|start| self.body.move_before(start, first));
        if let Some(alloca) = self.body.defined_by(target.base, Opcode::Alloca).filter(|_| is_everywhere) {
            self.define_before(alloca, slot);
        }
        let next = if is_everywhere { slot } else { first };
        let pointer = self.body.before(self.m, next).offset(Flags::empty(), target.base, target.offset);
        self.replace_slot(slot, pointer);
        self.erase(copy);
        Some(())
    }

    /// Checks that nothing from `first` to `copy` touches `target`, and that nothing sees it if the copy is not reached.
    fn stretch_free_of(&mut self, target: &MemoryLocation, first: Inst, copy: Inst) -> Option<Stretch> {
        let f = FunctionView::new(self.m, self.id, self.body);
        let Scratch { alias, liveness, .. } = &mut *self.scratch;
        let question =
            Question { f, dominators: self.dominators.as_deref(), location: *target, fate: Fate::of(f, target) };
        let (mut stretch, mut later) = (Stretch::default(), copy);
        for inst in before(f.body, copy) {
            if f.lifetime_marker(inst) == Some((target.object, true)) && stretch.target_start.is_none() {
                stretch.target_start = Some(inst);
                continue;
            }
            let (opcode, effects) = (f.body.opcode(inst), f.body.effects(f.module, inst));
            let is_defined_here = target.base == inst && !f.is_static_alloca(inst);
            let leaves =
                opcode != Opcode::Invoke && effects.contains(Effects::UNWINDS) && !question.fate.dies_on_unwind;
            if is_defined_here
                || leaves
                || opcode == Opcode::Phi
                || opcode.is_pad()
                || !alias.mod_ref(f, inst, target).is_empty()
            {
                return None;
            }
            if opcode.is_terminator() {
                let exits = f.body.successors(f.body.block_of(inst)).iter().map(|edge| edge.block);
                let mut exits = exits.filter(|&exit| exit != f.body.block_of(later)).peekable();
                stretch.has_exits |= exits.peek().is_some();
                exits.all(|exit: Block| liveness.is_dead_in(alias, &question, exit)).then_some(())?;
            }
            stretch.may_stop |= stretch.has_exits || !effects.always_continues();
            if inst == first {
                return Some(stretch);
            }
            later = inst;
        }
        None
    }

    /// Whether the address of a local object is shown to nothing before `inst` has run.
    fn is_unknown_before(&self, object: Value, inst: Inst) -> bool {
        let f = self.view();
        let is_after = |user| match &self.dominators {
            Some(tree) => tree.is_available_at(f.body, inst.into(), user),
            None => f.body.comes_before(inst, user),
        };
        let local = object.as_inst().filter(|_| f.object_kind(object).is_local());
        let visit = |one: Use, effect: UseEffect| (effect.captured.is_empty() || is_after(one.user)).then_some(());
        local.and_then(|local| f.for_each_pointer_use(local, visit)).is_some()
    }

    /// Whether the lifetime of `slot` ends after `copy`, before anything else touches memory that may be it.
    fn ends_at_once(&self, slot: Inst, copy: Inst) -> bool {
        let f = self.view();
        let is_idle =
            |&inst: &Inst| f.body.opcode(inst).is_pure() || f.lifetime_marker(inst).is_some_and(|it| it.0 != slot);
        f.body.insts_after(copy).take(MAX_ACCESSES).find(|inst| !is_idle(inst)).is_some_and(|inst| {
            f.body.opcode(inst) == Opcode::Ret || f.lifetime_marker(inst) == Some((slot.into(), false))
        })
    }

    /// Merges the two allocas of a copy, if neither is ever written while the other holds something that is needed.
    pub(super) fn share_slot(&mut self, copy: Inst, target: &MemoryLocation, source: &MemoryLocation) -> Option<()> {
        let f = FunctionView::new(self.m, self.id, self.body);
        let (kept, slot) = (whole_slot(f, source)?, whole_slot(f, target)?);
        let (kept_uses, uses) = (SlotUses::of(f, kept).filter(|uses| !uses.has_escaped)?, SlotUses::of(f, slot)?);
        let is_shared = |&(inst, _): &(Inst, ModRef)| inst != copy && kept_uses.is_accessed_by(inst);
        if uses.has_escaped || (uses.shows_address && kept_uses.shows_address) || uses.accesses.iter().any(is_shared) {
            return None;
        }
        let Scratch { alias, liveness, .. } = &mut *self.scratch;
        for (written, other) in [(&kept_uses, slot), (&uses, kept)] {
            let location = whole(f, other)?;
            let question =
                Question { f, dominators: self.dominators.as_deref(), location, fate: Fate::of(f, &location) };
            let mut writers =
                written.accesses.iter().filter(|(inst, access)| *inst != copy && access.contains(ModRef::WRITE));
            writers.all(|&(inst, _)| liveness.is_dead_after(alias, &question, inst)).then_some(())?;
        }
        (f.body.ty(kept) == f.body.ty(slot)).then_some(())?;
        self.body.erase(copy);
        self.align_slot(kept, self.body.operation(slot).allocation().align);
        self.define_before(kept, slot);
        self.erase_markers(kept);
        self.replace_slot(slot, kept.into());
        Some(())
    }

    fn align_slot(&mut self, slot: Inst, align: Align) {
        let old = self.body.operation(slot).allocation();
        let new = Operation::alloca(Allocation { align: old.align.max(align), ..old }, self.body.ty(slot));
        self.body.set_operation(slot, new);
    }

    /// Sees that one static alloca comes before another.
    fn define_before(&mut self, slot: Inst, other: Inst) {
        if self.body.comes_before(other, slot) {
            self.body.move_before(slot, other);
        }
    }

    fn erase_markers(&mut self, slot: Inst) {
        let is_marker = |&user: &Inst| self.view().lifetime_marker(user).is_some();
        let markers: SmallVec<[Inst; 8]> = self.body.users(slot).filter(is_marker).collect();
        markers.into_iter().for_each(|marker| self.body.erase(marker));
    }

    /// Moves all that is done with an alloca to other memory.
    pub(super) fn replace_slot(&mut self, slot: Inst, pointer: Value) {
        self.erase_markers(slot);
        let mut users = SmallVec::<[Inst; 16]>::new();
        self.view().for_each_pointer_use(slot, |one, _| Some(one.user).map(|user| users.push(user)));
        users.into_iter().for_each(|user| self.forget_aliasing(user));
        self.body.replace(slot, pointer);
        let object = self.view().underlying_object(pointer);
        object.as_inst().into_iter().for_each(|object| self.scratch.alias.forget(object));
    }

    /// Drops what the metadata of an access says of memory that it no longer goes to.
    pub(super) fn forget_aliasing(&mut self, inst: Inst) {
        use MdKind as K;
        const ALIASING: [MdKind; 6] =
            [K::TBAA, K::TBAA_STRUCT, K::ALIAS_SCOPE, K::NOALIAS, K::INVARIANT_LOAD, K::INVARIANT_GROUP];
        let kept = self.m.filter_attachments(self.body.attachments(inst), |kind, _| !ALIASING.contains(&kind));
        self.body.set_attachments(inst, kept);
    }
}

/// Whether a location may be written where the program does not write it.
fn is_writable(f: FunctionView<'_>, location: &MemoryLocation) -> bool {
    let is_own = match f.object_kind(location.object) {
        ObjectKind::Stack | ObjectKind::CopiedArgument => true,
        ObjectKind::ExclusiveArgument => {
            location.object.as_inst().and_then(|it| f.value_attr(it, AttrKind::Writable)).is_some()
        }
        _ => false,
    };
    let end = u64::try_from(location.offset)
        .ok()
        .zip(location.extent.bytes())
        .and_then(|(start, size)| start.checked_add(size));
    is_own && end.is_some_and(|end| end <= f.dereferenceable_bytes(location.base))
}
