//! Decides which accesses are checked, and which share a test.
//!
//! An access needs no check if it stays within a variable, or if the same bytes have been checked on every way there
//! within one **era**: a stretch of execution in which nothing can poison memory. Accesses close to each other in one
//! **run**, a stretch of a block that is sure to be finished once begun, share one quick look at the shadow.

use std::ops::Range;

use planish_analysis::{Extension, FunctionView, Loop, LoopForest, Transfer};
use planish_ir::{
    AttrKind, Block, Dominators, Effects, EntitySet, Inst, Intrinsic, MdKind, Opcode, SanitizerFlags, SecondaryMap,
    Use, Value,
};
use planish_pass::FunctionContext;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::accesses::{Bounds, Bulk, Touch, fits, touch};
use super::variables::Variables;
use crate::support::is_checkable;

/// The most bytes that one quick look covers, which with any alignment is two words of shadow.
pub const MAX_GLANCE: u64 = 120;
/// How many earlier checks through the same pointer are searched.
const MAX_REMEMBERED: usize = 32;

/// An access, `offset` bytes from the pointer of its group's first.
#[derive(Clone, Copy)]
pub struct Member {
    pub inst: Inst,
    pub touch: Touch,
    pub offset: i64,
}

/// Accesses that are checked together, before the first of them.
pub struct Group {
    pub members: SmallVec<[Member; 2]>,
    /// The offsets that they lie within.
    pub extent: Range<i64>,
}

/// A copy or fill that may be wrong.
pub struct BulkCheck {
    pub inst: Inst,
    pub kind: Bulk,
    /// What is not known to be usable, or `None` if the length is not a constant.
    pub doubts: Option<SmallVec<[Touch; 2]>>,
    pub may_overlap: bool,
}

#[derive(Default)]
pub struct Plan {
    pub groups: Vec<Group>,
    pub bulk: Vec<BulkCheck>,
    /// The calls of masked loads and stores, and of whatever other intrinsics touch memory.
    pub intrinsics: Vec<Inst>,
}

/// A pointer but for a constant offset: its base and scaled indices.
type Origin = (Value, SmallVec<[(Value, bool, i64); 2]>);

/// What has been checked through one origin in one era.
#[derive(Default)]
struct History {
    /// The offsets, and the blocks that checked them, each of which dominates the next.
    checked: SmallVec<[(Range<i64>, Block); 2]>,
    /// The latest group, its run, and the offset of its first member.
    group: Option<(usize, u32, i64)>,
}

struct Planner<'a> {
    f: FunctionView<'a>,
    variables: &'a Variables,
    dominators: &'a Dominators,
    /// After a report that is not fatal, later accesses are to be reported in their turn.
    recovers: bool,
    histories: FxHashMap<(Origin, u32), History>,
    era: u32,
    run: u32,
    plan: Plan,
}

pub fn plan(cx: &FunctionContext<'_>, variables: &Variables, recovers: bool) -> Plan {
    let (f, dominators) = (FunctionView::new(cx.module, cx.id, cx.body), &*cx.analysis::<Dominators>());
    let (histories, plan) = Default::default();
    let mut planner = Planner { f, variables, dominators, recovers, histories, era: 0, run: 0, plan };
    let forest = cx.analysis::<LoopForest>();
    let restless = planner.loops_that_may_poison(&forest);
    let mut final_eras = SecondaryMap::<Block, Option<u32>>::new();
    for &block in dominators.preorder() {
        let calm = forest.headed_by(block).filter(|&this| !restless.contains(this));
        let matters =
            |&from: &Block| dominators.is_reachable(from) && calm.is_none_or(|this| !forest.contains(this, from));
        let mut eras =
            f.body.predecessors(block).iter().map(|edge| edge.block).filter(matters).map(|from| final_eras[from]);
        let shared = eras.next().flatten().filter(|&first| !recovers && eras.all(|era| era == Some(first)));
        planner.run += 1;
        planner.era = shared.unwrap_or(planner.run);
        f.body.insts(block).for_each(|inst| planner.visit(inst));
        final_eras[block] = Some(planner.era);
    }
    planner.plan
}

impl Planner<'_> {
    /// Whether memory may be poisoned by an instruction, or by a thread that it hears from.
    fn may_poison(&self, inst: Inst) -> bool {
        let (f, effects) = (self.f, self.f.body.effects(self.f.module, inst));
        let Some(call) = f.body.call(f.module, inst) else {
            return effects.intersects(Effects::VOLATILE | Effects::SYNCHRONISES);
        };
        match f.lifetime_marker(inst) {
            Some((variable, _)) => self.variables.is_guarded(variable),
            None if call.intrinsic() == Some(Intrinsic::StackRestore) => true,
            None => {
                let is_tame = call.has(AttrKind::NoFree) && (call.has(AttrKind::NoSync) || Bulk::of(f, inst).is_some());
                effects.contains(Effects::WRITES) && !is_tame
            }
        }
    }

    fn loops_that_may_poison(&self, forest: &LoopForest) -> EntitySet<Loop> {
        let mut found = EntitySet::new();
        for this in forest.inner_first() {
            let may_poison = |block| self.f.body.insts(block).any(|inst| self.may_poison(inst));
            if found.contains(this) || forest.own_blocks(this).any(may_poison) {
                found.extend([this].into_iter().chain(forest.parent(this)));
            }
        }
        found
    }

    fn visit(&mut self, inst: Inst) {
        let (f, opcode) = (self.f, self.f.body.opcode(inst));
        if opcode.is_pure() || opcode == Opcode::Phi {
            return;
        }
        let (effects, call) = (f.body.effects(f.module, inst), f.body.call(f.module, inst));
        if f.body.attached(f.module, inst, MdKind::NOSANITIZE).is_none() {
            match Bulk::of(f, inst) {
                Some(kind) => self.visit_bulk(inst, kind),
                None if call.is_some_and(|call| call.calls_intrinsic()) => self.plan.intrinsics.push(inst),
                None => self.doubts(inst).into_iter().for_each(|touch| self.check(inst, touch)),
            }
        }
        // A callee that reads memory may make a report of its own, which a later check must not overtake.
        let may_report = call.is_some_and(|call| !call.calls_intrinsic()) || Bulk::of(f, inst).is_some();
        let may_poison = self.may_poison(inst);
        self.run += u32::from(may_poison || may_report || self.recovers || !effects.always_continues());
        if may_poison {
            self.era = self.run;
        }
    }

    fn visit_bulk(&mut self, inst: Inst, kind: Bulk) {
        let (f, operands) = (self.f, self.f.body.operands(inst));
        if !kind.pointers().iter().all(|&index| is_checkable(f, operands[index])) {
            return;
        }
        let doubts = f.module.as_u64(operands[Transfer::LENGTH]).map(|_| self.doubts(inst));
        let may_overlap = kind == Bulk::Copy && {
            let [target, source] = [Transfer::TARGET, Transfer::SOURCE].map(|at| f.underlying_object(operands[at]));
            let is_whole = |object: Value| f.object_size(object).is_some();
            target == source || !(is_whole(target) && is_whole(source))
        };
        if !operands[Transfer::LENGTH].is_zero() && (may_overlap || doubts.as_ref().is_none_or(|all| !all.is_empty())) {
            self.plan.bulk.push(BulkCheck { inst, kind, doubts, may_overlap });
        }
    }

    /// The accesses of an instruction that may be to poisoned memory.
    fn doubts(&self, user: Inst) -> SmallVec<[Touch; 2]> {
        let touches = (0..self.f.body.operands(user).len()).filter_map(|index| touch(self.f, Use { user, index }));
        touches.filter(|it| it.size > 0 && is_checkable(self.f, it.pointer) && !self.is_in_bounds(user, it)).collect()
    }

    fn is_in_bounds(&self, inst: Inst, touch: &Touch) -> bool {
        let (f, m) = (self.f, self.f.module);
        let Some(Bounds { base, span, is_fixed }) = Bounds::of(f, touch.pointer, 0..touch.size.into()) else {
            return false;
        };
        let per_thread =
            base.as_inst().filter(|&call| f.body.intrinsic(m, call) == Some(Intrinsic::ThreadLocalAddress));
        let base = per_thread.map_or(base, |call| f.body.operand(call, 1));
        let Some(id) = base.as_global() else {
            return base.as_inst().is_some_and(|root| self.variables.holds(f, root, &span, inst));
        };
        // A global is poisoned until its initialiser has run, and a program may poison the slots of a pool itself.
        let is_plain = |variable: &planish_ir::Variable| {
            !variable.sanitizer.contains(SanitizerFlags::DYNAMIC_INIT) && (is_fixed || variable.is_constant)
        };
        m.global(id).variable().is_some_and(is_plain) && f.object_size(base).is_some_and(|size| fits(&span, size))
    }

    /// Plans the check of an access, unless an earlier one serves.
    fn check(&mut self, inst: Inst, touch: Touch) {
        let (block, address) = (self.f.body.block_of(inst), self.f.address(touch.pointer));
        let single = |extent| Group { members: SmallVec::from_slice(&[Member { inst, touch, offset: 0 }]), extent };
        let (Ok(start), Ok(size)) =
            (i32::try_from(address.offset).map(i64::from), u32::try_from(touch.size).map(i64::from))
        else {
            return self.plan.groups.push(single(0..touch.size as i64));
        };
        let indices = address.indices.iter().map(|it| (it.value, it.extension == Extension::Signed, it.scale));
        let history = self.histories.entry(((address.base, indices.collect()), self.era)).or_default();
        // Blocks come in pre-order, so one that does not dominate this block dominates none that follows.
        while history.checked.last().is_some_and(|(_, other)| !self.dominators.dominates(*other, block)) {
            history.checked.pop();
        }
        let mut recent = history.checked.iter().rev().take(MAX_REMEMBERED);
        if recent.any(|(known, _)| known.start <= start && start + size <= known.end) {
            return;
        }
        history.checked.push((start..start + size, block));

        if let Some((index, _, first)) = history.group.filter(|&(_, run, _)| run == self.run) {
            let (group, offset) = (&mut self.plan.groups[index], start - first);
            let extent = group.extent.start.min(offset)..group.extent.end.max(offset + size);
            if extent.end.abs_diff(extent.start) <= MAX_GLANCE {
                group.extent = extent;
                return group.members.push(Member { inst, touch, offset });
            }
        }
        history.group = Some((self.plan.groups.len(), self.run, start));
        self.plan.groups.push(single(0..size));
    }
}
