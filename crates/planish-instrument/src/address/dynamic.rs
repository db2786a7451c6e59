//! Allocas that are made while the function runs: variable-length arrays and `alloca()`.

use planish_analysis::FunctionView;
use planish_ir::{Align, Allocation, Builder, Flags, Inst, Intrinsic, Opcode, Operation, Type, Value};
use planish_pass::FunctionContext;

use super::shadow::Addresses;
use super::variables::is_movable;
use crate::support::{erase_lifetime_markers, exits, prologue};

/// The runtime poisons this many bytes before such an object, and as many after it is padded to a multiple of that.
const MARGIN: u64 = 32;

/// Surrounds each with poisoned memory, which is cleared whenever the stack shrinks.
pub fn guard_allocas(cx: &mut FunctionContext<'_>) {
    let (m, f) = (cx.module, FunctionView::new(cx.module, cx.id, cx.body));
    let element_size = |alloca: Inst| {
        let allocation = (f.body.opcode(alloca) == Opcode::Alloca).then(|| f.body.operation(alloca).allocation())?;
        m.alloc_size(allocation.ty)
            .filter(|_| !f.is_static_alloca(alloca) && !allocation.in_alloca && is_movable(f, alloca))
    };
    let allocas: Vec<(Inst, u64)> = f.body.all_insts().filter_map(|inst| Some((inst, element_size(inst)?))).collect();
    if allocas.is_empty() {
        return;
    }
    let restores: Vec<Inst> =
        f.body.all_insts().filter(|&inst| f.body.intrinsic(m, inst) == Some(Intrinsic::StackRestore)).collect();
    let on_entry = stack_pointer(&mut prologue(cx));
    for (alloca, element_size) in allocas {
        guard(cx, alloca, element_size);
    }
    for restore in restores {
        let saved = cx.body.operand(restore, 1);
        clear_up_to(&mut cx.before(restore), saved);
    }
    exits(m, cx.body).into_iter().for_each(|exit| clear_up_to(&mut cx.before(exit), on_entry));
}

fn guard(cx: &mut FunctionContext<'_>, alloca: Inst, element_size: u64) {
    let (old, count) = (cx.body.operation(alloca).allocation(), cx.body.operand(alloca, 0));
    let align = old.align.max(Align::covering(MARGIN));
    let builder = &mut cx.before(alloca);
    let count = builder.resize(Opcode::ZExt, count, Type::I64);
    let size = builder.binary(Opcode::Mul, Flags::empty(), count, builder.word(element_size));
    let total = builder.plus(size, (align.bytes() + 2 * MARGIN - 1) as i64);
    let total = builder.binary(Opcode::And, Flags::empty(), total, builder.word(MARGIN.wrapping_neg()));
    let room = builder.emit(Operation::alloca(Allocation { ty: Type::I8, align, ..old }, Type::PTR), &[total]);
    let object = builder.offset(Flags::INBOUNDS, room.into(), align.bytes() as i64);
    let address = builder.address_of(object);
    builder.call_named("__asan_alloca_poison", Type::VOID, &[address, size]);
    erase_lifetime_markers(cx.module, cx.body, alloca);
    cx.body.replace(alloca, object);
}

fn stack_pointer(builder: &mut Builder<'_>) -> Value {
    builder.intrinsic(Intrinsic::StackSave, &[Type::PTR], &[])
}

/// Clears the shadow of the stack from its top to an earlier top.
fn clear_up_to(builder: &mut Builder<'_>, earlier: Value) {
    let ends = [stack_pointer(builder), earlier].map(|pointer| builder.address_of(pointer));
    builder.call_named("__asan_allocas_unpoison", Type::VOID, &ends);
}
