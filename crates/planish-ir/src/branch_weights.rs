//! `!prof` branch weights.

use smallvec::SmallVec;

use crate::{Block, Body, Inst, Int, Md, MdKind, Module};

impl Body {
    /// The weight of each successor of a terminator, or of each arm of a `select`.
    pub fn branch_weights(&self, m: &Module, inst: Inst) -> Option<SmallVec<[u32; 2]>> {
        let (name, rest) = m.md_operands(self.attached(m, inst, MdKind::PROF)?).split_first()?;
        let weights = rest.iter().filter_map(|&weight| m.as_md_u64(weight)).map(|weight| weight as u32);
        (m.as_md_bytes(*name)? == b"branch_weights").then(|| weights.collect())
    }

    /// Gives a terminator or `select` these weights.
    pub fn set_branch_weights(&mut self, m: &Module, inst: Inst, weights: &[u32]) {
        let weights = weights.iter().map(|&weight| m.md_value(m.int(Int::new(32, weight.into()))));
        let operands: SmallVec<[Md; 4]> = [m.md_string("branch_weights")].into_iter().chain(weights).collect();
        self.set_attached(m, inst, MdKind::PROF, m.md_tuple(&operands));
    }

    /// Exchanges the two weights of a conditional `br` or a `select`, if it has any.
    pub fn swap_branch_weights(&mut self, m: &Module, inst: Inst) {
        if let Some(&[first, second]) = self.branch_weights(m, inst).as_deref() {
            self.set_branch_weights(m, inst, &[second, first]);
        }
    }

    /// Exchanges the targets of a conditional `br`, with their weights. The caller inverts the condition.
    pub fn swap_branch_targets(&mut self, m: &Module, block: Block) {
        self.swap_edges(block, 0, 1);
        self.swap_branch_weights(m, self.terminator(block));
    }
}
