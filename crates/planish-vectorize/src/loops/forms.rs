//! Which values are wanted as vectors and which as a scalar for each lane, and rewrites that make the vectors cheaper.

use std::rc::Rc;

use planish_analysis::fold::float_constant;
use planish_analysis::value_facts::ValueFacts;
use planish_ir::{EntitySet, Int, Intrinsic, Opcode, SecondaryMap, Type};

use super::plan::{Layout, Plan, Refusal, Step};
use super::weave::{multiples, work_on_records};
use crate::cost::Target;
use crate::graph::{Graph, Kind, NodeId};
use crate::lane_op::Action;
use crate::narrow::narrow;

/// How the users of each node take it.
pub struct Forms {
    pub as_vector: EntitySet<NodeId>,
    pub as_scalars: EntitySet<NodeId>,
    /// The nodes that are computed lane by lane.
    pub by_lane: EntitySet<NodeId>,
    /// How many lanes a node has for each iteration.
    pub multiples: SecondaryMap<NodeId, u32>,
}

impl Forms {
    pub fn of(plan: &Plan<'_>) -> Forms {
        let mut forms = Forms {
            as_vector: EntitySet::new(),
            as_scalars: EntitySet::new(),
            by_lane: EntitySet::new(),
            multiples: multiples(plan),
        };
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
                    Kind::Special(Step::Assigned(_)) if position == 0 => false,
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
    plan.schedule()?;
    work_on_records(plan);
    if target.extends_signs_slowly() {
        plan.graph.nodes.keys().for_each(|id| _ = convert_without_sign(&mut plan.graph, id));
    }
    plan.schedule()
}

/// Turns small integers into floats by way of a bias. This puts operands after their user, so it comes last.
fn convert_without_sign(graph: &mut Graph<'_, Step>, id: NodeId) -> Option<()> {
    let [int] = graph.matching(id, Action::Plain(Opcode::SiToFp))?;
    let is_loaded = matches!(graph.as_special(int), Some(Step::Load(Layout::Adjacent { .. })));
    let (m, ty, width) = (graph.m, graph[id].ty, graph[int].ty.int_width().filter(|&width| is_loaded && width <= 16)?);
    graph.origin = graph[id].origin;
    let [sign, bias] = [m.int(Int::signed_min(width)), float_constant(m, ty, -f64::from(1 << (width - 1)))?]
        .map(|it| graph.constant(it));
    let biased = graph.op(Opcode::Xor, graph[int].ty, &[int, sign]);
    let biased = graph.op(Opcode::UiToFp, ty, &[biased]);
    let exact = graph.op(Opcode::FAdd, ty, &[biased, bias]);
    graph[id] = graph[exact].clone();
    Some(())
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
