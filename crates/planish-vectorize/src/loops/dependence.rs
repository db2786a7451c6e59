//! Whether the accesses of neighbouring iterations may change places.
//!
//! The vector loop makes all lanes of one access before any lane of the next. So of two accesses in that order, the
//! second must not overlap the first in any iteration that the scalar loop would have run in between.

use planish_analysis::{Alias, AliasAnalysis, Extent, FunctionView, MemoryLocation};
use planish_induction::Linear;
use planish_ir::{Attachments, Constant, MdKind, SecondaryMap, Type, Value};
use smallvec::SmallVec;

use super::plan::{Access, Layout, Plan, Refusal, Step};
use crate::graph::NodeId;

/// No loop gets more lanes than this.
pub const MAX_LANES: u32 = 64;
const MAX_CHECKS: usize = 48;
/// Accesses that are at most this many bytes apart share their checks.
const STREAM_REACH: i64 = 1024;
/// A store that is this many iterations old has long reached the cache.
const FORWARDING_REACH: i64 = 128;

const BACKWARD: Refusal = "an iteration may depend on the one before through memory";

/// Addresses that move together: `start + stride × iteration`, and some bytes around that.
#[derive(Clone, Debug)]
pub struct Stream {
    pub start: Linear,
    pub stride: i64,
    /// The offsets of the first byte, and of the one after the last.
    pub bounds: (i64, i64),
}

/// Two accesses that have one stride, in the order of the vector loop.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    stride: i64,
    sizes: (i64, i64),
    /// The least number of iterations from the second on to the first, such that the two change places.
    nearest: i64,
}

impl Pair {
    /// The least and greatest distance from the first to the second at which they overlap `iterations` apart.
    fn overlap(self, iterations: i64) -> (i128, i128) {
        let moved = i128::from(self.stride) * i128::from(iterations);
        (moved - i128::from(self.sizes.1) + 1, moved + i128::from(self.sizes.0) - 1)
    }

    /// Bounds of the distances that go wrong with this many lanes.
    pub fn forbidden(self, lanes: u32) -> (i128, i128) {
        let (near, far) = (self.overlap(self.nearest), self.overlap(i64::from(lanes) - 1));
        (near.0.min(far.0), near.1.max(far.1))
    }
}

/// A test, before the loop, of two streams.
#[derive(Clone, Debug)]
pub struct Check {
    pub streams: (usize, usize),
    /// For streams of one stride, each pair that must keep its distance: with what that distance exceeds the one from
    /// stream to stream, and whether its first access is in the second stream. Other streams must never meet at all.
    pub pairs: SmallVec<[(Pair, i64, bool); 2]>,
}

#[derive(Default)]
pub struct Dependences {
    pub max_lanes: u32,
    pub streams: Vec<Stream>,
    pub checks: Vec<Check>,
    /// For each load of what an earlier iteration stored, the type and how many iterations lie between.
    pub reloads: SmallVec<[(Type, u32); 2]>,
}

impl Plan<'_> {
    /// The metadata of an access, without the scopes that say nothing about other iterations.
    fn lasting_tags(&self, f: FunctionView<'_>, access: &Access) -> Attachments {
        let m = f.module;
        let declares = |list: Value, scope| match m.constant_data(list) {
            Some(&Constant::Metadata(list)) => m.md_operands(list).contains(scope),
            _ => true,
        };
        let is_local = |scope| self.local_scopes.iter().any(|&list| declares(list, scope));
        let lasts = |kind, list| kind != MdKind::ALIAS_SCOPE || !m.md_operands(list).iter().any(is_local);
        m.filter_attachments(f.body.attachments(access.inst), lasts)
    }

    /// All the memory that an access may touch in any iteration.
    fn territory(&self, f: FunctionView<'_>, access: &Access) -> MemoryLocation {
        let pointer: Value = f.body.operand(access.inst, access.is_store.into());
        let pointer = access.address.as_ref().and_then(|address| address.base).unwrap_or(pointer);
        f.location(f.underlying_object(pointer), Extent::Anywhere, self.lasting_tags(f, access))
    }

    fn is_invariant(&self, access: &Access) -> bool {
        matches!(
            self.graph.as_special(access.node),
            Some(Step::Load(Layout::Invariant) | Step::Store(Layout::Invariant))
        )
    }
}

impl Dependences {
    /// `is_parallel` says of an access whether the source promises that it depends on no other iteration.
    pub fn of(
        plan: &Plan<'_>,
        f: FunctionView<'_>,
        aliases: &mut AliasAnalysis,
        is_parallel: impl Fn(&Access) -> bool,
    ) -> Result<Dependences, Refusal> {
        let mut found = Dependences { max_lanes: MAX_LANES, ..Dependences::default() };
        let mut ranks = SecondaryMap::<NodeId, usize>::new();
        plan.order.iter().enumerate().for_each(|(rank, &id)| ranks[id] = rank);
        let territories: Vec<MemoryLocation> = plan.accesses.iter().map(|access| plan.territory(f, access)).collect();
        for (at, later) in plan.accesses.iter().enumerate() {
            for (earlier, territory) in plan.accesses[..at].iter().zip(&territories) {
                let is_harmless = !(earlier.is_store || later.is_store) || earlier.node == later.node;
                if is_harmless || aliases.alias(f, territory, &territories[at]) == Alias::No {
                    continue;
                }
                let is_swapped = ranks[earlier.node] > ranks[later.node];
                let stays = |access| is_parallel(access) && !plan.is_invariant(access);
                if [territory, &territories[at]].iter().any(|location| location.is_constant(f))
                    || (!is_swapped && stays(earlier) && stays(later))
                {
                    continue;
                }
                let (first, second) = if is_swapped { (later, earlier) } else { (earlier, later) };
                let runs_both = earlier.blocks.0 & later.blocks.1 != 0;
                found.separate(plan, f, [&first.enclosed(), &second.enclosed()], is_swapped && runs_both)?;
            }
        }
        if found.checks.len() > MAX_CHECKS {
            return Err("too many pointers would have to be checked for overlap");
        }
        if found.max_lanes < 2 { Err(BACKWARD) } else { Ok(found) }
    }

    fn separate(
        &mut self,
        plan: &Plan<'_>,
        f: FunctionView<'_>,
        both: [&Access; 2],
        is_swapped: bool,
    ) -> Result<(), Refusal> {
        let [first, second] = both;
        let pointer_type = |access: &Access| f.type_of(f.body.operand(access.inst, access.is_store.into()));
        let index_type = |access| f.module.index_type(pointer_type(access));
        let is_comparable = pointer_type(first) == pointer_type(second) && index_type(first) == plan.shape.index_type;
        let strides = first.stride().zip(second.stride()).filter(|_| is_comparable);
        let strides = strides.filter(|&(first, second)| i32::try_from(first).and(i32::try_from(second)).is_ok());
        let (stride, other_stride) = strides.ok_or("it cannot be told which memory an access may overlap")?;
        let pair = Pair { stride, sizes: (first.size, second.size), nearest: i64::from(!is_swapped) };
        match first.distance_to(second) {
            Some(distance) => self.keep_distance(pair, distance, both),
            None if stride != other_stride && are_always_apart(plan, both)? => {}
            None => {
                let [(from, from_offset), (to, to_offset)] = both.map(|access| self.stream_of(access));
                let streams = (from.min(to), from.max(to));
                let known = self.checks.iter().position(|check| check.streams == streams).unwrap_or_else(|| {
                    self.checks.push(Check { streams, pairs: SmallVec::new() });
                    self.checks.len() - 1
                });
                self.checks[known].pairs.extend((stride == other_stride).then_some((
                    pair,
                    to_offset - from_offset,
                    from > to,
                )));
            }
        }
        Ok(())
    }

    fn keep_distance(&mut self, pair: Pair, distance: i64, [first, second]: [&Access; 2]) {
        let overlaps = |&iterations: &i64| {
            let (least, greatest) = pair.overlap(iterations);
            (least..=greatest).contains(&distance.into())
        };
        if let Some(iterations) = (pair.nearest..self.max_lanes.into()).find(overlaps) {
            self.max_lanes = iterations as u32;
        }
        if first.is_store != second.is_store && first.enclosure.is_none() && pair.stride.abs() == first.size {
            let since_store = if first.is_store { -distance } else { distance } / pair.stride;
            self.reloads.extend((1..FORWARDING_REACH).contains(&since_store).then_some((first.ty, since_store as u32)));
        }
    }

    /// The stream that an access with a constant stride belongs to, and its offset there.
    fn stream_of(&mut self, access: &Access) -> (usize, i64) {
        let (address, stride) = access.address.as_ref().zip(access.stride()).expect("the access has a stride");
        for (index, stream) in self.streams.iter_mut().enumerate().filter(|(_, stream)| stream.stride == stride) {
            let offset = address.start.minus(&stream.start).and_then(|offset| offset.as_constant()?.try_into().ok());
            if let Some(offset) = offset.filter(|offset| (-STREAM_REACH..=STREAM_REACH).contains(offset)) {
                stream.bounds = (stream.bounds.0.min(offset), stream.bounds.1.max(offset + access.size));
                return (index, offset);
            }
        }
        self.streams.push(Stream { start: address.start.clone(), stride, bounds: (0, access.size) });
        (self.streams.len() - 1, 0)
    }
}

/// Whether two accesses with different strides are sure never to meet. It fails if a check would be sure to.
fn are_always_apart(plan: &Plan<'_>, both: [&Access; 2]) -> Result<bool, Refusal> {
    let [Some(first), Some(second)] = both.map(|access| access.address.as_ref()) else { return Ok(false) };
    let Some(distance) = second.start.minus(&first.start).and_then(|it| it.as_constant()) else { return Ok(false) };
    let are_apart_for = |iterations: u64| {
        let [first, second] = [(both[0], 0), (both[1], distance)].map(|(access, start)| {
            let travel = i128::from(access.stride().unwrap_or_default()) * i128::from(iterations - 1);
            (start + travel.min(0), start + travel.max(0) + i128::from(access.size))
        });
        first.1 <= second.0 || second.1 <= first.0
    };
    if are_apart_for(plan.shape.trip_count.unwrap_or(4)) {
        Ok(are_apart_for(plan.shape.max_trip_count))
    } else {
        Err(BACKWARD)
    }
}
