//! Copying the blocks of a loop: as another loop, or as one iteration.

use planish_analysis::fold::fold_instruction;
use planish_ir::{
    Block, Body, Constant, DebugRecord, Inst, Md, MdKind, Module, NodeKind, Opcode, Operation, Type, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Copies the blocks of a loop in closed form, given header first and each after its dominators. The debug records must
/// be settled. Edges that leave the blocks lead to the same places from the copies, whose phis get operands for them.
#[derive(Default)]
pub struct BlockCloner {
    values: FxHashMap<Inst, Value>,
    /// Each block that is being copied, and its copy once something leads there.
    blocks: FxHashMap<Block, Option<Block>>,
    /// The alias scopes that the blocks declare, and those of the copy.
    scopes: FxHashMap<Md, Md>,
    /// The header, if one iteration is being copied.
    next_iteration: Option<Block>,
}

impl BlockCloner {
    /// What stands for a value in the latest copy.
    pub fn value(&self, value: Value) -> Value {
        value.as_inst().and_then(|inst| self.values.get(&inst).copied()).unwrap_or(value)
    }

    /// What stands for a block in the latest copy.
    pub fn block(&self, block: Block) -> Block {
        self.copy_of(block).unwrap_or(block)
    }

    /// The latest copy of a block, if it has one.
    pub fn copy_of(&self, block: Block) -> Option<Block> {
        self.blocks.get(&block).copied().flatten()
    }

    /// Copies a loop into the layout after `after`, and returns the copy's last block. Only its back edges lead to its
    /// header so far.
    pub fn clone_blocks(&mut self, m: &Module, body: &mut Body, blocks: &[Block], after: Block) -> Block {
        self.values.clear();
        self.next_iteration = None;
        self.copy(m, body, blocks, after)
    }

    /// Copies one iteration of a loop that has no cycle inside, and returns the copy's last block. `known` has the values
    /// of the header's phis, and of any other instructions that need no copy. What becomes constant is folded, and what
    /// is then unreachable is left out. Nothing leads to the copy yet, and its back edge leads to the loop itself.
    pub fn clone_iteration(
        &mut self,
        m: &Module,
        body: &mut Body,
        blocks: &[Block],
        after: Block,
        known: impl IntoIterator<Item = (Inst, Value)>,
    ) -> Block {
        self.values.clear();
        self.values.extend(known);
        self.next_iteration = Some(blocks[0]);
        self.copy(m, body, blocks, after)
    }

    fn copy(&mut self, m: &Module, body: &mut Body, blocks: &[Block], mut last: Block) -> Block {
        self.blocks.clear();
        self.blocks.extend(blocks.iter().map(|&block| (block, None)));
        self.scopes.clear();
        self.open(body, blocks[0]);
        for &block in blocks {
            let Some(copy) = self.copy_of(block) else { continue };
            body.move_block_after(copy, last);
            last = copy;
            if self.next_iteration.is_some() {
                self.fold_phis(body, block, copy);
            }
            let mut cursor = Some(body.first_non_phi(block));
            while let Some(inst) = cursor {
                self.copy_inst(m, body, inst, copy);
                cursor = body.next_inst(inst);
            }
        }
        last
    }

    /// Makes the copy of a block, with nothing in it but phis.
    fn open(&mut self, body: &mut Body, block: Block) -> Block {
        let copy = body.add_block();
        body.set_block_name(copy, body.block_name(block));
        self.blocks.insert(block, Some(copy));
        if self.next_iteration != Some(block) {
            for phi in body.phis(block).collect::<SmallVec<[Inst; 8]>>() {
                let new = body.append(copy, body.operation(phi), &[]);
                body.set_name(new, body.name(phi));
                body.set_location(new, body.location(phi));
                self.values.insert(phi, new.into());
            }
        }
        copy
    }

    fn fold_phis(&mut self, body: &mut Body, block: Block, copy: Block) {
        for (phi, new) in body.phis(block).zip(body.phis(copy)).collect::<SmallVec<[(Inst, Inst); 8]>>() {
            let first = body.operand(new, 0);
            if body.operands(new).iter().all(|&value| value == first) {
                self.values.insert(phi, first);
                body.erase(new);
            }
        }
    }

    fn copy_inst(&mut self, m: &Module, body: &mut Body, inst: Inst, into: Block) {
        for mut record in body.records(inst).cloned().collect::<SmallVec<[DebugRecord; 2]>>() {
            record.values_mut().for_each(|value| *value = self.value(*value));
            body.append_record(into, record);
        }
        let (is_iteration, is_terminator) = (self.next_iteration.is_some(), body.opcode(inst).is_terminator());
        if is_iteration && self.values.contains_key(&inst) {
            return;
        }
        if is_iteration {
            let operands: SmallVec<[Value; 4]> = body.operands(inst).iter().map(|&value| self.value(value)).collect();
            if let Some(index) = operands.first().and_then(|&key| body.taken_edge(m, inst, key)) {
                let jump = body.append(into, Operation::new(Opcode::Br, Type::VOID), &[]);
                body.set_location(jump, body.location(inst));
                return self.copy_edge(body, body.block_of(inst), index, into);
            }
            if let Some(folded) = (!is_terminator).then(|| fold_instruction(m, body, inst, &operands)).flatten() {
                self.values.insert(inst, folded);
                return;
            }
        }
        let copy = body.duplicate(inst, into, None, |value| self.value(value));
        self.values.insert(inst, copy.into());
        if is_iteration {
            self.renew_scopes(m, body, copy);
        }
        if is_terminator {
            let block = body.block_of(inst);
            (0..body.successors(block).len()).for_each(|index| self.copy_edge(body, block, index, into));
            if is_iteration {
                body.set_attached(m, copy, MdKind::LOOP, Md::NULL);
            }
        }
    }

    fn copy_edge(&mut self, body: &mut Body, block: Block, index: usize, from: Block) {
        let edge = body.successors(block)[index];
        let on_edge = |phi| self.value(body.operand(phi, edge.index as usize));
        let mut incoming = body.phis(edge.block).map(on_edge).collect::<SmallVec<[Value; 8]>>().into_iter();
        let target = match self.blocks.get(&edge.block) {
            Some(&copy) if self.next_iteration != Some(edge.block) => {
                copy.unwrap_or_else(|| self.open(body, edge.block))
            }
            _ => edge.block,
        };
        body.add_edge(from, target, |_, _| incoming.next().expect("one value for each phi"));
    }

    /// A scope that is declared in a loop promises nothing across iterations, so each copy gets its own.
    fn renew_scopes(&mut self, m: &Module, body: &mut Body, copy: Inst) {
        let renewed = |scopes: &FxHashMap<Md, Md>, list: Md| {
            let members = m.md_operands(list).iter().map(|scope| *scopes.get(scope).unwrap_or(scope));
            m.md_tuple(&members.collect::<SmallVec<[Md; 8]>>())
        };
        if let Some(list) = body.declared_scopes(m, copy) {
            for &scope in m.md_operands(list) {
                let domain = m.md_operands(scope).get(1).copied().unwrap_or_default();
                self.scopes.insert(scope, m.md_distinct(NodeKind::Tuple, |itself| vec![itself, domain]));
            }
            body.set_operand(copy, 1, m.constant(Type::METADATA, Constant::Metadata(renewed(&self.scopes, list))));
        }
        for kind in [MdKind::ALIAS_SCOPE, MdKind::NOALIAS].into_iter().filter(|_| !self.scopes.is_empty()) {
            if let Some(list) = body.attached(m, copy, kind) {
                body.set_attached(m, copy, kind, renewed(&self.scopes, list));
            }
        }
    }
}
