//! The simplifier: dead-code removal, peephole rules, value numbering, load forwarding and branch facts in one walk.
//!
//! The walk goes down the dominator tree, so an instruction is seen after its operands and with everything that the
//! branches above it say. Branches on constants are folded on the way, and the blocks that this cuts off are deleted
//! unseen. Removing edges only adds dominance, so the tree stays true throughout.
//!
//! A change that reaches an instruction behind the walk, as through the phi of a loop, puts that on a work list, which
//! is emptied afterwards without the facts of branches.

mod branches;
mod congruence;
mod facts;
mod folding;
mod loads;
mod numbering;
mod phis;
mod visit;

use std::rc::Rc;

use planish_analysis::AliasAnalysis;
use planish_ir::{Block, Body, Dominators, EntitySet, GlobalId, Inst, Module};
use planish_pass::FunctionContext;

use crate::combine::Combiner;

/// A function is walked again only if the work list found a branch to fold, and at most this often.
const MAX_WALKS: usize = 3;

/// How often each instruction may be visited, on average.
const VISITS_PER_INSTRUCTION: usize = 32;

/// How much the simplifier does about loads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Loads {
    /// Nothing.
    Kept,
    /// It removes those whose value is known on every path, not far before.
    Redundant,
    /// It looks further, and also moves those whose value is known on all paths into a block but one.
    PartlyRedundant,
}

/// Simplifies a function.
pub fn simplify(cx: &mut FunctionContext<'_>, loads: Loads) {
    simplify_blocks(cx, loads, false);
}

/// Simplifies the blocks that have been edited since the simplifier last ran, and those that its changes reach.
pub fn simplify_edited(cx: &mut FunctionContext<'_>) {
    simplify_blocks(cx, Loads::Redundant, true);
}

fn simplify_blocks(cx: &mut FunctionContext<'_>, loads: Loads, skips_settled: bool) {
    cx.with_scratch(|cx, scratch: &mut Scratch| {
        for _ in 0..MAX_WALKS {
            scratch.reset(cx.body, loads);
            let mut simplifier = Simplifier::new(cx, scratch, loads);
            simplifier.walk(skips_settled);
            let mut has_branch_to_fold = simplifier.revisit();
            if simplifier.move_partly_redundant_loads() {
                has_branch_to_fold |= Simplifier::new(cx, scratch, Loads::Redundant).revisit();
            }
            if !has_branch_to_fold {
                break;
            }
        }
        cx.body.settle_blocks();
    });
}

/// The memory that one thread reuses.
#[derive(Default)]
struct Scratch {
    alias: AliasAnalysis,
    facts: facts::Facts,
    numbers: numbering::Numbers,
    loads: loads::LoadState,
    /// The blocks that the walk has entered.
    entered: EntitySet<Block>,
    pending: Vec<Inst>,
    is_pending: EntitySet<Inst>,
    maybe_dead: Vec<Inst>,
    /// The operands of the instruction that is being combined, as they were before.
    old_operands: Vec<Inst>,
    visits_left: usize,
}

impl Scratch {
    fn reset(&mut self, body: &Body, loads: Loads) {
        let size = body.live_inst_count();
        self.alias.clear();
        self.numbers.reset(size);
        self.loads.reset(size, loads);
        self.entered.clear();
        self.visits_left = VISITS_PER_INSTRUCTION * (size + 16);
    }
}

struct Simplifier<'a> {
    m: &'a Module,
    id: GlobalId,
    body: &'a mut Body,
    /// A body of one block needs none.
    dominators: Option<Rc<Dominators>>,
    combiner: Combiner<'a>,
    loads: Loads,
    scratch: &'a mut Scratch,
    /// The block that the walk is in, while it lasts.
    block: Option<Block>,
    /// The instruction that the walk visits next.
    cursor: Option<Inst>,
    may_fold_branches: bool,
    has_branch_to_fold: bool,
    has_removed_edges: bool,
}

impl<'a> Simplifier<'a> {
    fn new(cx: &'a mut FunctionContext<'_>, scratch: &'a mut Scratch, loads: Loads) -> Simplifier<'a> {
        Simplifier {
            m: cx.module,
            id: cx.id,
            dominators: (cx.body.last_block() != Block::ENTRY).then(|| cx.analysis::<Dominators>()),
            combiner: Combiner::new(cx.module, cx.id),
            body: cx.body,
            loads,
            scratch,
            block: None,
            cursor: None,
            may_fold_branches: true,
            has_branch_to_fold: false,
            has_removed_edges: false,
        }
    }

    fn walk(&mut self, skips_settled: bool) {
        let dominators = self.dominators.clone();
        let order = dominators.as_ref().map_or(&[Block::ENTRY][..], |tree| tree.preorder());
        if order.len() != self.body.block_count() && order.len() != self.body.blocks().count() {
            self.body.delete_unreachable_blocks(self.m);
        }
        self.walk_block(Block::ENTRY, skips_settled);
        if let Some(tree) = &dominators {
            for &block in &order[1..] {
                if !self.body.predecessors(block).is_empty() {
                    self.scratch.facts.enter_depth(tree.depth(block));
                    self.scratch.loads.enter_depth(tree.depth(block));
                    if !(skips_settled && tree.span(block).len() == 1 && self.body.is_block_settled(block)) {
                        self.learn_on_entry(tree, block);
                    }
                    self.walk_block(block, skips_settled);
                }
            }
        }
        self.scratch.facts.clear();
        self.scratch.loads.enter_depth(0);
        self.block = None;
        if self.has_removed_edges {
            self.erase_all_dead(order);
        }
    }

    fn walk_block(&mut self, block: Block, skips_settled: bool) {
        self.scratch.entered.insert(block);
        if skips_settled && self.body.is_block_settled(block) {
            return;
        }
        (self.block, self.cursor) = (Some(block), self.body.first_inst(block));
        while let Some(inst) = self.cursor {
            self.cursor = self.body.next_inst(inst);
            self.visit(inst);
        }
        self.refine_phis_after(block);
    }

    /// Empties the work list, and says whether a branch is left to fold.
    fn revisit(&mut self) -> bool {
        let mut next = 0;
        while let Some(&inst) = self.scratch.pending.get(next) {
            next += 1;
            self.scratch.is_pending.remove(inst);
            if self.body.is_live(inst) {
                self.visit(inst);
            }
        }
        self.scratch.pending.clear();
        self.has_branch_to_fold
    }

    fn dominates(&self, first: Inst, second: Inst) -> bool {
        match &self.dominators {
            Some(tree) => tree.is_available_at(self.body, first.into(), second),
            None => self.body.comes_before(first, second),
        }
    }
}
