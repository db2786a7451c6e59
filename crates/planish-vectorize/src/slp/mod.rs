//! The vectoriser of straight-line code.
//!
//! From each [seed](seeds), such as neighbouring stores, a [tree] of like operations is grown. Each vector goes
//! where the last of its scalars is, so nothing is rescheduled: a scalar that is needed sooner just stays, and the tree
//! is [priced](price) accordingly.

mod horizontal;
mod likeness;
mod memory;
mod price;
mod seeds;
mod tree;
mod write;

use planish_analysis::{ColdBlocks, FunctionView, LoopForest};
use planish_ir::{AttrKind, Block, Body, Dominators, Inst, Opcode, Type, Value};
use planish_pass::{FunctionContext, RemarkKind};

use self::memory::Memory;
use self::price::Pricer;
use self::tree::Grower;
use crate::cost::Target;
use crate::graph::{Graph, NodeId};

/// The work that may be spent on a function: this much, and some more for each instruction.
const BASE_BUDGET: usize = 20_000;
const BUDGET_PER_INSTRUCTION: usize = 100;

#[derive(Default)]
struct Scratch {
    memory: Memory,
    stores: Vec<Inst>,
    roots: Vec<Inst>,
}

struct Vectoriser<'a, 'm> {
    cx: &'a mut FunctionContext<'m>,
    target: Target,
    memory: &'a mut Memory,
    budget: usize,
    /// Found when the first tree is priced.
    cold: Option<ColdBlocks>,
}

/// Makes vector operations of like scalar ones, where that pays.
pub fn vectorise_straight_code(cx: &mut FunctionContext<'_>) {
    if cx.has_attribute(AttrKind::MinSize) {
        return;
    }
    let Some(target) = Target::of(cx) else { return };
    cx.with_scratch(|cx, Scratch { memory, stores, roots }| {
        memory.aliases.clear();
        memory.work = 0;
        let budget = BASE_BUDGET + BUDGET_PER_INSTRUCTION * cx.body.live_inst_count();
        let mut vectoriser = Vectoriser { cx, target, memory, budget, cold: None };
        // Later blocks go first, since their trees may reach back into earlier ones.
        let mut cursor = Some(vectoriser.cx.body.last_block());
        while let Some(block) = cursor {
            vectoriser.block(block, stores, roots);
            cursor = vectoriser.cx.body.prev_block(block);
        }
    });
}

impl<'m> Vectoriser<'_, 'm> {
    fn view(&self) -> FunctionView<'_> {
        FunctionView::new(self.cx.module, self.cx.id, self.cx.body)
    }

    fn block(&mut self, block: Block, stores: &mut Vec<Inst>, roots: &mut Vec<Inst>) {
        let body = &*self.cx.body;
        stores.clear();
        roots.clear();
        for inst in body.insts(block) {
            match body.opcode(inst) {
                Opcode::Store => stores.push(inst),
                Opcode::InsertElement => roots.push(inst),
                _ if horizontal::may_end_chain(body, inst) || seeds::may_join_pair(body, inst) => roots.push(inst),
                _ => {}
            }
        }
        if stores.len() > 1 {
            self.stores(stores);
        }
        for &root in roots.iter().rev() {
            match self.cx.body.is_live(root).then(|| self.cx.body.opcode(root)) {
                Some(Opcode::InsertElement) => _ = self.built_vector(root),
                Some(_) => self.reduction(root),
                None => {}
            }
        }
        self.phis(block);
        roots.iter().rev().for_each(|&root| _ = self.pair(root));
    }

    /// The lanes of one register.
    fn register_lanes(&self, ty: Type) -> usize {
        (self.target.register_bits / self.target.bits(ty)) as usize
    }

    /// Grows a tree with `grow`, which gives its root if it has one. If that pays, it is written, and `finish` is given
    /// the root's value.
    fn attempt(
        &mut self,
        (lanes, place): (usize, Inst),
        grow: impl FnOnce(&mut Grower<'_, 'm>) -> Option<Option<NodeId>>,
        finish: impl FnOnce(&mut Body, Value),
    ) -> Option<()> {
        // Instructions that cannot be reached may use themselves.
        let dominators = self.cx.analysis::<Dominators>();
        let is_reachable = dominators.is_reachable(self.cx.body.block_of(place));
        (is_reachable && self.memory.work < self.budget).then_some(())?;
        self.memory.stores.clear();
        let f = FunctionView::new(self.cx.module, self.cx.id, self.cx.body);
        let mut grower = Grower::new(Graph::new(self.cx.module, place), lanes as u32, f, &self.target, self.memory);
        let (root, tree) = (grow(&mut grower), grower.tree);
        self.memory.work += lanes * (1 + 4 * tree.graph.nodes.len());
        let root = root?;
        let (forest, cold) = (
            self.cx.analysis::<LoopForest>(),
            self.cold.get_or_insert_with(|| ColdBlocks::new(f.module, f.body, &dominators)),
        );
        let priced = Pricer { f, forest: &forest, cold, target: &self.target }.price(tree, root)?;
        let count = priced.tree.packed.len();
        self.cx
            .remark(RemarkKind::Passed, Some(place), || format!("vectorised {count} instructions with {lanes} lanes"));
        self.cx.count("trees vectorised", 1);
        write::write(self.cx.body, &priced, finish);
        // A pointer that is put into a vector has escaped.
        if priced.order.iter().any(|&id| priced.tree.graph[id].ty.is_pointer()) {
            self.memory.aliases.clear();
        }
        Some(())
    }
}
