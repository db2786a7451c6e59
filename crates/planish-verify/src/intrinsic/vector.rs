//! Vector and matrix intrinsics.

use planish_ir::{AttrKind, Global, Intrinsic, Opcode, Position, Predicate, Type, TypeKind};

use super::Site;
use super::float::check_predicate;
use crate::report::Verdict;
use crate::types::lanes;
use crate::typing::check_cast;

pub(super) fn check(function: &Global, site: Site<'_>, intrinsic: Intrinsic) -> Verdict {
    use Intrinsic::*;
    let Site { m, types, result, .. } = site;
    let count = |ty| lanes(m, ty).map_or(1, |(count, _)| count);
    match intrinsic {
        GetActiveLaneMask => ensure!(m.scalar_type(result) == Type::I1, "it must give a vector of i1"),
        GetVectorLength => ensure!(site.signed_number(1) > 0, "the number of lanes must be positive"),
        StepVector => ensure!(site.width(result) >= 8, "it must give integers of at least 8 bits"),
        VectorReduceAdd | VectorReduceMul | VectorReduceAnd | VectorReduceOr | VectorReduceXor | VectorReduceSMax
        | VectorReduceSMin | VectorReduceUMax | VectorReduceUMin => ensure!(result.is_int(), "it reduces integers"),
        VectorReduceFAdd | VectorReduceFMul | VectorReduceFMax | VectorReduceFMin => {
            ensure!(result.is_float(), "it reduces floats");
        }
        VectorMatch => ensure!(
            types[1].kind() == TypeKind::Vector
                && site.width(types[0]) > 0
                && site.width(types[0]) == site.width(types[1]),
            "it looks for the integers of a fixed vector among others of their type"
        ),
        VectorInsert => check_subvector(site, result, types[1], site.number(2))?,
        VectorExtract => check_subvector(site, types[0], result, site.number(1))?,
        VectorPartialReduceAdd | VectorPartialReduceFAdd => {
            ensure!(
                count(types[1]) % count(types[0]) == 0,
                "the input's lanes must be a multiple of the accumulator's"
            );
        }
        VectorSpliceLeft => site.check_at_most(&[(2, least_lanes(function, site) - 1)])?,
        VectorSpliceRight => site.check_at_most(&[(2, least_lanes(function, site))])?,
        VpSplice => {
            let limit = least_lanes(function, site) as i64;
            ensure!(
                (-limit..limit).contains(&site.signed_number(2)),
                "argument 2 must be from -{limit} to {}",
                limit - 1
            );
        }
        VpFCmp => check_predicate(site, 2, Predicate::FLOAT)?,
        VpICmp => check_predicate(site, 2, Predicate::INT)?,
        MatrixMultiply | MatrixTranspose | MatrixColumnMajorLoad | MatrixColumnMajorStore => {
            check_matrix(site, intrinsic)?
        }
        _ => {
            let opcode = intrinsic.name().strip_prefix("llvm.vp.").and_then(|name| Opcode::from_name(name.as_bytes()));
            if let Some(opcode) = opcode.filter(|opcode| opcode.is_cast()) {
                check_cast(m, opcode, types[0], result)?;
            }
        }
    }
    Ok(())
}

/// The number of lanes that the result is sure to have in this function.
fn least_lanes(function: &Global, Site { m, result, .. }: Site<'_>) -> u64 {
    let (count, is_scalable) = lanes(m, result).unwrap_or((1, false));
    let range = m.find_attr(function.attributes(), Position::Function, AttrKind::VScaleRange).filter(|_| is_scalable);
    count
        .saturating_mul(range.and_then(|range| range.as_int()).map_or(1, |packed| packed >> 32))
        .clamp(1, i64::MAX as u64)
}

fn check_subvector(Site { m, .. }: Site<'_>, whole: Type, part: Type, start: u64) -> Verdict {
    ensure!(m.scalar_type(whole) == m.scalar_type(part), "both vectors must have one element type");
    let (Some(whole), Some(part)) = (lanes(m, whole), lanes(m, part)) else { return Ok(()) };
    ensure!(start.is_multiple_of(part.0), "the index must be a multiple of the subvector's length");
    ensure!(whole.1 != part.1 || start.saturating_add(part.0) <= whole.0, "the subvector must lie within the vector");
    Ok(())
}

fn check_matrix(site: Site<'_>, intrinsic: Intrinsic) -> Verdict {
    let Site { m, types, result, .. } = site;
    let has_shape =
        |ty, rows, columns| lanes(m, ty) == Some((site.number(rows).saturating_mul(site.number(columns)), false));
    // The matrix, the position of its number of rows and of columns, and that of the stride.
    let (matrix, rows, columns, stride) = match intrinsic {
        Intrinsic::MatrixMultiply => {
            ensure!(has_shape(types[0], 2, 3) && has_shape(types[1], 3, 4), "a factor does not have the shape stated");
            let has_same_elements = types[..2].iter().all(|&factor| m.scalar_type(factor) == m.scalar_type(result));
            ensure!(has_same_elements, "the factors and the product must have one element type");
            (result, 2, 4, None)
        }
        Intrinsic::MatrixTranspose => (result, 1, 2, None),
        Intrinsic::MatrixColumnMajorLoad => (result, 3, 4, Some(1)),
        _ => (types[0], 4, 5, Some(2)),
    };
    ensure!(m.scalar_type(matrix).is_int() || m.scalar_type(matrix).is_float(), "a matrix holds integers or floats");
    ensure!(has_shape(matrix, rows, columns), "the matrix does not have the shape stated");
    if let Some(stride) = stride {
        ensure!(site.width(types[stride]) <= 64, "the stride can have at most 64 bits");
        ensure!(site.number(stride) >= site.number(rows), "the stride must be at least the number of rows");
    }
    Ok(())
}
