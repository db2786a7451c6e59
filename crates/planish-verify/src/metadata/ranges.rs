//! Lists of half-open integer intervals, as in `!range`.

use planish_ir::{Int, Md, Module, Type};

use crate::constants::is_int_literal;
use crate::report::Verdict;

/// Whether an interval may hold every value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Coverage {
    Partial,
    MayBeFull,
}

/// Checks a list of bounds of the integer type `ty`.
pub(super) fn check(m: &Module, operands: &[Md], ty: Type, coverage: Coverage) -> Verdict {
    let (pairs, []) = operands.as_chunks::<2>() else { refuse!("each interval needs two bounds") };
    ensure!(!pairs.is_empty(), "it needs at least one interval");
    let has_type =
        |&md: &Md| m.as_md_value(md).is_some_and(|bound| is_int_literal(m, bound) && m.constant_type(bound) == ty);
    ensure!(operands.iter().all(has_type), "the bounds must be integers of the type that they describe");
    // Bounds too wide to compute with are taken on trust.
    let intervals = pairs.iter().filter_map(|&[low, high]| Some((super::as_int(m, low)?, super::as_int(m, high)?)));
    for (low, high) in intervals.clone() {
        let is_allowed_full = coverage == Coverage::MayBeFull && low.is_all_ones() && pairs.len() == 1;
        ensure!(low != high || is_allowed_full, "an interval can be neither empty nor full");
    }
    ensure!(intervals.clone().is_sorted_by_key(|(low, _)| low.signed()), "the intervals must be in ascending order");
    let mut neighbours = intervals.clone().zip(intervals.cycle().skip(1)).filter(|_| pairs.len() > 1);
    ensure!(
        !neighbours.any(|(first, second)| touches(first, second) || touches(second, first)),
        "the intervals must neither overlap nor touch"
    );
    Ok(())
}

/// Whether the second interval starts in the first, or right at its end.
fn touches((low, high): (Int, Int), (start, _): (Int, Int)) -> bool {
    (start - low).unsigned() <= (high - low).unsigned()
}
