//! A counter that stands still only in the iteration that leaves the loop is an ordinary one. Rust's inclusive ranges
//! count so: `next = i + (i < n)`, going on while `i < n && next <= n`.

use planish_analysis::fold::fold_cast;
use planish_analysis::value_facts::ValueFacts;
use planish_analysis::{FunctionView, Loop};
use planish_induction::ExitTest;
use planish_ir::{Body, Flags, Inst, Int, Module, Opcode, Predicate, Value};
use planish_pass::FunctionContext;
use smallvec::SmallVec;

use crate::snapshot::Snapshot;

/// How many instructions may lie between a comparison and its branch.
const MAX_CONDITION_DEPTH: usize = 5;

/// A phi whose next value is computed from the condition of an exit test.
struct Step {
    phi: Inst,
    back_edge: usize,
    /// The constant that is added while the loop goes on.
    amount: Value,
    /// Another part of the test's branch, with the value that it has whenever the test passes.
    implied: Option<(Inst, bool)>,
}

pub(super) fn settle_steps(cx: &mut FunctionContext<'_>, snapshot: &Snapshot, this: Loop) {
    let f = cx.view();
    let steps: SmallVec<[Step; 1]> =
        f.body.phis(snapshot.forest.header(this)).filter_map(|phi| find(f, snapshot, this, phi)).collect();
    for Step { phi, back_edge, amount, implied } in steps {
        cx.count("steps made constant", 1);
        let latch = cx.body.predecessors(cx.body.block_of(phi))[back_edge].block;
        let end = cx.body.terminator(latch);
        let next = cx.body.before(cx.module, end).binary(Opcode::Add, Flags::empty(), phi.into(), amount);
        cx.body.set_operand(phi, back_edge, next);
        if let Some((compare, truth)) = implied {
            cx.body.replace(compare, Value::bool(truth));
        }
    }
}

/// The condition under which `next` is not `phi`, and what is then added: one or minus one.
fn conditional_step(m: &Module, body: &Body, phi: Inst, next: Value) -> Option<(Value, Int)> {
    let added = |sum| {
        let operands = body.operands(body.defined_by(sum, Opcode::Add)?);
        Some(operands[1 - operands.iter().position(|&operand| operand == phi)?])
    };
    let (condition, amount) = match body.defined_by(next, Opcode::Select).map(|select| body.operands(select)) {
        Some(&[condition, moved, same]) if same == phi => (condition, added(moved)?),
        _ => {
            let extension =
                added(next)?.as_inst().filter(|&it| matches!(body.opcode(it), Opcode::ZExt | Opcode::SExt))?;
            let condition = body.defined_by(body.operand(extension, 0), Opcode::ICmp)?;
            (condition.into(), fold_cast(m, body.opcode(extension), Value::TRUE, body.ty(phi))?)
        }
    };
    Some((condition, m.as_int(amount).filter(|amount| amount.is_one() || amount.is_all_ones())?))
}

fn find(f: FunctionView<'_>, snapshot: &Snapshot, this: Loop, phi: Inst) -> Option<Step> {
    let (m, body) = (f.module, f.body);
    let edges = body.predecessors(body.block_of(phi));
    let back_edge = edges.iter().take(2).position(|edge| snapshot.forest.contains(this, edge.block))?;
    let next = body.operand(phi, back_edge);
    let (condition, amount) = conditional_step(m, body, phi, next)?;

    let tests = snapshot.induction(f, this)?.uncounted_tests();
    let test = tests.iter().find(|test| test.condition == condition && test.stays_if)?;
    let facts = ValueFacts::new(m, body, f.id);
    let is_implied = |other: &&ExitTest| {
        use Predicate::*;
        let (first, second) =
            (facts.comparison(test.condition, true), facts.comparison(other.condition, other.stays_if));
        let predicates = first.zip(second).and_then(|(first, second)| {
            let bound = if first.left == phi { first.right } else { first.left };
            first.between(phi.into(), bound).zip(second.between(next, bound))
        });
        let wanted = if amount.is_one() { [(Ult, Ule), (Slt, Sle)] } else { [(Ugt, Uge), (Sgt, Sge)] };
        other.block == test.block && predicates.is_some_and(|pair| wanted.contains(&pair))
    };
    // The comparison differs from that value where the test fails, so nothing but the branch may see it.
    let feeds_only_branch = |&(compare, _): &(Inst, bool)| {
        let chain =
            std::iter::successors(Some(compare), |&inst| body.has_one_use(inst).then(|| body.users(inst).next())?);
        chain.take(MAX_CONDITION_DEPTH).any(|inst| inst == body.terminator(test.block))
    };
    let implied = tests.iter().find(is_implied).and_then(|other| Some((other.condition.as_inst()?, other.stays_if)));
    Some(Step { phi, back_edge, amount: m.int(amount), implied: implied.filter(feeds_only_branch) })
}
