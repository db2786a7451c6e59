//! Small blocks that do the same and lead to the same place, such as the handlers and panics of inlined copies.

use std::collections::hash_map::Entry;

use planish_ir::{Block, Body, Flags, Inst, Module, Opcode, Operation, Value, no_phis};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Cleaner;
use super::common_code::{can_merge, stand_for};
use super::edges::{can_redirect, value_along};

/// The most instructions in a block that is compared, and the most phis that it may feed.
const MAX_INSTS: usize = 8;
const MAX_PHIS: usize = 8;

/// One word of a block's contents, in terms that do not depend on which block it is.
#[derive(PartialEq, Eq, Hash)]
enum Word {
    Operation(Operation),
    Outside(Value),
    /// The result of the block's own instruction at this position.
    Inside(usize),
    Target(Block),
}

fn contents(m: &Module, body: &Body, block: Block) -> Option<Vec<Word>> {
    let insts: SmallVec<[Inst; MAX_INSTS + 1]> = body.insts(block).take(MAX_INSTS + 1).collect();
    let is_comparable = |&inst: &Inst| match body.opcode(inst) {
        Opcode::LandingPad | Opcode::Unreachable | Opcode::Resume | Opcode::Ret | Opcode::Br => true,
        _ => can_merge(m, body, inst),
    };
    (insts.len() <= MAX_INSTS && insts.iter().all(is_comparable)).then_some(())?;
    let word = |value: Value| insts.iter().position(|&inst| value == inst).map_or(Word::Outside(value), Word::Inside);
    let mut words = Vec::new();
    for &inst in &insts {
        words.push(Word::Operation(body.operation(inst).with_flags(Flags::empty())));
        words.extend(body.operands(inst).iter().copied().map(word));
    }
    for edge in body.successors(block) {
        body.phis(edge.block).nth(MAX_PHIS).is_none().then_some(())?;
        words.push(Word::Target(edge.block));
        words.extend(body.phis(edge.block).map(|phi| word(value_along(body, phi, block, 0))));
    }
    Some(words)
}

impl Cleaner<'_> {
    /// Leads the edges into each block that has an earlier twin to that twin.
    pub(super) fn merge_twins(&mut self) {
        let mut first_with = FxHashMap::default();
        let mut cursor = self.body.next_block(Block::ENTRY);
        while let Some(block) = cursor {
            cursor = self.body.next_block(block);
            let words = self.may_have_twin(block).then(|| contents(self.m, self.body, block)).flatten();
            match words.map(|words| first_with.entry(words)) {
                Some(Entry::Occupied(twin)) => self.fold_into(block, *twin.get()),
                Some(Entry::Vacant(place)) => drop(place.insert(block)),
                None => {}
            }
        }
    }

    /// A block that enters a loop may define values that the loop uses, and one that ends a loop carries its hints.
    fn may_have_twin(&self, block: Block) -> bool {
        let body = &*self.body;
        let ends_simply = match body.successors(block) {
            [] => true,
            [only] => body.predecessors(only.block).len() > 1 && !self.is_header(only.block),
            _ => false,
        };
        ends_simply
            && body.label(block).is_none()
            && body.predecessors(block).iter().all(|edge| can_redirect(body, edge))
    }

    fn fold_into(&mut self, block: Block, twin: Block) {
        while let Some(&edge) = self.body.predecessors(block).last() {
            self.body.redirect_edge(edge.block, edge.index as usize, twin, no_phis);
            self.touch(edge.block);
        }
        let pairs: SmallVec<[_; MAX_INSTS]> = self.body.insts(twin).zip(self.body.insts(block)).collect();
        for (kept, other) in pairs {
            stand_for(self.m, self.body, kept, other);
            // The variables of one copy mean nothing to whoever comes from the other.
            self.body.retain_records(kept, |_| false);
        }
        self.delete(block);
    }
}
