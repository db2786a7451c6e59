//! Atomic intrinsics of NVPTX and AMDGPU that have become `atomicrmw`.

use planish_ir::{
    Access, Align, AtomicOrdering, Builder, GlobalId, Inst, MdKind, Module, Opcode, Operation, RmwOp, Type, Value,
};

use crate::calls::{CallEdit, Rewrites};

const NVPTX: [(&str, RmwOp); 4] = [
    ("inc.32.p", RmwOp::UIncWrap),
    ("dec.32.p", RmwOp::UDecWrap),
    ("add.f32.p", RmwOp::FAdd),
    ("add.f64.p", RmwOp::FAdd),
];

const AMDGPU_LOCAL: u32 = 3;
const AMDGPU_PRIVATE: i128 = 5;

pub(super) fn retire(rewrites: &mut Rewrites, m: &mut Module, id: GlobalId) {
    let name = m.name_of(id);
    let nvptx = name.strip_prefix("llvm.nvvm.atomic.load.");
    if let Some(&(_, op)) = nvptx.and_then(|name| NVPTX.iter().find(|row| name.starts_with(row.0))) {
        rewrites.retire_under_any_type(m, id, move |call: &mut CallEdit| {
            call.replace(|builder, arguments, ty| {
                let &[pointer, value] = arguments else { return None };
                let access = Access { ordering: AtomicOrdering::SeqCst, ..Access::default() };
                Some(update(builder, op, pointer, value, ty, access)?.into())
            })
        });
    } else if let Some(op) = name.strip_prefix("llvm.amdgcn.").and_then(amdgpu_operation) {
        // LLVM drops a call that makes no sense.
        rewrites.retire_under_any_type(m, id, move |call: &mut CallEdit| {
            call.replace(|builder, arguments, ty| amdgpu_update(builder, op, arguments, ty)).or_else(|| call.erase())
        });
    }
}

fn amdgpu_operation(name: &str) -> Option<RmwOp> {
    let integers = [("inc.", RmwOp::UIncWrap), ("dec.", RmwOp::UDecWrap), ("cond.sub", RmwOp::USubCond)];
    let floats = [("fadd", RmwOp::FAdd), ("fmin", RmwOp::FMin), ("fmax", RmwOp::FMax)];
    let (name, operations) = match name.strip_prefix("atomic.") {
        Some(name) => (name, integers),
        None => (["ds.", "global.atomic.", "flat.atomic."].iter().find_map(|start| name.strip_prefix(start))?, floats),
    };
    let is_named = |start| name.strip_prefix(start).is_some_and(|rest: &str| !rest.starts_with(".num"));
    operations.into_iter().find(|row| is_named(row.0)).map(|row| row.1)
}

/// An `atomicrmw` of a value of type `ty`, if the operands suit one.
fn update(builder: &mut Builder, op: RmwOp, pointer: Value, value: Value, ty: Type, access: Access) -> Option<Inst> {
    let align = Align::new(builder.module.store_size(ty)?)?;
    let fits = builder.type_of(pointer).is_pointer() && builder.type_of(value) == ty;
    fits.then(|| builder.emit(Operation::atomic_rmw(op, ty, Access { align, ..access }), &[pointer, value]))
}

/// The arguments are the pointer and the value, and perhaps an ordering, a scope that never worked, and volatility.
fn amdgpu_update(builder: &mut Builder, op: RmwOp, arguments: &[Value], ty: Type) -> Option<Value> {
    let (m, &[pointer, value, ..]) = (builder.module, arguments) else { return None };
    let space = builder.type_of(pointer).address_space().filter(|_| builder.type_of(value) == ty)?;
    let ordering = match arguments.get(2).and_then(|&ordering| m.as_u64(ordering)) {
        Some(2) => AtomicOrdering::Monotonic,
        Some(4) => AtomicOrdering::Acquire,
        Some(5) => AtomicOrdering::Release,
        Some(6) => AtomicOrdering::AcqRel,
        _ => AtomicOrdering::SeqCst,
    };
    let volatile = arguments.get(4).is_some_and(|volatile| !volatile.is_zero());
    let access = Access { ordering, volatile, scope: m.sync_scope(m.symbol("agent"))?, ..Access::default() };
    // These intrinsics are older than `bfloat`.
    let is_bfloat = ty.is_vector() && m.scalar_type(ty) == Type::I16;
    let stored = if is_bfloat { m.with_scalar_type(ty, Type::BFLOAT) } else { ty };
    let value = builder.cast(Opcode::BitCast, value, stored);
    let inst = update(builder, op, pointer, value, stored, access)?;

    let mut attach = |kind, operands: &[_]| builder.body.set_attached(m, inst, kind, m.md_tuple(operands));
    if space != AMDGPU_LOCAL {
        attach(m.md_kind("amdgpu.no.fine.grained.memory"), &[]);
        if op == RmwOp::FAdd && ty == Type::FLOAT {
            attach(m.md_kind("amdgpu.ignore.denormal.mode"), &[]);
        }
    }
    if space == 0 {
        let private = [AMDGPU_PRIVATE, AMDGPU_PRIVATE + 1].map(|bound| m.md_value(m.int_of(Type::I32, bound)));
        attach(MdKind::NOALIAS_ADDRSPACE, &private);
    }
    Some(builder.cast(Opcode::BitCast, inst.into(), ty))
}
