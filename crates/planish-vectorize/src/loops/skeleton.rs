//! Putting vector loops in front of the scalar one, which stays for the iterations that they leave.
//!
//! ```text
//! too few iterations? ── checks fail? ── vector loop ── narrower vector loop ── scalar loop ── exit
//! ```
//!
//! Both tests lead straight to the scalar loop, and a vector loop that has run all iterations straight to the exit.

use planish_analysis::LoopHints;
use planish_induction::Count;
use planish_ir::{Block, Body, Builder, Intrinsic, Opcode, Predicate, Value, no_phis};
use smallvec::SmallVec;

use super::Decision;
use super::checks::write_checks;
use super::plan::Plan;
use super::widen::{Range, Widener, counter_at};
use crate::vectors::VectorBuilder;

/// How many iterations are done, and then the carried values.
type State = SmallVec<[Value; 4]>;

/// A block with the state on each edge that leads there.
struct Junction {
    block: Block,
    arrivals: Vec<State>,
}

struct Skeleton<'a> {
    body: &'a mut Body,
    plan: &'a Plan<'a>,
    /// The open block that code is added to.
    block: Block,
}

/// The iterations that vector loops may run, and all that there are if they may run the last.
struct Counts {
    safe: Value,
    all: Option<Value>,
}

/// Vectorises a loop whose values are used outside it only by the phis of its exits.
pub fn install(body: &mut Body, decision: &Decision<'_>) {
    let Decision { plan, dependences, width, hints, .. } = decision;
    let (m, header) = (plan.graph.m, plan.shape.header);
    let entry_index = usize::from(body.predecessors(header)[0].block == plan.shape.latch);
    let entry = body.predecessors(header)[entry_index];
    let first = body.split_edge(entry.block, entry.index as usize);
    let mut scalar = Junction { block: body.split_block(body.terminator(first)), arrivals: Vec::new() };
    body.remove_successors(first);
    body.erase(body.terminator(first));

    let starts = plan.carried.iter().map(|carried| body.operand(carried.phi, entry_index));
    let mut state: State = [m.zero(plan.shape.index_type)].into_iter().chain(starts).collect();
    let mut skeleton = Skeleton { body, plan, block: first };
    let mut b = skeleton.builder();
    let counts = write_counts(&mut b, plan);
    let is_short = b.test(Predicate::Ult, counts.safe, b.int_like(counts.safe, width.threshold.into()));
    skeleton.leave_if(is_short, &mut scalar, &state);
    let fails = write_checks(&mut skeleton.builder(), plan, dependences, width.lanes, counts.safe);
    fails.inspect(|&fails| skeleton.leave_if(fails, &mut scalar, &state));

    if let Some(fewer) = width.epilogue {
        let mut epilogue = Junction { block: skeleton.body.add_block_after(skeleton.block), arrivals: Vec::new() };
        skeleton.vector_loop(decision, width.lanes, &counts, &state, &mut epilogue);
        (skeleton.block, state) = (epilogue.block, skeleton.merge(&epilogue));
        skeleton.vector_loop(decision, fewer, &counts, &state, &mut scalar);
    } else {
        skeleton.vector_loop(decision, width.lanes, &counts, &state, &mut scalar);
    }
    skeleton.resume(&scalar, entry_index);
    mark(hints, plan.assumed_steps.is_empty()).attach(m, body, plan.shape.latch);
}

/// The hints of a loop that is not to be vectorised again. A scalar loop is worth unrolling only if it is likely to do
/// all the work.
fn mark<'m>(hints: &LoopHints<'m>, forbids_unrolling: bool) -> LoopHints<'m> {
    let hints = hints.clone().without_prefix("llvm.loop.vectorize.").without_prefix("llvm.loop.interleave.");
    let hints = hints.with("llvm.loop.isvectorized", Some(1));
    if forbids_unrolling { hints.with("llvm.loop.unroll.runtime.disable", None) } else { hints }
}

fn write_counts(b: &mut Builder<'_>, plan: &Plan<'_>) -> Counts {
    let (shape, ty) = (&plan.shape, plan.shape.index_type);
    let mut least = |counts: &[Count]| (!counts.is_empty()).then(|| Count::expand_least(counts, b, ty));
    let (mut by_latch, by_others) = (least(&shape.latch_counts), least(&shape.other_counts));
    if plan.outputs.is_some() {
        // If this wraps to zero, the scalar loop does everything.
        by_latch = by_latch.map(|count| b.arithmetic(Opcode::Add, count, b.int_like(count, 1)));
    }
    // The count of a test may be poison if another test ends the loop first.
    let is_alone = shape.searches.is_empty() && by_latch.is_some() != by_others.is_some();
    let mut defined = |count: Value| if is_alone || count.is_constant() { count } else { b.freeze(count) };
    let (by_latch, by_others) = (by_latch.map(&mut defined), by_others.map(defined));
    let safe = match by_latch.zip(by_others) {
        Some(both) => b.intrinsic(Intrinsic::UMin, &[ty], &<[Value; 2]>::from(both)),
        None => by_latch.or(by_others).expect("the loop has an exit"),
    };
    Counts { safe, all: by_latch.filter(|_| plan.outputs.is_some()) }
}

impl Skeleton<'_> {
    fn builder(&mut self) -> Builder<'_> {
        let location = self.body.location(self.body.terminator(self.plan.shape.latch));
        let mut builder = self.body.at_end(self.plan.graph.m, self.block);
        builder.location = location;
        builder
    }

    /// Branches to `target` if `condition` holds, and otherwise goes on in a new block.
    fn branch(&mut self, condition: Value, target: Block, values: &[Value]) {
        let (onward, mut values) = (self.body.add_block_after(self.block), values.iter().copied());
        self.builder().branch(condition, [target, onward], |_, _| values.next().expect("each phi has a value"));
        self.block = onward;
    }

    fn leave_if(&mut self, condition: Value, junction: &mut Junction, state: &State) {
        self.branch(condition, junction.block, &[]);
        junction.arrivals.push(state.clone());
    }

    /// The state in a junction that all its edges have reached.
    fn merge(&mut self, junction: &Junction) -> State {
        let merge = |at: usize| {
            let values: State = junction.arrivals.iter().map(|state| state[at]).collect();
            self.body.add_phi(junction.block, self.body.type_of(self.plan.graph.m, values[0]), &values).into()
        };
        (0..junction.arrivals[0].len()).map(merge).collect()
    }

    /// Runs as many whole vectors as are left, and then leaves for the exit or for `next`.
    fn vector_loop(
        &mut self,
        decision: &Decision<'_>,
        lanes: u32,
        counts: &Counts,
        state: &State,
        next: &mut Junction,
    ) {
        let (plan, mut b) = (self.plan, self.builder());
        let end = b.arithmetic(Opcode::And, counts.safe, b.int_like(counts.safe, -i128::from(lanes)));
        if decision.width.epilogue.is_some() {
            let is_empty = b.test(Predicate::Eq, end, state[0]);
            self.leave_if(is_empty, next, state);
        }
        let range = Range { first: state[0], end, carried: &state[1..] };
        let written = Widener::write(self.body, plan, &decision.forms, lanes, self.block, range);
        let done = written.done;
        let state: State = [done].into_iter().chain(plan.carried.iter().map(|it| written.scalar(it.result))).collect();
        let outputs: State = plan.outputs.iter().flatten().map(|&result| written.scalar(result)).collect();
        let [_, inside, after] = written.blocks;
        mark(&decision.hints, true).attach(plan.graph.m, self.body, inside);

        self.block = after;
        if let Some((all, exit)) = counts.all.zip(plan.shape.exit) {
            let is_finished = self.builder().test(Predicate::Eq, done, all);
            self.branch(is_finished, self.body.successor(plan.shape.latch, exit), &outputs);
        }
        let jump = self.body.append_jump(self.block, next.block, no_phis);
        self.body.set_location(jump, self.body.location(self.body.terminator(inside)));
        next.arrivals.push(state);
    }

    /// Starts the scalar loop from the state in its preheader.
    fn resume(&mut self, preheader: &Junction, entry_index: usize) {
        let (plan, state) = (self.plan, self.merge(preheader));
        for (carried, &value) in plan.carried.iter().zip(&state[1..]) {
            self.body.set_operand(carried.phi, entry_index, value);
        }
        for (phi, form) in &plan.counters {
            let (ty, jump) = (self.body.ty(*phi), self.body.terminator(preheader.block));
            let value = counter_at(&mut self.body.before(plan.graph.m, jump), form, ty, state[0]);
            self.body.set_operand(*phi, entry_index, value);
        }
    }
}
