//! The control-flow graph, terminators and phis.

use planish_ir::{Block, Edge, Inst, Opcode, Type, Value};
use rustc_hash::FxHashSet;

use super::BodyChecker;
use crate::constants::is_int_literal;
use crate::report::{Locate, Verdict};
use crate::types::is_token_like;

/// Up to this many cases, comparing each with the earlier ones beats hashing.
const FEW_CASES: usize = 16;

impl BodyChecker<'_, '_> {
    pub(super) fn check_graph(&self) -> Verdict {
        let body = self.body;
        for block in body.blocks() {
            let last = require!(body.last_inst(block), "a block is empty");
            self.check_block_end(block, last).at_inst(last)?;
        }
        let entered_from = body.predecessors(Block::ENTRY).first();
        entered_from.map_or(Ok(()), |edge| {
            refusal!("the entry block cannot be the target of a branch").at_inst(body.terminator(edge.block))
        })
    }

    fn check_block_end(&self, block: Block, last: Inst) -> Verdict {
        let (body, successors) = (self.body, self.body.successors(block));
        let (count, operand_count) = (successors.len(), body.operands(last).len());
        let has_right_count = match body.opcode(last) {
            Opcode::Br => count == operand_count + 1,
            Opcode::Ret | Opcode::Resume | Opcode::Unreachable => count == 0,
            Opcode::Switch => count == operand_count && count > 0,
            Opcode::IndirectBr => true,
            Opcode::Invoke => count == 2,
            Opcode::CallBr => count > 0,
            Opcode::CatchSwitch => count > usize::from(body.operation(last).has_unwind_target()),
            Opcode::CatchRet => count == 1,
            Opcode::CleanupRet => count <= 1,
            _ => refuse!("a block must end in a terminator"),
        };
        ensure!(has_right_count, "this `{}` cannot have {count} successors", body.opcode(last).name());
        let is_live = |edge: &Edge| body.is_block_live(edge.block);
        ensure!(successors.iter().all(is_live), "a branch leads to a deleted block");
        ensure!(body.predecessors(block).iter().all(is_live), "a deleted block still branches to this one");
        Ok(())
    }

    pub(super) fn check_terminator(&mut self, block: Block, inst: Inst, types: &[Type]) -> Verdict {
        let (body, opcode) = (self.body, self.body.opcode(inst));
        ensure!(body.next_inst(inst).is_none(), "a terminator must be the last instruction of its block");
        let gives_result = opcode.is_call() || opcode == Opcode::CatchSwitch;
        ensure!(gives_result || body.ty(inst) == Type::VOID, "`{}` has no result", opcode.name());
        match (opcode, types) {
            (Opcode::Br | Opcode::Unreachable, []) => {}
            (Opcode::Br, &[condition]) => ensure!(condition == Type::I1, "the condition of `br` must be i1"),
            (Opcode::Ret, [] | [_]) => ensure!(
                types.first().copied().unwrap_or(Type::VOID) == self.signature.result,
                "`ret` must give the type that the function returns"
            ),
            (Opcode::Switch, &[ty, ref case_types @ ..]) => {
                ensure!(ty.is_int(), "the condition of `switch` must be an integer");
                ensure!(
                    case_types.iter().all(|&case| case == ty),
                    "the cases of `switch` must have the condition's type"
                );
                self.check_cases(&body.operands(inst)[1..])?;
            }
            (Opcode::IndirectBr, &[address]) => ensure!(address.is_pointer(), "`indirectbr` needs a pointer"),
            (Opcode::Invoke, _) => {
                self.check_call(inst, types)?;
                ensure!(body.is_pad(body.successor(block, 1)), "`invoke` must unwind to an exception pad");
            }
            (Opcode::CallBr, _) => self.check_call(inst, types)?,
            (Opcode::Resume, &[exception]) => self.check_exception_type(exception)?,
            (Opcode::CatchSwitch, [_]) => self.check_pad(block, inst)?,
            (Opcode::CatchRet | Opcode::CleanupRet, [_]) => self.check_funclet_return(block, inst)?,
            _ => refuse!("`{}` cannot have {} operands", opcode.name(), types.len()),
        }
        Ok(())
    }

    fn check_cases(&self, cases: &[Value]) -> Verdict {
        ensure!(
            cases.iter().all(|&case| is_int_literal(self.m, case)),
            "the cases of `switch` must be integer constants"
        );
        let are_distinct = match cases.len() <= FEW_CASES {
            true => cases.iter().enumerate().all(|(index, case)| !cases[..index].contains(case)),
            false => FxHashSet::from_iter(cases).len() == cases.len(),
        };
        ensure!(are_distinct, "`switch` has two cases with one value");
        Ok(())
    }

    pub(super) fn check_phi(&self, block: Block, phi: Inst, types: &[Type]) -> Verdict {
        let (body, ty) = (self.body, self.body.ty(phi));
        let follows_phis = body.prev_inst(phi).is_none_or(|prev| body.opcode(prev) == Opcode::Phi);
        ensure!(follows_phis, "a phi must come before the other instructions of its block");
        ensure!(ty != Type::VOID && !is_token_like(self.m, ty), "a phi cannot have this type");
        ensure!(types.iter().all(|&entry| entry == ty), "the entries of a phi must have its type");
        let (values, edges) = (body.operands(phi), body.predecessors(block));
        ensure!(values.len() == edges.len(), "a phi must have one entry for each edge into its block");
        ensure!(!body.has_records() || body.records(phi).next().is_none(), "a debug record cannot stand before a phi");
        ensure!(agrees_on_parallel_edges(values, edges), "a phi has two different values for one predecessor");
        Ok(())
    }
}

fn agrees_on_parallel_edges(values: &[Value], edges: &[Edge]) -> bool {
    let entries = || edges.iter().map(|edge| edge.block).zip(values);
    if edges.len() <= FEW_CASES {
        let agrees = |at, block, value| entries().take(at).all(|other| other.0 != block || other.1 == value);
        return entries().enumerate().all(|(at, (block, value))| agrees(at, block, value));
    }
    let mut seen = rustc_hash::FxHashMap::with_capacity_and_hasher(edges.len(), Default::default());
    entries().all(|(block, value)| *seen.entry(block).or_insert(value) == value)
}
