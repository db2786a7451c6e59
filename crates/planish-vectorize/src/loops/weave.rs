//! Working on records as they lie in memory. Where all fields of a stored group are computed alike, they need not be
//! picked apart and woven together again: one operation on `factor` times the lanes serves them all.

use planish_ir::SecondaryMap;
use rustc_hash::FxHashMap;

use super::plan::{Group, Plan, Step};
use crate::graph::{Graph, NodeId};
use crate::lane_op::Action;
use crate::vectors::Lanes;

/// How many operations deep the fields are compared.
const MAX_DEPTH: u32 = 16;

struct Weaver<'a, 'm> {
    graph: &'a mut Graph<'m, Step>,
    group: Group,
    /// The woven node for some fields, and how many costly weaves it needs.
    known: FxHashMap<Lanes<NodeId>, (NodeId, u32)>,
}

/// Moves the weaving of each stored group towards the loads, as long as that makes no more of it.
pub fn work_on_records(plan: &mut Plan<'_>) {
    for &id in &plan.order {
        if let Some(&Step::StoreGroup(group)) = plan.graph.as_special(id) {
            let fields = Lanes::from_slice(&plan.graph[plan.graph[id].operands[1]].operands);
            let mut weaver = Weaver { graph: &mut plan.graph, group, known: FxHashMap::default() };
            plan.graph[id].operands[1] = weaver.weave(&fields, MAX_DEPTH).0;
        }
    }
}

/// For each node, how many lanes it has for each iteration.
pub fn multiples(plan: &Plan<'_>) -> SecondaryMap<NodeId, u32> {
    let mut multiples = SecondaryMap::with_default(1);
    for &id in &plan.order {
        multiples[id] = match plan.graph.as_special(id) {
            Some(Step::Weave(group) | Step::LoadGroup(group) | Step::StoreGroup(group)) => group.factor,
            Some(_) => 1,
            None => plan.graph[id].operands.first().map_or(1, |&operand| multiples[operand]),
        };
    }
    multiples
}

impl Weaver<'_, '_> {
    fn weave(&mut self, fields: &[NodeId], depth: u32) -> (NodeId, u32) {
        if let Some(&known) = self.known.get(fields) {
            return known;
        }
        let woven = self.loaded(fields).map(|whole| (whole, 0)).or_else(|| self.alike(fields, depth.checked_sub(1)?));
        let woven = woven.unwrap_or_else(|| {
            let is_cheap = fields.iter().all(|&field| self.graph[field].is_uniform || field == fields[0]);
            self.graph.origin = self.graph[fields[0]].origin;
            (self.graph.special(Step::Weave(self.group), self.graph[fields[0]].ty, fields), u32::from(!is_cheap))
        });
        self.known.insert(fields.into(), woven);
        woven
    }

    /// The loaded group whose fields these are, each in its place.
    fn loaded(&self, fields: &[NodeId]) -> Option<NodeId> {
        let whole = *self.graph[fields[0]].operands.first()?;
        let is_in_place = |(at, &id): (u32, &NodeId)| {
            matches!(self.graph.as_special(id), Some(&Step::Field(field)) if field == at)
                && self.graph[id].operands[0] == whole
        };
        let is_alike = matches!(self.graph.as_special(whole), Some(&Step::LoadGroup(group)) if group == self.group);
        (is_alike && (0..).zip(fields).all(is_in_place)).then_some(whole)
    }

    fn alike(&mut self, fields: &[NodeId], depth: u32) -> Option<(NodeId, u32)> {
        let (graph, model) = (&*self.graph, self.graph[fields[0]].clone());
        let mut op = graph.as_op(fields[0]).filter(|op| !matches!(op.action, Action::Index(_)))?;
        for (at, &field) in fields.iter().enumerate() {
            let is_like = graph[graph[field].operands.first().copied()?].ty == graph[model.operands[0]].ty;
            let is_own = !graph[field].is_uniform && !fields[..at].contains(&field);
            op.flags &= graph.as_op(field).filter(|other| other.action == op.action && is_like && is_own)?.flags;
        }
        let weave_column = |at: usize| {
            let column: Lanes<NodeId> = fields.iter().map(|&field| self.graph[field].operands[at]).collect();
            self.weave(&column, depth)
        };
        let (operands, costly): (Lanes<NodeId>, Lanes<u32>) = (0..model.operands.len()).map(weave_column).unzip();
        let costly = Some(costly.iter().sum()).filter(|&costly| costly <= 1)?;
        self.graph.origin = model.origin;
        Some((self.graph.op(op, model.ty, &operands), costly))
    }
}
