//! Convergence tokens, which say which threads of a GPU run a call together.

use planish_ir::{AttrKind, Block, Inst, Intrinsic, SecondaryMap};
use rustc_hash::FxHashSet;

use super::{BodyChecker, bundles};
use crate::report::{Locate, Verdict};

pub(super) fn makes_token(intrinsic: Intrinsic) -> bool {
    matches!(intrinsic, Intrinsic::ConvergenceEntry | Intrinsic::ConvergenceAnchor | Intrinsic::ConvergenceLoop)
}

impl BodyChecker<'_, '_> {
    /// Checks a function that makes or uses a token.
    pub(super) fn check_convergence(&self) -> Verdict {
        let body = self.body;
        for block in body.blocks() {
            let mut follows_convergent = false;
            for inst in body.insts(block) {
                self.check_controlled(inst, &mut follows_convergent).at_inst(inst)?;
            }
        }
        self.check_regions_nest()?;
        self.dominators().reverse_postorder().iter().try_for_each(|&header| self.check_loop_heart(header))
    }

    fn token_used_by(&self, inst: Inst) -> Option<Inst> {
        bundles::find(self.m, &self.body.call(self.m, inst)?, "convergencectrl")?.first()?.as_inst()
    }

    fn check_controlled(&self, inst: Inst, follows_convergent: &mut bool) -> Verdict {
        let Some(call) = self.body.call(self.m, inst) else { return Ok(()) };
        let has_token = self.token_used_by(inst).is_some();
        let is_convergent = call.has(AttrKind::Convergent);
        let is_first = !std::mem::replace(follows_convergent, *follows_convergent || is_convergent);
        match call.intrinsic() {
            Some(Intrinsic::ConvergenceEntry) => {
                let in_convergent = self.m.attr_data(self.function.attributes()).has(AttrKind::Convergent);
                ensure!(in_convergent, "only a `convergent` function can have an entry token");
                let opens_function = is_first && self.body.block_of(inst) == Block::ENTRY;
                ensure!(opens_function, "an entry token must be the first convergent operation of the entry block");
                ensure!(!has_token, "an entry token cannot depend on another token");
            }
            Some(Intrinsic::ConvergenceAnchor) => ensure!(!has_token, "an anchor cannot depend on another token"),
            Some(Intrinsic::ConvergenceLoop) => {
                ensure!(has_token, "a loop token needs a \"convergencectrl\" bundle");
                ensure!(is_first, "a loop token must be the first convergent operation of its block");
            }
            _ => ensure!(
                has_token || !is_convergent,
                "once a function has convergence tokens, every `convergent` call needs one"
            ),
        }
        Ok(())
    }

    /// The use of a token ends the regions of all tokens made after it.
    fn check_regions_nest(&self) -> Verdict {
        let body = self.body;
        let mut open_on_entry = SecondaryMap::<Block, Option<Vec<Inst>>>::new();
        for &block in self.dominators().reverse_postorder() {
            let mut open = open_on_entry[block].take().unwrap_or_default();
            for inst in body.insts(block) {
                if let Some(token) = self.token_used_by(inst) {
                    let Some(depth) = open.iter().rposition(|&known| known == token) else {
                        return refusal!("convergence regions must nest").at_inst(inst);
                    };
                    open.truncate(depth + 1);
                }
                open.extend(body.intrinsic(self.m, inst).filter(|&intrinsic| makes_token(intrinsic)).map(|_| inst));
            }
            for edge in body.successors(block) {
                open_on_entry[edge.block].get_or_insert_with(|| open.clone()).retain(|token| open.contains(token));
            }
        }
        Ok(())
    }

    /// A token enters a loop only through one loop token in its header.
    fn check_loop_heart(&self, header: Block) -> Verdict {
        let body = self.body;
        let blocks = self.natural_loop(header);
        let members = FxHashSet::from_iter(blocks.iter().copied());
        let uses_outer =
            |&inst: &Inst| self.token_used_by(inst).is_some_and(|token| !members.contains(&body.block_of(token)));
        for inst in blocks.iter().flat_map(|&block| body.insts(block)).filter(uses_outer) {
            let is_heart =
                body.block_of(inst) == header && body.intrinsic(self.m, inst) == Some(Intrinsic::ConvergenceLoop);
            if !is_heart {
                return refusal!("a token from outside a loop can be used only by a loop token in its header")
                    .at_inst(inst);
            }
        }
        Ok(())
    }

    /// The blocks of the loop that `header` heads, and none if it heads no loop.
    fn natural_loop(&self, header: Block) -> Vec<Block> {
        let tree = self.dominators();
        let sources = |block| {
            let sources = self.body.predecessors(block).iter().map(|edge| edge.block);
            sources.filter(|&source| tree.is_reachable(source) && tree.dominates(header, source))
        };
        let (mut stack, mut seen, mut blocks) = (Vec::from_iter(sources(header)), FxHashSet::default(), Vec::new());
        while let Some(block) = stack.pop() {
            if seen.insert(block) {
                blocks.push(block);
                stack.extend(sources(block).filter(|_| block != header));
            }
        }
        blocks
    }
}
