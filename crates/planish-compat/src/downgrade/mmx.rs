//! Before LLVM 20, the MMX intrinsics took the type `x86_mmx`, which is read as `<1 x i64>`.
//!
//! The IR has no such type, so a target type of that name stands for it on the way to a writer.

use planish_ir::{AttrList, GlobalId, Module, Opcode, TargetType, Type};

use crate::calls::{CallEdit, Rewrites, declare, reserved_declarations};
use crate::{Dialect, Feature};

const NAME: &str = "x86_mmx";

impl Dialect {
    /// Whether a type of a downgraded module must be written as `x86_mmx`.
    pub fn is_mmx(self, m: &Module, ty: Type) -> bool {
        m.target_type_parts(ty).is_some_and(|target| m.bytes(target.name) == NAME.as_bytes())
            && !self.has(Feature::MmxAsVector)
    }
}

/// No other intrinsic of x86 takes or gives a `<1 x i64>`.
pub(super) fn retire_all(rewrites: &mut Rewrites, m: &mut Module) {
    let vector = m.vector_type(Type::I64, 1, false);
    let mmx = m.target_type(TargetType { name: m.symbol(NAME), types: Box::default(), ints: Box::default() });
    for id in reserved_declarations(m) {
        let (name, ty) = (m.bytes(m.global(id).name()), m.global(id).value_type);
        if name.starts_with(b"llvm.x86.") && m.type_parts(ty).any(|part| part == vector) {
            let parts = Vec::from_iter(m.type_parts(ty).map(|part| if part == vector { mmx } else { part }));
            let (name, ty) = (name.to_vec(), m.function_type(parts[0], &parts[1..], false));
            rewrites.retire(m, id, |_, m| {
                let new = declare(m, &name, ty, AttrList::EMPTY);
                move |call: &mut CallEdit| call_through_casts(call, new)
            });
        }
    }
}

fn call_through_casts(call: &mut CallEdit, new: GlobalId) -> Option<()> {
    let (m, inst, old_result) = (call.m, call.inst, call.body.ty(call.inst));
    let signature = m.signature(m.global(new).value_type)?;
    for (argument, &ty) in call.arguments.iter_mut().zip(&signature.params) {
        argument.0 = call.body.before(m, inst).cast(Opcode::BitCast, argument.0, ty);
    }
    call.drop_attributes();
    call.redirect(new)?;
    if signature.result == old_result {
        return Some(());
    }
    call.convert_result(|builder| Some(builder.cast(Opcode::BitCast, inst.into(), old_result)))
}
