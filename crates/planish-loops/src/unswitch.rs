//! Unswitching: a branch that goes the same way in every iteration is taken once, before the loop.
//!
//! That is trivial if one way leaves the loop before it has done anything. Otherwise each way gets a copy of the loop.

use planish_analysis::value_facts::ValueFacts;
use planish_analysis::{FunctionView, Loop, LoopHints};
use planish_ir::{Block, Body, Effects, EntitySet, Inst, Md, MdKind, Opcode, Predicate, Value};
use planish_pass::FunctionContext;
use smallvec::{SmallVec, smallvec};

use crate::clone::BlockCloner;
use crate::deletion::has_no_effect;
use crate::size::{Bulk, size_of};
use crate::snapshot::{Snapshot, wants_small_code};

/// How many branches of one loop, or levels of a nest, are unswitched in each of the two ways.
const MAX_ROUNDS: usize = 4;
/// How many blocks from the header on are searched for trivial branches, and how many a loop that has one may have.
const MAX_PREFIX_BLOCKS: usize = 12;
const MAX_BLOCKS: usize = 200;
/// The size of the code that both copies of a loop have. It halves with each round.
const MAX_SHARED_SIZE: usize = 80;
/// The size of a loop that is copied.
const MAX_SIZE: usize = 400;

/// Which branches are unswitched.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Unswitching {
    /// Those that take no copy of the loop.
    Trivial,
    /// Also those that take a copy of a small loop.
    All,
}

/// An invariant that decides a branch if it equals `constant`.
#[derive(Clone, Copy)]
struct Choice {
    block: Block,
    /// Where the invariant is found, since closing other loops may rename it.
    user: Inst,
    operand: usize,
    constant: Value,
}

/// Moves invariant branches out of loops.
pub fn unswitch_loops(cx: &mut FunctionContext<'_>, which: Unswitching) {
    Snapshot::in_rounds(cx, MAX_ROUNDS, Snapshot::take, |cx, snapshot| {
        let mut plans = disjoint_plans(snapshot, |this| trivial_exits(cx.view(), snapshot, this));
        snapshot.close(cx, &mut plans);
        let mut has_outer = false;
        for (this, choices) in plans {
            let hoisted =
                choices.iter().take_while(|&&choice| hoist_exit(cx, snapshot, this, choice).is_some()).count();
            has_outer |= hoisted > 0 && snapshot.forest.parent(this).is_some();
        }
        has_outer
    });
    let mut budget = 2 * MAX_SHARED_SIZE;
    Snapshot::in_rounds(cx, if which == Unswitching::All { MAX_ROUNDS } else { 0 }, Snapshot::take, |cx, snapshot| {
        // Threads that took different copies of a loop would run one after the other.
        budget = if wants_small_code(cx) || cx.module.target().is_gpu() { 0 } else { budget / 2 };
        let mut plans = disjoint_plans(snapshot, |this| best_choice(cx.view(), snapshot, this, budget));
        snapshot.close(cx, &mut plans);
        plans.iter().for_each(|&(this, choice)| split_loop(cx, snapshot, this, choice));
        !plans.is_empty()
    });
}

/// The plans for the outermost loops that have one.
fn disjoint_plans<T>(snapshot: &Snapshot, mut plan: impl FnMut(Loop) -> Option<T>) -> Vec<(Loop, T)> {
    let (forest, mut plans, mut taken) = (&snapshot.forest, Vec::new(), EntitySet::new());
    for this in forest.inner_first().rev() {
        if forest.parent(this).is_some_and(|parent| taken.contains(parent)) {
            taken.insert(this);
        } else if let Some(plan) = (forest.blocks(this).len() <= MAX_BLOCKS).then(|| plan(this)).flatten() {
            taken.insert(this);
            plans.push((this, plan));
        }
    }
    plans
}

/// The invariants that send the `br` of a block along one edge: its condition, or a part of an `and` or an `or`.
fn choices_for(f: FunctionView<'_>, snapshot: &Snapshot, this: Loop, block: Block, index: usize) -> Option<Choice> {
    let (facts, truth) = (ValueFacts::new(f.module, f.body, f.id), index == 0);
    let mut places: SmallVec<[(Inst, usize); 8]> = smallvec![(f.body.terminator(block), 0)];
    f.body.branch_condition(block)?;
    for next in 0..8 {
        let &(user, operand) = places.get(next)?;
        let value = f.body.operand(user, operand);
        let Some(inst) = value.as_inst() else { continue };
        if snapshot.forest.is_invariant(f.body, this, value) {
            return Some(Choice { block, user, operand, constant: Value::bool(truth) });
        }
        let parts = facts.parts(value, !truth).into_iter().flatten();
        places.extend(parts.filter_map(|part| Some((inst, f.body.operands(inst).iter().position(|&it| it == part)?))));
    }
    None
}

/// The invariant exits that the first iteration comes to before it does or decides anything else.
fn trivial_exits(f: FunctionView<'_>, snapshot: &Snapshot, this: Loop) -> Option<SmallVec<[Choice; 2]>> {
    let (forest, mut found) = (&snapshot.forest, SmallVec::new());
    let mut block = forest.header(this);
    for _ in 0..MAX_PREFIX_BLOCKS {
        let (next, choice) = match *f.body.successors(block) {
            [only] => (only.block, None),
            [first, second] if forest.contains(this, first.block) != forest.contains(this, second.block) => {
                let leaving = usize::from(forest.contains(this, first.block));
                let Some(choice) = choices_for(f, snapshot, this, block, leaving) else { break };
                (f.body.successor(block, 1 - leaving), Some(choice))
            }
            _ => break,
        };
        if !has_no_effect(f, f.body.insts(block)) || choice.is_some_and(|it| !needs_nothing(f.body, snapshot, this, it))
        {
            break;
        }
        found.extend(choice);
        let is_decided = choice.is_none_or(|choice| f.body.opcode(choice.user) == Opcode::Br);
        if !is_decided || f.body.single_predecessor(next).is_none() {
            break;
        }
        block = next;
    }
    (!found.is_empty() && forest.preheader(f.body, this).is_some()).then_some(found)
}

/// Whether the phis at the exit of a choice take from the loop at most the phis of its header.
fn needs_nothing(body: &Body, snapshot: &Snapshot, this: Loop, choice: Choice) -> bool {
    let exit = body.successors(choice.block)[usize::from(choice.constant == Value::FALSE)];
    let is_header_phi =
        |value| body.defined_by(value, Opcode::Phi).is_some_and(|it| body.block_of(it) == snapshot.forest.header(this));
    let mut values = body.phis(exit.block).map(|phi| body.operand(phi, exit.index as usize));
    values.all(|value| snapshot.forest.is_invariant(body, this, value) || is_header_phi(value))
}

/// The invariant of a choice, frozen before `place` unless branching on it there is sure to be defined.
fn tested_value(cx: &mut FunctionContext<'_>, choice: Choice, place: Inst, is_reached: bool) -> Value {
    let value = cx.body.operand(choice.user, choice.operand);
    let is_safe = is_reached || ValueFacts::new(cx.module, cx.body, cx.id).is_well_defined(value);
    if is_safe { value } else { cx.body.before(cx.module, place).freeze(value) }
}

fn hoist_exit(cx: &mut FunctionContext<'_>, snapshot: &Snapshot, this: Loop, choice: Choice) -> Option<()> {
    // Closing the loop may have given the exit more phis.
    needs_nothing(cx.body, snapshot, this, choice).then_some(())?;
    snapshot.report(cx, this, "exits unswitched", || "moved an invariant exit out of the loop".to_owned());
    let (m, header, branch) = (cx.module, snapshot.forest.header(this), cx.body.terminator(choice.block));
    let jump = snapshot.entrance(cx.body, this);
    let condition = tested_value(cx, choice, jump, choice.user == branch);
    let (body, leaves_if) = (&mut *cx.body, choice.constant == Value::TRUE);
    let (guard, exit) = (body.block_of(jump), body.successors(choice.block)[usize::from(!leaves_if)]);
    let entry = body.successors(guard)[0].index as usize;
    body.split_edge(guard, 0);
    body.add_edge(guard, exit.block, |body, phi| {
        let value = body.operand(phi, exit.index as usize);
        let header_phi = body.defined_by(value, Opcode::Phi).filter(|&it| body.block_of(it) == header);
        header_phi.map_or(value, |it| body.operand(it, entry))
    });
    body.swap_edges(guard, 0, leaves_if.into());
    body.set_operands(jump, &[condition]);
    let weights = body.attached(m, branch, MdKind::PROF).filter(|_| choice.user == branch);
    body.set_attached(m, jump, MdKind::PROF, weights.unwrap_or_default());
    body.set_location(jump, body.location(branch));
    body.set_operand(choice.user, choice.operand, Value::bool(!leaves_if));
    body.fold_branch(m, choice.block);
    Some(())
}

/// The invariant branch of a loop that leaves the least code in both copies, if that is within `budget`.
fn best_choice(f: FunctionView<'_>, snapshot: &Snapshot, this: Loop, budget: usize) -> Option<Choice> {
    let (m, body, forest) = (f.module, f.body, &snapshot.forest);
    let of_switch = |block: Block| {
        let user = body.terminator(block);
        let &[tested, constant, ..] = body.operands(body.defined_by(user.into(), Opcode::Switch)?) else { return None };
        let is_choice = !tested.is_constant() && forest.is_invariant(body, this, tested);
        is_choice.then_some(Choice { block, user, operand: 0, constant })
    };
    let of_branch = |block| (0..2).find_map(|index| choices_for(f, snapshot, this, block, index));
    let mut choices = forest.blocks(this).iter().filter_map(|&it| of_branch(it).or_else(|| of_switch(it))).peekable();
    choices.peek().filter(|_| budget > 0)?;
    forest.preheader(body, this)?;
    let hints = LoopHints::of(m, body, forest, this);
    let is_banned = hints.allows_only_forced() || hints.has("llvm.loop.unswitch.nontrivial.disable");
    let bulk =
        Bulk::of(m, body, forest.blocks(this), MAX_SIZE).filter(|it| !it.effects.contains(Effects::CONVERGENT))?;
    let shared_size = |choice: &Choice| {
        let arms = body.successors(choice.block).iter().map(|edge| edge.block);
        let arms: SmallVec<[Block; 2]> = arms.filter(|&arm| body.single_predecessor(arm).is_some()).take(2).collect();
        let is_in_arm = |block: &&Block| arms.iter().any(|&arm| snapshot.dominators.dominates(arm, **block));
        let own = forest.blocks(this).iter().filter(is_in_arm).flat_map(|&block| body.insts(block));
        let is_whole = body.opcode(choice.user) == Opcode::Br;
        bulk.size - if is_whole { own.map(|inst| size_of(m, body, inst)).sum() } else { 0 }
    };
    let best = choices.take(8).map(|choice| (shared_size(&choice), choice)).min_by_key(|it| it.0)?;
    (best.0 <= budget && !is_banned).then_some(best.1)
}

/// Gives a loop a copy that runs if the invariant has the constant, and leaves the original for when it has not.
fn split_loop(cx: &mut FunctionContext<'_>, snapshot: &Snapshot, this: Loop, choice: Choice) {
    snapshot.report(cx, this, "loops unswitched", || "made a copy of the loop for each way of a branch".to_owned());
    let (m, blocks, jump) = (cx.module, snapshot.forest.blocks(this), snapshot.entrance(cx.body, this));
    let (invariant, tested) = (cx.body.operand(choice.user, choice.operand), tested_value(cx, choice, jump, false));
    cx.with_scratch(|cx, cloner: &mut BlockCloner| {
        let (guard, body) = (cx.body.block_of(jump), &mut *cx.body);
        let entry = body.successors(guard)[0].index as usize;
        let mut first_values = body.phis(blocks[0]).map(|phi| body.operand(phi, entry)).collect::<Vec<_>>().into_iter();
        cloner.clone_blocks(m, body, blocks, guard);
        body.add_edge(guard, cloner.block(blocks[0]), |_, _| first_values.next().expect("one value for each phi"));
        body.swap_edges(guard, 0, 1);
        let condition = body.before(m, jump).compare(Predicate::Eq, tested, choice.constant);
        body.set_operands(jump, &[condition]);

        let specialise = |body: &mut Body, block: Block, constant: Value| {
            for inst in body.insts(block).collect::<SmallVec<[Inst; 16]>>() {
                body.map_operands(inst, |value| if value == invariant { constant } else { value });
            }
        };
        blocks.iter().for_each(|&block| specialise(body, cloner.block(block), choice.constant));
        if body.opcode(choice.user) == Opcode::Switch {
            body.set_operand(choice.user, 0, tested);
            body.set_attached(m, choice.user, MdKind::PROF, Md::NULL);
            body.remove_edge(choice.block, 1);
        } else {
            blocks.iter().for_each(|&block| specialise(body, block, Value::bool(choice.constant == Value::FALSE)));
        }
        blocks.iter().flat_map(|&block| [block, cloner.block(block)]).for_each(|block| body.fold_branch(m, block));
    });
}
