//! The values that one iteration hands to the next, counters aside.
//!
//! A reduction is rewritten as `phi ⊕ delta`, and a conditional assignment as `select(mask, value, phi)`, where nothing
//! else depends on the phi. That leaves the shortest possible chain from one iteration to the next.

use std::rc::Rc;

use planish_induction::{Affine, Linear};
use planish_ir::{Flags, Inst, Intrinsic, Opcode, SecondaryMap, Type, Value};

use super::contest::{Contest, Heats};
use super::plan::{Carried, Layout, Plan, Refusal, Step};
use crate::graph::{Graph, Kind, NodeId};
use crate::lane_op::{Action, LaneOp};
use crate::reducer::Reducer;

/// How many iterations can have a number. Wider numbers would be slow to compare.
const MAX_NUMBERED: u64 = i32::MAX as u64;

pub const FLOAT_ORDER: Refusal = "it combines floats in an order that may not be changed";

/// A phi of the header, with the nodes for it and for its two operands.
#[derive(Clone, Copy)]
pub struct Cycle {
    pub phi: Inst,
    pub node: NodeId,
    pub first: NodeId,
    pub next: NodeId,
}

/// How a value follows from a phi.
#[derive(Clone, Copy, Default)]
enum Link {
    /// It does not.
    #[default]
    Free,
    Same,
    /// The phi combined with a free value.
    Combined(Reducer, NodeId),
    /// A free value where a free mask is set, and elsewhere the phi.
    Replaced(NodeId, NodeId),
    /// In some other way.
    Tangled,
}

/// Gives the plan its carried values, and results for the `outputs` and the invariant stores.
pub fn close_cycles(
    plan: &mut Plan<'_>,
    cycles: &[Cycle],
    outputs: Option<Vec<NodeId>>,
    may_unfuse: bool,
) -> Result<(), Refusal> {
    let mut closer = Closer { plan, cycles, may_unfuse, contests: Vec::new(), reduced: Vec::new() };
    (0..cycles.len()).try_for_each(|index| closer.close(index))?;
    closer.reuse_leaders();
    let reduced = closer.reduced;
    let result_of = |graph: &mut Graph<'_, Step>, id: NodeId| match reduced.iter().find(|(next, _)| *next == id) {
        Some(&(_, result)) => result,
        None => graph.special(Step::Last, graph[id].ty, &[id]),
    };
    for access in &plan.accesses {
        if let Some(Step::Store(Layout::Invariant)) = plan.graph.as_special(access.node) {
            let stored = plan.graph[access.node].operands[1];
            plan.graph[access.node].operands[1] = result_of(&mut plan.graph, stored);
        }
    }
    let outputs =
        outputs.map(|outputs| outputs.into_iter().map(|id| result_of(&mut plan.graph, id)).collect::<Vec<_>>());
    let is_possible = |&id: &NodeId| !matches!(plan.graph.as_special(id), Some(Step::Impossible(_)));
    plan.outputs =
        outputs.filter(|ids| plan.graph.schedule(ids, |_| false).is_some_and(|all| all.iter().all(is_possible)));
    Ok(())
}

/// Makes the phi the previous iteration's `next`, which does not depend on it.
fn recurrence(graph: &mut Graph<'_, Step>, cycle: &Cycle, next: NodeId, index: usize) -> NodeId {
    graph[cycle.node].kind = Kind::Special(Step::Previous(index));
    graph[cycle.node].operands.push(next);
    graph.special(Step::Last, graph[cycle.node].ty, &[next])
}

/// A float to which each iteration adds `step`, in any order: its next value follows from the iteration's number.
fn float_counter(plan: &mut Plan<'_>, cycle: &Cycle, flags: Flags, step: NodeId, index: usize) -> NodeId {
    plan.count_limit = Some(MAX_NUMBERED);
    let (ty, graph) = (plan.graph[step].ty, &mut plan.graph);
    let number = iteration_number(graph);
    let number = graph.op(Opcode::SiToFp, ty, &[number]);
    let travelled = graph.op(LaneOp::from(Opcode::FMul).with_flags(flags), ty, &[number, step]);
    let next = graph.op(LaneOp::from(Opcode::FAdd).with_flags(flags), ty, &[cycle.first, travelled]);
    recurrence(graph, cycle, next, index)
}

/// The number of each iteration, from 1.
pub fn iteration_number(graph: &mut Graph<'_, Step>) -> NodeId {
    graph.counter(Rc::new(Affine { start: Linear::constant(1), step: Linear::constant(1), base: None }), Type::I32)
}

struct Closer<'a, 'm> {
    plan: &'a mut Plan<'m>,
    cycles: &'a [Cycle],
    may_unfuse: bool,
    contests: Vec<(Contest, Heats)>,
    /// The next values that exist only as results, and those results.
    reduced: Vec<(NodeId, NodeId)>,
}

impl Closer<'_, '_> {
    fn close(&mut self, index: usize) -> Result<(), Refusal> {
        let (plan, cycle) = (&mut *self.plan, &self.cycles[index]);
        let link = trace(&mut plan.graph, cycle);
        plan.graph.origin = cycle.phi;
        let result = match link {
            Link::Free => recurrence(&mut plan.graph, cycle, cycle.next, index),
            Link::Combined(Reducer { op, .. }, step) if op.is(Opcode::FAdd) && plan.graph[step].is_uniform => {
                float_counter(plan, cycle, op.flags, step, index)
            }
            _ => {
                let result = self.reduction(link, index)?;
                self.reduced.push((cycle.next, result));
                result
            }
        };
        self.plan.carried.push(Carried { phi: cycle.phi, result });
        Ok(())
    }

    fn reduction(&mut self, link: Link, index: usize) -> Result<NodeId, Refusal> {
        let ty = self.plan.graph[self.cycles[index].node].ty;
        let operands = match (link, Contest::held_by(&self.plan.graph, self.cycles, index)) {
            (Link::Combined(reducer, delta), _) => {
                return Ok(self.plan.graph.special(Step::Accumulate(reducer, Some(index)), ty, &[delta]));
            }
            (Link::Replaced(mask, value), _) => self.assignment(mask, value),
            (_, Some(contest)) => {
                let heats = self.heats(contest);
                [heats.winner, heats.best]
            }
            _ if ty.is_float() => return self.sum_in_order(index).ok_or(FLOAT_ORDER),
            _ => return Err("it carries a value that is neither a counter nor a reduction"),
        };
        Ok(self.plan.graph.special(Step::Assigned(index), ty, &operands))
    }

    /// A sum of floats that stays in its order. Only what is added gets faster.
    fn sum_in_order(&mut self, index: usize) -> Option<NodeId> {
        let (graph, Cycle { node: phi, next, .. }) = (&mut self.plan.graph, self.cycles[index]);
        let (op, ty) = (graph.as_op(next)?, graph[next].ty);
        let added = match (op.action, &graph[next].operands.clone()[..]) {
            (Action::Plain(Opcode::FAdd), &[left, right]) if left == phi || right == phi => {
                if left == phi {
                    right
                } else {
                    left
                }
            }
            (Action::Plain(Opcode::FSub), &[left, right]) if left == phi => graph.op(Opcode::FNeg, ty, &[right]),
            (Action::Builtin(Intrinsic::FMulAdd), &[left, right, sum]) if sum == phi && self.may_unfuse => {
                graph.op(Opcode::FMul, ty, &[left, right])
            }
            _ => return None,
        };
        Some(graph.special(Step::SumInOrder(index), ty, &[added]))
    }

    /// Takes a minimum or maximum from the contest that finds it anyway.
    fn reuse_leaders(&mut self) {
        for (contest, heats) in &self.contests {
            let result = &mut self.plan.graph[self.plan.carried[contest.holder].result];
            result.kind = Kind::Special(Step::Assigned(contest.holder));
            result.operands = [heats.winner, heats.best][..].into();
        }
    }

    fn heats(&mut self, contest: Contest) -> Heats {
        self.plan.count_limit = Some(MAX_NUMBERED);
        let known = self.contests.iter().find(|known| known.0.is_same(contest)).map(|known| known.1);
        let heats = known.unwrap_or_else(|| contest.hold(&mut self.plan.graph));
        self.contests.push((contest, heats));
        heats
    }

    /// The operands of a [`Step::Assigned`].
    fn assignment(&mut self, mask: NodeId, value: NodeId) -> [NodeId; 2] {
        let heats = Contest::decided_by(&self.plan.graph, self.cycles, mask).map(|contest| self.heats(contest));
        let (is_counter, graph) = (self.plan.as_counter(value).is_some(), &mut self.plan.graph);
        // A later assignment hides a poison condition from the scalar loop, but not from the other lanes.
        let mask = heats.map_or_else(|| graph.op(Opcode::Freeze, Type::I1, &[mask]), |heats| heats.wins);
        let when = match heats {
            Some(heats) => heats.winner,
            None if graph[value].is_uniform => graph.special(Step::Accumulate(Reducer::any(), None), Type::I1, &[mask]),
            None => {
                self.plan.count_limit = Some(MAX_NUMBERED);
                let number = iteration_number(graph);
                let numbers = graph.special(Step::Keep, Type::I32, &[mask, number]);
                graph.special(Step::Latest, Type::I32, &[numbers])
            }
        };
        let needs_keeping = !is_counter && !graph[value].is_uniform;
        [when, if needs_keeping { graph.special(Step::Keep, graph[value].ty, &[mask, value]) } else { value }]
    }
}

/// Finds how the next value follows from the phi.
fn trace(graph: &mut Graph<'_, Step>, cycle: &Cycle) -> Link {
    let mut links = SecondaryMap::<NodeId, Link>::new();
    links[cycle.node] = Link::Same;
    for id in graph.nodes.keys().filter(|&id| id > cycle.node && id <= cycle.next) {
        if graph[id].operands.iter().any(|&operand| !matches!(links[operand], Link::Free)) {
            graph.origin = graph[id].origin;
            links[id] = graph.as_op(id).and_then(|op| link_of(graph, &links, id, op)).unwrap_or(Link::Tangled);
        }
    }
    links[cycle.next]
}

fn link_of(graph: &mut Graph<'_, Step>, links: &SecondaryMap<NodeId, Link>, id: NodeId, op: LaneOp) -> Option<Link> {
    use {Action::*, Opcode::*};
    let (ty, operands) = (graph[id].ty, graph[id].operands.clone());
    let is_free = |operand: NodeId| matches!(links[operand], Link::Free);
    let like = |opcode: Opcode| LaneOp::from(opcode).with_flags(op.flags & Flags::FAST);
    let truth = |operand| graph.as_int(operand).filter(|_| ty == Type::I1).map(|int| int.is_one());
    let (op, chain, added) = match (op.action, &operands[..]) {
        (Plain(Select), &[mask, if_true, if_false]) if is_free(mask) => {
            return choice(graph, mask, [if_true, if_false].map(|arm| (arm, links[arm])));
        }
        (Plain(Select), &[chain, other, constant]) if is_free(other) && truth(constant) == Some(false) => {
            (And.into(), chain, graph.op(Freeze, ty, &[other]))
        }
        (Plain(Select), &[chain, constant, other]) if is_free(other) && truth(constant) == Some(true) => {
            (Or.into(), chain, graph.op(Freeze, ty, &[other]))
        }
        (Plain(Sub), &[chain, taken]) if is_free(taken) => {
            let zero = graph.constant(graph.m.zero(ty));
            (Add.into(), chain, graph.op(Sub, ty, &[zero, taken]))
        }
        (Plain(FSub), &[chain, taken]) if is_free(taken) => (like(FAdd), chain, graph.op(like(FNeg), ty, &[taken])),
        (Builtin(Intrinsic::FMulAdd), &[left, right, chain]) if is_free(left) && is_free(right) => {
            let fusable = |opcode| like(opcode).with_flags(op.flags | Flags::CONTRACT);
            (fusable(FAdd), chain, graph.op(fusable(FMul), ty, &[left, right]))
        }
        (_, &[chain, other]) if is_free(other) => (op, chain, other),
        (_, &[other, chain]) if is_free(other) => (op, chain, other),
        _ => return None,
    };
    let reducer = Reducer::of(op)?;
    match links[chain] {
        Link::Same => Some(Link::Combined(reducer, added)),
        Link::Combined(earlier, delta) => {
            let reducer = reducer.shared_with(earlier)?;
            Some(Link::Combined(reducer, graph.op(reducer.op, ty, &[delta, added])))
        }
        _ => None,
    }
}

/// The link of a `select` on a free mask, from its arms and their links.
fn choice(graph: &mut Graph<'_, Step>, mask: NodeId, arms: [(NodeId, Link); 2]) -> Option<Link> {
    let ty = graph[arms[0].0].ty;
    let reducers =
        arms.iter().filter_map(|arm| if let Link::Combined(reducer, _) = arm.1 { Some(reducer) } else { None });
    if let Some(first) = reducers.clone().next() {
        let mut reducer = reducers.clone().try_fold(first, Reducer::shared_with)?;
        // An iteration that skips the operation makes none of its promises about the phi.
        reducer.op.flags -= Flags::POISONING;
        let [if_true, if_false] = arms.map(|(_, link)| match link {
            Link::Same => Some(graph.constant(reducer.identity(graph.m, ty))),
            Link::Combined(_, delta) => Some(delta),
            _ => None,
        });
        return Some(Link::Combined(reducer, graph.select(mask, if_true?, if_false?)));
    }
    let [if_true, if_false] = arms.map(|(arm, link)| match link {
        Link::Free => Some((graph.constant(Value::TRUE), Some(arm))),
        Link::Same => Some((graph.constant(Value::FALSE), None)),
        Link::Replaced(mask, value) => Some((mask, Some(value))),
        _ => None,
    });
    let (if_true, if_false) = (if_true?, if_false?);
    let value = match (if_true.1, if_false.1) {
        (Some(first), Some(second)) => graph.select(mask, first, second),
        (first, second) => first.or(second)?,
    };
    Some(Link::Replaced(graph.select(mask, if_true.0, if_false.0), value))
}
