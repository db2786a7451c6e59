//! Where pointers point: their bases and offsets, the objects behind them, and whether they are safe to read.

mod address;
mod heap;
mod object;

pub use address::{Address, Extension, ScaledIndex};
pub use heap::Contents;
pub use object::ObjectKind;
use planish_ir::{
    Attr, AttrKind, AttrKinds, AttrList, Body, GlobalId, GlobalKind, Inst, Intrinsic, Module, Opcode, Operation,
    Position, Type, Value,
};

/// How many definitions a search for a pointer's base looks through.
const MAX_STEPS: usize = 12;

/// A function, for reading.
#[derive(Clone, Copy)]
pub struct FunctionView<'a> {
    /// The module.
    pub module: &'a Module,
    /// The function.
    pub id: GlobalId,
    /// Its body.
    pub body: &'a Body,
}

/// What one index of a `getelementptr` adds to the address.
#[derive(Clone, Copy)]
pub enum Step {
    /// A constant number of bytes.
    Bytes(i64),
    /// A variable, read as signed, times a number of bytes.
    Scaled(Value, i64),
}

impl<'a> FunctionView<'a> {
    /// The function `id`, whose body is `body`.
    #[inline]
    pub fn new(module: &'a Module, id: GlobalId, body: &'a Body) -> FunctionView<'a> {
        FunctionView { module, id, body }
    }

    /// The function's attributes.
    #[inline]
    pub fn attributes(self) -> AttrList {
        self.module.global(self.id).attributes()
    }

    /// Whether the function has the attribute `"key"="true"`.
    pub fn is_set(self, key: &str) -> bool {
        self.module.string_attr(self.attributes(), key).is_some_and(|value| self.module.bytes(value) == b"true")
    }

    /// The kinds of attribute that the function has at one position.
    #[inline]
    pub fn kinds(self, position: Position) -> AttrKinds {
        self.module.attr_data(self.attributes()).kinds(position)
    }

    /// The type of any value.
    #[inline]
    pub fn type_of(self, value: Value) -> Type {
        self.body.type_of(self.module, value)
    }

    /// Whether memory may lie at the null pointer of this type.
    pub fn null_is_valid(self, pointer: Type) -> bool {
        pointer != Type::PTR || self.kinds(Position::Function).has(AttrKind::NullPointerIsValid)
    }

    /// Whether a sanitizer will check this function's accesses, so that it must make none that the source does not.
    pub fn is_sanitised(self) -> bool {
        use AttrKind::*;
        const CHECKERS: AttrKinds =
            AttrKinds::of(&[SanitizeAddress, SanitizeHWAddress, SanitizeThread, SanitizeMemTag]);
        self.kinds(Position::Function).has_any(CHECKERS)
    }

    /// Whether this is a coroutine, which may go on in another thread after a suspension. There even a call that reads
    /// no memory may have another result.
    #[inline]
    pub fn may_change_thread(self) -> bool {
        self.kinds(Position::Function).has(AttrKind::PresplitCoroutine)
    }

    /// The attribute of one kind on an argument or on the result of a call.
    pub fn value_attr(self, inst: Inst, kind: AttrKind) -> Option<&'a Attr> {
        match self.body.argument_index(inst) {
            Some(index) => self.module.find_attr(self.attributes(), Position::Param(index), kind),
            None => self.body.call(self.module, inst)?.attr(Position::Result, kind),
        }
    }

    /// The operation and operands of an instruction or constant expression.
    #[inline]
    pub fn definition(self, value: Value) -> Option<(Operation, &'a [Value])> {
        match value.as_inst() {
            Some(inst) => Some((self.body.operation(inst), self.body.operands(inst))),
            None => self.module.as_expr(value).map(|expr| (expr.operation, &*expr.operands)),
        }
    }

    /// The operation and operands of a `getelementptr` that gives one pointer.
    #[inline]
    fn as_gep(self, value: Value) -> Option<(Operation, &'a [Value])> {
        let is_gep = |operation: Operation| operation.opcode == Opcode::GetElementPtr && operation.ty.is_pointer();
        match value.as_inst() {
            Some(inst) => {
                is_gep(self.body.operation(inst)).then(|| (self.body.operation(inst), self.body.operands(inst)))
            }
            None => self.definition(value).filter(|&(operation, _)| is_gep(operation)),
        }
    }

    /// Passes what each index adds to `visit`, until that fails or a size is unknown.
    #[inline]
    pub fn for_each_step(
        self,
        source: Type,
        indices: &[Value],
        mut visit: impl FnMut(Step) -> Option<()>,
    ) -> Option<()> {
        let (m, mut ty) = (self.module, source);
        for (position, &index) in indices.iter().enumerate() {
            if position > 0 && ty.is_struct() {
                let field = m.as_u64(index)?;
                visit(Step::Bytes(*m.field_offsets(ty)?.get(field as usize)? as i64))?;
                ty = m.element_type(ty, field)?;
                continue;
            }
            if position > 0 {
                ty = m.element_type(ty, 0).filter(|_| !ty.is_vector())?;
            }
            let stride = if ty == Type::I8 { 1 } else { m.alloc_size(ty)? as i64 };
            visit(match m.as_int(index) {
                Some(int) => Step::Bytes((int.signed() as i64).wrapping_mul(stride)),
                None => Step::Scaled(index, stride),
            })?;
        }
        Some(())
    }

    /// The number of bytes that a `getelementptr` with constant indices adds.
    #[inline]
    fn constant_offset(self, source: Type, indices: &[Value]) -> Option<i64> {
        match *indices {
            [only] if !only.is_constant() => None,
            [only] if let (Type::I8, Some((_, bytes))) = (source, only.as_small_int()) => Some(bytes.into()),
            _ => crate::fold::gep_offset(self.module, source, indices),
        }
    }

    /// The width in which offsets from a pointer of this type wrap, unless it is too wide to compute in.
    #[inline]
    fn index_width(self, pointer: Type) -> Option<u32> {
        Some(self.module.data_layout().index_width(pointer.address_space()?)).filter(|&width| width <= 64)
    }

    /// `pointer` as another pointer and a constant number of bytes from it.
    #[inline]
    pub fn strip_offsets(self, pointer: Value) -> (Value, i64) {
        let (mut base, mut offset) = (pointer, 0i64);
        for _ in 0..MAX_STEPS {
            let Some((operation, operands)) = self.as_gep(base) else { break };
            let Some(added) = self.constant_offset(operation.source_type(), &operands[1..]) else { break };
            let Some(width) = self.index_width(operation.ty) else { break };
            (base, offset) = (operands[0], wrap(offset.wrapping_add(added), width));
        }
        (base, offset)
    }

    /// The pointer that `pointer` is derived from by offsets and casts: the start of its object, if that can be seen.
    #[inline]
    pub fn underlying_object(self, mut pointer: Value) -> Value {
        for _ in 0..MAX_STEPS {
            match self.derived_from(pointer) {
                Some(source) => pointer = source,
                None => break,
            }
        }
        pointer
    }

    /// The one pointer whose object `pointer` is sure to share.
    #[inline]
    fn derived_from(self, pointer: Value) -> Option<Value> {
        match pointer.as_inst().map(|inst| (inst, self.body.opcode(inst))) {
            Some((_, Opcode::Alloca | Opcode::Argument | Opcode::Load)) => None,
            Some((gep, Opcode::GetElementPtr)) => self.body.ty(gep).is_pointer().then(|| self.body.operand(gep, 0)),
            _ => self.derived_otherwise_from(pointer),
        }
    }

    fn derived_otherwise_from(self, pointer: Value) -> Option<Value> {
        let Some((operation, operands)) = self.definition(pointer) else {
            let id = pointer.as_global()?;
            let GlobalKind::Alias(target) = self.module.global(id).kind else { return None };
            return (!self.module.is_interposable(id)).then_some(target);
        };
        match operation.opcode {
            Opcode::GetElementPtr | Opcode::BitCast | Opcode::AddrSpaceCast => {
                operation.ty.is_pointer().then(|| operands[0])
            }
            Opcode::Phi if operands.len() == 1 => Some(operands[0]),
            Opcode::Call | Opcode::Invoke => self.passed_through(pointer.as_inst()?),
            _ => None,
        }
    }

    /// The argument that a call's result points into.
    pub(crate) fn passed_through(self, inst: Inst) -> Option<Value> {
        use Intrinsic::*;
        let call = self.body.call(self.module, inst).filter(|_| self.body.ty(inst).is_pointer())?;
        let arguments = call.arguments();
        match call.intrinsic() {
            Some(LaunderInvariantGroup | StripInvariantGroup | PtrMask) => Some(arguments[0]),
            Some(ThreadLocalAddress) => (!self.may_change_thread()).then(|| arguments[0]),
            _ => (0..arguments.len()).find(|&at| call.param_has(at, AttrKind::Returned)).map(|at| arguments[at]),
        }
    }
}

/// The low `width` bits of `offset`, sign-extended.
#[inline]
fn wrap(offset: i64, width: u32) -> i64 {
    offset << (64 - width) >> (64 - width)
}
