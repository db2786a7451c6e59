//! Calls that allocate and free memory.

use planish_ir::{AllocFlags, Attr, AttrKind, Call, Inst, Opcode, Position, Value};

use super::FunctionView;

/// What new memory holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Contents {
    /// Nothing in particular.
    Undefined,
    /// Zeros.
    Zero,
}

impl FunctionView<'_> {
    /// The `allockind` of a call. C++ lets a `new` or `delete` expression, which is marked `builtin`, be left out even
    /// though the operators can be replaced.
    fn allocation_kind(self, call: &Call<'_>) -> AllocFlags {
        if !call.has(AttrKind::Builtin) {
            let stated = call.attr(Position::Function, AttrKind::AllocKind).and_then(Attr::as_int);
            return stated
                .filter(|_| !call.has(AttrKind::NoBuiltin))
                .map_or(AllocFlags::empty(), AllocFlags::from_bits_retain);
        }
        match call.function.and_then(|id| self.module.bytes(self.module.global(id).name()).first_chunk()) {
            Some(b"_Znw" | b"_Zna") => AllocFlags::ALLOC | AllocFlags::UNINITIALIZED,
            Some(b"_Zdl" | b"_Zda") => AllocFlags::FREE,
            _ => AllocFlags::empty(),
        }
    }

    /// Whether `inst` is a call that only makes a new object, so that it can go if the object is not needed.
    #[inline]
    pub fn is_heap_allocation(self, inst: Inst) -> bool {
        self.body.ty(inst).is_pointer()
            && self
                .body
                .call(self.module, inst)
                .is_some_and(|call| self.allocation_kind(&call).contains(AllocFlags::ALLOC))
    }

    /// What the memory that an `alloca` or an allocating call makes starts with.
    pub fn fresh_contents(self, inst: Inst) -> Option<Contents> {
        if self.body.opcode(inst) == Opcode::Alloca {
            return Some(Contents::Undefined);
        } else if self.is_sanitised() {
            // Whoever asks would drop a read, which may lie past the end.
            return None;
        }
        match self.allocation_kind(&self.body.call(self.module, inst)?)
            & (AllocFlags::ALLOC | AllocFlags::UNINITIALIZED | AllocFlags::ZEROED)
        {
            kind if kind == AllocFlags::ALLOC | AllocFlags::UNINITIALIZED => Some(Contents::Undefined),
            kind if kind == AllocFlags::ALLOC | AllocFlags::ZEROED => Some(Contents::Zero),
            _ => None,
        }
    }

    /// The pointer that `inst` frees, if that is all it does.
    pub fn freed_pointer(self, inst: Inst) -> Option<Value> {
        let call = self.body.call(self.module, inst).filter(|call| self.allocation_kind(call) == AllocFlags::FREE)?;
        let marked = (0..call.arguments().len()).find(|&index| call.param_has(index, AttrKind::AllocatedPointer));
        call.arguments().get(marked.or(call.has(AttrKind::Builtin).then_some(0))?).copied()
    }
}
