//! Value numbering: an instruction that repeats one above it in the dominator tree gives way to that.

use std::hash::{Hash, Hasher};

use planish_analysis::FunctionView;
use planish_ir::{AttrKind, AttrKinds, Body, Effects, Flags, Inst, MdKind, Module, Opcode, Operation, Position, Value};
use rustc_hash::{FxHashMap, FxHasher};

use super::{Loads, Simplifier};
use crate::tables::reset_table;

/// The latest instruction with each hash.
///
/// The table needs no scopes: once the walk meets an instruction that the entry does not dominate, it has left the
/// entry's subtree for good. Nor do edits outdate it, since an entry is compared as it is now.
#[derive(Default)]
pub(super) struct Numbers {
    latest: FxHashMap<u64, Inst>,
}

impl Numbers {
    pub fn reset(&mut self, size: usize) {
        reset_table(&mut self.latest, size);
        self.latest.reserve(size / 2);
    }
}

/// What an instruction computes, with its flags left out and its operands in a fixed order.
#[derive(PartialEq, Eq)]
struct Expression<'a> {
    operation: Operation,
    first: [Value; 2],
    rest: &'a [Value],
}

impl Expression<'_> {
    #[inline]
    fn of(body: &Body, inst: Inst) -> Expression<'_> {
        let (mut operation, operands) = (body.operation(inst).with_flags(Flags::empty()), body.operands(inst));
        let &[left, right] = operands else {
            return Expression { operation, first: [Value::FALSE; 2], rest: operands };
        };
        let is_comparison = matches!(operation.opcode, Opcode::ICmp | Opcode::FCmp);
        let is_reversed = (is_comparison || operation.opcode.is_commutative()) && left.as_inst() < right.as_inst();
        if is_reversed && is_comparison {
            operation = Operation::compare(operation.predicate().swapped(), operation.ty);
        }
        Expression { operation, first: if is_reversed { [right, left] } else { [left, right] }, rest: &[] }
    }
}

impl Simplifier<'_> {
    /// Merges an instruction that depends on its operands alone with an equal one.
    pub(super) fn number(&mut self, inst: Inst) {
        let Some(other) = self.swap_with_equal(inst) else { return };
        if self.body.opcode(inst) == Opcode::Phi || self.dominates(other, inst) {
            self.merge(inst, other);
        } else if self.block.is_none() && self.dominates(inst, other) {
            self.merge(other, inst);
        }
    }

    /// Does the same for a call that does not write.
    pub(super) fn number_call(&mut self, inst: Inst) {
        const UNIQUE: Effects = Effects::WRITES.union(Effects::CONVERGENT).union(Effects::PINNED);
        const UNMERGED: AttrKinds = AttrKinds::of(&[AttrKind::NoMerge, AttrKind::StrictFP]);
        let Some(call) = self.body.call(self.m, inst).filter(|_| self.body.has_uses(inst)) else { return };
        let may_change_thread = FunctionView::new(self.m, self.id, self.body).may_change_thread();
        let effects = self.body.effects(self.m, inst);
        if effects.intersects(UNIQUE) || may_change_thread || call.kinds(Position::Function).has_any(UNMERGED) {
            return;
        } else if !effects.contains(Effects::READS) {
            return self.number(inst);
        }
        let earlier = self.swap_with_equal(inst).filter(|_| self.loads != Loads::Kept);
        if let Some(other) = earlier.filter(|&other| self.dominates(other, inst) && self.sees_same_memory(other, inst))
        {
            self.merge(inst, other);
        }
    }

    #[inline]
    fn hash(&self, inst: Inst) -> u64 {
        let (Expression { operation, first, rest }, mut hasher) =
            (Expression::of(self.body, inst), FxHasher::default());
        (operation, first[0], first[1]).hash(&mut hasher);
        rest.iter().for_each(|operand| operand.hash(&mut hasher));
        if operation.opcode == Opcode::Phi {
            self.body.block_of(inst).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Enters an instruction in the table, and gives the equal one that was there.
    #[inline]
    fn swap_with_equal(&mut self, inst: Inst) -> Option<Inst> {
        let body = &*self.body;
        self.scratch.numbers.latest.insert(self.hash(inst), inst).filter(|&other| {
            other != inst
                && body.is_live(other)
                && Expression::of(body, other) == Expression::of(body, inst)
                && (body.opcode(inst) != Opcode::Phi || body.block_of(other) == body.block_of(inst))
        })
    }

    fn merge(&mut self, inst: Inst, leader: Inst) {
        self.scratch.numbers.latest.insert(self.hash(leader), leader);
        self.body.set_flags(leader, self.body.flags(leader) & self.body.flags(inst));
        keep_common_promises(self.m, self.body, leader, Some(inst));
        self.replace(inst, leader.into());
    }
}

/// Drops the metadata that could make `leader` poison or less exact where `replaced`, or any other reader of the same
/// bits, was not.
pub(super) fn keep_common_promises(m: &Module, body: &mut Body, leader: Inst, replaced: Option<Inst>) {
    let attachments = body.attachments(leader);
    // With `!noundef`, a broken promise is undefined behaviour at the leader already.
    if replaced.is_some_and(|inst| body.attachments(inst) == attachments)
        || m.find_attached(attachments, MdKind::NOUNDEF).is_some()
    {
        return;
    }
    let is_kept = |kind, node| {
        ![MdKind::RANGE, MdKind::NONNULL, MdKind::ALIGN, MdKind::FPMATH].contains(&kind)
            || replaced.is_some_and(|inst| body.attached(m, inst, kind) == Some(node))
    };
    body.set_attachments(leader, m.filter_attachments(attachments, is_kept));
}
