//! Floating-point intrinsics, the constrained ones among them.

use planish_ir::{Intrinsic, Opcode, Predicate, Type};

use super::Site;
use crate::attributes::ALL_FLOAT_CLASSES;
use crate::report::Verdict;
use crate::types::same_shape;
use crate::typing::check_cast;

pub(super) fn check(site: Site<'_>, intrinsic: Intrinsic) -> Verdict {
    use Intrinsic::*;
    if let Some(operation) = intrinsic.name().strip_prefix("llvm.experimental.constrained.") {
        return check_constrained(site, operation);
    }
    match intrinsic {
        IsFpClass | VpIsFpClass => site.check_at_most(&[(1, ALL_FLOAT_CLASSES)])?,
        Lrint | Llrint | Lround | Llround | VpLrint | VpLlrint => {
            let (source, result) = (site.types[0], site.result);
            let converts = site.m.scalar_type(source).is_float() && site.m.scalar_type(result).is_int();
            ensure!(converts && same_shape(site.m, source, result), "it must give one integer for each float");
        }
        FpTruncRound => ensure!(site.string(1).is_some_and(is_static_rounding_mode), "it needs a static rounding mode"),
        _ => {}
    }
    Ok(())
}

fn is_static_rounding_mode(mode: &[u8]) -> bool {
    let mode = mode.strip_prefix(b"round.");
    matches!(mode, Some(b"tonearest" | b"tonearestaway" | b"downward" | b"upward" | b"towardzero"))
}

/// Checks the string that stands for the predicate of a comparison.
pub(super) fn check_predicate(site: Site<'_>, index: usize, predicates: &[Predicate]) -> Verdict {
    let mut usable = predicates.iter().filter(|predicate| !matches!(predicate, Predicate::FFalse | Predicate::FTrue));
    let is_known = usable.any(|predicate| site.string(index) == Some(predicate.name().as_bytes()));
    ensure!(is_known, "argument {index} must name a predicate");
    Ok(())
}

fn check_constrained(site: Site<'_>, operation: &str) -> Verdict {
    let last = site.arguments.len() - 1;
    let behaviour = site.string(last).and_then(|text| text.strip_prefix(b"fpexcept."));
    ensure!(
        matches!(behaviour, Some(b"ignore" | b"maytrap" | b"strict")),
        "its last argument must say how exceptions behave"
    );
    if matches!(operation, "fcmp" | "fcmps") {
        return check_predicate(site, 2, Predicate::FLOAT);
    }
    let signature = site.m.signature(site.call.site.function_type);
    if signature.is_some_and(|signature| signature.params[last - 1] == Type::METADATA) {
        let is_mode =
            site.string(last - 1).is_some_and(|mode| mode == b"round.dynamic" || is_static_rounding_mode(mode));
        ensure!(is_mode, "argument {} must be a rounding mode", last - 1);
    }
    if matches!(operation, "lrint" | "llrint" | "lround" | "llround") {
        ensure!(!site.types[0].is_vector() && !site.result.is_vector(), "it does not work on vectors");
    }
    match Opcode::from_name(operation.as_bytes()) {
        // The constrained `trunc` rounds a float.
        Some(opcode) if opcode.is_cast() && opcode != Opcode::Trunc => {
            check_cast(site.m, opcode, site.types[0], site.result)
        }
        _ => Ok(()),
    }
}
