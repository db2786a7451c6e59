//! Edges that are never taken, and the blocks that only they lead to.

use planish_analysis::value_facts::Range;
use planish_ir::{Block, Inst, Opcode, Value};
use smallvec::SmallVec;

use super::Simplifier;

type Blocks = SmallVec<[Block; 8]>;

impl Simplifier<'_> {
    pub(super) fn visit_branch(&mut self, branch: Inst) {
        let Some(&condition) = self.body.operands(branch).first() else { return };
        let block = self.body.block_of(branch);
        if self.body.opcode(branch) == Opcode::Switch {
            self.visit_switch(block, condition);
        } else if let Some(truth) = self.m.as_int(condition) {
            self.keep_only_edge(block, usize::from(truth.is_zero()));
        } else if let Some(negated) = self.value_facts().negated(condition) {
            self.body.swap_branch_targets(self.m, block);
            self.set_operand(branch, 0, negated);
        }
    }

    fn visit_switch(&mut self, block: Block, condition: Value) {
        let range = self.value_facts().range(condition).filter(|range| !range.is_full() && !condition.is_undef());
        let Some(range) = range else { return };
        let mut cases = 1..self.body.successors(block).len();
        match cases.clone().find(|&case| self.is_possible(block, case, range)) {
            None => self.keep_only_edge(block, 0),
            Some(case) if range.as_single().is_some() => self.keep_only_edge(block, case),
            Some(_) if cases.any(|case| !self.is_possible(block, case, range)) => self.keep_cases_in(block, range),
            Some(_) => {}
        }
    }

    fn is_possible(&self, block: Block, case: usize, range: Range) -> bool {
        self.m.as_int(self.body.operand(self.body.terminator(block), case)).is_none_or(|value| range.contains(value))
    }

    /// Whether edges can be removed now. If not, another walk is asked for.
    fn can_remove_edges(&mut self) -> bool {
        let can = self.block.is_some() && self.may_fold_branches;
        self.has_branch_to_fold |= !can;
        self.has_removed_edges |= can;
        can
    }

    fn keep_only_edge(&mut self, block: Block, taken: usize) {
        if self.can_remove_edges() {
            let targets = self.body.successors(block).iter().map(|edge| edge.block).collect();
            self.body.keep_only_edge(self.m, block, taken);
            self.delete_if_cut_off(targets);
        }
    }

    fn keep_cases_in(&mut self, block: Block, range: Range) {
        if !self.can_remove_edges() {
            return;
        }
        let (switch, count) = (self.body.terminator(block), self.body.successors(block).len());
        let mut weights = self.body.branch_weights(self.m, switch).filter(|weights| weights.len() == count);
        let mut targets = Blocks::new();
        for case in (1..count).rev() {
            if !self.is_possible(block, case, range) {
                targets.push(self.body.successor(block, case));
                self.body.remove_edge(block, case);
                weights.as_mut().map(|weights| weights.swap_remove(case));
            }
        }
        weights.into_iter().for_each(|weights| self.body.set_branch_weights(self.m, switch, &weights));
        self.delete_if_cut_off(targets);
    }

    /// Deals with blocks that have lost an edge.
    fn delete_if_cut_off(&mut self, mut targets: Blocks) {
        let Some(tree) = self.dominators.clone() else { return };
        while let Some(target) = targets.pop() {
            let sources = || self.body.predecessors(target).iter().map(|edge| edge.block);
            if !self.body.is_block_live(target) {
                continue;
            } else if sources().any(|source| tree.rank(source) < tree.rank(target)) {
                self.enqueue_phis(target);
            } else if sources().all(|source| tree.dominates(target, source)) {
                let dead: Blocks =
                    tree.subtree(target).iter().copied().filter(|&it| self.body.is_block_live(it)).collect();
                let exits = dead.iter().flat_map(|&dead| self.body.successors(dead)).map(|edge| edge.block);
                targets.extend(exits.filter(|&exit| !tree.dominates(target, exit)));
                self.body.delete_blocks(self.m, &dead);
            } else {
                // Only a search can tell whether a cycle with several entries is still reached. A walk makes one.
                self.body.delete_unreachable_blocks(self.m);
                self.may_fold_branches = false;
                return;
            }
        }
    }

    fn enqueue_phis(&mut self, block: Block) {
        if self.scratch.entered.contains(block) {
            self.body.phis(block).collect::<SmallVec<[Inst; 8]>>().into_iter().for_each(|phi| self.enqueue(phi));
        }
    }
}
