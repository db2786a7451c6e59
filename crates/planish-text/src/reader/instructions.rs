//! Instructions, calls aside.

use planish_ir::{
    Access, Align, Allocation, AtomicOrdering, Block, Flags, Inst, Opcode, Operation, RmwOp, SyncScope, TailKind, Type,
    TypeKind,
};
use smallvec::SmallVec;

use super::parser::Parser;
use crate::error::{Parsed, fail, require};

impl Parser<'_, '_> {
    /// Reads an instruction from its opcode on, and appends it to `block`.
    pub fn instruction(&mut self, block: Block) -> Parsed<Inst> {
        let (opcode, tail) = match self.lexer.keyword(Opcode::from_name) {
            Some(opcode) => (opcode, TailKind::None),
            None => {
                let tail = self.lexer.expect_keyword("an instruction", TailKind::from_name)?;
                self.lexer.expect_word("call")?;
                (Opcode::Call, tail)
            }
        };
        let flags = self.flags(opcode);
        let operation = match opcode {
            Opcode::Load => self.load()?,
            Opcode::Store => self.store()?,
            Opcode::Alloca => self.alloca()?,
            Opcode::Phi => return self.phi(block, flags),
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call(opcode, tail, block)?,
            Opcode::Fence => Operation::memory(opcode, Type::VOID, self.atomic_access(Access::default())?),
            Opcode::CmpXchg => self.compare_exchange()?,
            Opcode::AtomicRmw => self.read_modify_write()?,
            Opcode::VaArg => {
                self.operand()?;
                self.lexer.expect(b',')?;
                Operation::new(opcode, self.first_class_type()?)
            }
            Opcode::LandingPad => self.landing_pad()?,
            Opcode::CatchSwitch => self.catch_switch(block)?,
            Opcode::CatchPad | Opcode::CleanupPad => self.funclet_pad(opcode)?,
            _ if opcode.is_terminator() => {
                self.terminator(opcode, block).map(|()| Operation::new(opcode, Type::VOID))?
            }
            _ => {
                let predicate = self.predicate(opcode)?;
                self.pure_operation(opcode, predicate)?
            }
        };
        Ok(self.body.append(block, operation.with_flags(flags), &self.operands))
    }

    fn first_class_type(&mut self) -> Parsed<Type> {
        self.restricted_type("the type of a value", |ty| ty.kind() != TypeKind::Function)
    }

    /// Reads `label %name` as the next successor of `block`.
    pub fn successor(&mut self, block: Block) -> Parsed<()> {
        let target = self.target()?;
        self.body.add_successor(block, target);
        Ok(())
    }

    fn target(&mut self) -> Parsed<Block> {
        self.lexer.expect_word("label")?;
        self.block()
    }

    /// Reads `[label %a, ...]` as the next successors of `block`.
    pub fn successor_list(&mut self, block: Block) -> Parsed<()> {
        self.lexer.expect(b'[')?;
        self.list(b']', |parser| parser.successor(block))
    }

    fn terminator(&mut self, opcode: Opcode, block: Block) -> Parsed<()> {
        match opcode {
            Opcode::Br if self.lexer.at_word("label") => self.successor(block),
            Opcode::Br => {
                let condition = self.value_typed_as(Type::I1)?;
                self.operands.push(condition);
                self.lexer.expect(b',')?;
                self.successor(block)?;
                self.lexer.expect(b',')?;
                self.successor(block)
            }
            Opcode::Ret => match self.result_type()? {
                Type::VOID => Ok(()),
                ty => self.operand_of(ty),
            },
            Opcode::Switch => self.switch(block),
            Opcode::IndirectBr => {
                self.operand()?;
                self.lexer.expect(b',')?;
                self.successor_list(block)
            }
            Opcode::Resume => self.operand().map(drop),
            Opcode::CatchRet | Opcode::CleanupRet => {
                self.lexer.expect_word("from")?;
                self.operand_of(Type::TOKEN)?;
                if opcode == Opcode::CleanupRet {
                    return self.unwind_target(block).map(drop);
                }
                self.lexer.expect_word("to")?;
                self.successor(block)
            }
            _ => Ok(()),
        }
    }

    fn switch(&mut self, block: Block) -> Parsed<()> {
        let start = self.lexer.offset();
        let ty = self.operand()?;
        require!(ty.is_int(), start, "'switch' needs an integer, not '{}'", self.show(ty));
        self.lexer.expect(b',')?;
        self.successor(block)?;
        self.lexer.expect(b'[')?;
        while !self.lexer.eat(b']') {
            let case = self.value_typed_as(ty)?;
            self.operands.push(case);
            self.lexer.expect(b',')?;
            self.successor(block)?;
        }
        Ok(())
    }

    /// Reads `unwind to caller` or `unwind label %name`, and tells whether it was the latter.
    fn unwind_target(&mut self, block: Block) -> Parsed<bool> {
        self.lexer.expect_word("unwind")?;
        let to_caller = self.lexer.eat_word("to");
        if to_caller { self.lexer.expect_word("caller") } else { self.successor(block) }.map(|()| !to_caller)
    }

    fn phi(&mut self, block: Block, flags: Flags) -> Parsed<Inst> {
        let ty = self.first_class_type()?;
        let mut sources = SmallVec::<[Block; 8]>::new();
        while if sources.is_empty() { self.lexer.peek() == b'[' } else { self.lexer.eat_operand_comma() } {
            self.lexer.expect(b'[')?;
            self.operand_of(ty)?;
            self.lexer.expect(b',')?;
            sources.push(self.block()?);
            self.lexer.expect(b']')?;
        }
        Ok(self.body.append_phi(block, Operation::new(Opcode::Phi, ty).with_flags(flags), &self.operands, &sources))
    }

    fn landing_pad(&mut self) -> Parsed<Operation> {
        let ty = self.first_class_type()?;
        let cleanup = self.lexer.eat_word("cleanup");
        loop {
            let is_filter = self.lexer.eat_word("filter");
            if !is_filter && !self.lexer.eat_word("catch") {
                return Ok(Operation::landing_pad(ty, cleanup));
            }
            let start = self.lexer.offset();
            let is_array = self.nested(Self::operand)?.kind() == TypeKind::Array;
            require!(is_array == is_filter, start, "a 'filter' clause takes an array, and a 'catch' clause does not");
        }
    }

    fn parent_pad(&mut self) -> Parsed<()> {
        self.lexer.expect_word("within")?;
        if self.lexer.peek() != b'%' && !self.lexer.at_word("none") {
            return Err(self.lexer.unexpected("the name of a pad, or 'none'"));
        }
        self.operand_of(Type::TOKEN)
    }

    fn catch_switch(&mut self, block: Block) -> Parsed<Operation> {
        self.parent_pad()?;
        self.lexer.expect(b'[')?;
        let mut handlers = vec![self.target()?];
        while self.lexer.next_item(false, b']')? {
            handlers.push(self.target()?);
        }
        let has_unwind_target = self.unwind_target(block)?;
        handlers.into_iter().for_each(|handler| self.body.add_successor(block, handler));
        Ok(Operation::catch_switch(has_unwind_target))
    }

    fn funclet_pad(&mut self, opcode: Opcode) -> Parsed<Operation> {
        self.parent_pad()?;
        self.lexer.expect(b'[')?;
        self.list(b']', |parser| parser.ty().and_then(|ty| parser.argument(ty)))?;
        Ok(Operation::new(opcode, Type::TOKEN))
    }

    fn alloca(&mut self) -> Parsed<Operation> {
        let (in_alloca, swift_error) = (self.lexer.eat_word("inalloca"), self.lexer.eat_word("swifterror"));
        let start = self.lexer.offset();
        let ty = self.restricted_type("allocated", Type::is_storable)?;
        let mut ahead = self.lexer;
        if ahead.eat_operand_comma() && !ahead.at_word("align") && !ahead.at_word("addrspace") {
            self.next_operand()?;
        } else {
            self.operands.push(self.m.field_index(1));
        }
        let align = match self.optional_alignment()? {
            Some(align) => align,
            None => self.sized(ty, start).map(|()| self.m.preferred_align(ty))?,
        };
        let mut address_space = 0;
        if self.lexer.eat_operand_comma() {
            address_space = self.address_space()?.ok_or_else(|| self.lexer.unexpected("'addrspace' or metadata"))?;
        }
        Ok(Operation::alloca(Allocation { ty, align, in_alloca, swift_error }, Type::pointer(address_space)))
    }

    #[inline]
    fn optional_alignment(&mut self) -> Parsed<Option<Align>> {
        if self.lexer.eat_comma_word("align") { self.lexer.alignment().map(Some) } else { Ok(None) }
    }

    fn sized(&self, ty: Type, start: usize) -> Parsed<()> {
        require!(self.m.is_sized(ty), start, "the type '{}' has no size", self.show(ty));
        Ok(())
    }

    fn load(&mut self) -> Parsed<Operation> {
        let (is_atomic, volatile) = (self.lexer.eat_word("atomic"), self.lexer.eat_word("volatile"));
        let start = self.lexer.offset();
        let ty = self.ty()?;
        self.next_operand()?;
        Ok(Operation::memory(Opcode::Load, ty, self.access(ty, start, is_atomic, volatile)?))
    }

    fn store(&mut self) -> Parsed<Operation> {
        let (is_atomic, volatile) = (self.lexer.eat_word("atomic"), self.lexer.eat_word("volatile"));
        let start = self.lexer.offset();
        let ty = self.operand()?;
        self.next_operand()?;
        Ok(Operation::memory(Opcode::Store, Type::VOID, self.access(ty, start, is_atomic, volatile)?))
    }

    /// What follows the pointer of a load or store, whose type `ty` was written at `start`.
    #[inline]
    fn access(&mut self, ty: Type, start: usize, is_atomic: bool, volatile: bool) -> Parsed<Access> {
        let mut access = Access { volatile, ..Access::default() };
        if is_atomic {
            access = self.atomic_access(access)?;
        }
        access.align = match self.optional_alignment()? {
            Some(align) => align,
            None if is_atomic => fail!(self.lexer.offset(), "an atomic load or store must state its alignment"),
            None => self.sized(ty, start).map(|()| self.m.abi_align(ty))?,
        };
        Ok(access)
    }

    /// `access` with the scope and the ordering that are next.
    fn atomic_access(&mut self, access: Access) -> Parsed<Access> {
        let (start, mut scope) = (self.lexer.offset(), Some(SyncScope::default()));
        if self.lexer.eat_word("syncscope") {
            scope = self.m.sync_scope(self.parenthesised(Self::symbol)?);
        }
        let Some(scope) = scope else { fail!(start, "the module has too many synchronisation scopes") };
        Ok(Access { scope, ordering: self.ordering()?, ..access })
    }

    fn ordering(&mut self) -> Parsed<AtomicOrdering> {
        self.lexer.expect_keyword("an atomic ordering, such as 'seq_cst'", AtomicOrdering::from_name)
    }

    /// `cmpxchg` and `atomicrmw` are aligned to their size, unless they say otherwise.
    fn alignment_or_size(&mut self, ty: Type) -> Parsed<Align> {
        Ok(self.optional_alignment()?.unwrap_or_else(|| Align::covering(self.m.store_size(ty).unwrap_or(1))))
    }

    fn compare_exchange(&mut self) -> Parsed<Operation> {
        let (weak, volatile) = (self.lexer.eat_word("weak"), self.lexer.eat_word("volatile"));
        self.operand()?;
        let start = self.lexer.offset();
        let ty = self.next_operand()?;
        require!(ty.is_storable(), start, "'cmpxchg' cannot work on '{}'", self.show(ty));
        self.next_operand_typed_as(ty)?;
        let access = self.atomic_access(Access { weak, volatile, ..Access::default() })?;
        let access = Access { failure_ordering: self.ordering()?, align: self.alignment_or_size(ty)?, ..access };
        Ok(Operation::memory(Opcode::CmpXchg, self.m.struct_type(&[ty, Type::I1], false), access))
    }

    fn read_modify_write(&mut self) -> Parsed<Operation> {
        let volatile = self.lexer.eat_word("volatile");
        let operation = self.lexer.expect_keyword("an atomic operation, such as 'add'", RmwOp::from_name)?;
        self.operand()?;
        let ty = self.next_operand()?;
        let access = self.atomic_access(Access { volatile, ..Access::default() })?;
        Ok(Operation::atomic_rmw(operation, ty, Access { align: self.alignment_or_size(ty)?, ..access }))
    }
}
