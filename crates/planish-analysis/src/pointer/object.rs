//! The objects that pointers point into: their kinds, sizes and alignments.

use planish_ir::{
    Align, Attr, AttrKind, Block, GlobalKind, Inst, Linkage, MdKind, Opcode, Position, SizeParameters, Type, Value,
};

use super::{FunctionView, MAX_STEPS, Step};
use crate::value_facts::ValueFacts;

/// How many `select`s are looked through to find that a pointer can be read.
const MAX_SELECT_DEPTH: u32 = 3;

/// What [`FunctionView::underlying_object`] found.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ObjectKind {
    /// An `alloca`.
    Stack,
    /// The `noalias` result of a call.
    Allocation,
    /// A `byval` argument.
    CopiedArgument,
    /// A `noalias` argument.
    ExclusiveArgument,
    /// A variable or function.
    Global,
    /// Any other argument.
    Argument,
    /// Any other constant.
    Constant,
    /// A pointer that can only point into a local object if that has escaped: one from memory, a call or an integer.
    Foreign,
    /// A phi or a `select`.
    Choice,
    /// Anything else.
    Unknown,
}

impl ObjectKind {
    /// Whether nothing else points into the object until this function lets its address escape.
    #[inline]
    pub fn is_local(self) -> bool {
        use ObjectKind::*;
        matches!(self, Stack | Allocation | CopiedArgument | ExclusiveArgument)
    }

    /// Whether the object is distinct from every other for which this holds.
    #[inline]
    pub fn is_identified(self) -> bool {
        self.is_local() || self == ObjectKind::Global
    }
}

impl FunctionView<'_> {
    /// What an underlying object is.
    #[inline]
    pub fn object_kind(self, object: Value) -> ObjectKind {
        let Some(inst) = object.as_inst() else { return self.constant_kind(object) };
        match self.body.opcode(inst) {
            Opcode::Alloca => ObjectKind::Stack,
            Opcode::Load | Opcode::IntToPtr => ObjectKind::Foreign,
            Opcode::Phi | Opcode::Select => ObjectKind::Choice,
            Opcode::Argument => match self.kinds(Position::Param(inst.as_u32() as usize)) {
                kinds if kinds.has(AttrKind::ByVal) => ObjectKind::CopiedArgument,
                kinds if kinds.has(AttrKind::NoAlias) => ObjectKind::ExclusiveArgument,
                _ => ObjectKind::Argument,
            },
            // Putting a pointer into an aggregate or a vector counts as its escape.
            Opcode::ExtractValue | Opcode::ExtractElement => ObjectKind::Foreign,
            _ => self.result_kind(inst),
        }
    }

    fn constant_kind(self, object: Value) -> ObjectKind {
        match object.as_global().map(|id| &self.module.global(id).kind) {
            Some(GlobalKind::Variable(_) | GlobalKind::Function(_)) => ObjectKind::Global,
            _ => ObjectKind::Constant,
        }
    }

    fn result_kind(self, inst: Inst) -> ObjectKind {
        let Some(call) = self.body.call(self.module, inst) else { return ObjectKind::Unknown };
        if call.kinds(Position::Result).has(AttrKind::NoAlias) {
            return ObjectKind::Allocation;
        }
        let may_return = |index| {
            let captures = call.captures(index);
            captures.result.intersects(captures.other.complement())
        };
        let is_derived = self.passed_through(inst).is_some() || (0..call.arguments().len()).any(may_return);
        if is_derived { ObjectKind::Unknown } else { ObjectKind::Foreign }
    }

    /// Whether `inst` is an `alloca` that is made once, on entry.
    pub fn is_static_alloca(self, inst: Inst) -> bool {
        self.body.opcode(inst) == Opcode::Alloca
            && self.body.block_of(inst) == Block::ENTRY
            && self.body.operand(inst, 0).is_constant()
            && !self.body.operation(inst).allocation().in_alloca
    }

    /// The exact size in bytes of the object that starts at `object`.
    pub fn object_size(self, object: Value) -> Option<u64> {
        let (m, body) = (self.module, self.body);
        let Some(inst) = object.as_inst() else {
            let id = object.as_global()?;
            return m.definitive_initializer(id).and_then(|_| m.alloc_size(m.global(id).value_type));
        };
        match body.opcode(inst) {
            Opcode::Alloca => {
                m.alloc_size(body.operation(inst).allocation().ty)?.checked_mul(m.as_u64(body.operand(inst, 0))?)
            }
            Opcode::Argument => m.alloc_size(self.value_attr(inst, AttrKind::ByVal)?.as_type()?),
            _ => {
                let call = body.call(m, inst)?;
                let positions =
                    SizeParameters::from_bits(call.attr(Position::Function, AttrKind::AllocSize)?.as_int()?);
                let argument = |position: u32| m.as_u64(*call.arguments().get(position as usize)?);
                argument(positions.size)?.checked_mul(positions.count.map_or(Some(1), argument)?)
            }
        }
    }

    /// Whether nothing writes to an underlying object while the function runs.
    #[inline]
    pub fn is_constant_object(self, object: Value) -> bool {
        if let Some(id) = object.as_global() {
            return self.module.global(id).variable().is_some_and(|variable| variable.is_constant);
        }
        self.body.argument_index(object).is_some_and(|index| {
            let kinds = self.kinds(Position::Param(index));
            kinds.has(AttrKind::NoAlias) && kinds.has(AttrKind::ReadOnly)
        })
    }

    fn attached_number(self, inst: Inst, kind: MdKind) -> Option<u64> {
        let node = self.body.attached(self.module, inst, kind)?;
        self.module.as_md_u64(*self.module.md_operands(node).first()?)
    }

    /// The type that an argument's attributes say it points to.
    fn pointee(self, argument: Inst) -> Option<Type> {
        let kinds = [AttrKind::ByVal, AttrKind::StructRet, AttrKind::ByRef];
        kinds.into_iter().find_map(|kind| self.value_attr(argument, kind)?.as_type())
    }

    /// The alignment that the definition of `base` promises.
    fn stated_alignment(self, base: Value) -> Option<Align> {
        let m = self.module;
        let Some(inst) = base.as_inst() else {
            let global = m.global(base.as_global()?);
            return global.variable().map(|_| global.align.unwrap_or_else(|| m.abi_align(global.value_type)));
        };
        match self.body.opcode(inst) {
            Opcode::Alloca => Some(self.body.operation(inst).allocation().align),
            Opcode::Load => Align::new(self.attached_number(inst, MdKind::ALIGN)?),
            _ => Align::new(self.value_attr(inst, AttrKind::Alignment)?.as_int()?),
        }
    }

    /// An alignment that `pointer` is sure to have.
    pub fn known_alignment(self, pointer: Value) -> Align {
        let address = self.address(pointer);
        let low_bits = address.indices.iter().fold(address.offset, |bits, index| bits | index.scale);
        self.stated_alignment(address.base).map_or(Align::ONE, |align| align.at_offset(low_bits as u64))
    }

    /// How many bytes from `base` on can be read wherever `base` is available.
    pub fn dereferenceable_bytes(self, base: Value) -> u64 {
        let m = self.module;
        let Some(inst) = base.as_inst() else {
            let global = base.as_global().map(|id| m.global(id));
            let global = global.filter(|global| global.variable().is_some() && global.linkage != Linkage::ExternWeak);
            return global.and_then(|global| m.store_size(global.value_type)).unwrap_or(0);
        };
        let number = |kind| self.value_attr(inst, kind).and_then(Attr::as_int);
        let bytes = match self.body.opcode(inst) {
            Opcode::Alloca => self.object_size(base),
            Opcode::Load => self.attached_number(inst, MdKind::DEREFERENCEABLE),
            _ => number(AttrKind::Dereferenceable)
                .or_else(|| self.value_attr(inst, AttrKind::NonNull).and(number(AttrKind::DereferenceableOrNull)))
                .or_else(|| m.store_size(self.pointee(inst)?)),
        };
        bytes.unwrap_or(0)
    }

    /// Whether `size` bytes at `pointer` can be read with this alignment wherever `pointer` is available.
    pub fn is_dereferenceable(self, pointer: Value, size: u64, align: Align) -> bool {
        self.is_readable_at(pointer, 0, size, align, MAX_SELECT_DEPTH)
    }

    /// Like [`Self::strip_offsets`], starting from `offset`. It fails at a step back, which a flag could make poison.
    fn strip_forward_offsets(self, mut pointer: Value, mut offset: i64) -> Option<(Value, i64)> {
        for _ in 0..MAX_STEPS {
            let Some((operation, operands)) = self.as_gep(pointer) else { break };
            self.for_each_step(operation.source_type(), &operands[1..], |step| {
                let Step::Bytes(bytes @ 0..) = step else { return None };
                offset.checked_add(bytes).map(|sum| offset = sum)
            })?;
            pointer = operands[0];
        }
        Some((pointer, offset))
    }

    fn is_readable_at(self, pointer: Value, extra: i64, size: u64, align: Align, depth: u32) -> bool {
        let Some((base, offset)) = self.strip_forward_offsets(pointer, extra) else { return false };
        if let Some(select) = self.body.defined_by(base, Opcode::Select) {
            let is_readable = |&arm| self.is_readable_at(arm, offset, size, align, depth - 1);
            let (facts, operands) = (ValueFacts::new(self.module, self.body, self.id), self.body.operands(select));
            return depth > 0 && operands[1..].iter().all(is_readable) && facts.is_well_defined(operands[0]);
        }
        let end = u64::try_from(offset).ok().and_then(|start| start.checked_add(size));
        end.is_some_and(|end| end <= self.dereferenceable_bytes(base))
            && self.stated_alignment(base).unwrap_or(Align::ONE).at_offset(offset as u64) >= align
    }

    /// Whether a load like `load`, but from `pointer`, may run wherever `pointer` is available.
    pub fn can_speculate_load(self, load: Inst, pointer: Value) -> bool {
        let operation = self.body.operation(load);
        let is_readable = |size| self.is_dereferenceable(pointer, size, operation.access().align);
        operation.access().is_plain()
            && self.module.store_size(operation.ty).is_some_and(is_readable)
            && !self.is_sanitised()
    }
}
