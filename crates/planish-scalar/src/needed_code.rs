//! Aggressive removal of dead code: nothing is taken to be needed until an effect shows that it is.
//!
//! A branch is needed if its ways lead to different needed code. Loops stay, since they may not end.

use planish_ir::{Block, Body, Dominators, EntitySet, Inst, Opcode, SecondaryMap};
use planish_pass::FunctionContext;

use crate::dead_code::is_removable;

/// How often the branches are gone over. If that does not settle them, all are kept.
const MAX_ROUNDS: usize = 6;

#[derive(Default)]
struct Needs {
    insts: EntitySet<Inst>,
    /// The blocks that hold something needed, or whose edge tells a needed phi its value.
    blocks: EntitySet<Block>,
    pending: Vec<Inst>,
    /// The first needed block that control comes to from the start of each block.
    goals: SecondaryMap<Block, Option<Block>>,
}

impl Needs {
    fn need(&mut self, body: &Body, root: Inst) {
        self.pending.extend(self.insts.insert(root).then_some(root));
        while let Some(inst) = self.pending.pop() {
            let block = body.block_of(inst);
            self.blocks.insert(block);
            if body.opcode(inst) == Opcode::Phi {
                self.blocks.extend(body.predecessors(block).iter().map(|edge| edge.block));
            }
            let operands = body.operands(inst).iter().filter_map(|operand| operand.as_inst());
            self.pending.extend(operands.filter(|&operand| self.insts.insert(operand)));
        }
    }

    /// Needs the branches that choose between needed blocks, and says whether there were any new ones.
    fn need_choices(&mut self, body: &Body, tree: &Dominators) -> bool {
        let mut has_grown = false;
        for &block in tree.reverse_postorder().iter().rev() {
            let forward = |next: Block| self.goals[next].filter(|_| tree.rank(next) > tree.rank(block));
            let mut goals = body.successors(block).iter().map(|edge| forward(edge.block));
            let goal = goals.next().flatten().filter(|&first| goals.all(|other| other == Some(first)));
            if goal.is_none() && !self.insts.contains(body.terminator(block)) {
                self.need(body, body.terminator(block));
                has_grown = true;
            }
            self.goals[block] = if self.blocks.contains(block) { Some(block) } else { goal };
        }
        has_grown
    }
}

fn is_branch(body: &Body, inst: Inst) -> bool {
    matches!(body.opcode(inst), Opcode::Br | Opcode::Switch)
}

/// Erases all instructions and branches that no effect depends on, those that keep each other alive included.
pub fn adce(cx: &mut FunctionContext<'_>) {
    cx.body.delete_unreachable_blocks(cx.module);
    let tree = (cx.body.last_block() != Block::ENTRY).then(|| cx.analysis::<Dominators>());
    cx.with_scratch(|cx, needs: &mut Needs| {
        let (m, body) = (cx.module, &mut *cx.body);
        needs.insts.clear();
        needs.blocks.clear();
        let effects = body.all_insts().filter(|&inst| !is_branch(body, inst) && !is_removable(m, body, inst));
        effects.for_each(|inst| needs.need(body, inst));
        if tree.is_some_and(|tree| (0..MAX_ROUNDS).all(|_| needs.need_choices(body, &tree))) {
            body.blocks().for_each(|block| needs.need(body, body.terminator(block)));
        }
        let is_idle = |&inst: &Inst| !needs.insts.contains(inst) && (!is_branch(body, inst) || !is_jump(body, inst));
        let (branches, dead): (Vec<_>, Vec<_>) = body.all_insts().filter(is_idle).partition(|&it| is_branch(body, it));
        branches.iter().for_each(|&branch| body.keep_only_edge(m, body.block_of(branch), 0));
        dead.into_iter().rev().for_each(|inst| body.discard(m, inst));
        if !branches.is_empty() {
            body.delete_unreachable_blocks(m);
        }
    });
}

fn is_jump(body: &Body, branch: Inst) -> bool {
    body.operands(branch).is_empty()
}
