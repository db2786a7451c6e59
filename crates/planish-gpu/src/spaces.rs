//! NVPTX's address spaces, and what else the passes ask of the target.

use planish_ir::{Body, CallingConv, GlobalId, Inst, Module, Opcode, Type};

pub(crate) const GENERIC: u32 = 0;
pub(crate) const GLOBAL: u32 = 1;
pub(crate) const SHARED: u32 = 3;
pub(crate) const CONSTANT: u32 = 4;
pub(crate) const LOCAL: u32 = 5;

pub(crate) fn is_kernel(m: &Module, id: GlobalId) -> bool {
    m.target().is_nvptx()
        && m.global(id).function().is_some_and(|function| function.calling_conv == CallingConv::PTX_KERNEL)
}

/// What follows `llvm.nvvm.` in the name of the intrinsic that `inst` calls.
pub(crate) fn nvvm_intrinsic<'m>(m: &'m Module, body: &Body, inst: Inst) -> Option<&'m str> {
    let callee = body.direct_callee(m, body.defined_by(inst.into(), Opcode::Call)?)?;
    str::from_utf8(m.bytes(m.global(callee).name()).strip_prefix(b"llvm.nvvm.")?).ok()
}

/// States that a generic pointer lies in `space`, by two casts before `next` that its users then go through. Gives the
/// first.
pub(crate) fn cast_and_back(m: &Module, body: &mut Body, pointer: Inst, space: u32, next: Inst) -> Option<Inst> {
    let mut builder = body.before(m, next);
    let specific = builder.cast(Opcode::AddrSpaceCast, pointer.into(), Type::pointer(space));
    let generic = builder.cast(Opcode::AddrSpaceCast, specific, Type::PTR);
    body.replace_uses_if(pointer, generic, |_, one| specific != one.user);
    specific.as_inst()
}

/// The position of the pointer among the operands of a load, a store or an atomic update.
pub(crate) fn pointer_position(opcode: Opcode) -> Option<usize> {
    match opcode {
        Opcode::Load | Opcode::CmpXchg | Opcode::AtomicRmw => Some(0),
        Opcode::Store => Some(1),
        _ => None,
    }
}
