//! Jump threading: the edges that decide the branch of the block that they enter get a copy of that block, which goes
//! straight on. A loop header is never copied, so no loop gains an entry.

use planish_analysis::fold::fold_operation;
use planish_ir::{Block, Body, Edge, Inst, Module, Opcode, Value};
use smallvec::SmallVec;

use super::edge_facts::EdgeFacts;
use super::edges::{can_redirect, value_along};
use super::{Cleaner, cost};
use crate::dead_code::erase_if_dead;

/// The most that a copied block may cost with threading on, and off.
const MAX_COST: u32 = 7;
const MAX_BASIC_COST: u32 = 1;
/// Skipping a switch is worth this much more.
const SWITCH_BONUS: u32 = 6;
/// The most instructions in a copied block, phis and free ones included.
const MAX_INSTS: usize = 48;
/// How many blocks after a copied one have their debug records mended. Those further on lose their values.
const MAX_MENDED_BLOCKS: usize = 16;

/// What stands for each instruction of a block in its copy.
#[derive(Default)]
struct Copies(SmallVec<[(Inst, Value); 16]>);

impl Copies {
    fn get(&self, value: Value) -> Value {
        self.0.iter().find(|entry| value == entry.0).map_or(value, |entry| entry.1)
    }
}

/// Mends the debug records from `start` on that name instructions of `block`, which can now be bypassed. A record gets
/// the phi that has come to stand for the instruction, or loses its value, since no phi is made for its sake.
fn mend_records(m: &Module, body: &mut Body, block: Block, start: Block, phis: &[(Inst, Inst)]) {
    // Each block comes with the nearest join at or above it.
    let mut reached = SmallVec::<[(Block, Block); MAX_MENDED_BLOCKS]>::from_slice(&[(start, start)]);
    let mut next = 0;
    while let Some(&(here, join)) = reached.get(next) {
        next += 1;
        for edge in body.successors(here).iter().take(MAX_MENDED_BLOCKS) {
            let is_new = edge.block != block && reached.iter().all(|seen| seen.0 != edge.block);
            if is_new && reached.len() < MAX_MENDED_BLOCKS {
                reached.push((edge.block, body.single_predecessor(edge.block).map_or(edge.block, |_| join)));
            }
        }
        let mended = |body: &Body, value: Value| {
            let original = body.current_value(value).as_inst().filter(|&inst| body.is_live(inst))?;
            (body.block_of(original) == block).then_some(())?;
            let phi = phis.iter().find(|&&(of, phi)| of == original && body.block_of(phi) == join);
            Some(phi.map_or_else(|| m.poison(body.ty(original)), |&(_, phi)| phi.into()))
        };
        let mut cursor = body.first_inst(here);
        while let Some(inst) = cursor {
            cursor = body.next_inst(inst);
            body.rename_in_records(inst, mended);
        }
    }
}

/// Some of the blocks that only `block` leads to.
fn dominated_by(body: &Body, block: Block) -> SmallVec<[Block; MAX_MENDED_BLOCKS]> {
    let (mut found, mut next) = (SmallVec::from_slice(&[block]), 0);
    while let Some(&here) = found.get(next) {
        let below = body.successors(here).iter().take(MAX_MENDED_BLOCKS).map(|edge| edge.block);
        let room = MAX_MENDED_BLOCKS - found.len();
        found.extend(below.filter(|&to| to != block && body.single_predecessor(to).is_some()).take(room));
        next += 1;
    }
    found.remove(0);
    found
}

impl Cleaner<'_> {
    fn is_cheap_to_copy(&self, block: Block) -> bool {
        let (m, body, end) = (self.m, &*self.body, self.body.terminator(block));
        let mut left = match (self.options.threads_jumps, body.opcode(end)) {
            (true, Opcode::Switch) => MAX_COST + SWITCH_BONUS,
            (true, _) => MAX_COST,
            (false, _) => MAX_BASIC_COST,
        };
        for (count, inst) in body.insts(block).take_while(|&inst| inst != end).enumerate() {
            let Some(rest) = left.checked_sub(cost::of(m, body, inst)) else { return false };
            let opcode = body.opcode(inst);
            if count >= MAX_INSTS
                || opcode.is_pad()
                || opcode == Opcode::Alloca
                || !body.effects(m, inst).is_duplicable()
            {
                return false;
            }
            left = rest;
        }
        true
    }

    fn may_thread(&self, block: Block) -> bool {
        let has_phis = self.body.first_inst(block).is_some_and(|first| self.body.opcode(first) == Opcode::Phi);
        (has_phis || self.options.threads_jumps) && !self.is_header(block) && self.is_cheap_to_copy(block)
    }

    /// Whether threading will take these edges past the branch of `block`, which they enter.
    pub(super) fn decides_branch_of(&self, block: Block, edges: [(Block, usize); 2]) -> bool {
        let is_decided = |(from, index): (Block, usize)| {
            let position = self.body.successors(from)[index].index as usize;
            let exit = EdgeFacts::new(self.view(), block, position).way_out();
            exit.is_some_and(|exit| !self.is_header(self.body.successor(block, exit)))
        };
        let branches = matches!(self.body.opcode(self.body.terminator(block)), Opcode::Br | Opcode::Switch);
        branches && self.body.successors(block).len() > 1 && self.may_thread(block) && edges.into_iter().any(is_decided)
    }

    pub(super) fn thread(&mut self, block: Block) -> bool {
        let count = self.body.predecessors(block).len();
        // The simplifier decides branches from those above them, so one edge is worth a look only if it is new.
        let is_worth_a_look = match count {
            0 => false,
            1 => !self.mark(block).is_untouched && !self.is_header(block),
            _ => self.may_thread(block),
        };
        let work = count * self.body.successors(block).len().div_ceil(32);
        if !is_worth_a_look || self.budget < work {
            return false;
        }
        self.budget -= work;
        let (f, body) = (self.view(), &*self.body);
        let exit = |(position, &edge)| Some((EdgeFacts::new(f, block, position).way_out()?, edge));
        let mut decided: SmallVec<[(usize, Edge); 4]> =
            body.predecessors(block).iter().enumerate().filter_map(exit).collect();
        decided.sort_by_key(|&(exit, _)| exit);
        if decided.len() == count && decided[0].0 == decided[count - 1].0 {
            self.keep_only_edge(block, decided[0].0);
            return true;
        }
        decided.retain(|(exit, edge)| can_redirect(body, edge) && !self.is_header(body.successor(block, *exit)));
        for group in decided.chunk_by(|first, second| first.0 == second.0) {
            let edges: SmallVec<[Edge; 4]> = group.iter().map(|&(_, edge)| edge).collect();
            if edges.len() == self.body.predecessors(block).len() {
                self.keep_only_edge(block, group[0].0);
            } else {
                self.lead_past(block, &edges, group[0].0);
            }
        }
        !decided.is_empty()
    }

    /// Gives `edges` a copy of `block` that leaves as its successor number `exit` does.
    fn lead_past(&mut self, block: Block, edges: &[Edge], exit: usize) {
        let (m, target) = (self.m, self.body.successor(block, exit));
        let copy = self.body.split_predecessors(block, edges);
        self.body.set_block_name(copy, self.body.block_name(block));
        let copies = self.copy_instructions(block, copy);
        self.body.redirect_edge(copy, 0, target, |body, phi| copies.get(value_along(body, phi, block, exit)));

        let (ssa, mut phis) = (&mut self.scratch.ssa, Vec::new());
        let work = ssa.work();
        for &(original, value) in &copies.0 {
            ssa.merge_copies(m, self.body, original, &[(copy, value)]);
            if self.body.has_records() {
                phis.extend(ssa.inserted_phis().iter().map(|&phi| (original, phi)));
            }
        }
        self.budget = self.budget.saturating_sub(ssa.work() - work + copies.0.len());
        if self.body.has_records() {
            mend_records(m, self.body, block, target, &phis);
            self.body.note_bypass(m, block, &dominated_by(self.body, block));
        }
        for &(_, value) in copies.0.iter().rev() {
            if value.as_inst().is_some_and(|inst| self.body.is_live(inst) && self.body.block_of(inst) == copy) {
                erase_if_dead(m, self.body, value);
            }
        }
        edges.iter().for_each(|edge| self.touch(edge.block));
        self.touch(copy);
        self.touch(target);
        self.note_lost_edge(block);
    }

    /// Fills `copy`, which jumps to `block`, with what `block` does for whoever comes that way.
    fn copy_instructions(&mut self, block: Block, copy: Block) -> Copies {
        let (m, end, jump) = (self.m, self.body.terminator(block), self.body.terminator(copy));
        let mut copies = Copies(self.body.phis(block).map(|phi| (phi, value_along(self.body, phi, copy, 0))).collect());
        let mut inst = self.body.first_non_phi(block);
        loop {
            for mut record in self.body.valid_records(m, inst) {
                record.values_mut().for_each(|value| *value = copies.get(self.body.current_value(*value)));
                self.body.add_record(jump, record);
            }
            let Some(next) = self.body.next_inst(inst).filter(|_| inst != end) else { return copies };
            let operands: SmallVec<[Value; 4]> = self.body.operands(inst).iter().map(|&old| copies.get(old)).collect();
            let operation = self.body.operation(inst);
            let folded = operation.opcode.is_pure().then(|| fold_operation(m, operation, &operands)).flatten();
            let value = folded.unwrap_or_else(|| {
                let new = self.body.duplicate(inst, copy, Some(jump), |old| copies.get(old));
                self.body.move_records(jump, new);
                new.into()
            });
            copies.0.push((inst, value));
            inst = next;
        }
    }
}
