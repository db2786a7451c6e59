//! Whether a loop's control flow allows vectorising it. The quick tests come first, since most loops fail them.

use planish_analysis::{FunctionView, Loop, LoopForest};
use planish_induction::Induction;
use planish_ir::{Block, Body, Effects, Inst, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use super::plan::{Refusal, Shape};
use crate::lane_op::is_memory_lane_type;

/// The blocks of a loop fit in a [`BlockSet`].
const MAX_BLOCKS: usize = BlockSet::BITS as usize;
const MAX_INSTRUCTIONS: usize = 1000;
const MAX_ACCESSES: usize = 128;
const MAX_SUCCESSORS: usize = 12;
const MAX_CONDITION_DEPTH: u32 = 3;
const MIN_SEARCHED_BYTES: u64 = 16;

pub const UNCOUNTED: Refusal = "its number of iterations is not known when it starts";
pub const IRREGULAR: Refusal = "its control flow is irregular";

/// Some blocks of a loop, by their positions in it.
pub type BlockSet = u64;

/// Whether an instruction only passes a hint, so that the vector loop can do without it.
pub fn is_hint(f: FunctionView<'_>, inst: Inst) -> bool {
    use Intrinsic::*;
    matches!(f.body.intrinsic(f.module, inst), Some(Assume | NoAliasScopeDecl | SideEffect))
}

/// Refuses a loop that is too large, does more than compute, load and store, or plainly ends when its data says so.
pub fn screen(f: FunctionView<'_>, forest: &LoopForest, this: Loop) -> Result<(), Refusal> {
    const TOO_LARGE: Refusal = "it is too large";
    let (body, blocks) = (f.body, forest.blocks(this));
    if blocks.len() > MAX_BLOCKS || blocks.iter().any(|&block| body.successors(block).len() > MAX_SUCCESSORS) {
        return Err(TOO_LARGE);
    }
    let (mut accesses, mut has_store) = (0, false);
    for (count, inst) in blocks.iter().flat_map(|&block| body.insts(block)).enumerate() {
        match body.opcode(inst) {
            _ if count == MAX_INSTRUCTIONS || accesses == MAX_ACCESSES => return Err(TOO_LARGE),
            Opcode::Load | Opcode::Store if body.operation(inst).access().is_plain() => {
                let is_store = body.opcode(inst) == Opcode::Store;
                let ty = if is_store { f.type_of(body.operand(inst, 0)) } else { body.ty(inst) };
                is_memory_lane_type(f.module, ty)
                    .then_some(())
                    .ok_or("it loads or stores a type with no vector form")?;
                (accesses, has_store) = (accesses + 1, has_store || is_store);
            }
            Opcode::Load | Opcode::Store => return Err("it has a volatile or atomic access"),
            Opcode::Phi | Opcode::Br | Opcode::Switch => {}
            opcode if opcode.is_pure() => {}
            Opcode::Call if is_hint(f, inst) || (body.effects(f.module, inst) - Effects::MAY_TRAP).is_empty() => {}
            Opcode::Call | Opcode::Invoke => return Err("it calls a function"),
            _ => return Err("it has an instruction with no vector form"),
        }
    }
    let exit_conditions = forest.exits(body, this).map(|(from, _)| body.branch_condition(from));
    for condition in exit_conditions {
        let load = load_behind(f, forest, this, condition.ok_or(UNCOUNTED)?, MAX_CONDITION_DEPTH);
        let is_bounded =
            |load| f.dereferenceable_bytes(f.underlying_object(body.operand(load, 0))) >= MIN_SEARCHED_BYTES;
        if load.is_some_and(|load| has_store || !is_bounded(load)) {
            return Err(UNCOUNTED);
        }
    }
    Ok(())
}

/// A load within the loop that a value is computed from.
fn load_behind(f: FunctionView<'_>, forest: &LoopForest, this: Loop, value: Value, depth: u32) -> Option<Inst> {
    let inst = value.as_inst().filter(|_| !forest.is_invariant(f.body, this, value))?;
    match f.body.opcode(inst) {
        Opcode::Load => Some(inst),
        _ => {
            let depth = depth.checked_sub(1)?;
            f.body.operands(inst).iter().take(3).find_map(|&operand| load_behind(f, forest, this, operand, depth))
        }
    }
}

/// The position in `blocks` of each block that a block leads to within one iteration.
pub fn onward<'a>(body: &'a Body, blocks: &'a [Block], from: usize) -> impl Iterator<Item = usize> + 'a {
    let positions = body.successors(blocks[from]).iter().map(|edge| blocks.iter().position(|&it| it == edge.block));
    positions.flatten().filter(|&position| position != 0)
}

/// Whether every whole iteration runs one of `set`. The last of `blocks` is the latch.
pub fn covers_all_paths(body: &Body, blocks: &[Block], set: BlockSet) -> bool {
    let mut reached: BlockSet = 1;
    for position in 0..blocks.len() {
        if (reached & !set) >> position & 1 != 0 {
            reached = onward(body, blocks, position).fold(reached, |reached, next| reached | 1 << next);
        }
    }
    (reached & !set) >> (blocks.len() - 1) == 0
}

/// The blocks from which the one at `position` can be reached within one iteration, and itself.
pub fn leading_to(body: &Body, blocks: &[Block], position: usize) -> BlockSet {
    let leads_into = |set: BlockSet, from| onward(body, blocks, from).any(|next| set >> next & 1 != 0);
    (0..position).rev().fold(1 << position, |set, from| set | BlockSet::from(leads_into(set, from)) << from)
}

impl Shape {
    pub fn of<'a>(
        f: FunctionView<'_>,
        forest: &LoopForest,
        this: Loop,
        proven: &mut Induction<'a>,
        assumed: &mut Induction<'a>,
    ) -> Result<Shape, Refusal> {
        let (body, blocks, latch) = (f.body, forest.blocks(this), proven.latch());
        let is_acyclic = (0..blocks.len()).all(|from| onward(body, blocks, from).all(|to| to > from));
        let is_fixed = |block| matches!(body.opcode(body.terminator(block)), Opcode::IndirectBr | Opcode::CallBr);
        if !is_acyclic || blocks.last() != Some(&latch) || forest.entry_edges(body, this).any(|it| is_fixed(it.block)) {
            return Err(IRREGULAR);
        }
        let needs_trust = |inst| match body.opcode(inst) {
            Opcode::Phi => body.ty(inst).is_pointer(),
            Opcode::Add => {
                body.operands(inst).iter().any(|it| !it.is_constant() && forest.is_invariant(body, this, *it))
            }
            opcode => matches!(opcode, Opcode::ZExt | Opcode::SExt),
        };
        let may_be_assumed = || blocks.iter().flat_map(|&block| body.insts(block)).any(needs_trust);
        let is_helped = proven.backedge_counts().is_none() && may_be_assumed() && assumed.backedge_counts().is_some();
        let induction = if is_helped { assumed } else { proven };
        let tests = induction.exit_tests();
        let counts = tests.iter().filter_map(|test| test.count.as_ref());
        let is_tested = |(from, _)| tests.iter().any(|test| test.block == from);
        if counts.clone().next().is_none() || !forest.exits(body, this).all(is_tested) {
            return Err(UNCOUNTED);
        }
        let trip_count = counts.clone().try_fold(u64::MAX, |least, count| Some(least.min(count.as_constant()?)));
        let width = counts.map(|count| count.width).fold(f.module.data_layout().index_width(0), u32::max);
        let [latch_counts, other_counts] = [true, false].map(|in_latch| {
            tests
                .iter()
                .filter(|test| (test.block == latch) == in_latch)
                .filter_map(|test| test.count.clone())
                .collect()
        });
        let searches = tests.iter().filter(|test| test.count.is_none()).map(|test| (test.condition, test.stays_if));
        let searches: SmallVec<_> = searches.collect();
        let has_effect = |inst| !(body.effects(f.module, inst) & (Effects::WRITES | Effects::MAY_TRAP)).is_empty();
        let is_unsafe = |inst| body.opcode(inst) != Opcode::Load && has_effect(inst) && !is_hint(f, inst);
        if !searches.is_empty()
            && (f.is_sanitised() || blocks.iter().flat_map(|&block| body.insts(block)).any(is_unsafe))
        {
            return Err(UNCOUNTED);
        }
        Ok(Shape {
            header: forest.header(this),
            latch,
            trip_count: trip_count.and_then(|count| count.checked_add(1)),
            max_trip_count: induction.max_backedge_count().map_or(u64::MAX, |count| count.saturating_add(1)),
            index_type: Type::int(width.clamp(32, 64)),
            exit: body.successors(latch).iter().position(|edge| !forest.contains(this, edge.block)),
            latch_counts,
            other_counts,
            searches,
        })
    }
}
