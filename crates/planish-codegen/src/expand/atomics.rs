//! Atomic operations in terms of `cmpxchg`.

use planish_ir::{
    Access, Align, AtomicOrdering, Flags, Inst, Intrinsic, Opcode, Operation, Predicate, RmwOp, Type, Value,
};

use super::Expander;

/// A small integer as a field of the aligned word around it.
struct Field {
    word: Value,
    access: Access,
    ty: Type,
    shift: Value,
    /// The bits of the word that are not the field's.
    others: Value,
}

impl Expander<'_> {
    /// A load and a store, since no other thread can come between them.
    pub(super) fn private_atomic(&mut self, operands: &[Value]) -> Value {
        let (pointer, value, align) = (operands[0], operands[1], self.operation.access().align);
        let ty = self.type_of(value);
        let old = self.at().load(ty, pointer, align).into();
        let (new, result) = match *operands {
            [_, _, new] => {
                let is_equal = self.compare(Predicate::Eq, old, value);
                (self.select(is_equal, new, old), self.pair(old, is_equal))
            }
            _ => (self.updated(old, value), old),
        };
        self.at().store(new, pointer, align);
        result
    }

    /// Tries to exchange what is there for its update until no other thread has come between.
    pub(super) fn exchange_loop(&mut self, pointer: Value, operand: Value) -> Option<Value> {
        let (ty, access) = (self.type_of(operand), self.operation.access());
        let integer = if ty.is_pointer() { ty } else { Type::int(self.m.bit_size(ty)?.try_into().ok()?) };
        let first = self.first_guess(pointer, integer, access);
        let open = self.open_loop(&[first]);
        let old = self.cast(Opcode::BitCast, open.phis[0], ty);
        let new = self.updated(old, operand);
        let new = self.cast(Opcode::BitCast, new, integer);
        let (seen, is_done) = self.exchange(pointer, open.phis[0], new, access);
        self.close_loop(open, is_done, &[seen]);
        Some(old)
    }

    /// Exchanges the whole word, and again while only its other bits were not as expected.
    pub(super) fn narrow_exchange(&mut self, operands: &[Value], width: u32) -> Value {
        let field = self.field(operands[0], self.width(operands[1]), width);
        let [expected, new] = [operands[1], operands[2]].map(|value| {
            let wide = self.resize(value, width, false);
            self.shl(wide, field.shift)
        });
        let first = self.first_guess(field.word, field.ty, field.access);
        let first = self.and(first, field.others);
        let open = self.open_loop(&[first]);
        let (expected, new) = (self.or(open.phis[0], expected), self.or(open.phis[0], new));
        let (seen, has_stored) = self.exchange(field.word, expected, new, field.access);
        let others = self.and(seen, field.others);
        let is_done = self.compare(Predicate::Eq, others, open.phis[0]);
        self.close_loop(open, is_done, &[others]);
        let old = self.lshr(seen, field.shift);
        let old = self.resize(old, self.width(operands[1]), false);
        self.pair(old, has_stored)
    }

    fn field(&mut self, pointer: Value, field_width: u32, width: u32) -> Field {
        let (bytes, index) = (u64::from(width / 8), self.m.index_type(self.type_of(pointer)));
        let address = self.cast(Opcode::PtrToInt, pointer, index);
        let offset = self.with(Opcode::And, address, bytes - 1);
        let back = self.sub(self.int(offset, 0), offset);
        let word = self.at().gep(Flags::empty(), Type::I8, pointer, &[back]);
        let offset = self.resize(offset, width, false);
        let mut shift = self.with(Opcode::Shl, offset, 3);
        if self.m.data_layout().big_endian {
            shift = self.sub(self.int(shift, width - field_width), shift);
        }
        let own = self.shl(self.bits(shift, 0, field_width), shift);
        let access = Access { align: Align::covering(bytes), ..self.operation.access() };
        Field { word, access, ty: Type::int(width), shift, others: self.at().not(own) }
    }

    fn first_guess(&mut self, pointer: Value, ty: Type, access: Access) -> Value {
        let access = Access { ordering: AtomicOrdering::Monotonic, scope: access.scope, ..Access::plain(access.align) };
        self.at().emit(Operation::memory(Opcode::Load, ty, access), &[pointer]).into()
    }

    /// A strong `cmpxchg`: what was there, and whether that was `expected`.
    fn exchange(&mut self, pointer: Value, expected: Value, new: Value, access: Access) -> (Value, Value) {
        let failure_ordering = match self.operation.opcode {
            Opcode::CmpXchg => access.failure_ordering,
            _ => AtomicOrdering::Monotonic,
        };
        let ty = self.m.struct_type(&[self.type_of(new), Type::I1], false);
        let operation = Operation::memory(Opcode::CmpXchg, ty, Access { failure_ordering, weak: false, ..access });
        let outcome: Inst = self.at().emit(operation, &[pointer, expected, new]);
        (self.at().extract_value(outcome.into(), 0), self.at().extract_value(outcome.into(), 1))
    }

    /// What the `atomicrmw` stores if it finds `old`.
    fn updated(&mut self, old: Value, operand: Value) -> Value {
        let both = [old, operand];
        match self.operation.rmw_op() {
            RmwOp::Xchg => operand,
            RmwOp::Add => self.add(old, operand),
            RmwOp::Sub => self.sub(old, operand),
            RmwOp::And => self.and(old, operand),
            RmwOp::Or => self.or(old, operand),
            RmwOp::Xor => self.xor(old, operand),
            RmwOp::FAdd => self.binary(Opcode::FAdd, old, operand),
            RmwOp::FSub => self.binary(Opcode::FSub, old, operand),
            RmwOp::Max => self.call(Intrinsic::SMax, &both),
            RmwOp::Min => self.call(Intrinsic::SMin, &both),
            RmwOp::UMax => self.call(Intrinsic::UMax, &both),
            RmwOp::UMin => self.call(Intrinsic::UMin, &both),
            RmwOp::FMax => self.call(Intrinsic::MaxNum, &both),
            RmwOp::FMin => self.call(Intrinsic::MinNum, &both),
            RmwOp::FMaximum => self.call(Intrinsic::Maximum, &both),
            RmwOp::FMinimum => self.call(Intrinsic::Minimum, &both),
            RmwOp::USubSat => self.call(Intrinsic::USubSat, &both),
            RmwOp::Nand => {
                let common = self.and(old, operand);
                self.at().not(common)
            }
            RmwOp::UIncWrap => {
                let (wraps, next) = (self.compare(Predicate::Uge, old, operand), self.with(Opcode::Add, old, 1));
                self.select(wraps, self.int(old, 0), next)
            }
            RmwOp::UDecWrap => {
                let next = self.with(Opcode::Sub, old, 1);
                self.call(Intrinsic::UMin, &[next, operand])
            }
            RmwOp::USubCond => {
                let (fits, difference) = (self.compare(Predicate::Uge, old, operand), self.sub(old, operand));
                self.select(fits, difference, old)
            }
        }
    }
}
