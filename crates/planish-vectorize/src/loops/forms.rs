//! Which values are wanted as vectors and which as a scalar for each lane, and rewrites that make the vectors cheaper.

use std::rc::Rc;

use planish_analysis::value_facts::ValueFacts;
use planish_ir::{EntitySet, Intrinsic, Opcode, Type};

use super::plan::{Layout, Plan, Refusal, Step};
use crate::cost::Target;
use crate::graph::{Kind, NodeId};
use crate::lane_op::Action;
use crate::narrow::narrow;

/// How the users of each node take it.
pub struct Forms {
    pub as_vector: EntitySet<NodeId>,
    pub as_scalars: EntitySet<NodeId>,
    /// The nodes that are computed lane by lane.
    pub by_lane: EntitySet<NodeId>,
}

impl Forms {
    pub fn of(plan: &Plan<'_>) -> Forms {
        let mut forms = Forms { as_vector: EntitySet::new(), as_scalars: EntitySet::new(), by_lane: EntitySet::new() };
        for &id in plan.order.iter().rev().filter(|&&id| !plan.graph[id].is_uniform) {
            let (node, is_masked) = (&plan.graph[id], plan.mask_of(id).is_some());
            let is_by_lane = match node.kind {
                Kind::Special(Step::Load(Layout::Scattered) | Step::Store(Layout::Scattered)) => !is_masked,
                _ if forms.as_vector.contains(id) => false,
                Kind::Special(Step::Load(_)) => !is_masked,
                Kind::Op(op) => op.is_resize() || matches!(op.action, Action::Index(_)),
                _ => false,
            };
            if is_by_lane {
                forms.by_lane.insert(id);
            }
            for (position, &operand) in node.operands.iter().enumerate() {
                let needs_vector = match node.kind {
                    _ if is_by_lane => false,
                    Kind::Special(Step::Load(layout) | Step::Store(layout)) => {
                        layout == Layout::Scattered || (position > 0 && layout != Layout::Invariant)
                    }
                    Kind::Special(Step::LoadGroup(_) | Step::StoreGroup(_)) => position > 0,
                    Kind::Special(Step::Last | Step::Assigned(_)) => {
                        plan.as_counter(operand).is_none() && !plan.graph[operand].is_uniform
                    }
                    _ => true,
                };
                if needs_vector {
                    forms.as_vector.insert(operand);
                } else if is_by_lane {
                    forms.as_scalars.insert(operand);
                }
            }
        }
        forms
    }
}

/// Makes the lanes of a plan as narrow as they can be.
pub fn tighten(plan: &mut Plan<'_>, known: ValueFacts<'_>, target: &Target) -> Result<(), Refusal> {
    if target.is_x86() {
        (0..plan.order.len()).for_each(|at| _ = keep_byte_distance(plan, plan.order[at]));
        plan.schedule()?;
    }
    narrow(&mut plan.graph, known, &plan.order);
    for id in plan.graph.nodes.keys() {
        let whole = plan.graph.matching(id, Action::Plain(Opcode::Trunc)).and_then(|[whole]| plan.as_counter(whole));
        if let Some((form, width)) = whole.zip(plan.graph[id].ty.int_width().filter(|&width| width > 1)) {
            plan.graph[id].kind = Kind::Special(Step::Counter(Rc::new(form.wrapped(width))));
            plan.graph[id].operands.clear();
        }
    }
    plan.schedule()
}

/// Shields a sum of distances between bytes from narrowing, which would hide it from `llc`.
fn keep_byte_distance(plan: &mut Plan<'_>, sum: NodeId) -> Option<()> {
    let graph = &mut plan.graph;
    let Step::Accumulate(reducer, _) = graph.as_special(sum)? else { return None };
    let distance = Some(graph[sum].operands[0]).filter(|_| reducer.op.is(Opcode::Add) && graph[sum].ty == Type::I32)?;
    let [difference] = graph.matching(distance, Action::Builtin(Intrinsic::Abs))?;
    let bytes = graph.matching::<2>(difference, Action::Plain(Opcode::Sub))?.map(|wide| {
        graph.matching(wide, Action::Plain(Opcode::ZExt)).map(|[byte]| byte).filter(|&byte| graph[byte].ty == Type::I8)
    });
    graph.origin = graph[distance].origin;
    graph[sum].operands[0] = graph.special(Step::ByteDistance, Type::I32, &[bytes[0]?, bytes[1]?]);
    Some(())
}
