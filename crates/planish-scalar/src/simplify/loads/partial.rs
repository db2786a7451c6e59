//! Loads whose value is known along all edges into their block but one. Such a load moves onto that edge.

use planish_analysis::{FunctionView, MemoryLocation};
use planish_ir::{AttrKind, Block, Flags, Inst, Opcode, Position};

use super::LoadState;
use super::search::{Query, Scan, along_edge};
use super::source::Source;
use crate::simplify::{Scratch, Simplifier};

/// The most edges that a block may have for its loads to be looked at.
const MAX_EDGES: usize = 16;

/// What the edges into a block know of a load's value.
enum Knowledge {
    Complete,
    MissingOn(usize),
}

impl LoadState {
    /// Whether some access other than that to `location` itself may tell its value at the start of `block`.
    fn is_promising(&self, f: FunctionView<'_>, block: Block, location: &MemoryLocation) -> bool {
        let is_shared = |edge| {
            let Some(there) = along_edge(f, block, edge, location) else { return false };
            let touched = self.touched.get(&there.base).copied().unwrap_or_default();
            there.granules() & !if there == *location { touched.twice } else { touched.once } == 0
        };
        let edges = f.body.predecessors(block).len();
        (2..=MAX_EDGES).contains(&edges) && (0..edges).any(is_shared)
    }
}

impl Simplifier<'_> {
    /// Says whether anything changed. New blocks are not in the dominator tree, so the work list must wait for another.
    pub(in crate::simplify) fn move_partly_redundant_loads(&mut self) -> bool {
        let mut has_changed = false;
        for next in 0..self.scratch.loads.at_joins.len() {
            let load = self.scratch.loads.at_joins[next];
            has_changed |= self.move_load(load).is_some();
        }
        has_changed
    }

    fn move_load(&mut self, load: Inst) -> Option<()> {
        let is_still_load = self.body.is_live(load) && self.body.opcode(load) == Opcode::Load;
        let location = is_still_load.then(|| self.plain_location(load))??;
        if let Knowledge::MissingOn(edge) = self.search_edges(load, location)? {
            let first_new = self.body.inst_count();
            let copy = self.copy_onto_edge(load, location, edge)?;
            let source = Source::Within { access: copy, value: copy.into(), position: 0 };
            self.scratch.loads.search.add_found(self.body.block_of(copy), source);
            self.schedule_new(first_new, load);
        }
        self.replace_with_found(load);
        Some(())
    }

    fn search_edges(&mut self, load: Inst, location: MemoryLocation) -> Option<Knowledge> {
        let (f, block) = (FunctionView::new(self.m, self.id, self.body), self.body.block_of(load));
        let Scratch { alias, loads, .. } = &mut *self.scratch;
        let query = Query { inst: load, ty: f.body.ty(load), location };
        if !loads.is_promising(f, block, &location) || !matches!(loads.search.begin(f, alias, query), Scan::Keeps) {
            return None;
        }
        let mut missing =
            (0..f.body.predecessors(block).len()).filter(|&edge| !loads.search.find_along(f, alias, query, edge));
        match (missing.next(), missing.next()) {
            (None, _) => loads.search.is_worthwhile().then_some(Knowledge::Complete),
            (Some(edge), None) => {
                let adds_loads = loads.search.found().iter().any(|(_, source)| source.needs_load());
                (!adds_loads).then_some(Knowledge::MissingOn(edge))
            }
            _ => None,
        }
    }

    /// Repeats a load on one edge into its block, if it would surely have run after that.
    fn copy_onto_edge(&mut self, load: Inst, location: MemoryLocation, index: usize) -> Option<Inst> {
        let (f, block) = (FunctionView::new(self.m, self.id, self.body), self.body.block_of(load));
        let (edge, there) = (f.body.predecessors(block)[index], along_edge(f, block, index, &location)?);
        let continues = |inst| f.body.effects(f.module, inst).always_continues();
        let is_sure_to_run =
            f.body.insts_before(load).take_while(|&inst| f.body.opcode(inst) != Opcode::Phi).all(continues);
        let is_jump = f.body.jump_target(edge.block).is_some();
        // A block on a back edge would cost the loop its shape, and any block costs a jump.
        let can_split =
            matches!(f.body.opcode(f.body.terminator(edge.block)), Opcode::Br | Opcode::Switch | Opcode::Invoke)
                && self.dominators.as_ref().is_some_and(|tree| tree.rank(edge.block) < tree.rank(block))
                && !f.kinds(Position::Function).has(AttrKind::OptimizeForSize)
                && f.body.predecessors(block).iter().filter(|other| other.block == edge.block).count() == 1;
        if !is_sure_to_run || f.body.is_pad(block) || f.is_sanitised() || !(is_jump || can_split) {
            return None;
        }
        let pointer = f.body.operand(load, 0);
        let is_pointer_above = pointer.as_inst().is_none_or(|inst| f.body.block_of(inst) != block);
        let home = if is_jump { edge.block } else { self.body.split_edge(edge.block, edge.index as usize) };
        let end = self.body.terminator(home);
        let pointer = match is_pointer_above {
            true => pointer,
            false => self.body.before(self.m, end).offset(Flags::empty(), there.base, there.offset),
        };
        let copy = self.body.duplicate(load, home, Some(end), |_| pointer);
        self.body.set_attachments(copy, self.m.without_alias_scopes(self.body.attachments(copy)));
        Some(copy)
    }
}
