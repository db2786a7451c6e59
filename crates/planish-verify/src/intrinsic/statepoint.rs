//! The intrinsics of garbage collection.

use planish_ir::{AttrKind, Call, FunctionType, Inst, Intrinsic, MemoryEffects, Module, Opcode, Position, Type, Value};

use super::Site;
use crate::function::{BodyChecker, bundles};
use crate::report::{Locate, Verdict};

// The fixed arguments of a statepoint. Those of the call that it wraps follow, and then two zeros.
const PATCH_BYTES: usize = 1;
const CALLEE: usize = 2;
const ARGUMENT_COUNT: usize = 3;
const FLAGS: usize = 4;
const FIRST_ARGUMENT: usize = 5;

const ALL_FLAGS: u64 = 3;

pub(super) fn check(checker: &BodyChecker<'_, '_>, site: Site<'_>, intrinsic: Intrinsic) -> Verdict {
    let Site { m, body, arguments, types, result, .. } = site;
    if intrinsic == Intrinsic::GcGetPointerBase {
        ensure!(types[0] == result, "it must give the type of its argument");
        return Ok(());
    }
    let collector = checker.function.function().map_or(&[][..], |function| m.bytes(function.gc));
    ensure!(!collector.is_empty(), "only a function with a `gc` can call it");
    match intrinsic {
        Intrinsic::GcRoot => {
            let slot = require!(
                body.defined_by(checker.strip_casts(arguments[0]), Opcode::Alloca),
                "argument 0 must be an alloca"
            );
            ensure!(arguments[1].is_constant(), "argument 1 must be a constant");
            let is_described = body.operation(slot).allocation().ty.is_pointer() || !arguments[1].is_zero();
            ensure!(is_described, "a root that is no pointer needs an argument 1 that is not null");
        }
        Intrinsic::GcStatepoint => check_statepoint(site)?,
        Intrinsic::GcResult if !arguments[0].is_undef_or_poison() => {
            let statepoint =
                require!(as_statepoint(site, arguments[0].as_inst()), "its token must come from a statepoint");
            let is_alike = wrapped_signature(m, &statepoint).is_none_or(|signature| signature.result == result);
            ensure!(is_alike, "it must give the type that the statepoint's callee returns");
        }
        Intrinsic::GcRelocate => check_relocation(site, collector)?,
        _ => {}
    }
    Ok(())
}

fn as_statepoint(site: Site<'_>, inst: Option<Inst>) -> Option<Call<'_>> {
    let call = site.body.call(site.m, inst?)?;
    let bundled = call.site.bundled_count();
    (call.intrinsic() == Some(Intrinsic::GcStatepoint) && site.body.operands(inst?).len() > bundled).then_some(call)
}

fn wrapped_signature<'a>(m: &'a Module, statepoint: &Call<'a>) -> Option<&'a FunctionType> {
    m.signature(statepoint.attr(Position::Param(CALLEE), AttrKind::ElementType)?.as_type()?)
}

fn check_statepoint(site: Site<'_>) -> Verdict {
    let Site { m, body, inst, call, arguments, types, .. } = site;
    let own_memory = m.attr_data(call.site.attributes).memory();
    ensure!(own_memory == MemoryEffects::ANY, "it must be free to read and write all memory");
    ensure!(site.signed_number(PATCH_BYTES) >= 0, "the number of patchable bytes cannot be negative");
    site.check_at_most(&[(FLAGS, ALL_FLAGS)])?;
    let callee = require!(wrapped_signature(m, call), "its callee needs an `elementtype` that is a function type");
    let (count, fixed) = (site.signed_number(ARGUMENT_COUNT), callee.params.len() as i64);
    ensure!(
        count == fixed || (callee.variadic && count > fixed),
        "the number of arguments stated does not suit its callee"
    );
    ensure!(!callee.variadic || callee.result == Type::VOID, "a variadic callee must return void");
    let rest = arguments.get(FIRST_ARGUMENT + count as usize..).unwrap_or_default();
    let is_closed = rest.len() == 2 && rest.iter().all(|&zero| m.as_u64(zero) == Some(0));
    ensure!(is_closed, "the arguments of its callee must be followed by exactly two zeros");
    ensure!(
        types[FIRST_ARGUMENT..].starts_with(&callee.params),
        "the arguments do not have the types that its callee takes"
    );
    for place in body.uses(inst) {
        let is_projection = matches!(body.intrinsic(m, place.user), Some(Intrinsic::GcResult | Intrinsic::GcRelocate));
        if !is_projection || place.index != 1 {
            return refusal!("only gc.result and gc.relocate can use its token").at_inst(place.user);
        }
    }
    Ok(())
}

fn check_relocation(site: Site<'_>, collector: &[u8]) -> Verdict {
    let Site { m, body, arguments, result, .. } = site;
    ensure!(m.scalar_type(result).is_pointer(), "it must give a pointer or a vector of them");
    if arguments[0].is_undef_or_poison() {
        return Ok(());
    }
    // On the path of an exception, the landing pad stands for the statepoint.
    let source = match body.defined_by(arguments[0], Opcode::LandingPad) {
        Some(pad) => body.single_predecessor(body.block_of(pad)).map(|block| body.terminator(block)),
        None => arguments[0].as_inst(),
    };
    let statepoint = require!(as_statepoint(site, source), "its token must come from one statepoint");
    let live: &[Value] = bundles::find(m, &statepoint, "gc-live").unwrap_or(statepoint.arguments());
    for index in [1, 2] {
        ensure!(site.number(index) < live.len() as u64, "argument {index} selects no live value of the statepoint");
    }
    let relocated = body.type_of(m, live[site.number(2) as usize]);
    let is_alike = m.scalar_type(relocated) == m.scalar_type(result) && relocated.is_vector() == result.is_vector();
    ensure!(is_alike, "it must give the type of the pointer that it relocates");
    let is_managed =
        !matches!(collector, b"statepoint-example" | b"coreclr") || m.scalar_type(result) == Type::pointer(1);
    ensure!(is_managed, "this collector manages only pointers in address space 1");
    Ok(())
}
