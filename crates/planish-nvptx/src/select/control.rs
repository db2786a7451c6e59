//! Branches, and the copies that stand for phis.
//!
//! Each phi has registers of its own, which every predecessor writes before it branches. In a loop's header, where the
//! old value may still be needed then, the phi copies them once more. So no copy can clobber a live value and no edge
//! needs splitting. `ptxas` rebuilds SSA form, in which the copies vanish.

use planish_codegen::{Guard, MachineBlock, Operand, Role};
use planish_ir::{Block, Inst, MdKind, Opcode, Predicate};
use planish_pass::PassResult;

use super::{Fill, Selector, Word, Words, holes};
use crate::abi::Local;
use crate::{layout, unsupported};

/// A `switch` is halved until it has at most this many cases, which are then tried in turn.
const LINEAR_CASES: usize = 3;

/// A table of targets serves at least this many cases, and has at most `SPARSENESS` entries for each.
const TABLE_CASES: usize = 5;
const SPARSENESS: u64 = 4;

struct Case {
    value: Words,
    target: MachineBlock,
}

impl Selector<'_> {
    pub(super) fn terminator(&mut self, inst: Inst) -> PassResult {
        let (body, block) = (self.body, self.block);
        match (body.opcode(inst), body.operands(inst)) {
            (Opcode::Ret, result) => return self.return_value(result.first().copied()),
            // Without this, `ptxas` would take control to fall into the next block.
            (Opcode::Unreachable, _) => drop(self.emit(Role::Effect, "exit", &[])),
            (Opcode::Br, condition) => {
                self.feed_phis()?;
                if let &[condition] = condition {
                    let condition = self.word(condition)?;
                    self.jump_if(condition, self.entrance(body.successor(block, 0)));
                }
                self.jump(self.entrance(body.successor(block, condition.len())));
            }
            (Opcode::Switch, operands) => {
                self.feed_phis()?;
                let mut cases = Vec::new();
                for (&value, edge) in operands.iter().zip(body.successors(block)).skip(1) {
                    cases.push(Case { value: self.words(value)?, target: self.entrance(edge.block) });
                }
                cases.sort_by_cached_key(|case| Vec::from_iter(case.value.iter().rev().map(|word| word.as_constant())));
                let value = self.words(operands[0])?;
                self.search(&value, &cases, self.entrance(body.successor(block, 0)));
            }
            (opcode, _) => return Err(unsupported(format_args!("the instruction '{}'", opcode.name()))),
        }
        Ok(())
    }

    fn entrance(&self, block: Block) -> MachineBlock {
        self.blocks[block][0]
    }

    fn jump(&mut self, target: MachineBlock) {
        self.emit(Role::Jump, "bra.uni", &[Operand::Block(target)]);
    }

    fn jump_if(&mut self, condition: Word, target: MachineBlock) {
        let guard = self.in_register(condition).as_register().map(|register| Guard { register, expected: true });
        self.emit(Role::Jump, "bra", &[Operand::Block(target)]).guard = guard;
    }

    /// A binary search of sorted cases, down to those that are few or dense.
    fn search(&mut self, value: &[Word], cases: &[Case], default: MachineBlock) {
        if let (&[value], TABLE_CASES..) = (value, cases.len()) {
            let key = |case: &Case| case.value[0].as_constant().unwrap_or(0);
            let (first, span) = (key(&cases[0]), key(&cases[cases.len() - 1]) - key(&cases[0]));
            if span < SPARSENESS * cases.len() as u64 {
                let mut targets = vec![default; span as usize + 1];
                cases.iter().for_each(|case| targets[(key(case) - first) as usize] = case.target);
                return self.jump_by_table(value, first, &targets, default);
            }
        }
        if cases.len() <= LINEAR_CASES {
            for case in cases {
                let matches = self.compare(Predicate::Eq, value, &case.value);
                self.jump_if(matches, case.target);
                self.continue_in_new_block(None);
            }
            return self.jump(default);
        }
        let ((lower, upper), upper_block) = (cases.split_at(cases.len() / 2), self.function.blocks.push(Vec::new()));
        let is_upper = self.compare(Predicate::Uge, value, &upper[0].value);
        self.jump_if(is_upper, upper_block);
        self.continue_in_new_block(None);
        self.search(value, lower, default);
        self.continue_in_new_block(Some(upper_block));
        self.search(value, upper, default);
    }

    /// Goes to the target whose position is `value - first`.
    fn jump_by_table(&mut self, value: Word, first: u64, targets: &[MachineBlock], default: MachineBlock) {
        let value = self.resize(value, value.size().max(32), Fill::Zero);
        let index = self.arithmetic(Opcode::Sub, value, Word::constant(value.width, first));
        let is_outside = self.compare(Predicate::Uge, &[index], &[Word::constant(index.width, targets.len() as u64)]);
        self.jump_if(is_outside, default);
        self.continue_in_new_block(None);
        let index = self.resize(index, 32, Fill::Zero);
        let (index, table) = (self.in_register(index), Local::Table.operand(self.next_label));
        self.next_label += 1;
        let text = format!("$0: .branchtargets {};\n\tbrx.idx $1, $0", holes(2..2 + targets.len()));
        self.emit(Role::Effect, text, &[table, index.into()])
            .operands
            .extend(targets.iter().map(|&it| Operand::Block(it)));
    }

    fn continue_in_new_block(&mut self, block: Option<MachineBlock>) {
        self.current = block.unwrap_or_else(|| self.function.blocks.push(Vec::new()));
        self.blocks[self.block].push(self.current);
    }

    fn inputs_of(&mut self, phi: Inst) -> PassResult<Words> {
        if !self.phi_inputs.contains_key(&phi) {
            let inputs =
                layout::packed_widths(self.m, self.body.ty(phi))?.into_iter().map(|it| self.fresh(it)).collect();
            self.phi_inputs.insert(phi, inputs);
        }
        Ok(self.phi_inputs[&phi].clone())
    }

    fn feed_phis(&mut self) -> PassResult {
        let mut edges = smallvec::SmallVec::<[_; 2]>::from_slice(self.body.successors(self.block));
        edges.sort_by_key(|edge| edge.block);
        edges.dedup_by_key(|edge| edge.block);
        for (phi, index) in edges.iter().flat_map(|edge| self.body.phis(edge.block).map(|phi| (phi, edge.index))) {
            let value = self.body.operand(phi, index as usize);
            if !value.is_undef_or_poison() {
                let (inputs, words) = (self.inputs_of(phi)?, self.packed(value)?);
                inputs.into_iter().zip(words).for_each(|(input, word)| self.copy(input, word));
            }
        }
        Ok(())
    }

    pub(super) fn phi(&mut self, phi: Inst) -> PassResult<Words> {
        let mut words = self.inputs_of(phi)?;
        if self.is_in_header {
            for word in &mut words {
                let input = std::mem::replace(word, self.fresh(word.width));
                self.copy(*word, input);
            }
        }
        self.unpacked(&words, self.body.ty(phi))
    }

    /// Notes whether the block is a loop's header, and tells `ptxas` not to unroll one that the IR says not to.
    pub(super) fn mark_loop_header(&mut self) {
        let (m, body) = (self.m, self.body);
        let forbids = |&hint: &_| match *m.md_operands(hint) {
            [name] => m.as_md_bytes(name) == Some(b"llvm.loop.unroll.disable"),
            [name, count] => m.as_md_bytes(name) == Some(b"llvm.loop.unroll.count") && m.as_md_u64(count) == Some(1),
            _ => false,
        };
        let latches =
            body.predecessors(self.block).iter().filter(|edge| self.dominators.dominates(self.block, edge.block));
        self.is_in_header = latches.clone().next().is_some();
        let mut hints = latches.filter_map(|edge| body.attached(m, body.terminator(edge.block), MdKind::LOOP));
        if hints.any(|id| m.md_operands(id).iter().any(forbids)) {
            self.emit(Role::Effect, ".pragma \"nounroll\"", &[]);
        }
    }
}
