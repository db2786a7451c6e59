//! The tests that send a loop down its scalar path at run time.

use planish_induction::{Assumption, Linear, WholeStrides};
use planish_ir::{Builder, Opcode, Predicate, Type, Value};

use super::dependence::{Check, Dependences, Stream};
use super::plan::Plan;
use crate::vectors::VectorBuilder;

/// Whether the vector loop must not run its `count` iterations, at least one. `None` if it always may.
pub fn write_checks(
    b: &mut Builder<'_>,
    plan: &Plan<'_>,
    dependences: &Dependences,
    lanes: u32,
    count: Value,
) -> Option<Value> {
    let limit = plan.count_limit().filter(|&limit| limit < plan.shape.max_trip_count);
    if limit.is_none() && !plan.has_assumptions() && dependences.checks.is_empty() {
        return None;
    }
    let last = b.arithmetic(Opcode::Add, count, b.int_like(count, -1));
    let mut fails = limit.map_or(Value::FALSE, |limit| b.test(Predicate::Ugt, count, b.int_like(count, limit.into())));
    for assumption in &plan.assumptions {
        let wraps = wraps(b, assumption, last);
        fails = b.arithmetic(Opcode::Or, fails, wraps);
    }
    for WholeStrides { distance, width, stride } in &plan.assumed_distances {
        // The distance may be poison if another test ends the loop first.
        let distance = distance.expand(b, Type::int(*width));
        let distance = b.freeze(distance);
        let rest = b.arithmetic(Opcode::URem, distance, b.int_like(distance, (*stride).into()));
        let steps_over = b.test(Predicate::Ne, rest, b.int_like(rest, 0));
        fails = b.arithmetic(Opcode::Or, fails, steps_over);
    }
    for (step, expected) in &plan.assumed_steps {
        let step = step.expand(b, plan.shape.index_type);
        let step = b.freeze(step);
        let differs = b.test(Predicate::Ne, step, b.int_like(step, (*expected).into()));
        fails = b.arithmetic(Opcode::Or, fails, differs);
    }
    for check in &dependences.checks {
        let streams = [check.streams.0, check.streams.1].map(|stream| &dependences.streams[stream]);
        let overlap =
            if check.pairs.is_empty() { meet(b, streams, last) } else { are_too_close(b, check, streams, lanes, last) };
        fails = b.arithmetic(Opcode::Or, fails, overlap);
    }
    // An address that only a condition leads to may be poison when that never holds.
    Some(if plan.conditional_blocks.is_empty() { fails } else { b.freeze(fails) })
}

impl Plan<'_> {
    /// The most iterations for which the vector loop and the arithmetic of its checks are right.
    fn count_limit(&self) -> Option<u64> {
        self.count_limit.or((!self.assumptions.is_empty()).then_some(u32::MAX.into()))
    }
}

/// `start + offset + stride × iteration`, in the type of the iteration.
fn at(b: &mut Builder<'_>, start: &Linear, offset: i128, stride: i64, iteration: Value) -> Value {
    let start = start.expand(b, b.type_of(iteration));
    let start = b.arithmetic(Opcode::Add, start, b.int_like(start, offset));
    let travel = if stride == 0 {
        b.int_like(start, 0)
    } else {
        b.arithmetic(Opcode::Mul, iteration, b.int_like(start, stride.into()))
    };
    b.arithmetic(Opcode::Add, start, travel)
}

fn wraps(b: &mut Builder<'_>, assumption: &Assumption, last: Value) -> Value {
    let (last, (least, greatest)) = (b.fit(last, Type::I64), assumption.limits);
    let [first, last] = [0, assumption.stride].map(|stride| {
        let above_least = at(b, &assumption.start, -least, stride, last);
        b.test(Predicate::Ugt, above_least, b.int_like(last, greatest - least))
    });
    b.arithmetic(Opcode::Or, first, last)
}

/// `to - from + offset + stride × iteration`, for the starts of two streams.
fn between(b: &mut Builder<'_>, [from, to]: [&Stream; 2], offset: i128, stride: i64, iteration: Value) -> Value {
    match to.start.minus(&from.start) {
        Some(distance) => at(b, &distance, offset, stride, iteration),
        None => {
            let (to, from) = (at(b, &to.start, offset, stride, iteration), at(b, &from.start, 0, 0, iteration));
            b.arithmetic(Opcode::Sub, to, from)
        }
    }
}

/// Whether all that two streams touch up to the iteration `last` overlaps: it does if the second's highest byte lies
/// less far above the first's lowest than both are long.
fn meet(b: &mut Builder<'_>, [first, second]: [&Stream; 2], last: Value) -> Value {
    let (offset, stride) = (second.bounds.1 - 1 - first.bounds.0, second.stride.max(0) - first.stride.min(0));
    let reach = between(b, [first, second], offset.into(), stride, last);
    let bytes = first.bounds.1 - first.bounds.0 + second.bounds.1 - second.bounds.0 - 1;
    let lengths = at(b, &Linear::default(), bytes.into(), first.stride.abs() + second.stride.abs(), last);
    b.test(Predicate::Ult, reach, lengths)
}

/// Whether the distance between two streams of one stride is among those that some pair of their accesses forbids.
fn are_too_close(b: &mut Builder<'_>, check: &Check, streams: [&Stream; 2], lanes: u32, last: Value) -> Value {
    let forbidden = check.pairs.iter().map(|&(pair, excess, is_backwards)| {
        let (least, greatest) = pair.forbidden(lanes);
        let (least, greatest) = (least - i128::from(excess), greatest - i128::from(excess));
        if is_backwards { (-greatest, -least) } else { (least, greatest) }
    });
    let (least, greatest) = forbidden.reduce(|all, one| (all.0.min(one.0), all.1.max(one.1))).unwrap_or_default();
    let above_least = between(b, streams, -least, 0, last);
    b.test(Predicate::Ule, above_least, b.int_like(last, greatest - least))
}
