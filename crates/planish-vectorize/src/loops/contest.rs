//! Searches for an extreme: `if (x < best) best = x, where = i`.
//!
//! Each lane holds a contest of its own and notes when it last had a new leader. Afterwards the earliest of the best
//! wins, or the latest if ties replace the leader. That is exact even for floats with NaNs and signed zeros.

use planish_ir::{Intrinsic, Opcode, Predicate, Type};

use super::carried::{Cycle, iteration_number};
use super::plan::Step;
use crate::graph::{Graph, NodeId};
use crate::lane_op::Action;

/// A phi that is replaced by each value that beats it.
#[derive(Clone, Copy)]
pub struct Contest {
    /// The phi's position among the carried values.
    pub holder: usize,
    pub challenger: NodeId,
    /// How the challenger must compare with the phi.
    predicate: Predicate,
}

/// The nodes of a contest that is held in each lane.
#[derive(Clone, Copy)]
pub struct Heats {
    /// Whether the challenger takes the lead.
    pub wins: NodeId,
    /// The leaders.
    pub best: NodeId,
    /// The result that is the number of the winning iteration, or zero.
    pub winner: NodeId,
}

/// The operation that gives the better of two values under a predicate that never holds for a NaN.
pub fn better(predicate: Predicate) -> Option<Intrinsic> {
    use Predicate::*;
    Some(match predicate {
        Slt | Sle => Intrinsic::SMin,
        Sgt | Sge => Intrinsic::SMax,
        Ult | Ule => Intrinsic::UMin,
        Ugt | Uge => Intrinsic::UMax,
        FOlt | FOle => Intrinsic::MinNum,
        FOgt | FOge => Intrinsic::MaxNum,
        _ => return None,
    })
}

impl Contest {
    /// The contest in which `mask` says that there is a new leader.
    pub fn decided_by(graph: &Graph<'_, Step>, cycles: &[Cycle], mask: NodeId) -> Option<Contest> {
        Contest::by_comparison(graph, cycles, graph.negated(mask).unwrap_or(mask), graph.negated(mask).is_none())
    }

    /// The contest that one phi holds with a `select`.
    pub fn held_by(graph: &Graph<'_, Step>, cycles: &[Cycle], holder: usize) -> Option<Contest> {
        let [condition, _, if_false] = graph.matching(cycles[holder].next, Action::Plain(Opcode::Select))?;
        Contest::by_comparison(graph, cycles, condition, if_false == cycles[holder].node)
            .filter(|it| it.holder == holder)
    }

    fn by_comparison(graph: &Graph<'_, Step>, cycles: &[Cycle], condition: NodeId, truth: bool) -> Option<Contest> {
        let Action::Compare(predicate) = graph.as_op(condition)?.action else { return None };
        let predicate = if truth { predicate } else { predicate.inverse() };
        let [left, right] = graph[condition].operands[..].try_into().ok()?;
        [(left, predicate, right), (right, predicate.swapped(), left)].into_iter().find_map(
            |(challenger, predicate, phi)| {
                let holder = cycles.iter().position(|cycle| cycle.node == phi && !graph[phi].ty.is_pointer())?;
                let (next, better) = (cycles[holder].next, Action::Builtin(better(predicate)?));
                let arms = if truth { [condition, challenger, phi] } else { [condition, phi, challenger] };
                let is_extreme = |both| both == [challenger, phi] || both == [phi, challenger];
                let follows = graph.matching(next, Action::Plain(Opcode::Select)) == Some(arms)
                    || (!predicate.is_float() && graph.matching(next, better).is_some_and(is_extreme));
                follows.then_some(Contest { holder, challenger, predicate })
            },
        )
    }

    pub fn is_same(self, other: Contest) -> bool {
        (self.holder, self.predicate) == (other.holder, other.predicate)
    }

    pub fn hold(self, graph: &mut Graph<'_, Step>) -> Heats {
        let ty = graph[self.challenger].ty;
        let leaders = graph.special(Step::Leaders(self.holder), ty, &[]);
        let wins = graph.op(Action::Compare(self.predicate), Type::I1, &[self.challenger, leaders]);
        let number = iteration_number(graph);
        let numbers = graph.special(Step::Keep, Type::I32, &[wins, number]);
        let best = graph.special(Step::Keep, ty, &[wins, self.challenger, leaders]);
        Heats { wins, best, winner: graph.special(Step::Winner(self.predicate), Type::I32, &[numbers, best]) }
    }
}
