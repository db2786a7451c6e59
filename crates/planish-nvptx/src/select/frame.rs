//! A function's own memory: its parameters, its allocas, and the buffers of variadic arguments.

use planish_codegen::{GcRoot, Operand, Role, Slot};
use planish_ir::{Align, Attr, AttrKind, Block, Inst, Intrinsic, Opcode, Position, Symbol, Type, Value};
use planish_pass::PassResult;

use super::address::Place;
use super::memory::Transfer;
use super::word::number;
use super::{Fill, Selector, Word, Words};
use crate::abi::{Local, Passed};
use crate::space::Space;
use crate::{layout, unsupported};

const POINTER_BYTES: u64 = 8;

impl Selector<'_> {
    pub(super) fn receive_parameters(&mut self) -> PassResult {
        let parts = self.m.signature(self.m.global(self.view.id).value_type);
        if self.is_kernel && parts.is_some_and(|parts| parts.variadic || parts.result != Type::VOID) {
            return Err(unsupported("a kernel that is variadic or has a result"));
        }
        for (index, argument) in self.body.arguments().enumerate().filter(|&(_, it)| self.body.has_uses(it)) {
            let (passed, place) = (self.signature.parameters[index], parameter_place(index));
            self.values[argument] = match self.view.kinds(Position::Param(index)).has(AttrKind::ByVal) {
                true => {
                    let place = self.receive_by_value(argument, index, passed)?;
                    self.define_pointer(argument, place)?
                }
                false => self.read(&Transfer::load(place, passed.align), self.body.ty(argument))?,
            };
        }
        Ok(())
    }

    /// Where a `byval` parameter is used: in place if that can be done, and otherwise in a copy.
    fn receive_by_value(&mut self, argument: Inst, index: usize, passed: Passed) -> PassResult<Place> {
        let attributes = self.m.attrs(self.m.attr_data(self.view.attributes()).set(Position::Param(index)));
        let is_grid_constant =
            |it: &Attr| matches!(*it, Attr::String(key, _) if self.m.bytes(key) == b"nvvm.grid_constant");
        if self.is_kernel && attributes.iter().any(is_grid_constant) || self.is_only_loaded(argument) {
            return Ok(parameter_place(index));
        }
        let stated = self.view.value_attr(argument, AttrKind::Alignment).and_then(Attr::as_int).and_then(Align::new);
        let align = passed.align.max(stated.unwrap_or(Align::ONE));
        let slot = self.function.frame.add(self.body.name(argument), passed.size, align);
        let copy = self.slot_place(slot);
        self.copy_bytes(
            &Transfer::load(parameter_place(index), passed.align),
            &Transfer::store(copy, align),
            passed.size,
        )?;
        Ok(copy)
    }

    /// Whether a parameter is only loaded from. Outside kernels, PTX allows that only at constant offsets.
    fn is_only_loaded(&self, argument: Inst) -> bool {
        let mut pending = vec![argument];
        while let Some(pointer) = pending.pop() {
            for user in self.body.users(pointer).filter(|&user| self.body.opcode(user) != Opcode::Load) {
                let is_fixed = self.body.operands(user).iter().skip(1).all(|&index| self.m.as_int(index).is_some());
                match self.body.ty(user).address_space().and_then(|number| Space::of(number).ok()) {
                    _ if !self.derives_pointer(user) => return false,
                    Some(Space::Parameter) if self.is_kernel => {}
                    Some(Space::Generic) if self.is_kernel || is_fixed => pending.push(user),
                    _ => return false,
                }
            }
        }
        true
    }

    pub(super) fn slot_place(&mut self, slot: Slot) -> Place {
        let width = self.pointer_width(Space::Local);
        let depot = op!(self, width, "mov.b{width}", Local::Depot.operand(0));
        Place::at(Space::Local, op!(self, width, "add.u{width}", depot, Operand::Slot(slot)))
    }

    /// One of a constant size in the entry has a slot in the frame. `alloca-hoisting` has moved there all that can.
    pub(super) fn alloca(&mut self, inst: Inst) -> PassResult<Words> {
        let (allocation, count) = (self.body.operation(inst).allocation(), self.word(self.body.operand(inst, 0))?);
        let size = self.m.alloc_size(allocation.ty).ok_or_else(|| layout::unsupported_type(self.m, allocation.ty))?;
        let Some(count) = count.as_constant().filter(|_| self.block == Block::ENTRY) else {
            let place = self.allocate(count, size, allocation.align)?;
            return self.define_pointer(inst, place);
        };
        let slot = self.function.frame.add(self.body.name(inst), size.saturating_mul(count), allocation.align);
        self.function.frame.objects[slot].group = self.sharing.group(inst);
        let place = self.slot_place(slot);
        self.slots.insert(inst, slot);
        // A collector may look at a root before the program has stored to it.
        if self.body.users(inst).any(|user| self.body.intrinsic(self.m, user) == Some(Intrinsic::GcRoot)) {
            let zeros = self.constant(self.m.zero(allocation.ty))?;
            self.write(&Transfer::store(place, allocation.align), allocation.ty, &zeros)?;
        }
        self.define_pointer(inst, place)
    }

    fn allocate(&mut self, count: Word, size: u64, align: Align) -> PassResult<Place> {
        self.require("an alloca that cannot be part of the frame", 70, 73)?;
        let (width, align) = (self.pointer_width(Space::Local), align.bytes().max(8));
        let count = self.resize(count, width, Fill::Zero);
        let bytes = self.arithmetic(Opcode::Mul, count, Word::constant(width, size));
        let operands = [self.aligned_up(bytes, 8).into(), number(align as i64)];
        Ok(Place::at(Space::Local, self.define(Role::Effect, width, format!("alloca.u{width}"), &operands)))
    }

    fn aligned_up(&mut self, word: Word, align: u64) -> Word {
        let beyond = self.arithmetic(Opcode::Add, word, Word::constant(word.width, align - 1));
        self.and(beyond, Word::constant(word.width, align.wrapping_neg()))
    }

    pub(super) fn save_stack(&mut self, ty: Type) -> PassResult<Word> {
        self.require("@llvm.stacksave", 70, 73)?;
        let width = self.pointer_width(Space::Local);
        let top = self.define(Role::Value, width, format!("stacksave.u{width}"), &[]);
        self.pointer_to(Place::at(Space::Local, top), ty)
    }

    pub(super) fn restore_stack(&mut self, saved: Value) -> PassResult {
        self.require("@llvm.stackrestore", 70, 73)?;
        let place = self.place(saved)?;
        let top = self.pointer_to(place, Type::pointer(Space::Local as u32))?;
        let operand = self.in_register(top).into();
        self.emit(Role::Effect, format!("stackrestore.u{}", top.width), &[operand]);
        Ok(())
    }

    pub(super) fn mark_root(&mut self, pointer: Value, metadata: Value) -> PassResult {
        let slot = self.view.underlying_object(pointer).as_inst().and_then(|alloca| self.slots.get(&alloca));
        let slot = *slot.ok_or_else(|| unsupported("a GC root of no constant size"))?;
        self.function.frame.gc_roots.push(GcRoot { slot, metadata });
        Ok(())
    }

    /// Lays further arguments out in a buffer, each at its natural alignment, and gives its address.
    pub(super) fn pack_variadic_arguments(&mut self, arguments: &[(Value, Option<Type>)]) -> PassResult<Word> {
        if arguments.is_empty() {
            return Ok(Word::constant(64, 0));
        }
        let slot = self.function.frame.add(Symbol::EMPTY, 0, Align::covering(POINTER_BYTES));
        let buffer = self.slot_place(slot);
        for &(argument, by_value) in arguments {
            let ty = by_value.unwrap_or_else(|| self.type_of(argument));
            let size = self.m.alloc_size(ty).ok_or_else(|| layout::unsupported_type(self.m, ty))?;
            let (align, object) = (self.m.abi_align(ty), &mut self.function.frame.objects[slot]);
            let offset = object.size.next_multiple_of(align.bytes());
            (object.size, object.align) = (offset.saturating_add(size), object.align.max(align));
            let store = Transfer::store(buffer.moved(offset as i64), align);
            if by_value.is_some() {
                let source = self.place(argument)?;
                self.copy_bytes(&Transfer::load(source, Align::ONE), &store, size)?;
            } else {
                let words = self.words(argument)?;
                self.write(&store, ty, &words)?;
            }
        }
        self.pointer_to(buffer, Type::PTR)
    }

    /// A `va_list` is one pointer into the caller's buffer. This sets it from another, or else to the buffer's start.
    pub(super) fn start_variadic_arguments(&mut self, list: Value, source: Option<Value>) -> PassResult {
        let source = match source {
            Some(source) => self.place(source)?,
            None if self.signature.parameters.len() > self.body.arguments().len() => {
                parameter_place(self.body.arguments().len())
            }
            None => return Err(unsupported("@llvm.va_start in a function that is not variadic")),
        };
        let (list, align) = (self.writable_place(list)?, Align::covering(POINTER_BYTES));
        self.copy_bytes(&Transfer::load(source, align), &Transfer::store(list, align), POINTER_BYTES)
    }

    pub(super) fn next_variadic_argument(&mut self, ty: Type, list: Value) -> PassResult<Words> {
        let (list, pointer_align, align) =
            (self.writable_place(list)?, Align::covering(POINTER_BYTES), self.m.abi_align(ty));
        let cursor = self.read(&Transfer::load(list, pointer_align), Type::PTR)?[0];
        let start = self.aligned_up(cursor, align.bytes());
        let end = self.arithmetic(Opcode::Add, start, Word::constant(64, self.m.alloc_size(ty).unwrap_or(0)));
        self.write(&Transfer::store(list, pointer_align), Type::PTR, &[end])?;
        self.read(&Transfer::load(Place::at(Space::Generic, start), align), ty)
    }
}

fn parameter_place(index: usize) -> Place {
    Place::of_symbol(Space::Parameter, Local::Parameter.operand(index))
}
