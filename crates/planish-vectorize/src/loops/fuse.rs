//! Making one access out of several. That moves them, so the dependences are found afterwards.

use planish_analysis::FunctionView;
use planish_ir::{Block, Opcode, Type};
use smallvec::SmallVec;

use super::plan::{Access, Group, Layout, Plan, Step};
use super::shape::{BlockSet, covers_all_paths};
use crate::cost::Target;
use crate::graph::Kind;

/// The most fields that a record of a group may have.
pub const MAX_FACTOR: u64 = 8;

/// Positions in [`Plan::accesses`].
type Members = SmallVec<[usize; 8]>;

/// Merges the stores to one place, some of them conditional, into the last. Says whether there were any.
pub fn merge_stores(plan: &mut Plan<'_>, f: FunctionView<'_>, blocks: &[Block]) -> bool {
    let mut has_merged = false;
    for first in 0..plan.accesses.len() {
        let leader = &plan.accesses[first];
        let is_like = |other: &Access| other.is_store && other.ty == leader.ty && leader.distance_to(other) == Some(0);
        if !leader.is_store || leader.stride() == Some(0) || plan.accesses[..first].iter().any(is_like) {
            continue;
        }
        let members: Members = (first..plan.accesses.len()).filter(|&at| is_like(&plan.accesses[at])).collect();
        if members.len() > 1 {
            let set: BlockSet = members.iter().fold(0, |set, &at| set | plan.accesses[at].blocks.0);
            merge(plan, &members, covers_all_paths(f.body, blocks, set));
            has_merged = true;
        }
    }
    has_merged
}

fn merge(plan: &mut Plan<'_>, members: &[usize], is_certain: bool) {
    let (first, last) = (plan.accesses[members[0]].node, plan.accesses[members[members.len() - 1]].node);
    let (mut value, mut any) = (plan.graph[first].operands[1], plan.mask_of(first));
    for &at in &members[1..] {
        let store = plan.accesses[at].node;
        let (stored, mask) = (plan.graph[store].operands[1], plan.mask_of(store));
        plan.graph.origin = plan.graph[store].origin;
        value = mask.map_or(stored, |mask| plan.graph.select(mask, stored, value));
        any = any.zip(mask).map(|(any, mask)| plan.graph.op(Opcode::Or, Type::I1, &[any, mask]));
    }
    let operands = &mut plan.graph[last].operands;
    operands.truncate(1);
    operands.extend([Some(value), any.filter(|_| !is_certain)].into_iter().flatten());
    members.iter().for_each(|&at| plan.accesses[at].node = last);
}

/// Groups the accesses to neighbouring fields of records, where that is cheaper. Says whether there were any.
pub fn form_groups(plan: &mut Plan<'_>, target: &Target, may_skip_fields: bool) -> bool {
    let is_loose = |plan: &Plan<'_>, access: &Access| {
        matches!(
            plan.graph.as_special(access.node),
            Some(Step::Load(Layout::Scattered) | Step::Store(Layout::Scattered))
        ) && plan.mask_of(access.node).is_none()
    };
    let mut has_grouped = false;
    for first in 0..plan.accesses.len() {
        let leader = plan.accesses[first].clone();
        let Some(stride) = leader.stride().filter(|stride| stride % leader.size == 0) else { continue };
        let factor = (stride / leader.size).unsigned_abs();
        if !(2..=MAX_FACTOR).contains(&factor) || !is_loose(plan, &leader) {
            continue;
        }
        let field = |(at, other): (usize, &Access)| {
            let is_like = (other.is_store, other.ty) == (leader.is_store, leader.ty) && is_loose(plan, other);
            let distance = leader.distance_to(other).filter(|distance| is_like && distance % leader.size == 0)?;
            Some((distance / leader.size, at)).filter(|(field, _)| field.unsigned_abs() < factor)
        };
        let mut fields: SmallVec<[(i64, usize); 8]> = plan.accesses.iter().enumerate().filter_map(field).collect();
        fields.sort_unstable();
        let lowest = fields[0].0;
        fields.iter_mut().for_each(|(field, _)| *field -= lowest);
        fields.retain(|(field, _)| *field < factor as i64);

        let (factor, highest) = (factor as u32, fields[fields.len() - 1].0 as u32);
        let group = Group { factor, gap: factor - 1 - highest, is_reversed: stride < 0 };
        let count = fields.chunk_by(|left, right| left.0 == right.0).count() as u32;
        let is_allowed = count == factor || (may_skip_fields && !leader.is_store);
        if is_allowed && (count == factor || is_cheaper(target, &leader, factor, count)) {
            has_grouped |= join(plan, group, &fields).is_some();
        }
    }
    has_grouped
}

/// Whether some fields are cheaper to pick from whole records than to load one by one.
fn is_cheaper(target: &Target, access: &Access, factor: u32, count: u32) -> bool {
    let lanes = target.register_bits / target.bits(access.ty);
    let grouped = factor + count * target.stride(access.ty, lanes, factor, false);
    grouped <= count * (lanes + target.move_lanes(access.ty, lanes))
}

fn join(plan: &mut Plan<'_>, group: Group, fields: &[(i64, usize)]) -> Option<()> {
    let Access { node: lowest, ty, is_store, .. } = plan.accesses[fields[0].1];
    let mut operands = SmallVec::<[_; 8]>::from_slice(&plan.graph[lowest].operands[..1]);
    plan.graph.origin = plan.graph[lowest].origin;
    if is_store {
        let mut stores: SmallVec<[_; 8]> = fields.iter().map(|&(_, at)| plan.accesses[at].node).collect();
        stores.dedup();
        (stores.len() == group.factor as usize).then_some(())?;
        let values: SmallVec<[_; 8]> = stores.into_iter().map(|store| plan.graph[store].operands[1]).collect();
        operands.push(plan.graph.special(Step::Weave(group), ty, &values));
    }
    let whole =
        plan.graph.special(if is_store { Step::StoreGroup(group) } else { Step::LoadGroup(group) }, ty, &operands);
    for &(field, at) in fields {
        let member = std::mem::replace(&mut plan.accesses[at].node, whole);
        if !is_store {
            plan.graph[member].kind = Kind::Special(Step::Field(field as u32));
            plan.graph[member].operands[0] = whole;
        }
    }
    Some(())
}
