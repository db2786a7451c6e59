//! Atomic operations and fences, in terms of PTX's memory model.

use compact_str::format_compact;
use planish_codegen::{Operand, Role};
use planish_ir::{Access, AtomicOrdering, Module, Opcode, Operation, Predicate, RmwOp, Type, TypeKind, Value};
use planish_pass::PassResult;

use super::address::Place;
use super::floats::Float;
use super::memory::Transfer;
use super::{Operands, Selector, Word, Words};
use crate::{Nvptx, layout, unsupported};

/// The operation and type of the `atom` that does an `atomicrmw`, if there is one. A subtraction adds.
pub(super) fn native_operation(target: &Nvptx, m: &Module, operation: Operation) -> Option<String> {
    let (ty, width) = (operation.ty, m.bit_size(operation.ty)?);
    let name = match (operation.rmw_op(), width) {
        (RmwOp::FAdd, _) => {
            let pair = if m.element_count(ty) == Some(2) && width == 32 { "x2" } else { "" };
            return match m.scalar_type(ty).kind() {
                _ if ty.is_vector() && pair.is_empty() => None,
                TypeKind::Float | TypeKind::Double => Some(format!("add.f{width}")),
                TypeKind::Half if target.has(70, 63) => Some(format!("add.noftz.f16{pair}")),
                TypeKind::BFloat if target.has(90, 78) => Some(format!("add.noftz.bf16{pair}")),
                _ => None,
            };
        }
        (RmwOp::Xchg, 32 | 64 | 128) => "exch.b",
        (RmwOp::Add | RmwOp::Sub, 32 | 64) => "add.u",
        (RmwOp::And, 32 | 64) => "and.b",
        (RmwOp::Or, 32 | 64) => "or.b",
        (RmwOp::Xor, 32 | 64) => "xor.b",
        (RmwOp::Max, 32 | 64) => "max.s",
        (RmwOp::Min, 32 | 64) => "min.s",
        (RmwOp::UMax, 32 | 64) => "max.u",
        (RmwOp::UMin, 32 | 64) => "min.u",
        (RmwOp::UIncWrap, 32) => "inc.u",
        (RmwOp::UDecWrap, 32) => "dec.u",
        _ => return None,
    };
    Some(format!("{name}{width}"))
}

impl Selector<'_> {
    fn scope(&mut self, access: Access) -> PassResult<&'static str> {
        Ok(match &*self.m.text(self.m.sync_scope_name(access.scope)) {
            "" => ".sys",
            "device" => ".gpu",
            "cluster" => self.require("the scope \"cluster\"", 90, 78).map(|()| ".cluster")?,
            "block" | "singlethread" => ".cta",
            other => return Err(unsupported(format_args!("the scope {other:?}"))),
        })
    }

    pub(super) fn fence(&mut self, access: Access) -> PassResult {
        let order = if access.ordering == AtomicOrdering::SeqCst { "sc" } else { "acq_rel" };
        // A thread's own accesses are in order anyway.
        if self.m.bytes(self.m.sync_scope_name(access.scope)) != b"singlethread" {
            let text = format_compact!("fence.{order}{}", self.scope(access)?);
            self.emit(Role::Effect, text, &[]);
        }
        Ok(())
    }

    /// Emits the fence that sequential consistency needs first, and gives the access's own modifiers.
    fn order(&mut self, ty: Type, access: Access, reads: bool, writes: bool) -> PassResult<String> {
        use AtomicOrdering::*;
        let bytes = self.m.store_size(ty).unwrap_or(0);
        if bytes > access.align.bytes() || !matches!(bytes, 1 | 2 | 4 | 8 | 16) {
            return Err(unsupported(format_args!(
                "an atomic access of {bytes} bytes aligned to {}",
                access.align.bytes()
            )));
        }
        if bytes == 16 {
            self.require("a 128-bit atomic access", 90, 84)?;
        }
        let has =
            |orderings: &[_]| orderings.contains(&access.ordering) || orderings.contains(&access.failure_ordering);
        if has(&[SeqCst]) {
            self.fence(Access { ordering: SeqCst, ..access })?;
        }
        let semantics = match (reads && has(&[Acquire, AcqRel, SeqCst]), writes && has(&[Release, AcqRel, SeqCst])) {
            (true, true) => ".acq_rel",
            (true, false) => ".acquire",
            (false, true) => ".release",
            (false, false) => ".relaxed",
        };
        Ok(format!("{semantics}{}", self.scope(access)?))
    }

    pub(super) fn atomic_load(&mut self, place: Place, ty: Type, access: Access) -> PassResult<Words> {
        let order = self.order(ty, access, true, false)?;
        if self.m.store_size(ty) == Some(1) {
            return self.read(&Transfer::load(place, access.align).qualified(&order), ty);
        }
        let width = self.width_of(ty);
        self.atomic(&format!("ld{order}{}.b{width}", place.space.suffix()), ty, place, &[])
    }

    pub(super) fn atomic_store(&mut self, place: Place, ty: Type, words: &[Word], access: Access) -> PassResult {
        let order = self.order(ty, access, false, true)?;
        if self.m.store_size(ty) == Some(1) {
            return self.write(&Transfer::store(place, access.align).qualified(&order), ty, words);
        }
        let (width, [base, offset]) = (self.width_of(ty), self.address_operands(place)?);
        let operands = [base, offset, self.whole(words)];
        self.emit(Role::Effect, format_compact!("st{order}{}.b{width} [$0+$1], $2", place.space.suffix()), &operands);
        Ok(())
    }

    pub(super) fn compare_exchange(&mut self, operation: Operation, operands: &[Value]) -> PassResult<Words> {
        let (place, ty) = (self.contended_place(operands[0])?, self.type_of(operands[1]));
        let (expected, new, width) = (self.words(operands[1])?, self.words(operands[2])?, self.width_of(ty));
        if width < 32 {
            return Err(unsupported(format_args!("'cmpxchg' of i{width} without 'expand-operations'")));
        }
        let (order, inputs) =
            (self.order(ty, operation.access(), true, true)?, [self.whole(&expected), self.whole(&new)]);
        let mut result =
            self.atomic(&format!("atom{order}{}.cas.b{width}", place.space.suffix()), ty, place, &inputs)?;
        let has_stored = self.compare(Predicate::Eq, &result, &expected);
        result.push(has_stored);
        Ok(result)
    }

    pub(super) fn read_modify_write(&mut self, operation: Operation, operands: &[Value]) -> PassResult<Words> {
        let (ty, mut access, op) = (operation.ty, operation.access(), operation.rmw_op());
        let refusal = || unsupported(format_args!("'atomicrmw {}' on this type", op.name()));
        let name = native_operation(self.target, self.m, operation).ok_or_else(refusal)?;
        let (place, mut value) = (self.contended_place(operands[0])?, self.words(operands[1])?);
        if op == RmwOp::Sub {
            value[0] = self.arithmetic(Opcode::Sub, Word::constant(value[0].width, 0), value[0]);
        }
        if name.contains("f16") {
            self.require("an atomic addition of halves", 70, 63)?;
        }
        let input = match Float::of(ty) {
            Some(kind) if op == RmwOp::FAdd => self.float_operand(kind, value[0]),
            _ => self.whole(&value),
        };
        let is_cuda_function =
            self.target.has_cuda_atomics && access.ordering == AtomicOrdering::SeqCst && self.scope(access)? == ".sys";
        if is_cuda_function {
            access.ordering = AtomicOrdering::Monotonic;
        }
        let order = self.order(ty, access, true, true)?;
        // With no modifiers it is relaxed and for the device, as `atomicAdd` is.
        let order = if is_cuda_function { "" } else { &order };
        self.atomic(&format!("atom{order}{}.{name}", place.space.suffix()), ty, place, &[input])
    }

    fn contended_place(&mut self, pointer: Value) -> PassResult<Place> {
        let place = self.writable_place(pointer)?;
        match place.space.is_contended() {
            true => Ok(place),
            false => Ok(Place::at(crate::space::Space::Generic, self.pointer_to(place, Type::PTR)?)),
        }
    }

    fn width_of(&self, ty: Type) -> u32 {
        8 * self.m.store_size(ty).unwrap_or(0) as u32
    }

    /// Emits an access that gives a value of a type in one register.
    fn atomic(&mut self, name: &str, ty: Type, place: Place, inputs: &[Operand]) -> PassResult<Words> {
        let operands = Operands::from_iter(self.address_operands(place)?.into_iter().chain(inputs.iter().copied()));
        let text = format_compact!("{name} $0, [$1+$2]{}", ["", ", $3", ", $3, $4"][inputs.len()]);
        let result = self.define(Role::Effect, self.width_of(ty), text, &operands);
        let words = self.halves(result);
        Ok(self.repack(&words, layout::widths(self.m, ty)?))
    }

    /// A value of up to 128 bits in one register.
    pub(super) fn whole(&mut self, words: &[Word]) -> Operand {
        if words.iter().map(|word| word.width).sum::<u32>() <= 64 {
            let joined = self.join(words);
            return self.in_register(joined).into();
        }
        let halves = self.repack(words, [64, 64]);
        op!(self, 128, "mov.b128 $0, {{$1, $2}}", self.in_register(halves[0]), self.in_register(halves[1])).into()
    }

    /// The words in a register, which are two if it has 128 bits.
    pub(super) fn halves(&mut self, register: Word) -> Words {
        if register.width <= 64 {
            return register.into();
        }
        let halves = [self.fresh(64), self.fresh(64)];
        self.emit(Role::Value, "mov.b128 {$0, $1}, $2", &[halves[0].def(), halves[1].def(), register.into()]);
        Words::from_slice(&halves)
    }
}
