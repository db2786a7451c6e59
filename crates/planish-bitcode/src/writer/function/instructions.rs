//! The records of instructions. Each method gathers the operands and gives the code.

use planish_ir::{Access, AtomicOrdering, Inst, Opcode, Operation, TypeKind, Value};

use super::BodyWriter;
use crate::codes::{alloca, encode_signed, function as code};
use crate::encoding::{align_field, flags_field, opcode_number, predicate_number};

impl BodyWriter<'_> {
    #[inline]
    pub(super) fn instruction(&mut self, inst: Inst) {
        let (operation, operands) = (self.body.operation(inst), self.body.operands(inst));
        self.scratch.record.clear();
        let code = match operation.opcode {
            Opcode::Load | Opcode::Store => self.load_or_store(operation, operands),
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call(inst),
            Opcode::Alloca => self.alloca(operation, operands[0]),
            Opcode::Fence | Opcode::CmpXchg | Opcode::AtomicRmw => self.atomic(operation, operands),
            Opcode::Phi => self.phi(inst, operation),
            opcode if opcode.is_pure() => self.computation(operation, operands),
            opcode if opcode.is_terminator() => self.terminator(inst, operation, operands),
            _ => self.pad_or_va_arg(operation, operands),
        };
        self.emit(code);
    }

    #[inline(always)]
    fn push_flags(&mut self, operation: Operation) {
        if !operation.flags.is_empty() {
            self.push(flags_field(operation.opcode, operation.flags));
        }
    }

    /// Two operands, the second of a type that the first implies.
    #[inline(always)]
    fn push_pair(&mut self, operands: &[Value]) {
        self.push_value(operands[0]);
        self.push_bare(operands[1]);
    }

    #[inline]
    fn computation(&mut self, operation: Operation, operands: &[Value]) -> u32 {
        let opcode = operation.opcode;
        let code = match opcode {
            Opcode::GetElementPtr => {
                self.push(flags_field(opcode, operation.flags));
                self.push_type(operation.source_type());
                operands.iter().for_each(|&operand| self.push_value(operand));
                return code::GEP;
            }
            Opcode::ICmp | Opcode::FCmp => {
                self.push_pair(operands);
                self.push(predicate_number(operation.predicate()));
                code::COMPARE
            }
            _ if opcode.is_binary() => {
                self.push_pair(operands);
                self.push(opcode_number(opcode));
                code::BINARY
            }
            _ if opcode.is_cast() => {
                self.push_value(operands[0]);
                self.push_type(operation.ty);
                self.push(opcode_number(opcode));
                code::CAST
            }
            Opcode::Select => {
                self.push_pair(&operands[1..]);
                self.push_value(operands[0]);
                code::SELECT
            }
            Opcode::FNeg => {
                self.push_value(operands[0]);
                self.push(opcode_number(opcode));
                code::UNARY
            }
            Opcode::Freeze => {
                self.push_value(operands[0]);
                code::FREEZE
            }
            _ => self.element_access(opcode, operands),
        };
        self.push_flags(operation);
        code
    }

    /// An instruction that takes a vector or an aggregate apart, or puts one together.
    fn element_access(&mut self, opcode: Opcode, operands: &[Value]) -> u32 {
        if matches!(opcode, Opcode::InsertElement | Opcode::ShuffleVector) {
            self.push_pair(operands);
            self.push_value(operands[2]);
            return if opcode == Opcode::InsertElement { code::INSERT_ELEMENT } else { code::SHUFFLE };
        }
        let (code, value_count) = match opcode {
            Opcode::ExtractValue => (code::EXTRACT_VALUE, 1),
            Opcode::InsertValue => (code::INSERT_VALUE, 2),
            _ => (code::EXTRACT_ELEMENT, 2),
        };
        let (values, indices) = operands.split_at(value_count);
        values.iter().for_each(|&value| self.push_value(value));
        self.scratch.record.extend(indices.iter().filter_map(|&index| self.m.as_u64(index)));
        code
    }

    #[inline]
    fn load_or_store(&mut self, operation: Operation, operands: &[Value]) -> u32 {
        let access = operation.access();
        let codes = if operation.opcode == Opcode::Load {
            self.push_value(operands[0]);
            self.push_type(operation.ty);
            (code::LOAD, code::ATOMIC_LOAD)
        } else {
            self.push_value(operands[1]);
            self.push_value(operands[0]);
            (code::STORE, code::ATOMIC_STORE)
        };
        self.push(align_field(access.align));
        self.push(access.volatile);
        if access.ordering == AtomicOrdering::NotAtomic {
            return codes.0;
        }
        self.push_ordering(access);
        codes.1
    }

    fn push_ordering(&mut self, access: Access) {
        self.push(access.ordering as u64);
        self.push(self.numbering.sync_scopes.id(access.scope));
    }

    fn atomic(&mut self, operation: Operation, operands: &[Value]) -> u32 {
        let access = operation.access();
        if operation.opcode == Opcode::Fence {
            self.push_ordering(access);
            return code::FENCE;
        }
        let is_exchange = operation.opcode == Opcode::CmpXchg;
        self.push_value(operands[0]);
        self.push_value(operands[1]);
        if is_exchange {
            self.push_bare(operands[2])
        } else {
            self.push(operation.rmw_op() as u64)
        }
        self.push(access.volatile);
        self.push_ordering(access);
        if is_exchange {
            self.push(access.failure_ordering as u64);
            self.push(access.weak);
        }
        self.push(align_field(access.align));
        if is_exchange { code::CMPXCHG } else { code::ATOMIC_RMW }
    }

    fn alloca(&mut self, operation: Operation, count: Value) -> u32 {
        let allocation = operation.allocation();
        self.push_type(allocation.ty);
        self.push_type(self.body.type_of(self.m, count));
        self.push(self.value_id(count));
        let align = align_field(allocation.align);
        let (high, low) = (align >> alloca::LOW_ALIGNMENT_BITS, align & ((1 << alloca::LOW_ALIGNMENT_BITS) - 1));
        let mark = |is_set: bool, bit: u64| if is_set { bit } else { 0 };
        let marks = mark(allocation.in_alloca, alloca::IN_ALLOCA) | mark(allocation.swift_error, alloca::SWIFT_ERROR);
        self.push(high << alloca::HIGH_ALIGNMENT_SHIFT | marks | alloca::EXPLICIT_TYPE | low);
        let default_space = self.m.data_layout().alloca_address_space;
        if let Some(space) = operation.ty.address_space().filter(|&space| space != default_space) {
            self.push(space);
        }
        code::ALLOCA
    }

    fn phi(&mut self, phi: Inst, operation: Operation) -> u32 {
        self.push_type(operation.ty);
        for (value, source) in self.body.incoming_as_written(phi) {
            self.push(encode_signed(i64::from(self.next_value) - i64::from(self.value_id(value))));
            self.push_block(source);
        }
        self.push_flags(operation);
        code::PHI
    }

    /// Any terminator but a call.
    #[inline]
    fn terminator(&mut self, inst: Inst, operation: Operation, operands: &[Value]) -> u32 {
        let opcode = operation.opcode;
        let mut targets = self.body.successors(self.body.block_of(inst)).iter().map(|edge| edge.block);
        match opcode {
            Opcode::Br => {
                targets.for_each(|target| self.push_block(target));
                operands.iter().for_each(|&condition| self.push_bare(condition));
                code::BR
            }
            Opcode::Ret | Opcode::Resume => {
                operands.iter().for_each(|&value| self.push_value(value));
                if opcode == Opcode::Ret { code::RET } else { code::RESUME }
            }
            Opcode::Switch | Opcode::IndirectBr => {
                self.push_type(self.body.type_of(self.m, operands[0]));
                self.push_bare(operands[0]);
                for (index, target) in targets.enumerate() {
                    if let Some(&case) = operands.get(index).filter(|_| index > 0) {
                        self.push(self.value_id(case));
                    }
                    self.push_block(target);
                }
                if opcode == Opcode::Switch { code::SWITCH } else { code::INDIRECT_BR }
            }
            Opcode::CatchRet | Opcode::CleanupRet => {
                self.push_bare(operands[0]);
                targets.for_each(|target| self.push_block(target));
                if opcode == Opcode::CatchRet { code::CATCH_RET } else { code::CLEANUP_RET }
            }
            Opcode::CatchSwitch => {
                let unwind = if operation.has_unwind_target() { targets.next() } else { None };
                self.push_bare(operands[0]);
                self.push(targets.len() as u64);
                targets.chain(unwind).for_each(|target| self.push_block(target));
                code::CATCH_SWITCH
            }
            _ => code::UNREACHABLE,
        }
    }

    fn pad_or_va_arg(&mut self, operation: Operation, operands: &[Value]) -> u32 {
        match operation.opcode {
            Opcode::VaArg => {
                self.push_type(self.body.type_of(self.m, operands[0]));
                self.push_bare(operands[0]);
                self.push_type(operation.ty);
                code::VA_ARG
            }
            Opcode::LandingPad => {
                self.push_type(operation.ty);
                self.push(operation.is_cleanup());
                self.push(operands.len() as u64);
                for &clause in operands {
                    let is_filter = self.body.type_of(self.m, clause).kind() == TypeKind::Array;
                    self.push(is_filter);
                    self.push_value(clause);
                }
                code::LANDING_PAD
            }
            opcode => {
                self.push_bare(operands[0]);
                self.push(operands.len() as u64 - 1);
                operands[1..].iter().for_each(|&argument| self.push_value(argument));
                if opcode == Opcode::CatchPad { code::CATCH_PAD } else { code::CLEANUP_PAD }
            }
        }
    }
}
