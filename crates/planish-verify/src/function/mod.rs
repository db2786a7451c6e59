//! Function bodies: one pass over the instructions, and further ones only for the rare constructs that it meets.

pub(crate) mod bundles;
mod call;
mod control;
mod convergence;
mod exceptions;
mod funclets;
mod head;
mod memory;
mod musttail;
mod operands;

use std::cell::OnceCell;

pub(crate) use call::SiteTraits;
use planish_ir::{
    Attachments, AttrKind, Block, Body, Dominators, FunctionType, Global, GlobalId, Inst, Module, Opcode, Operation,
    Position, Type,
};

use crate::checker::Checker;
use crate::debug_info::FunctionDebugInfo;
use crate::report::{Locate, Verdict};
use crate::typing::{check_flags, check_pure};

/// The check of one body.
pub(crate) struct BodyChecker<'c, 'm> {
    pub checker: &'c mut Checker<'m>,
    pub m: &'m Module,
    pub body: &'c Body,
    pub id: GlobalId,
    pub function: &'m Global,
    pub signature: &'m FunctionType,
    pub debug: FunctionDebugInfo,
    pub met: Met,
    /// Much unoptimised code has no value that crosses blocks but its allocas, and needs no tree.
    dominators: OnceCell<Dominators>,
}

/// What the pass over the instructions has come across.
#[derive(Default)]
pub(crate) struct Met {
    /// The type of every `landingpad` and `resume`.
    exception_type: Option<Type>,
    funclets: bool,
    pub convergence_tokens: bool,
    pub local_escape: bool,
}

impl Checker<'_> {
    pub fn check_body(&mut self, id: GlobalId, body: &Body) {
        self.global = Some(id);
        let (m, function) = (self.m, self.m.global(id));
        let Some(signature) = m.signature(function.value_type) else { return };
        let debug = FunctionDebugInfo::new(m, function);
        let (met, dominators) = (Met::default(), OnceCell::new());
        self.scopes.forget();
        BodyChecker { checker: self, m, body, id, function, signature, debug, met, dominators }.run();
    }
}

impl BodyChecker<'_, '_> {
    pub fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::new(self.body))
    }

    fn run(&mut self) {
        let body = self.body;
        // Every other rule takes the shape of the graph for granted.
        if !self.checker.note(self.check_graph()) {
            return;
        }
        let verdict = self.check_arguments();
        self.checker.note(verdict);
        let (errors_before, mut types) =
            (self.checker.report.errors.len(), std::mem::take(&mut self.checker.operand_types));
        let has_debug_info = !body.locations().is_empty() || body.has_records() || self.debug.subprogram.is_some();
        for block in body.blocks() {
            for inst in body.insts(block) {
                let verdict = self.check_inst(block, inst, &mut types);
                self.checker.note(verdict.at_inst(inst));
                if has_debug_info {
                    self.check_debug_info_of(inst);
                }
            }
        }
        self.checker.operand_types = types;
        let insts_are_sound = self.checker.report.errors.len() == errors_before;
        if self.met.funclets && insts_are_sound {
            self.checker.note(funclets::check(self.m, body));
        }
        if self.met.convergence_tokens && insts_are_sound {
            self.checker.note(self.check_convergence());
        }
    }

    fn check_arguments(&mut self) -> Verdict {
        let (body, attrs) = (self.body, self.m.attr_data(self.function.attributes()));
        let types = body.arguments().map(|argument| body.ty(argument));
        ensure!(types.eq(self.signature.params.iter().copied()), "the body's arguments do not match the signature");
        for (index, argument) in body.arguments().enumerate() {
            let is_used_by_naked = attrs.has(AttrKind::Naked) && body.has_uses(argument);
            ensure!(!is_used_by_naked, "a `naked` function cannot use its arguments");
            if attrs.kinds(Position::Param(index)).has(AttrKind::SwiftError) {
                self.check_swift_error_uses(argument)?;
            }
        }
        body.personality.map_or(Ok(()), |personality| self.checker.check_constant(personality))
    }

    #[inline]
    fn check_inst(&mut self, block: Block, inst: Inst, types: &mut Vec<Type>) -> Verdict {
        let (m, body) = (self.m, self.body);
        let (operation, operands) = (body.operation(inst), body.operands(inst));
        self.check_operands(block, inst, types)?;
        let types = types.as_slice();
        match operation.opcode {
            Opcode::Call => self.check_call(inst, types)?,
            Opcode::Phi => self.check_phi(block, inst, types)?,
            opcode if opcode.is_pure() => check_pure(m, operation, operands, types)?,
            opcode if opcode.is_terminator() => self.check_terminator(block, inst, types)?,
            opcode if opcode.is_pad() => self.check_pad(block, inst)?,
            _ => self.check_memory_access(inst, operation, types)?,
        }
        check_flags(m, operation)?;
        self.check_result(inst, operation)?;
        if body.attachments(inst) != Attachments::EMPTY {
            self.check_attachments(block, inst, types)?;
        }
        Ok(())
    }

    #[inline]
    fn check_result(&self, inst: Inst, Operation { ty, .. }: Operation) -> Verdict {
        if ty == Type::VOID {
            ensure!(!self.body.has_uses(inst), "an instruction with no result cannot be used");
            ensure!(self.body.name(inst).is_empty(), "an instruction with no result cannot have a name");
        } else {
            ensure!(ty.is_first_class() && ty != Type::METADATA, "an instruction cannot give a value of this type");
        }
        Ok(())
    }
}
