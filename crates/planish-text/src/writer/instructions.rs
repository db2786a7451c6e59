//! Instructions, calls aside.

use planish_ir::{
    Access, AtomicOrdering, Block, Body, Edge, Inst, Opcode, Operation, SyncScope, Type, TypeKind, Value,
};

use super::printer::Printer;
use crate::spelling::{FLAGS, keywords_in};

/// What starts the continuation lines of an `invoke` or a `landingpad`.
pub(super) const CONTINUATION: &str = "\n          ";

impl Printer<'_> {
    /// An instruction of the open body, without its attachments.
    pub fn instruction(&mut self, body: &Body, inst: Inst) {
        let (operation, operands) = (body.operation(inst), body.operands(inst));
        if operation.opcode == Opcode::Argument {
            return self.typed(Some(body), inst.into());
        }
        if operation.ty != Type::VOID {
            self.value(inst.into());
            self.text(" = ");
        }
        match operation.opcode {
            Opcode::Load => self.load(body, operation, operands),
            Opcode::Store | Opcode::CmpXchg | Opcode::AtomicRmw | Opcode::Fence => {
                self.update(body, operation, operands)
            }
            Opcode::Alloca => self.alloca(body, operation, operands),
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call(body, inst),
            Opcode::Unreachable => self.text("unreachable"),
            opcode => {
                self.opcode_and_flags(operation);
                match opcode {
                    _ if opcode.is_pure() => self.pure_operands(Some(body), operation, operands),
                    _ if opcode.is_terminator() => self.terminator(body, inst),
                    Opcode::Phi => self.phi(body, inst),
                    Opcode::LandingPad => self.landing_pad(operation, operands),
                    Opcode::VaArg => {
                        self.operands(body, operands);
                        self.comma().ty(operation.ty);
                    }
                    _ => self.funclet_pad(body, operands),
                }
            }
        }
    }

    /// The opcode, the flags and any predicate, each followed by a space.
    #[inline]
    pub fn opcode_and_flags(&mut self, operation: Operation) {
        self.keyword(operation.opcode.name());
        if !operation.flags.is_empty() {
            for flag in keywords_in(FLAGS, operation.flags) {
                self.text(flag);
                self.byte(b' ');
            }
        }
        if matches!(operation.opcode, Opcode::ICmp | Opcode::FCmp) {
            self.keyword(operation.predicate().name());
        }
    }

    #[inline]
    pub fn operands(&mut self, body: &Body, operands: &[Value]) {
        self.list(operands, |printer, &operand| printer.typed(Some(body), operand));
    }

    /// The operands of a pure instruction, or without `body` those of a constant expression.
    pub fn pure_operands(&mut self, body: Option<&Body>, operation: Operation, operands: &[Value]) {
        let opcode = operation.opcode;
        if opcode == Opcode::GetElementPtr {
            self.ty(operation.source_type());
            self.comma();
        }
        let typed_count = match opcode {
            Opcode::ExtractValue => 1,
            Opcode::InsertValue => 2,
            _ if body.is_some() && (opcode.is_binary() || matches!(opcode, Opcode::ICmp | Opcode::FCmp)) => 1,
            _ => operands.len(),
        };
        let (typed, untyped) = operands.split_at(typed_count.min(operands.len()));
        self.list(typed, |printer, &operand| printer.typed(body, operand));
        for &operand in untyped {
            let is_index = matches!(opcode, Opcode::ExtractValue | Opcode::InsertValue) && operand.is_constant();
            if is_index { self.comma().integer(operand, false) } else { self.comma().value(operand) }
        }
        if opcode.is_cast() {
            self.text(" to ");
            self.ty(operation.ty);
        }
    }

    fn load(&mut self, body: &Body, operation: Operation, operands: &[Value]) {
        let access = operation.access();
        self.text("load ");
        self.text_if(access.ordering != AtomicOrdering::NotAtomic, "atomic ");
        self.text_if(access.volatile, "volatile ");
        self.ty(operation.ty);
        self.comma().operands(body, operands);
        self.ordering(access);
        self.alignment(access.align.bytes());
    }

    /// A `store`, `cmpxchg`, `atomicrmw` or `fence`.
    fn update(&mut self, body: &Body, operation: Operation, operands: &[Value]) {
        let access = operation.access();
        match operation.opcode {
            Opcode::Store if access.ordering == AtomicOrdering::NotAtomic => self.text("store "),
            Opcode::Store => self.text("store atomic "),
            Opcode::Fence => {
                self.text("fence");
                return self.ordering(access);
            }
            opcode => self.keyword(opcode.name()),
        }
        self.text_if(access.weak, "weak ");
        self.text_if(access.volatile, "volatile ");
        if operation.opcode == Opcode::AtomicRmw {
            self.keyword(operation.rmw_op().name());
        }
        self.operands(body, operands);
        self.ordering(access);
        if operation.opcode == Opcode::CmpXchg {
            self.space().text(access.failure_ordering.name());
        }
        self.alignment(access.align.bytes());
    }

    #[inline]
    fn ordering(&mut self, access: Access) {
        if access.ordering == AtomicOrdering::NotAtomic {
            return;
        }
        if access.scope != SyncScope::default() {
            self.labelled_string(" syncscope(", self.m.sync_scope_name(access.scope));
            self.byte(b')');
        }
        self.space().text(access.ordering.name());
    }

    #[inline]
    fn alignment(&mut self, bytes: u64) {
        self.text(", align ");
        self.unsigned(bytes);
    }

    fn alloca(&mut self, body: &Body, operation: Operation, operands: &[Value]) {
        let allocation = operation.allocation();
        self.text("alloca ");
        self.text_if(allocation.in_alloca, "inalloca ");
        self.text_if(allocation.swift_error, "swifterror ");
        self.ty(allocation.ty);
        if !matches!(operands, [count] if count.as_small_int() == Some((32, 1))) {
            self.comma().operands(body, operands);
        }
        self.alignment(allocation.align.bytes());
        if let Some(address_space @ 1..) = operation.ty.address_space() {
            self.comma().address_space(address_space);
        }
    }

    fn phi(&mut self, body: &Body, phi: Inst) {
        self.ty(body.ty(phi));
        self.space().list(body.incoming_as_written(phi), |printer, (value, block)| {
            printer.text("[ ");
            printer.value(value);
            printer.comma().block_name(block);
            printer.text(" ]");
        });
    }

    #[inline]
    fn target(&mut self, block: Block) {
        self.text("label ");
        self.block_name(block);
    }

    /// `label %a, label %b, ...`
    #[inline]
    pub fn targets(&mut self, edges: &[Edge]) {
        self.list(edges, |printer, edge| printer.target(edge.block));
    }

    pub fn target_list(&mut self, edges: &[Edge]) {
        self.byte(b'[');
        self.targets(edges);
        self.byte(b']');
    }

    /// What follows the opcode of a terminator.
    fn terminator(&mut self, body: &Body, inst: Inst) {
        let (operation, operands) = (body.operation(inst), body.operands(inst));
        let edges = if body.is_live(inst) { body.successors(body.block_of(inst)) } else { &[] };
        match operation.opcode {
            Opcode::Ret if operands.is_empty() => self.text("void"),
            Opcode::Br => {
                self.operands(body, operands);
                self.text_if(!operands.is_empty(), ", ");
                self.targets(edges);
            }
            Opcode::Switch => self.switch(body, operands, edges),
            Opcode::IndirectBr => {
                self.operands(body, operands);
                self.comma().target_list(edges);
            }
            Opcode::CatchSwitch => {
                let (unwind, handlers) = edges.split_at(usize::from(operation.has_unwind_target()).min(edges.len()));
                self.pad("within ", operands);
                self.target_list(handlers);
                self.space().unwind_target(unwind);
            }
            Opcode::CatchRet => {
                self.pad("from ", operands);
                self.text("to ");
                self.targets(edges);
            }
            Opcode::CleanupRet => {
                self.pad("from ", operands);
                self.unwind_target(edges);
            }
            _ => self.operands(body, operands),
        }
    }

    fn switch(&mut self, body: &Body, operands: &[Value], edges: &[Edge]) {
        for (index, (&operand, edge)) in operands.iter().zip(edges).enumerate() {
            self.text_if(index > 0, "\n    ");
            self.typed(Some(body), operand);
            self.comma().target(edge.block);
            self.text_if(index == 0, " [");
        }
        self.text("\n  ]");
    }

    /// A preposition, the pad that is the first operand, and a space.
    fn pad(&mut self, preposition: &str, operands: &[Value]) {
        self.text(preposition);
        operands.iter().take(1).for_each(|&pad| self.value(pad));
        self.byte(b' ');
    }

    fn unwind_target(&mut self, edges: &[Edge]) {
        self.text(if edges.is_empty() { "unwind to caller" } else { "unwind " });
        self.targets(edges);
    }

    fn funclet_pad(&mut self, body: &Body, operands: &[Value]) {
        self.pad("within ", operands);
        self.byte(b'[');
        self.operands(body, operands.get(1..).unwrap_or_default());
        self.byte(b']');
    }

    fn landing_pad(&mut self, operation: Operation, clauses: &[Value]) {
        self.ty(operation.ty);
        if operation.is_cleanup() {
            self.text(CONTINUATION);
            self.text("cleanup");
        }
        for &clause in clauses.iter().filter(|clause| clause.is_constant()) {
            self.text(CONTINUATION);
            self.keyword(if self.m.constant_type(clause).kind() == TypeKind::Array { "filter" } else { "catch" });
            self.typed_constant(clause);
        }
    }
}
