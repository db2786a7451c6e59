//! What intrinsics demand of their calls beyond their signatures, which are already known to match.

mod assume;
mod float;
mod frame;
mod statepoint;
mod target;
mod vector;

use planish_ir::{AttrKind, Body, Call, Inst, Intrinsic, Md, Module, Opcode, Position, ThreadLocal, Type, Value};

pub(crate) use self::target::is_target_intrinsic;
use crate::function::BodyChecker;
use crate::metadata::check_scope;
use crate::report::Verdict;
use crate::types::{is_sized, same_shape};

/// One call of an intrinsic.
#[derive(Clone, Copy)]
struct Site<'a> {
    m: &'a Module,
    body: &'a Body,
    inst: Inst,
    call: &'a Call<'a>,
    arguments: &'a [Value],
    /// The types of the arguments.
    types: &'a [Type],
    result: Type,
}

impl<'a> Site<'a> {
    fn new(m: &'a Module, body: &'a Body, inst: Inst, call: &'a Call<'a>, types: &'a [Type]) -> Site<'a> {
        Site { m, body, inst, call, arguments: call.arguments(), types, result: body.ty(inst) }
    }

    /// An integer argument, read as unsigned. Anything else counts as too large.
    fn number(&self, index: usize) -> u64 {
        self.arguments.get(index).and_then(|&argument| self.m.as_u64(argument)).unwrap_or(u64::MAX)
    }

    fn signed_number(&self, index: usize) -> i64 {
        self.m.as_i64(self.arguments[index]).unwrap_or(i64::MIN)
    }

    fn metadata(&self, index: usize) -> Md {
        self.m.as_metadata(self.arguments[index]).unwrap_or_default()
    }

    fn string(&self, index: usize) -> Option<&'a [u8]> {
        self.m.as_md_bytes(self.metadata(index))
    }

    /// The width of an integer type or of a vector's integers, and otherwise zero.
    fn width(&self, ty: Type) -> u64 {
        self.m.scalar_type(ty).int_width().map_or(0, u64::from)
    }

    fn check_at_most(&self, limits: &[(usize, u64)]) -> Verdict {
        for &(index, limit) in limits {
            ensure!(self.number(index) <= limit, "argument {index} must be from 0 to {limit}");
        }
        Ok(())
    }

    fn check_no_constant_tile(&self) -> Verdict {
        let is_constant_tile = |(value, &ty): (&Value, _)| ty == Type::X86_AMX && value.is_constant();
        ensure!(!self.arguments.iter().zip(self.types).any(is_constant_tile), "an x86_amx argument cannot be constant");
        Ok(())
    }

    fn check_has_element_type(&self, index: usize) -> Verdict {
        ensure!(self.call.param_has(index, AttrKind::ElementType), "argument {index} needs `elementtype`");
        Ok(())
    }
}

impl BodyChecker<'_, '_> {
    pub fn check_intrinsic(&mut self, inst: Inst, call: &Call<'_>, intrinsic: Intrinsic, types: &[Type]) -> Verdict {
        use Intrinsic::*;
        let (m, body) = (self.m, self.body);
        let site = Site::new(m, body, inst, call, types);
        match intrinsic {
            LifetimeStart | LifetimeEnd => {
                let is_slot =
                    body.defined_by(site.arguments[0], Opcode::Alloca).is_some() || site.arguments[0].is_poison();
                ensure!(is_slot, "its argument must be an alloca or poison");
            }
            Memcpy | Memmove | Memset | Expect => {}
            ConvergenceEntry | ConvergenceAnchor | ConvergenceLoop => self.met.convergence_tokens = true,
            Assume => assume::check(site)?,
            GcStatepoint | GcResult | GcRelocate | GcRoot | GcRead | GcWrite | GcGetPointerBase => {
                statepoint::check(self, site, intrinsic)?;
            }
            _ => {
                site.check_no_constant_tile()?;
                check_arithmetic(site, intrinsic)?;
                check_pointers(site, intrinsic)?;
                frame::check(self, site, intrinsic)?;
                vector::check(self.function, site, intrinsic)?;
                float::check(site, intrinsic)?;
            }
        }
        Ok(())
    }
}

fn check_arithmetic(site: Site<'_>, intrinsic: Intrinsic) -> Verdict {
    use Intrinsic::*;
    let width = || site.width(site.result);
    match intrinsic {
        BSwap => ensure!(width() % 16 == 0, "it needs an even number of bytes"),
        SCmp | UCmp => {
            ensure!(width() >= 2, "its result needs at least two bits");
            ensure!(same_shape(site.m, site.result, site.types[0]), "its result must have the lanes of its arguments");
        }
        SMulFix | SMulFixSat | SDivFix | SDivFixSat => site.check_at_most(&[(2, width() - 1)])?,
        UMulFix | UMulFixSat | UDivFix | UDivFixSat => site.check_at_most(&[(2, width())])?,
        _ => {}
    }
    Ok(())
}

fn check_pointers(site: Site<'_>, intrinsic: Intrinsic) -> Verdict {
    use Intrinsic::*;
    let Site { m, arguments, types, result, .. } = site;
    match intrinsic {
        MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic | MemsetElementUnorderedAtomic => {
            ensure!(site.number(3).is_power_of_two(), "the size of an element must be a power of two");
            for index in (0..2).filter(|&index| types[index].is_pointer()) {
                let align = site.call.attr(Position::Param(index), AttrKind::Alignment).and_then(|attr| attr.as_int());
                ensure!(align >= Some(site.number(3)), "argument {index} must be aligned to the size of an element");
            }
        }
        MemsetPattern => ensure!(is_sized(m, types[1]), "the pattern must have a sized type"),
        Prefetch => site.check_at_most(&[(1, 1), (2, 3), (3, 1)])?,
        InvariantStart => ensure!(site.signed_number(0) >= -1, "the size cannot be below -1"),
        PtrMask => {
            ensure!(m.scalar_type(result).is_pointer(), "it works on pointers");
            let mask = m.with_scalar_type(result, m.index_type(result));
            ensure!(types[1] == mask, "the mask must have the pointer's lanes and the width of its index");
        }
        ThreadPointer => {
            let is_global = result == Type::pointer(m.data_layout().globals_address_space);
            ensure!(is_global, "its result must be in the address space of globals");
        }
        ThreadLocalAddress => {
            let is_local = arguments[0].as_global().is_some_and(|id| m.global(id).thread_local != ThreadLocal::No);
            ensure!(is_local, "its argument must be a thread-local global");
        }
        PreserveArrayAccessIndex | PreserveStructAccessIndex => site.check_has_element_type(0)?,
        RelocNone => ensure!(site.string(0).is_some(), "its argument must be a string"),
        NoAliasScopeDecl => {
            let [scope] = *m.md_operands(site.metadata(0)) else { refuse!("its argument must be a list of one scope") };
            check_scope(m, scope)?;
        }
        _ => {}
    }
    Ok(())
}
