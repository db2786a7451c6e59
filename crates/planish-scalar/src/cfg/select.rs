//! If-conversion: a branch around a little harmless work becomes selects.

use planish_ir::{Block, Body, Inst, MdKind, Opcode, Operation, Value};
use smallvec::SmallVec;

use super::edges::value_along;
use super::{Cleaner, cost};

/// The most that the arms may cost, and the most selects, when the join has no other predecessor and when it has.
const LIMITS_ALONE: (u32, usize) = (4, 3);
const LIMITS_SHARED: (u32, usize) = (1, 2);

/// A phi of the join, with its values if the condition is true and false.
type Choice = (Inst, [Value; 2]);

/// One way from a branch to the join.
#[derive(Clone, Copy)]
struct Way {
    /// The block on the way, if there is one.
    arm: Option<Block>,
    /// The edge into the join.
    edge: (Block, usize),
}

/// The join of a triangle or diamond, and the ways there if the condition is true and false.
fn find_shape(body: &Body, head: Block) -> Option<(Block, [Way; 2])> {
    let [yes, no] = [0, 1].map(|index| body.successor(head, index));
    let exit =
        |arm| body.single_predecessor(arm).filter(|_| body.label(arm).is_none()).and_then(|_| body.jump_target(arm));
    let (through, direct) =
        (|arm| Way { arm: Some(arm), edge: (arm, 0) }, |index| Way { arm: None, edge: (head, index) });
    match (exit(yes), exit(no)) {
        (Some(join), _) if join == no => Some((join, [through(yes), direct(1)])),
        (_, Some(join)) if join == yes => Some((join, [direct(0), through(no)])),
        (Some(join), Some(other)) if join == other => Some((join, [through(yes), through(no)])),
        _ => None,
    }
}

impl Cleaner<'_> {
    pub(super) fn form_selects(&mut self, head: Block) -> bool {
        let Some((join, ways)) = find_shape(self.body, head) else { return false };
        let Some(choices) = self.choices(head, join, ways) else { return false };
        let (m, branch) = (self.m, self.body.terminator(head));
        let is_hint = |kind, _| kind == MdKind::PROF || kind == MdKind::UNPREDICTABLE;
        let hints = m.filter_attachments(self.body.attachments(branch), is_hint);
        for arm in ways.iter().filter_map(|way| way.arm) {
            self.speculate(arm, branch);
            if let Some(hints) = self.body.attached(m, self.body.terminator(arm), MdKind::LOOP) {
                self.body.set_attached(m, branch, MdKind::LOOP, hints);
            }
        }
        let kept = usize::from(ways[0].arm.is_some());
        let position = self.body.successors(ways[kept].edge.0)[ways[kept].edge.1].index as usize;
        for (phi, [yes, no]) in choices {
            let operation = Operation::new(Opcode::Select, self.body.ty(phi)).with_flags(self.body.flags(phi));
            let operands = [self.body.operand(branch, 0), yes, no];
            let select = self.body.before(m, branch).emit(operation, &operands);
            self.body.set_attachments(select, hints);
            self.body.set_name(select, self.body.name(phi));
            self.body.set_operand(phi, position, select.into());
        }
        let dropped = self.body.successor(head, 1 - kept);
        self.keep_only_edge(head, kept);
        self.delete(dropped);
        true
    }

    /// The phis that need a select, if the conversion is safe and pays.
    fn choices(&self, head: Block, join: Block, ways: [Way; 2]) -> Option<SmallVec<[Choice; 3]>> {
        let (m, body, branch) = (self.m, &*self.body, self.body.terminator(head));
        let (mut budget, most) = if body.predecessors(join).len() == 2 { LIMITS_ALONE } else { LIMITS_SHARED };
        let predicted = cost::predicted_edge(m, body, branch);
        for (index, way) in ways.iter().enumerate() {
            let limit = if predicted == Some(1 - index) { 0 } else { budget };
            let cost = |arm| cost::of_speculating(self.view(), arm, branch, limit, self.options.is_late);
            budget -= way.arm.map_or(Some(0), cost)?;
        }
        let values = |phi| (phi, ways.map(|Way { edge, .. }| value_along(body, phi, edge.0, edge.1)));
        let choices: SmallVec<_> =
            body.phis(join).map(values).filter(|(_, [yes, no])| yes != no).take(most + 1).collect();
        let would_hide_a_thread = || self.decides_branch_of(join, ways.map(|way| way.edge));
        (choices.len() <= most && (choices.is_empty() || predicted.is_none()) && !would_hide_a_thread())
            .then_some(choices)
    }
}
