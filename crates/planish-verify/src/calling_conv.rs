//! What particular calling conventions demand of functions and calls.

use planish_ir::{AttrKind, AttrKinds, AttrListData, CallingConv, FunctionType, Module, Position, Type};

use crate::report::Verdict;

pub(crate) const ANY_REG: CallingConv = CallingConv(13);
pub(crate) const TAIL: CallingConv = CallingConv(18);
pub(crate) const SWIFT_TAIL: CallingConv = CallingConv(20);
const PTX_KERNEL: CallingConv = CallingConv::PTX_KERNEL;
const PTX_DEVICE: CallingConv = CallingConv(72);
const SPIR_KERNEL: CallingConv = CallingConv(76);
const INTEL_OCL_BI: CallingConv = CallingConv(77);
const X86_INTERRUPT: CallingConv = CallingConv(83);
const AMDGPU_VS: CallingConv = CallingConv(87);
const AMDGPU_GS: CallingConv = CallingConv(88);
const AMDGPU_PS: CallingConv = CallingConv(89);
pub(crate) const AMDGPU_CS: CallingConv = CallingConv(90);
const AMDGPU_KERNEL: CallingConv = CallingConv(91);
const AMDGPU_HS: CallingConv = CallingConv(93);
const AMDGPU_LS: CallingConv = CallingConv(95);
const AMDGPU_ES: CallingConv = CallingConv(96);
pub(crate) const AMDGPU_CHAIN: CallingConv = CallingConv(104);
pub(crate) const AMDGPU_CHAIN_PRESERVE: CallingConv = CallingConv(105);
const AMDGPU_WHOLE_WAVE: CallingConv = CallingConv(124);

fn is_kernel(conv: CallingConv) -> bool {
    matches!(conv, AMDGPU_KERNEL | SPIR_KERNEL | AMDGPU_CHAIN | AMDGPU_CHAIN_PRESERVE)
}

fn is_kernel_or_shader(conv: CallingConv) -> bool {
    is_kernel(conv) || matches!(conv, AMDGPU_VS | AMDGPU_HS | AMDGPU_GS | AMDGPU_PS | AMDGPU_CS)
}

/// Whether an instruction may call with this convention. The others belong to the entry points of GPU programs.
pub(crate) fn is_callable(conv: CallingConv) -> bool {
    !is_kernel_or_shader(conv) && !matches!(conv, AMDGPU_LS | AMDGPU_ES)
}

pub(crate) fn check_function(m: &Module, conv: CallingConv, signature: &FunctionType, attrs: &AttrListData) -> Verdict {
    let first = attrs.kinds(Position::Param(0));
    let is_fixed = matches!(
        conv,
        CallingConv::FAST | CallingConv::COLD | INTEL_OCL_BI | PTX_KERNEL | PTX_DEVICE | AMDGPU_WHOLE_WAVE
    );
    ensure!(
        !signature.variadic || !(is_fixed || is_kernel_or_shader(conv)),
        "a function with this calling convention cannot be variadic"
    );
    match conv {
        X86_INTERRUPT => ensure!(
            signature.params.is_empty() || first.has(AttrKind::ByVal),
            "the first parameter of an interrupt handler must be `byval`"
        ),
        AMDGPU_WHOLE_WAVE => ensure!(
            signature.params.first() == Some(&Type::I1) && !first.has(AttrKind::InReg),
            "the first parameter of a whole-wave function must be an i1 that is not `inreg`"
        ),
        _ if is_kernel_or_shader(conv) => return check_entry_point(m, conv, signature, attrs),
        _ => {}
    }
    Ok(())
}

fn check_entry_point(m: &Module, conv: CallingConv, signature: &FunctionType, attrs: &AttrListData) -> Verdict {
    const ON_STACK: AttrKinds = AttrKinds::of(&[AttrKind::ByVal, AttrKind::Preallocated, AttrKind::InAlloca]);
    ensure!(!is_kernel(conv) || signature.result == Type::VOID, "a kernel must return void");
    ensure!(!attrs.param_kinds().has(AttrKind::StructRet), "a kernel or shader cannot have an `sret` parameter");
    let stack_pointer = Type::pointer(m.data_layout().alloca_address_space);
    for (index, &ty) in signature.params.iter().enumerate().filter(|_| conv != SPIR_KERNEL) {
        let kinds = attrs.kinds(Position::Param(index));
        let is_on_stack = kinds.has_any(ON_STACK) || (kinds.has(AttrKind::ByRef) && ty == stack_pointer);
        ensure!(!is_on_stack, "a kernel or shader cannot take parameter {index} on the stack");
    }
    Ok(())
}
