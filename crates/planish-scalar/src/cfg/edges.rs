//! Removing, merging and bypassing blocks, with the work list kept informed.

use planish_ir::{Block, Body, Edge, Inst, MdKind, Opcode, Value};
use smallvec::SmallVec;

use super::Cleaner;
use crate::dead_code::erase_if_dead;

/// Whether a block is all that is left of a deleted one whose address is taken.
pub fn is_stub(body: &Body, block: Block) -> bool {
    body.label(block).is_some() && body.first_inst(block).is_some_and(|only| body.opcode(only) == Opcode::Unreachable)
}

/// The value of a phi on successor number `index` of `from`.
pub fn value_along(body: &Body, phi: Inst, from: Block, index: usize) -> Value {
    body.operand(phi, body.successors(from)[index].index as usize)
}

/// Whether two edges into one block give each of its phis the same value.
pub fn carry_the_same(body: &Body, first: (Block, usize), second: (Block, usize)) -> bool {
    let target = body.successor(first.0, first.1);
    body.phis(target).all(|phi| value_along(body, phi, first.0, first.1) == value_along(body, phi, second.0, second.1))
}

/// The value of a phi after an empty block, for whoever comes into that block along its predecessor number `index`.
pub fn value_past(body: &Body, phi: Inst, empty: Block, index: u32) -> Value {
    let value = value_along(body, phi, empty, 0);
    let inner = body.defined_by(value, Opcode::Phi).filter(|&inner| body.block_of(inner) == empty);
    inner.map_or(value, |inner| body.operand(inner, index as usize))
}

/// Whether an edge into a block can be led to another.
pub fn can_redirect(body: &Body, edge: &Edge) -> bool {
    matches!(body.opcode(body.terminator(edge.block)), Opcode::Br | Opcode::Switch | Opcode::Invoke)
}

/// The opcode of a block's terminator, if only phis come before that.
#[inline]
pub fn lone_terminator(body: &Body, block: Block) -> Option<Opcode> {
    let end = body.terminator(block);
    body.prev_inst(end).is_none_or(|last| body.opcode(last) == Opcode::Phi).then(|| body.opcode(end))
}

/// Whether a block holds only `unreachable`, and perhaps phis.
#[inline]
pub fn is_dead_end(body: &Body, block: Block) -> bool {
    body.successors(block).is_empty() && lone_terminator(body, block) == Some(Opcode::Unreachable)
}

impl Cleaner<'_> {
    /// Notes that a block has lost a predecessor.
    pub(super) fn note_lost_edge(&mut self, target: Block) {
        self.has_lost_edges = true;
        self.touch(target);
        if let Some(only) = self.body.single_predecessor(target) {
            self.touch(only);
        }
    }

    /// Runs an edit that takes edges from a block, and clears up after it.
    pub(super) fn cut_edges(&mut self, block: Block, edit: impl FnOnce(&mut Self)) {
        let targets: SmallVec<[Block; 4]> = self.body.successors(block).iter().map(|edge| edge.block).collect();
        let condition = self.body.operands(self.body.terminator(block)).first().copied();
        edit(self);
        targets.into_iter().for_each(|target| self.note_lost_edge(target));
        condition.into_iter().for_each(|condition| erase_if_dead(self.m, self.body, condition));
    }

    /// Turns a block's terminator into a jump along one of its edges.
    pub(super) fn keep_only_edge(&mut self, block: Block, index: usize) {
        self.cut_edges(block, |this| this.body.keep_only_edge(this.m, block, index));
    }

    /// Deletes a block that has no predecessors.
    pub(super) fn delete(&mut self, block: Block) {
        if !is_stub(self.body, block) {
            let targets: SmallVec<[Block; 4]> = self.body.successors(block).iter().map(|edge| edge.block).collect();
            self.body.delete_blocks(self.m, &[block]);
            for target in targets {
                self.pass_header_on(block, target);
                self.note_lost_edge(target);
            }
        }
    }

    /// A cycle with several entries can outlive its header, and every cycle needs one or edges would be led round it
    /// for ever.
    fn pass_header_on(&mut self, gone: Block, heir: Block) {
        self.mark(heir).is_header |= self.is_header(gone);
    }

    /// Removes the phis that are unused or have just one value.
    pub(super) fn fold_phis(&mut self, block: Block) -> bool {
        let (mut cursor, version) = (self.body.first_inst(block), self.body.version());
        let mut unused = SmallVec::<[Inst; 4]>::new();
        while let Some(phi) = cursor.filter(|&inst| self.body.opcode(inst) == Opcode::Phi) {
            cursor = self.body.next_inst(phi);
            let mut values = self.body.operands(phi).iter().copied().filter(|&value| value != phi);
            match values.next() {
                _ if !self.body.has_uses(phi) => unused.push(phi),
                Some(first) if values.all(|other| other == first) => self.body.replace(phi, first),
                Some(_) => {}
                None => self.body.discard(self.m, phi),
            }
        }
        unused.into_iter().for_each(|phi| erase_if_dead(self.m, self.body, phi.into()));
        self.body.version() != version
    }

    /// Appends to a block the one that only it jumps to.
    pub(super) fn absorb_successor(&mut self, block: Block) -> bool {
        let next = self.body.successor(block, 0);
        if !self.body.can_merge_into_predecessor(next) {
            return false;
        }
        self.fold_phis(next);
        self.pass_header_on(next, block);
        self.body.merge_into_predecessor(next);
        true
    }

    /// Where a block leads if it does nothing else, and edges may go there directly.
    fn bypass_target(&self, block: Block) -> Option<Block> {
        let body = &*self.body;
        let [edge] = *body.successors(block) else { return None };
        if lone_terminator(body, block) != Some(Opcode::Br) || edge.block == block {
            return None;
        }
        let gathers_loop_edges = self.is_header(edge.block) && body.predecessors(block).len() > 1;
        let is_passed_on = |phi| {
            body.uses(phi).all(|one| {
                let is_on_edge = body.opcode(one.user) == Opcode::Phi && one.index == edge.index as usize;
                is_on_edge && body.block_of(one.user) == edge.block
            })
        };
        let is_needed = self.is_header(block) || gathers_loop_edges || body.label(block).is_some();
        (!is_needed && body.phis(block).all(is_passed_on)).then_some(edge.block)
    }

    /// Leads the edges out of a block past the empty blocks that they enter.
    pub(super) fn forward_edges(&mut self, block: Block) -> bool {
        let count = self.body.successors(block).len();
        let Some(first) = (0..count).find(|&at| self.bypass_target(self.body.successor(block, at)).is_some()) else {
            return false;
        };
        (first..count).for_each(|index| self.shorten_chain(self.body.successor(block, index)));
        for index in 0..count {
            self.mark(self.body.successor(block, index)).edge = index as u32 + 1;
        }
        (first..count).fold(false, |has_changed, index| self.forward_edge(block, index) | has_changed)
    }

    /// Leads each of a chain of empty blocks straight to its end, so that no other edge has to walk along it.
    fn shorten_chain(&mut self, first: Block) {
        let chain: SmallVec<[Block; 8]> =
            std::iter::successors(Some(first), |&link| self.bypass_target(link)).collect();
        for &link in chain.iter().rev().skip(2) {
            self.forward_edge(link, 0);
        }
    }

    fn forward_edge(&mut self, block: Block, index: usize) -> bool {
        let (m, edge) = (self.m, self.body.successors(block)[index]);
        let Some(target) = self.bypass_target(edge.block) else { return false };
        let incoming = |body: &Body, phi| value_past(body, phi, edge.block, edge.index);

        // All edges between two blocks must carry the same values.
        let twin = (self.mark(target).edge as usize).checked_sub(1);
        let body = &*self.body;
        let twin = twin.filter(|&twin| body.successors(block).get(twin).is_some_and(|other| other.block == target));
        let differs = |twin| body.phis(target).any(|phi| value_along(body, phi, block, twin) != incoming(body, phi));
        let (terminator, hints) = (body.terminator(block), body.attached(m, body.terminator(edge.block), MdKind::LOOP));
        let has_other_hints =
            hints.is_some() && body.attached(m, terminator, MdKind::LOOP).is_some_and(|own| Some(own) != hints);
        if twin.is_some_and(differs) || has_other_hints {
            return false;
        }
        self.body.redirect_edge(block, index, target, incoming);
        self.mark(target).edge = index as u32 + 1;
        hints.into_iter().for_each(|hints| self.body.set_attached(m, terminator, MdKind::LOOP, hints));
        if self.body.predecessors(edge.block).is_empty() {
            self.body.delete_blocks(m, &[edge.block]);
        } else {
            self.touch(edge.block);
        }
        self.touch(target);
        true
    }
}
