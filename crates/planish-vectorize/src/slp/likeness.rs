//! Whether scalars are alike enough to be the lanes of one operation, and which of their operands belong together.

use planish_analysis::FunctionView;
use planish_ir::{Inst, Opcode, Value};
use smallvec::SmallVec;

use super::memory::Address;
use super::tree::last_of;
use crate::lane_op::{Action, LaneOp};
use crate::vectors::Lanes;

/// How many levels of operands are compared to decide which belong together.
const LOOK_AHEAD: u32 = 2;

/// The work of one lane.
pub struct Row {
    /// `None` if the lane only passes a value through, with a neutral operand.
    pub inst: Option<Inst>,
    pub op: LaneOp,
    pub operands: SmallVec<[Value; 3]>,
}

fn row_of(f: FunctionView<'_>, scalar: Value) -> Option<Row> {
    let (op, operands) = LaneOp::of(f.module, f.body, scalar.as_inst()?)?;
    (!matches!(op.action, Action::Index(_))).then(|| Row { inst: scalar.as_inst(), op, operands: operands.into() })
}

/// The rows of scalars that all do one thing, or one of two kinds of arithmetic.
pub fn rows_of(f: FunctionView<'_>, scalars: &[Value]) -> Option<Lanes<Row>> {
    let rows: Lanes<Option<Row>> = scalars.iter().map(|&scalar| row_of(f, scalar)).collect();
    let kind = |row: &Option<Row>| row.as_ref().map(|row| (row.op.action, f.type_of(row.operands[0])));
    let Some(other) = rows.iter().find(|row| kind(row) != kind(&rows[0])) else { return rows.into_iter().collect() };
    let is_arithmetic = |row: &Option<Row>| {
        row.as_ref()
            .is_some_and(|row| matches!(row.op.action, Action::Plain(it) if it.is_binary()) && !row.op.is_division())
    };
    let alternates = rows.iter().all(|row| is_arithmetic(row) && [kind(&rows[0]), kind(other)].contains(&kind(row)));
    padded(f, scalars, &rows).or_else(|| alternates.then(|| rows.into_iter().flatten().collect()))
}

/// Rows for scalars most of which combine a value with a constant, as in `x`, `x + 1`, `x + 2` and `x + 3`.
fn padded(f: FunctionView<'_>, scalars: &[Value], rows: &[Option<Row>]) -> Option<Lanes<Row>> {
    use Opcode::*;
    let op = rows[rows.len() / 2].as_ref()?.op;
    let neutral = match op.action {
        Action::Plain(Add | Sub | Or | Xor | Shl | LShr | AShr) => 0,
        Action::Plain(Mul) => 1,
        _ => return None,
    };
    let is_like = |row: &&Row| row.op.action == op.action && row.operands[1].is_constant();
    let like = rows.iter().flatten().filter(is_like).filter_map(|row| row.inst);
    let last = last_of(f, like.clone()).filter(|_| 2 * like.count() > rows.len())?;
    // The vector is made where the last of the others is, so a value must be ready by then.
    let is_ready = |inst| {
        f.body.argument_index(inst).is_some()
            || (f.body.block_of(inst) == f.body.block_of(last) && f.body.comes_before(inst, last))
    };
    let row = |(&scalar, row): (&Value, &Option<Row>)| match row.as_ref().filter(is_like) {
        Some(row) => Some(Row { operands: row.operands.clone(), ..*row }),
        None => {
            let operands = [scalar, f.module.int_of(f.type_of(scalar), neutral)][..].into();
            scalar.as_inst().is_none_or(is_ready).then_some(Row { inst: None, op, operands })
        }
    };
    scalars.iter().zip(rows).map(row).collect()
}

/// Swaps the operands of commutative rows so that each column is as alike as can be.
pub fn line_up(f: FunctionView<'_>, rows: &mut [Row]) {
    for lane in 1..rows.len() {
        let may_swap = |row: &Row| row.op.is_commutative() && row.inst.is_some();
        let Some(swapped) = [lane, 0].into_iter().take(if lane == 1 { 2 } else { 1 }).find(|&it| may_swap(&rows[it]))
        else {
            continue;
        };
        let [straight, crossed] = pairings(f, &rows[lane - 1].operands, &rows[lane].operands, LOOK_AHEAD);
        if crossed > straight {
            rows[swapped].operands.swap(0, 1);
        }
    }
}

/// How well the first two operands of two lanes go together as they are, and with one pair swapped.
fn pairings(f: FunctionView<'_>, first: &[Value], second: &[Value], depth: u32) -> [u32; 2] {
    [0, 1].map(|shift| (0..2).map(|at| likeness(f, first[at], second[at ^ shift], depth)).sum())
}

/// How good two values are as neighbouring lanes. Zero is not at all.
pub fn likeness(f: FunctionView<'_>, first: Value, second: Value, depth: u32) -> u32 {
    let (m, body) = (f.module, f.body);
    let (first, second) = match (first.as_inst(), second.as_inst()) {
        _ if first == second => return 4,
        (None, None) => return 2,
        (Some(first), Some(second)) if body.opcode(first) == body.opcode(second) => (first, second),
        (Some(first), Some(second)) => {
            return u32::from(body.opcode(first).is_binary() && body.opcode(second).is_binary());
        }
        _ => return 0,
    };
    match body.opcode(first) {
        Opcode::Load => match Address::of(f, first).distance_to(&Address::of(f, second)) {
            Some(distance) if Some(distance.unsigned_abs()) == m.store_size(body.ty(first)) => {
                5 + u32::from(distance > 0)
            }
            distance => 1 + u32::from(distance.is_some()),
        },
        Opcode::ExtractElement if body.operand(first, 0) == body.operand(second, 0) => 5,
        Opcode::Phi => 2,
        _ => match (LaneOp::of(m, body, first), LaneOp::of(m, body, second), depth.checked_sub(1)) {
            (Some((_, &[first])), Some((_, &[second])), Some(_)) => likeness(f, first, second, depth - 1).max(2),
            (Some((op, first @ [_, _, ..])), Some((_, second @ [_, _, ..])), Some(depth)) => {
                let [straight, crossed] = pairings(f, first, second, depth);
                2 + if op.is_commutative() { straight.max(crossed) } else { straight } / 2
            }
            (first, second, _) => 2 * u32::from(first.is_some() && second.is_some()),
        },
    }
}
