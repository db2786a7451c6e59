//! Exception pads, each on its own. How funclets nest is checked afterwards.

use planish_ir::{Block, Edge, Inst, Opcode, Type, TypeKind, Value};

use super::BodyChecker;
use crate::report::Verdict;

impl BodyChecker<'_, '_> {
    pub(super) fn check_pad(&mut self, block: Block, pad: Inst) -> Verdict {
        let (body, name) = (self.body, self.body.opcode(pad).name());
        ensure!(body.personality.is_some(), "`{name}` needs its function to have a personality");
        ensure!(block != Block::ENTRY, "`{name}` cannot be in the entry block");
        ensure!(body.first_non_phi(block) == pad, "`{name}` must be the first instruction after the phis of its block");
        if body.opcode(pad) == Opcode::LandingPad {
            return self.check_landing_pad(block, pad);
        }
        self.met.funclets = true;
        ensure!(body.ty(pad) == Type::TOKEN, "`{name}` must give a token");
        let parent = *require!(body.operands(pad).first(), "`{name}` needs a parent");
        if body.opcode(pad) == Opcode::CatchPad {
            let switch =
                require!(body.defined_by(parent, Opcode::CatchSwitch), "`catchpad` must be within a `catchswitch`");
            let first_handler = u32::from(body.operation(switch).has_unwind_target());
            let is_handler_edge = |edge: &Edge| edge.block == body.block_of(switch) && edge.index >= first_handler;
            let is_only_handler = body.predecessors(block).iter().all(is_handler_edge);
            ensure!(is_only_handler, "a `catchpad` can be reached only as a handler of its `catchswitch`");
            return Ok(());
        }
        ensure!(self.is_funclet_or_none(parent), "`{name}` must be within `none`, a `catchpad` or a `cleanuppad`");
        let is_unwound_to = body.predecessors(block).iter().all(|edge| self.is_unwind_edge(edge));
        ensure!(is_unwound_to, "`{name}` can be reached only by unwinding");
        if body.opcode(pad) == Opcode::CatchSwitch {
            let (unwind, handlers) = body.successors(block).split_at(body.operation(pad).has_unwind_target().into());
            let is_handler = |edge: &Edge| self.opening_opcode(edge.block) == Opcode::CatchPad;
            ensure!(handlers.iter().all(is_handler), "the handlers of a `catchswitch` must start with `catchpad`");
            self.check_funclet_unwind_target(unwind)?;
        }
        Ok(())
    }

    fn check_landing_pad(&mut self, block: Block, pad: Inst) -> Verdict {
        let (body, clauses) = (self.body, self.body.operands(pad));
        ensure!(!clauses.is_empty() || body.operation(pad).is_cleanup(), "`landingpad` needs a clause or `cleanup`");
        let is_invoke_unwind =
            |edge: &Edge| edge.index == 1 && body.opcode(body.terminator(edge.block)) == Opcode::Invoke;
        let is_unwound_to = body.predecessors(block).iter().all(is_invoke_unwind);
        ensure!(is_unwound_to, "a `landingpad` can be reached only by the unwind edge of an `invoke`");
        for &clause in clauses {
            let ty = body.type_of(self.m, clause);
            let is_clause = clause.is_constant() && (ty.is_pointer() || ty.kind() == TypeKind::Array);
            ensure!(is_clause, "a clause of `landingpad` must be a constant pointer or array");
        }
        self.check_exception_type(body.ty(pad))
    }

    pub(super) fn check_exception_type(&mut self, ty: Type) -> Verdict {
        ensure!(self.body.personality.is_some(), "`resume` needs its function to have a personality");
        let is_alike = *self.met.exception_type.get_or_insert(ty) == ty;
        ensure!(is_alike, "every `landingpad` and `resume` of a function must have one type");
        Ok(())
    }

    pub(super) fn check_funclet_return(&mut self, block: Block, inst: Inst) -> Verdict {
        let (body, opcode) = (self.body, self.body.opcode(inst));
        let wanted = if opcode == Opcode::CatchRet { Opcode::CatchPad } else { Opcode::CleanupPad };
        let pad = body.defined_by(body.operand(inst, 0), wanted);
        ensure!(pad.is_some(), "`{}` must return from a `{}`", opcode.name(), wanted.name());
        if opcode == Opcode::CleanupRet { self.check_funclet_unwind_target(body.successors(block)) } else { Ok(()) }
    }

    fn check_funclet_unwind_target(&self, unwind: &[Edge]) -> Verdict {
        let is_target =
            |edge: &Edge| matches!(self.opening_opcode(edge.block), Opcode::CleanupPad | Opcode::CatchSwitch);
        ensure!(unwind.iter().all(is_target), "a funclet can unwind only to a `cleanuppad` or `catchswitch`");
        Ok(())
    }

    fn opening_opcode(&self, block: Block) -> Opcode {
        self.body.opcode(self.body.first_non_phi(block))
    }

    fn is_funclet_or_none(&self, value: Value) -> bool {
        match value.as_inst() {
            Some(pad) => matches!(self.body.opcode(pad), Opcode::CatchPad | Opcode::CleanupPad),
            None => value.is_zero() && self.m.constant_type(value) == Type::TOKEN,
        }
    }

    /// `edge` is seen from its target.
    fn is_unwind_edge(&self, edge: &Edge) -> bool {
        let operation = self.body.operation(self.body.terminator(edge.block));
        match operation.opcode {
            Opcode::Invoke => edge.index == 1,
            Opcode::CleanupRet => true,
            _ => edge.index == 0 && operation.has_unwind_target(),
        }
    }
}
