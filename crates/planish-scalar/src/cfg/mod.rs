//! Control-flow clean-up and jump threading, as one work list of blocks.
//!
//! Every rewrite removes a block, an edge or an instruction, except for threading, which has a budget. So the work ends.
//! Loops keep their shape: no edge is led past a header, and the block that gathers the entries or the back edges of a
//! loop stays.
//!
//! A cycle that loses its last entry lingers until the end of the round. Rewrites must survive such code, in which an
//! instruction can be its own operand.

mod branch;
mod chains;
mod common_code;
mod cost;
mod edge_facts;
mod edges;
mod select;
mod sparse;
mod switch;
mod table;
mod thread;
mod twins;
mod undefined;
mod unwind;

use std::collections::VecDeque;

pub(crate) use edge_facts::EdgeFacts;
use planish_analysis::FunctionView;
use planish_analysis::value_facts::ValueFacts;
use planish_ir::{Block, Body, EntityRef, GlobalId, Module, Opcode, SsaUpdater};
use planish_pass::FunctionContext;

/// Each round but the last ends by deleting cycles that have become unreachable.
const MAX_ROUNDS: usize = 4;
/// The work that threading may do for each instruction of the function, and besides.
const THREADING_WORK_PER_INST: usize = 32;
const THREADING_WORK: usize = 4096;

/// The rewrites that are done beyond the basic clean-up.
#[derive(Clone, Copy, Default, Debug)]
pub struct Options {
    /// Copy small blocks so that an edge that decides their branch goes straight to its target.
    pub threads_jumps: bool,
    /// Hoist what both arms of a branch start with, sink what all predecessors of a block end with, and merge blocks
    /// that are the same.
    pub merges_common_code: bool,
    /// Turn switches into arithmetic and tables, and give up assumptions to form selects. Both hide facts from other
    /// passes, so they belong at the end of a pipeline.
    pub is_late: bool,
}

impl Options {
    /// The options for the parameters of LLVM's `simplifycfg`. Those that only tune its implementation are ignored.
    pub fn from_parameters(text: &str) -> Options {
        let has = |name| text.split(';').any(|parameter| parameter == name);
        Options {
            threads_jumps: has("thread-jumps"),
            merges_common_code: has("hoist-common-insts") || has("sink-common-insts"),
            is_late: has("switch-to-lookup"),
        }
    }
}

/// The basic clean-up, with jump threading.
pub fn jump_threading(cx: &mut FunctionContext<'_>) {
    clean_up(cx, Options { threads_jumps: true, ..Options::default() });
}

/// Simplifies the function's blocks and branches.
pub fn clean_up(cx: &mut FunctionContext<'_>, options: Options) {
    if cx.body.last_block() == Block::ENTRY {
        undefined::cut_short(cx.module, cx.id, cx.body, Block::ENTRY);
        return;
    }
    // A sanitizer's report needs the line of its access, which merged code has lost.
    let is_sanitised = cx.view().is_sanitised();
    // The threads of a warp that part at a branch would run the copies of a block one after the other.
    let threads_jumps = options.threads_jumps && !cx.module.target().is_gpu();
    let options = Options { merges_common_code: options.merges_common_code && !is_sanitised, threads_jumps, ..options };
    cx.with_scratch(|cx, scratch: &mut Scratch| {
        let budget = THREADING_WORK + THREADING_WORK_PER_INST * cx.body.live_inst_count();
        let (m, id, body) = (cx.module, cx.id, &mut *cx.body);
        let mut cleaner = Cleaner { m, id, body, options, scratch, budget, has_lost_edges: false };
        for round in 0..MAX_ROUNDS {
            let has_loops = cleaner.survey(round == 0);
            if options.merges_common_code && round == 0 {
                cleaner.merge_twins();
            }
            cleaner.drain();
            if !(has_loops && cleaner.has_lost_edges && cleaner.body.delete_unreachable_blocks(m)) {
                break;
            }
        }
    });
}

#[derive(Clone, Copy, Default)]
struct Mark {
    is_seen: bool,
    is_on_path: bool,
    is_queued: bool,
    /// Whether a back edge led here when the round began.
    is_header: bool,
    /// Whether nothing around the block has changed in this round.
    is_untouched: bool,
    /// While one block's edges are being forwarded, the position of one that leads here, plus one.
    edge: u32,
}

#[derive(Default)]
struct Scratch {
    marks: Vec<Mark>,
    queue: VecDeque<Block>,
    path: Vec<(Block, usize)>,
    dead: Vec<Block>,
    ssa: SsaUpdater,
}

struct Cleaner<'a> {
    m: &'a Module,
    id: GlobalId,
    body: &'a mut Body,
    options: Options,
    scratch: &'a mut Scratch,
    /// What is left of the work that threading may do.
    budget: usize,
    has_lost_edges: bool,
}

impl Cleaner<'_> {
    fn view(&self) -> FunctionView<'_> {
        FunctionView::new(self.m, self.id, self.body)
    }

    fn facts(&self) -> ValueFacts<'_> {
        ValueFacts::new(self.m, self.body, self.id)
    }

    #[inline]
    fn mark(&mut self, block: Block) -> &mut Mark {
        if block.index() >= self.scratch.marks.len() {
            self.scratch.marks.resize(block.index() + 1, Mark::default());
        }
        &mut self.scratch.marks[block.index()]
    }

    #[inline]
    fn is_header(&self, block: Block) -> bool {
        self.scratch.marks.get(block.index()).is_some_and(|mark| mark.is_header)
    }

    /// Has a block looked at again.
    #[inline]
    fn touch(&mut self, block: Block) {
        let mark = self.mark(block);
        mark.is_untouched = false;
        if !std::mem::replace(&mut mark.is_queued, true) {
            self.scratch.queue.push_back(block);
        }
    }

    /// Searches from the entry, along the edges that can be taken. Deletes the blocks that it does not reach, queues the
    /// others in reverse post-order, and says whether there are loops.
    fn survey(&mut self, looks_inside: bool) -> bool {
        self.scratch.marks.clear();
        self.scratch.marks.resize(self.body.block_count(), Mark::default());
        let mut has_loops = false;
        self.enter(Block::ENTRY, looks_inside);
        while let Some((block, left)) = self.scratch.path.last_mut() {
            let block = *block;
            let Some(index) = left.checked_sub(1) else {
                self.mark(block).is_on_path = false;
                self.scratch.queue.push_front(block);
                self.scratch.path.pop();
                continue;
            };
            *left = index;
            let next = self.body.successor(block, index);
            let mark = self.mark(next);
            if mark.is_on_path {
                (mark.is_header, has_loops) = (true, true);
            } else if !mark.is_seen {
                self.enter(next, looks_inside);
            }
        }
        let Scratch { marks, dead, .. } = self.scratch;
        dead.clear();
        dead.extend(self.body.blocks().filter(|block| !marks[block.index()].is_seen));
        dead.retain(|&block| !edges::is_stub(self.body, block));
        self.body.delete_blocks(self.m, dead);
        self.has_lost_edges = false;
        has_loops
    }

    /// Straight runs of blocks are merged here, so that the first look at a branch finds its arms whole.
    fn enter(&mut self, block: Block, looks_inside: bool) {
        if looks_inside {
            undefined::cut_short(self.m, self.id, self.body, block);
        }
        loop {
            if let Some(index) = branch::decided_edge(self.m, self.body, block) {
                self.body.keep_only_edge(self.m, block, index);
            }
            let Some(next) = self.body.jump_target(block).filter(|&next| self.body.can_merge_into_predecessor(next))
            else {
                break;
            };
            if looks_inside {
                undefined::cut_short(self.m, self.id, self.body, next);
            }
            self.body.merge_into_predecessor(next);
        }
        *self.mark(block) =
            Mark { is_seen: true, is_on_path: true, is_queued: true, is_untouched: true, ..Mark::default() };
        self.scratch.path.push((block, self.body.successors(block).len()));
    }

    fn drain(&mut self) {
        while let Some(block) = self.scratch.queue.pop_front() {
            let mut has_changed = false;
            while self.body.is_block_live(block) && self.improve(block) {
                self.mark(block).is_untouched = false;
                has_changed = true;
            }
            self.mark(block).is_queued = false;
            if has_changed && self.body.is_block_live(block) {
                self.touch_predecessors(block);
            }
        }
    }

    /// A changed block matters to its predecessors if it is an arm of theirs, or holds nothing but its terminator.
    fn touch_predecessors(&mut self, block: Block) {
        let count = self.body.predecessors(block).len();
        if count == 1 || edges::lone_terminator(self.body, block).is_some() {
            (0..count).for_each(|index| self.touch(self.body.predecessors(block)[index].block));
        }
    }

    /// Makes one change to a block, if there is any to make.
    fn improve(&mut self, block: Block) -> bool {
        if block != Block::ENTRY && self.body.predecessors(block).is_empty() {
            self.delete(block);
            return false;
        }
        let first = self.body.first_inst(block).map(|first| self.body.opcode(first));
        if first == Some(Opcode::Phi) && self.fold_phis(block) {
            return true;
        }
        if self.body.is_pad(block) && self.remove_needless_pad(block) {
            return true;
        }
        let has_changed = match self.body.opcode(self.body.terminator(block)) {
            Opcode::Br if self.body.successors(block).len() == 1 => {
                self.absorb_successor(block) || self.forward_edges(block)
            }
            Opcode::Br => self.improve_branch(block),
            Opcode::Switch => self.improve_switch(block),
            Opcode::IndirectBr => self.fold_constant_terminator(block),
            Opcode::Invoke => self.improve_invoke(block) || self.forward_edges(block),
            Opcode::Unreachable => self.trim_before_unreachable(block),
            _ => false,
        };
        has_changed || (self.options.merges_common_code && self.sink_common_code(block))
    }
}
