//! A loop that only counts until it has used up a string or the bits of a word gets its trip count from `strlen` or from
//! a bit count. It is then an ordinary counting loop that does nothing.

use planish_analysis::value_facts::{Comparison, Range, ValueFacts};
use planish_analysis::{FunctionView, Loop};
use planish_induction::{Affine, Induction, Reading};
use planish_ir::{Block, Body, Builder, Flags, Inst, Int, Intrinsic, Opcode, Predicate, Type, Value};
use planish_pass::FunctionContext;

use crate::deletion::has_no_effect;
use crate::exit_values::leaving_index;
use crate::snapshot::Snapshot;

/// What says how often the back edge is taken.
enum Scan {
    /// The bytes from this address on, up to the first zero.
    String(Affine),
    /// The steps that a word takes to become zero, after `head_start` steps or, for a right shift, bits.
    Word { first: Value, step: Step, head_start: u32 },
}

#[derive(Clone, Copy)]
enum Step {
    ShiftRight(u32),
    ShiftLeftOnce,
    ClearLowestBit,
}

pub(super) fn count_ahead(cx: &mut FunctionContext<'_>, snapshot: &Snapshot, this: Loop) -> Option<()> {
    let (m, &[block]) = (cx.module, snapshot.forest.blocks(this)) else { return None };
    let scan = find_scan(cx.view(), snapshot, this, block)?;
    let entrance = snapshot.entrance(cx.body, this);
    let count = match scan {
        // A call in a funclet would have to name its pad.
        Scan::String(_) if cx.body.personality.is_some() && has_funclets(cx.body) => return None,
        Scan::String(address) => {
            let strlen =
                cx.view().library_function("strlen", m.function_type(m.index_type(Type::PTR), &[Type::PTR], false))?;
            let mut b = cx.before(entrance);
            let start = address.expand_start(&mut b, Type::PTR);
            b.call(strlen, &[start]).into()
        }
        Scan::Word { first, step, head_start } => step.count(&mut cx.before(entrance), first, head_start),
    };
    snapshot.report(cx, this, "scans replaced", || "replaced a loop that only counts bytes or bits".to_owned());

    let (ty, body) = (cx.body.type_of(m, count), &mut *cx.body);
    let back = body.predecessors(block).iter().position(|edge| edge.block == block)?;
    let predicate = if leaving_index(snapshot, body, this, block) == 0 { Predicate::Eq } else { Predicate::Ne };
    let (counter, branch) = (body.add_phi(block, ty, &[m.zero(ty); 2]), body.terminator(block));
    let mut b = body.before(m, branch);
    let next = b.binary(Opcode::Add, Flags::empty(), counter.into(), m.int_of(ty, 1));
    let condition = b.compare(predicate, counter.into(), count);
    body.set_operand(counter, back, next);
    body.set_operand(branch, 0, condition);
    Some(())
}

fn has_funclets(body: &Body) -> bool {
    let first_pad = body.blocks().find(|&block| body.is_pad(block));
    first_pad.is_some_and(|pad| body.opcode(body.first_non_phi(pad)) != Opcode::LandingPad)
}

fn find_scan(f: FunctionView<'_>, snapshot: &Snapshot, this: Loop, block: Block) -> Option<Scan> {
    let (body, condition) = (f.body, f.body.branch_condition(block)?);
    body.defined_by(condition, Opcode::ICmp)?;
    let stays_if = leaving_index(snapshot, body, this, block) == 1;
    let Comparison { predicate, left, right } =
        ValueFacts::new(f.module, body, f.id).comparison(condition, stays_if)?;
    let (tested, staying) = (left.as_inst()?, Range::satisfying(predicate, f.module.as_int(right)?)?);
    (body.block_of(tested) == block && has_no_effect(f, body.insts(block))).then_some(())?;

    let mut induction = snapshot.induction(f, this)?;
    let scan = match body.opcode(tested) {
        Opcode::Load => {
            let is_byte = body.ty(tested) == Type::I8 && body.operation(tested).access().is_plain();
            let pointer = Some(body.operand(tested, 0)).filter(|&pointer| f.type_of(pointer) == Type::PTR)?;
            (is_byte && staying.complement()?.as_single()?.is_zero()).then_some(())?;
            Scan::String(induction.affine(pointer).filter(|address| address.stride() == Some(1))?)
        }
        _ => body.phis(block).find_map(|phi| word_scan(f, &mut induction, phi, tested, staying))?,
    };
    let is_needed_after = |&inst: &Inst| body.users(inst).any(|user| body.block_of(user) != block);
    body.insts(block).filter(is_needed_after).all(|inst| induction.affine(inst.into()).is_some()).then_some(scan)
}

/// The scan of a loop that goes on while `tested`, which may be `phi` or its next value, is in a range.
fn word_scan(
    f: FunctionView<'_>,
    induction: &mut Induction<'_>,
    phi: Inst,
    tested: Inst,
    staying: Range,
) -> Option<Scan> {
    let (m, body, (first, next)) = (f.module, f.body, induction.first_and_next(phi));
    let width =
        body.ty(phi).int_width().filter(|width| (8..=64).contains(width) && (tested == phi || next == tested))?;
    let is_one_less = |value| {
        let add = body.defined_by(value, Opcode::Add).map(|add| body.operands(add));
        add == Some(&[phi.into(), m.int(Int::all_ones(width))])
    };
    let step = match (body.opcode(next.as_inst()?), body.operands(next.as_inst()?)) {
        (Opcode::LShr, &[word, amount]) if word == phi => {
            Step::ShiftRight(m.as_u64(amount).filter(|amount| (1..width.into()).contains(amount))? as u32)
        }
        (Opcode::Shl, &[word, amount]) if word == phi && m.as_u64(amount) == Some(1) => Step::ShiftLeftOnce,
        (Opcode::And, &[a, b]) if (a == phi && is_one_less(b)) || (b == phi && is_one_less(a)) => Step::ClearLowestBit,
        _ => return None,
    };
    // The loop ends when no bit from this one up is left. A word that is halved comes to one before it comes to zero.
    let ending = staying.complement()?;
    let mut starts_above_zero = || {
        let start = induction.exact(first, Reading::Unsigned)?.start;
        induction.lower_bound(&start).filter(|&bound| bound > 0)
    };
    let is_halved = matches!(step, Step::ShiftRight(1)) && tested == phi;
    (ending.first().is_zero() || (is_halved && ending.as_single()?.is_one() && starts_above_zero().is_some()))
        .then_some(())?;
    let lowest = (ending.last() + Int::one(width)).exact_log2()?;
    let head_start = match step {
        Step::ShiftRight(amount) => lowest + if tested == phi { 0 } else { amount },
        _ => u32::from(tested != phi),
    };
    ((lowest == 0 || matches!(step, Step::ShiftRight(_))) && head_start < width).then_some(Scan::Word {
        first,
        step,
        head_start,
    })
}

impl Step {
    fn count(self, b: &mut Builder<'_>, word: Value, head_start: u32) -> Value {
        let (m, ty) = (b.module, b.type_of(word));
        let number = |number: u32| m.int_of(ty, number.into());
        let width = ty.int_width().expect("a word is an integer");
        let (shift, zeros, amount) = match self {
            Step::ShiftRight(amount) => (Opcode::LShr, Intrinsic::Ctlz, amount),
            Step::ShiftLeftOnce => (Opcode::Shl, Intrinsic::Cttz, 1),
            Step::ClearLowestBit => {
                let ones = b.intrinsic(Intrinsic::Ctpop, &[ty], &[word]);
                return b.intrinsic(Intrinsic::USubSat, &[ty], &[ones, number(head_start)]);
            }
        };
        let rest = b.binary(shift, Flags::empty(), word, number(head_start));
        let zeros = b.intrinsic(zeros, &[ty], &[rest, Value::FALSE]);
        let rounded_up = b.binary(Opcode::Sub, Flags::empty(), number(width + amount - 1), zeros);
        b.binary(Opcode::UDiv, Flags::empty(), rounded_up, number(amount))
    }
}
