//! Inserting instructions. The builder works out result types and passes on a source location; it does not fold.

mod control;

pub use control::Odds;
use smallvec::SmallVec;

use crate::{
    Access, Align, Allocation, AtomicOrdering, AttrList, Block, Body, CallSite, Flags, GlobalId, Inst, LocationId,
    Module, Opcode, Operation, Predicate, RmwOp, Type, Value,
};

/// Inserts instructions at one place of a body.
pub struct Builder<'a> {
    /// The module of the body.
    pub module: &'a Module,
    /// The body.
    pub body: &'a mut Body,
    /// The source location that new instructions get.
    pub location: Option<LocationId>,
    block: Block,
    next: Option<Inst>,
}

impl Body {
    /// A builder that inserts before `inst`, with its source location.
    #[inline]
    pub fn before<'a>(&'a mut self, module: &'a Module, inst: Inst) -> Builder<'a> {
        Builder { module, location: self.location(inst), block: self.block_of(inst), next: Some(inst), body: self }
    }

    /// A builder that appends to an open block.
    pub fn at_end<'a>(&'a mut self, module: &'a Module, block: Block) -> Builder<'a> {
        Builder { module, location: None, block, next: None, body: self }
    }
}

impl Module {
    /// The type that `extractvalue` gives for these indices, if they are in bounds.
    pub fn extracted_type(&self, aggregate: Type, indices: impl IntoIterator<Item = u32>) -> Option<Type> {
        indices.into_iter().try_fold(aggregate, |ty, index| {
            (ty.is_aggregate() && u64::from(index) < self.element_count(ty)?)
                .then(|| self.element_type(ty, index.into()))?
        })
    }

    /// An index of `extractvalue` or `insertvalue`, or of a struct's field, as an operand.
    #[inline]
    pub fn field_index(&self, index: u32) -> Value {
        self.int_of(Type::I32, index.into())
    }
}

impl Builder<'_> {
    /// The type of any value.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.body.type_of(self.module, value)
    }

    /// Any instruction.
    #[inline]
    pub fn emit(&mut self, operation: Operation, operands: &[Value]) -> Inst {
        let inst = match self.next {
            Some(next) => self.body.insert_before(next, operation, operands),
            None => self.body.append(self.block, operation, operands),
        };
        self.body.set_location(inst, self.location);
        inst
    }

    /// An arithmetic or bitwise operation.
    pub fn binary(&mut self, opcode: Opcode, flags: Flags, left: Value, right: Value) -> Value {
        self.emit(Operation::new(opcode, self.type_of(left)).with_flags(flags), &[left, right]).into()
    }

    /// `xor value, -1`.
    pub fn not(&mut self, value: Value) -> Value {
        self.binary(Opcode::Xor, Flags::empty(), value, self.module.int_of(self.type_of(value), -1))
    }

    /// A conversion, or `value` itself if it has the type already.
    pub fn cast(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.emit(Operation::new(opcode, ty), &[value]).into() }
    }

    /// An integer, or vector of them, truncated or else extended with `extension`.
    pub fn resize(&mut self, extension: Opcode, value: Value, ty: Type) -> Value {
        let width = |ty| self.module.scalar_type(ty).int_width();
        self.cast(if width(ty) < width(self.type_of(value)) { Opcode::Trunc } else { extension }, value, ty)
    }

    /// An `icmp` or `fcmp`.
    pub fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        let ty = self.module.with_scalar_type(self.type_of(left), Type::I1);
        self.emit(Operation::compare(predicate, ty), &[left, right]).into()
    }

    /// A `select`.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Operation::new(Opcode::Select, self.type_of(if_true)), &[condition, if_true, if_false]).into()
    }

    /// A `freeze`.
    pub fn freeze(&mut self, value: Value) -> Value {
        self.emit(Operation::new(Opcode::Freeze, self.type_of(value)), &[value]).into()
    }

    /// A `getelementptr`.
    pub fn gep(&mut self, flags: Flags, source: Type, pointer: Value, indices: &[Value]) -> Value {
        let operands: SmallVec<[Value; 4]> = [pointer].iter().chain(indices).copied().collect();
        let base = self.type_of(pointer);
        let shape = operands.iter().map(|&operand| self.type_of(operand)).find(|ty| ty.is_vector()).unwrap_or(base);
        let ty = self.module.with_scalar_type(shape, self.module.scalar_type(base));
        self.emit(Operation::gep(source, ty).with_flags(flags), &operands).into()
    }

    /// `pointer` moved by a number of bytes, which may be none.
    pub fn offset(&mut self, flags: Flags, pointer: Value, bytes: i64) -> Value {
        let index = self.module.int_of(self.module.index_type(self.type_of(pointer)), bytes.into());
        if bytes == 0 { pointer } else { self.gep(flags, Type::I8, pointer, &[index]) }
    }

    /// An `alloca` of one value.
    pub fn alloca(&mut self, ty: Type, align: Align) -> Value {
        let allocation = Allocation { ty, align, in_alloca: false, swift_error: false };
        let pointer = Type::pointer(self.module.data_layout().alloca_address_space);
        self.emit(Operation::alloca(allocation, pointer), &[self.module.int_of(Type::I32, 1)]).into()
    }

    /// A plain `load`.
    pub fn load(&mut self, ty: Type, pointer: Value, align: Align) -> Inst {
        self.emit(Operation::memory(Opcode::Load, ty, Access::plain(align)), &[pointer])
    }

    /// A plain `store`.
    pub fn store(&mut self, value: Value, pointer: Value, align: Align) -> Inst {
        self.emit(Operation::memory(Opcode::Store, Type::VOID, Access::plain(align)), &[value, pointer])
    }

    /// An `atomicrmw` of a naturally aligned value, which gives the old one.
    pub fn atomic_rmw(&mut self, op: RmwOp, pointer: Value, value: Value, ordering: AtomicOrdering) -> Value {
        let ty = self.type_of(value);
        let access = Access { ordering, ..Access::plain(Align::covering(self.module.store_size(ty).unwrap_or(1))) };
        self.emit(Operation::atomic_rmw(op, ty, access), &[pointer, value]).into()
    }

    /// One field or element of an aggregate.
    pub fn extract_value(&mut self, aggregate: Value, index: u32) -> Value {
        let ty = self.module.extracted_type(self.type_of(aggregate), [index]).expect("the aggregate has that element");
        self.emit(Operation::new(Opcode::ExtractValue, ty), &[aggregate, self.module.field_index(index)]).into()
    }

    /// An aggregate with one field or element replaced.
    pub fn insert_value(&mut self, aggregate: Value, element: Value, index: u32) -> Value {
        let operation = Operation::new(Opcode::InsertValue, self.type_of(aggregate));
        self.emit(operation, &[aggregate, element, self.module.field_index(index)]).into()
    }

    /// A `call` of a function, with its signature and calling convention.
    pub fn call(&mut self, function: GlobalId, arguments: &[Value]) -> Inst {
        let global = self.module.global(function);
        let calling_conv = global.function().expect("only a function can be called directly").calling_conv;
        self.call_with(CallSite { calling_conv, ..CallSite::new(global.value_type) }, function.into(), arguments)
    }

    /// A C `call` of the function with this name, which is declared to suit the arguments if the module lacks it.
    pub fn call_named(&mut self, name: impl AsRef<[u8]>, result: Type, arguments: &[Value]) -> Inst {
        let parameters: SmallVec<[Type; 4]> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let ty = self.module.function_type(result, &parameters, false);
        self.call_with(CallSite::new(ty), self.module.declare_function(name, ty, AttrList::EMPTY).into(), arguments)
    }

    /// Any `call`. The operands of bundles follow the arguments.
    pub fn call_with(&mut self, site: CallSite, callee: Value, arguments: &[Value]) -> Inst {
        let result = self.module.signature(site.function_type).expect("a call has a function type").result;
        let operands: SmallVec<[Value; 8]> = [callee].iter().chain(arguments).copied().collect();
        self.emit(Operation::call(Opcode::Call, result, self.module.call_site(site)), &operands)
    }

    /// A `ret`.
    pub fn ret(&mut self, result: Option<Value>) -> Inst {
        self.emit(Operation::new(Opcode::Ret, Type::VOID), result.as_slice())
    }

    /// An `unreachable`.
    pub fn unreachable(&mut self) -> Inst {
        self.emit(Operation::new(Opcode::Unreachable, Type::VOID), &[])
    }

    /// A conditional `br`. `incoming` gives each phi of both targets its value.
    pub fn branch(
        &mut self,
        condition: Value,
        targets: [Block; 2],
        mut incoming: impl FnMut(&Body, Inst) -> Value,
    ) -> Inst {
        targets.into_iter().for_each(|target| self.body.add_edge(self.block, target, &mut incoming));
        self.emit(Operation::new(Opcode::Br, Type::VOID), &[condition])
    }
}
