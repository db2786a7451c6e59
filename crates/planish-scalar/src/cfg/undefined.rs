//! Code that is never reached, or only on the way to undefined behaviour.

use planish_analysis::FunctionView;
use planish_ir::{AttrKind, Block, Body, Effects, GlobalId, Inst, Intrinsic, Module, Opcode, TailKind, Value, no_phis};

use super::Cleaner;
use super::edges::is_dead_end;
use crate::dead_code::erase_with_operands;

/// The first instruction from `inst` on that no defined execution gets past or reaches, as far as `inst` shows.
fn end_of_the_road(f: FunctionView<'_>, inst: Inst) -> Option<Inst> {
    let (m, body) = (f.module, f.body);
    let is_invalid =
        |pointer: Value| pointer.is_undef_or_poison() || (pointer.is_zero() && !f.null_is_valid(f.type_of(pointer)));
    match body.opcode(inst) {
        Opcode::Store => (is_invalid(body.operand(inst, 1)) && !body.operation(inst).access().volatile).then_some(inst),
        Opcode::Call => match body.intrinsic(m, inst) {
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => None,
            Some(Intrinsic::Assume) => {
                let condition = body.operand(inst, 1);
                (condition == Value::FALSE || condition.is_undef_or_poison()).then_some(inst)
            }
            _ if body.tail_kind(inst) == TailKind::MustTail => None,
            _ if is_invalid(body.operand(inst, 0)) => Some(inst),
            _ => {
                let next = body.next_inst(inst).filter(|&next| body.opcode(next) != Opcode::Unreachable)?;
                body.call(m, inst)?.has(AttrKind::NoReturn).then_some(next)
            }
        },
        _ => None,
    }
}

/// Ends a block at the first instruction that cannot be passed.
pub fn cut_short(m: &Module, id: GlobalId, body: &mut Body, block: Block) {
    let f = FunctionView::new(m, id, body);
    let end = body.insts(block).find_map(|inst| end_of_the_road(f, inst));
    if let Some(end) = end {
        body.make_unreachable(m, end);
    }
}

impl Cleaner<'_> {
    /// Erases what surely goes on to the block's `unreachable`, and the jumps into it if nothing else is left.
    pub(super) fn trim_before_unreachable(&mut self, block: Block) -> bool {
        let (m, end, version) = (self.m, self.body.terminator(block), self.body.version());
        while let Some(last) = self.body.prev_inst(end) {
            let effects = self.body.effects(m, last);
            let is_needed = effects.intersects(Effects::STRUCTURAL | Effects::VOLATILE) || self.body.has_uses(last);
            if is_needed || !effects.always_continues() {
                break;
            }
            erase_with_operands(m, self.body, last);
        }
        if is_dead_end(self.body, block) {
            for index in (0..self.body.predecessors(block).len()).rev() {
                let source = self.body.predecessors(block)[index].block;
                if self.body.jump_target(source).is_some() {
                    self.body.make_unreachable(m, self.body.terminator(source));
                    self.touch(source);
                    self.touch_predecessors(source);
                }
            }
        }
        self.body.version() != version
    }

    /// Leads an edge that is never taken to a new `unreachable`.
    pub(super) fn make_dead_end(&mut self, block: Block, index: usize) {
        let (old, dead_end) = (self.body.successor(block, index), self.body.add_block_after(block));
        self.body.at_end(self.m, dead_end).unreachable();
        self.body.redirect_edge(block, index, dead_end, no_phis);
        self.note_lost_edge(old);
    }

    /// Drops the edge of a conditional branch that leads to `unreachable`, and assumes the condition instead.
    pub(super) fn avoid_dead_end(&mut self, block: Block, condition: Value) -> bool {
        let Some(dead) = (0..2).find(|&index| is_dead_end(self.body, self.body.successor(block, index))) else {
            return false;
        };
        let mut b = self.body.before(self.m, self.body.terminator(block));
        let holds = if dead == 0 { b.not(condition) } else { condition };
        b.intrinsic(Intrinsic::Assume, &[], &[holds]);
        self.keep_only_edge(block, 1 - dead);
        true
    }
}
