//! The intrinsics of particular targets. Their signatures are not known, so only some rules can be checked.

use planish_ir::{AttrKind, Call, CallingConv, Global, Inst, Module, Opcode, Position, Type};

use super::Site;
use crate::calling_conv::{AMDGPU_CHAIN, AMDGPU_CHAIN_PRESERVE, AMDGPU_CS};
use crate::function::BodyChecker;
use crate::report::{Locate, Verdict};
use crate::types::lanes;

#[rustfmt::skip]
const TARGETS: [&str; 18] = [
    "aarch64", "amdgcn", "arm", "bpf", "dx", "hexagon", "loongarch", "mips", "nvvm", "ppc", "r600", "riscv", "s390",
    "spv", "ve", "wasm", "x86", "xcore",
];

/// Whether a function is an intrinsic of some target. LLVM gives those their attributes, whatever a file says.
pub(crate) fn is_target_intrinsic(m: &Module, function: &Global) -> bool {
    let target = || m.bytes(function.name()).split(|&byte| byte == b'.').nth(1);
    function.has_reserved_name() && TARGETS.iter().any(|known| target() == Some(known.as_bytes()))
}

impl BodyChecker<'_, '_> {
    pub fn check_target_intrinsic(&self, inst: Inst, call: &Call<'_>, callee: &Global, types: &[Type]) -> Verdict {
        let (site, full_name) = (Site::new(self.m, self.body, inst, call, types), self.m.text(callee.name()));
        let Some((target, name)) = full_name["llvm.".len()..].split_once('.') else { return Ok(()) };
        let verdict = site.check_no_constant_tile().and_then(|()| match target {
            "aarch64" | "arm" => check_arm(site, name),
            "amdgcn" => check_amdgpu(self.function, site, name),
            "nvvm" if name.starts_with("setmaxnreg.") && site.number(0) % 8 != 0 => {
                refusal!("the number of registers must be a multiple of 8")
            }
            "nvvm" if name.starts_with("fence.proxy.tensormap_generic.acquire.") && site.number(1) != 128 => {
                refusal!("the size of a tensor map is 128")
            }
            _ => Ok(()),
        });
        verdict.about(|| full_name.clone())
    }
}

/// Whether `name` is `stem`, perhaps with a suffix.
fn is_named(name: &str, stem: &str) -> bool {
    name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn check_arm(site: Site<'_>, name: &str) -> Verdict {
    match name.split('.').next() {
        Some("ldxr" | "ldaxr" | "ldrex" | "ldaex") => site.check_has_element_type(0),
        Some("stxr" | "stlxr" | "strex" | "stlex") => site.check_has_element_type(1),
        _ if name == "prefetch" => site.check_at_most(&[(1, 1), (2, 3), (3, 1), (4, 1)]),
        _ if name == "range.prefetch" => site.check_at_most(&[(1, 1), (2, 1)]),
        _ => Ok(()),
    }
}

fn check_amdgpu(function: &Global, site: Site<'_>, name: &str) -> Verdict {
    let Site { m, body, inst, call, arguments, types, .. } = site;
    let conv = function.function().map_or(CallingConv::C, |function| function.calling_conv);
    let is_in_register = |index| call.param_has(index, AttrKind::InReg);
    // Whether an argument is a parameter of the caller that is `inreg`, if it is a parameter at all.
    let own_parameter = |index: usize| {
        let own = body.argument_index(*arguments.get(index)?)?;
        Some(m.attr_data(function.attributes()).kinds(Position::Param(own)).has(AttrKind::InReg))
    };
    if is_named(name, "cs.chain") {
        ensure!(matches!(conv, AMDGPU_CS | AMDGPU_CHAIN | AMDGPU_CHAIN_PRESERVE), "only a compute shader can call it");
        ensure!(is_in_register(2) && !is_in_register(3), "argument 2 must be `inreg`, and argument 3 cannot be");
        let ends_here = |next| body.opcode(next) == Opcode::Unreachable || calls_unreachable(site, next);
        ensure!(body.next_inst(inst).is_some_and(ends_here), "it must be followed by `unreachable`");
    } else if name == "init.exec.from.input" {
        ensure!(own_parameter(0) == Some(true), "argument 0 must be an `inreg` parameter of its caller");
    } else if is_named(name, "set.inactive.chain.arg") {
        ensure!(matches!(conv, AMDGPU_CHAIN | AMDGPU_CHAIN_PRESERVE), "only a chained shader can call it");
        ensure!(
            own_parameter(1) == Some(false) && !is_in_register(1),
            "argument 1 must be a parameter that is not `inreg`"
        );
    } else if is_named(name, "s.prefetch.data") {
        let is_global = matches!(types.first().and_then(|ty| ty.address_space()), Some(0 | 1 | 4 | 6 | 10..));
        ensure!(is_global, "it works on global and constant memory only");
    } else if name.starts_with("mfma.scale.f32.") {
        [(0, 3), (1, 4)].into_iter().try_for_each(|(matrix, format)| check_matrix_format(site, matrix, format, 2))?;
    } else if name.starts_with("wmma.") && name.contains(".16x16x128.f8f6f4") {
        [(1, 0), (3, 2)].into_iter().try_for_each(|(matrix, format)| check_matrix_format(site, matrix, format, 4))?;
    }
    Ok(())
}

fn calls_unreachable(Site { m, body, .. }: Site<'_>, inst: Inst) -> bool {
    let callee = body.call(m, inst).and_then(|call| call.function);
    callee.is_some_and(|id| m.bytes(m.global(id).name()) == b"llvm.amdgcn.unreachable")
}

/// Checks that a matrix of 8-, 6- or 4-bit floats has room for its format. `step` is the registers that two bits take.
fn check_matrix_format(site: Site<'_>, matrix: usize, format: usize, step: u64) -> Verdict {
    site.check_at_most(&[(format, 4)])?;
    let ty = site.types.get(matrix).copied().filter(|&ty| site.m.scalar_type(ty) == Type::I32);
    let registers = ty.and_then(|ty| lanes(site.m, ty)).map_or(0, |(count, _)| count);
    let needed = step * [4, 4, 3, 3, 2][site.number(format) as usize];
    let fits = registers.is_multiple_of(step) && (needed..=4 * step).contains(&registers);
    ensure!(fits, "argument {matrix} must be a vector of i32 that suits its format");
    Ok(())
}
