//! What the ranges of a loop's counters say about the instructions that use them.

use planish_analysis::fold::checked_operation;
use planish_analysis::{FunctionView, Loop};
use planish_induction::{Induction, Reading};
use planish_ir::{Block, Body, Flags, Inst, Intrinsic, Opcode, Predicate, Value};
use planish_pass::FunctionContext;
use smallvec::SmallVec;

use crate::snapshot::Snapshot;

/// How many instructions that depend on the counters of one loop are looked at.
const MAX_USERS: usize = 128;
/// How many counters of one loop are followed.
const MAX_COUNTERS: usize = 16;

/// A phi that changes by the same step in each iteration.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    phi: Inst,
    first: Value,
    next: Value,
}

pub(super) enum Finding {
    /// The comparison always has this outcome.
    Is(bool),
    /// The instruction always gives its operand at this position.
    Picks(usize),
    /// The instruction may have these flags too.
    Keeps(Flags),
    /// The `with.overflow` call, which does this with this flag, never overflows.
    NeverOverflows(Opcode, Flags),
}

pub(super) fn counters(body: &Body, header: Block, induction: &mut Induction<'_>) -> SmallVec<[Counter; 4]> {
    let counter = |phi: Inst| {
        let (first, next) = induction.first_and_next(phi);
        induction.affine(phi.into()).map(|_| Counter { phi, first, next })
    };
    body.phis(header).filter_map(counter).take(MAX_COUNTERS).collect()
}

/// Follows the counters through the loop's arithmetic, and says what is found out about each instruction on the way.
pub(super) fn examine_users(
    f: FunctionView<'_>,
    snapshot: &Snapshot,
    this: Loop,
    induction: &mut Induction<'_>,
    counters: &[Counter],
    wants_flags: bool,
) -> Vec<(Inst, Finding)> {
    let mut seen: SmallVec<[Inst; 32]> = counters.iter().map(|counter| counter.phi).collect();
    let (mut pending, mut findings) = (seen.clone(), Vec::new());
    while let Some(inst) = pending.pop() {
        for user in f.body.users(inst).take(MAX_USERS) {
            let is_inside = snapshot.forest.contains(this, f.body.block_of(user));
            let computes = f.body.opcode(user).is_pure() || f.body.intrinsic(f.module, user).is_some();
            if !is_inside || !computes || seen.len() >= MAX_USERS || seen.contains(&user) {
                continue;
            }
            seen.push(user);
            let is_increment = wants_flags && counters.iter().any(|counter| counter.next == user);
            findings.extend(examine(f, induction, user, is_increment).map(|finding| (user, finding)));
            let is_checked = f.body.intrinsic(f.module, user).and_then(checked_operation).is_some();
            if is_checked || (leads_further(f.body, user) && induction.affine(user.into()).is_some()) {
                pending.push(user);
            }
        }
    }
    findings
}

/// Whether an instruction is more than the address of loads and stores.
fn leads_further(body: &Body, inst: Inst) -> bool {
    body.users(inst).any(|user| !matches!(body.opcode(user), Opcode::Load | Opcode::Store | Opcode::Phi))
}

fn examine(f: FunctionView<'_>, induction: &mut Induction<'_>, inst: Inst, is_increment: bool) -> Option<Finding> {
    let (body, block, operands) = (f.body, f.body.block_of(inst), f.body.operands(inst));
    match body.opcode(inst) {
        Opcode::ICmp if !is_only_exit(induction, inst) => {
            operands.iter().all(|&operand| induction.affine(operand).is_some()).then_some(())?;
            let truth = induction.decide(body.operation(inst).predicate(), operands[0], operands[1], block)?;
            Some(Finding::Is(truth))
        }
        Opcode::URem => induction.decide(Predicate::Ult, operands[0], operands[1], block)?.then_some(Finding::Picks(0)),
        opcode @ (Opcode::Add | Opcode::Sub) if is_increment => {
            let mut is_gained = |reading: Reading| {
                !body.flags(inst).contains(reading.no_wrap())
                    && induction.cannot_wrap(opcode, [operands[0], operands[1]], reading, block)
            };
            let readings = [Reading::Signed, Reading::Unsigned].into_iter().filter(|&reading| is_gained(reading));
            readings.map(Reading::no_wrap).reduce(Flags::union).map(Finding::Keeps)
        }
        Opcode::Call => examine_call(induction, body.intrinsic(f.module, inst)?, &operands[1..], block),
        _ => None,
    }
}

fn is_only_exit(induction: &mut Induction<'_>, compare: Inst) -> bool {
    matches!(&induction.uncounted_tests()[..], [only] if only.condition == compare)
}

fn examine_call(
    induction: &mut Induction<'_>,
    callee: Intrinsic,
    arguments: &[Value],
    block: Block,
) -> Option<Finding> {
    let &[left, right] = arguments else { return None };
    if let Some((opcode, is_signed)) = checked_operation(callee) {
        let reading = Reading::signed_if(is_signed);
        let finding = Finding::NeverOverflows(opcode, reading.no_wrap());
        return induction.cannot_wrap(opcode, [left, right], reading, block).then_some(finding);
    }
    let picks_left = match callee {
        Intrinsic::UMin => Predicate::Ule,
        Intrinsic::UMax => Predicate::Uge,
        Intrinsic::SMin => Predicate::Sle,
        Intrinsic::SMax => Predicate::Sge,
        _ => return None,
    };
    let is_picked =
        |&side: &usize| induction.decide(picks_left, arguments[side], arguments[1 - side], block) == Some(true);
    (0..2).find(is_picked).map(|side| Finding::Picks(side + 1))
}

/// Acts on the findings, and adds to `decided` the blocks that may now branch on a constant.
pub(super) fn apply(cx: &mut FunctionContext<'_>, findings: &[(Inst, Finding)], decided: &mut Vec<Block>) {
    let mut replace = |body: &mut Body, inst: Inst, value: Value| {
        decided.extend(body.users(inst).filter(|&user| body.opcode(user) == Opcode::Br).map(|it| body.block_of(it)));
        body.replace(inst, value);
    };
    for &(inst, ref finding) in findings {
        match *finding {
            Finding::Is(truth) => {
                cx.count("comparisons decided", 1);
                replace(cx.body, inst, Value::bool(truth));
            }
            Finding::Picks(position) => cx.body.replace(inst, cx.body.operand(inst, position)),
            Finding::Keeps(flags) => cx.body.set_flags(inst, cx.body.flags(inst) | flags),
            Finding::NeverOverflows(opcode, flags) => {
                cx.count("overflow checks removed", 1);
                let (left, right) = (cx.body.operand(inst, 1), cx.body.operand(inst, 2));
                let result = cx.body.before(cx.module, inst).binary(opcode, flags, left, right);
                let parts = cx.body.users(inst).filter(|&user| cx.body.opcode(user) == Opcode::ExtractValue);
                for part in parts.collect::<SmallVec<[Inst; 2]>>() {
                    let value = if cx.body.operand(part, 1).is_zero() { result } else { Value::FALSE };
                    replace(cx.body, part, value);
                }
            }
        }
    }
}

/// Keeps one of the counters that start alike and take the same step.
pub(super) fn merge_twins(cx: &mut FunctionContext<'_>, counters: &[Counter]) {
    let step_of = |body: &Body, counter: &Counter| {
        let next = counter.next.as_inst().filter(|&next| body.is_live(next) && body.is_live(counter.phi))?;
        let &[previous, amount] = body.operands(next) else { return None };
        (previous == counter.phi)
            .then(|| (next, (counter.first, body.operation(next).with_flags(Flags::empty()), amount)))
    };
    for (position, twin) in counters.iter().enumerate() {
        let Some((twin_next, step)) = step_of(cx.body, twin) else { continue };
        let is_alike =
            |counter: &Counter| step_of(cx.body, counter).filter(|it| it.1 == step).map(|it| (counter.phi, it.0));
        if let Some((phi, next)) = counters[..position].iter().find_map(is_alike) {
            cx.count("counters merged", 1);
            cx.body.set_flags(next, cx.body.flags(next) & cx.body.flags(twin_next));
            cx.body.replace(twin.phi, phi.into());
        }
    }
}
