//! What one iteration of the vector loop does, for any number of lanes.

use std::rc::Rc;

use planish_induction::{Affine, Assumption, Count, Linear, WholeStrides};
use planish_ir::{Align, Block, GlobalId, Inst, Predicate, Type, Value};
use smallvec::SmallVec;

use super::shape::BlockSet;
use crate::graph::{Graph, Kind, NodeId};
use crate::reducer::Reducer;

/// Why a loop is left alone, to follow "loop not vectorised: ".
pub type Refusal = &'static str;

/// Where the lanes of an access lie.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Layout {
    /// In one place. A load is made before the loop, and a store after it.
    Invariant,
    /// Side by side, at rising or at falling addresses.
    Adjacent {
        is_reversed: bool,
    },
    Scattered,
}

/// Accesses to the fields of records that lie side by side, made as one.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Group {
    /// The size of a record, in fields.
    pub factor: u32,
    /// How many fields at the end of a record are not accessed, and so may not be there.
    pub gap: u32,
    pub is_reversed: bool,
}

/// The nodes of a loop that are not plain operations. Each lists its operands.
///
/// A *result* is a scalar that is known when the loop ends. A `usize` is a position in [`Plan::carried`].
#[derive(Clone, Debug)]
pub enum Step {
    /// A value that each iteration adds the same to.
    Counter(Rc<Affine>),
    /// Something that has no vector form. It does no harm unless it is needed.
    Impossible(Refusal),
    /// What a value was in the iteration before: the value.
    Previous(usize),
    /// The pointer, and the mask if there is one.
    Load(Layout),
    /// The pointer, the value, and the mask if there is one. An invariant store's value is a result.
    Store(Layout),
    /// The pointer to the first field.
    LoadGroup(Group),
    /// One field: the group.
    Field(u32),
    /// Records as they lie in memory: each field.
    Weave(Group),
    /// The pointer to the first field, and the records.
    StoreGroup(Group),
    /// The distance between two bytes, in the form that `llc` sums with one instruction: both bytes.
    ByteDistance,
    /// The result of combining a value from all iterations, and perhaps the start of a carried one: the value.
    Accumulate(Reducer, Option<usize>),
    /// The result of adding floats to a carried one, lane after lane: the value.
    SumInOrder(usize),
    /// In each lane, the latest value whose mask was set, or else zero: the mask, the value, and perhaps the `Leaders`
    /// that it follows and becomes.
    Keep,
    /// What the `Keep` that uses it held before. It starts as a carried value.
    Leaders(usize),
    /// The result that is the greatest of some iteration numbers: the kept numbers.
    Latest,
    /// The result that is the iteration number of the best leader: the kept numbers and the kept leaders.
    Winner(Predicate),
    /// The result of a conditional assignment: a result that is zero if it never happened and else, unless the value
    /// is uniform, its iteration number; and the value, which is uniform, a counter or kept.
    Assigned(usize),
    /// Whether the vector loop hands this iteration to the scalar one, because a lane would leave it: the mask.
    Stop,
    /// The result that is a value in the last iteration: the value.
    Last,
}

/// A load or store of the scalar loop.
#[derive(Clone, Debug)]
pub struct Access {
    pub inst: Inst,
    /// The node that makes it, perhaps together with others.
    pub node: NodeId,
    pub address: Option<Rc<Affine>>,
    pub ty: Type,
    pub size: i64,
    pub align: Align,
    pub is_store: bool,
    /// The block that it is in, and those that may run before it in one iteration.
    pub blocks: (BlockSet, BlockSet),
    /// Without an address: where some memory starts that holds the access, and its size.
    pub enclosure: Option<(Rc<Affine>, i64)>,
}

impl Access {
    /// The access, or one to all of its enclosure.
    pub fn enclosed(&self) -> Access {
        let whole = |(start, size)| Access { address: Some(start), size, ..self.clone() };
        self.enclosure.clone().map_or_else(|| self.clone(), whole)
    }

    pub fn stride(&self) -> Option<i64> {
        self.address.as_ref()?.stride()
    }

    /// How many bytes after this access another lies, if that is the same in every iteration.
    pub fn distance_to(&self, other: &Access) -> Option<i64> {
        let (from, to) = (self.address.as_ref()?, other.address.as_ref()?);
        (from.step == to.step).then(|| to.start.minus(&from.start)?.as_constant()?.try_into().ok())?
    }
}

/// A phi of the header that is no counter.
#[derive(Clone, Copy, Debug)]
pub struct Carried {
    pub phi: Inst,
    /// The result that the next loop starts from.
    pub result: NodeId,
}

/// How the scalar loop is entered, repeated and left.
#[derive(Clone)]
pub struct Shape {
    pub header: Block,
    pub latch: Block,
    /// How often the back edge is taken before each of the latch's tests fails.
    pub latch_counts: SmallVec<[Count; 1]>,
    /// The same for the tests in other blocks.
    pub other_counts: SmallVec<[Count; 1]>,
    /// The conditions without a count, each with the value that keeps the loop going.
    pub searches: SmallVec<[(Value, bool); 1]>,
    /// The number of iterations, if it is constant unless a search ends.
    pub trip_count: Option<u64>,
    /// A number of iterations that is never exceeded.
    pub max_trip_count: u64,
    /// The type that counts iterations.
    pub index_type: Type,
    /// The position among the latch's successors of the edge that leaves the loop.
    pub exit: Option<usize>,
}

#[derive(Clone)]
pub struct Plan<'m> {
    pub graph: Graph<'m, Step>,
    pub function: GlobalId,
    pub shape: Shape,
    /// In the order of the scalar loop.
    pub accesses: Vec<Access>,
    pub counters: Vec<(Inst, Rc<Affine>)>,
    pub carried: Vec<Carried>,
    /// The result for each phi of the latch's exit. Without them, the scalar loop must run the last iteration.
    pub outputs: Option<Vec<NodeId>>,
    /// The [`Step::Stop`] of a loop with searches.
    pub stop: Option<NodeId>,
    /// What must be checked before the counters can be trusted.
    pub assumptions: Vec<Assumption>,
    pub assumed_distances: Vec<WholeStrides>,
    /// Steps of addresses that are not constant, each with the value that it must be checked to have.
    pub assumed_steps: Vec<(Linear, i64)>,
    /// The most iterations that the vector loop can count, if that is a limit.
    pub count_limit: Option<u64>,
    /// The blocks that some iterations skip.
    pub conditional_blocks: SmallVec<[Block; 4]>,
    /// The alias scopes that hold for one iteration only.
    pub local_scopes: SmallVec<[Value; 2]>,
    /// The nodes that are needed, in the order in which they run.
    pub order: Vec<NodeId>,
}

impl Plan<'_> {
    /// Finds [`Plan::order`], with the accesses as near to their scalar order as their operands allow.
    pub fn schedule(&mut self) -> Result<(), Refusal> {
        const CYCLE: Refusal = "a value depends on itself from the iteration before";
        let stores = self.accesses.iter().filter(|access| access.is_store).map(|access| access.node);
        let results =
            self.carried.iter().map(|it| it.result).chain(self.outputs.iter().flatten().copied()).chain(self.stop);
        let roots: Vec<NodeId> = stores.chain(results.clone()).collect();
        let mut needed = self.graph.schedule(&roots, |_| false).ok_or(CYCLE)?;
        for &id in &needed {
            if let Kind::Special(Step::Impossible(why)) = self.graph[id].kind {
                return Err(why);
            }
        }
        needed.sort_unstable();
        self.accesses.retain(|access| needed.binary_search(&access.node).is_ok());

        // A store that stands for several goes where the last of them was.
        let is_due = |&(at, access): &(usize, &Access)| {
            !access.is_store || self.accesses[at + 1..].iter().all(|later| later.node != access.node)
        };
        let accesses = self.accesses.iter().enumerate().filter(is_due).map(|(_, access)| access.node);
        self.order = self.graph.schedule(&accesses.chain(results).collect::<Vec<_>>(), |_| false).ok_or(CYCLE)?;
        Ok(())
    }

    /// Whether something must be checked before the plan can be trusted.
    pub fn has_assumptions(&self) -> bool {
        !self.assumptions.is_empty() || !self.assumed_distances.is_empty() || !self.assumed_steps.is_empty()
    }

    /// The mask of a load or store.
    pub fn mask_of(&self, id: NodeId) -> Option<NodeId> {
        let position = match self.graph.as_special(id)? {
            Step::Load(_) => 1,
            Step::Store(_) => 2,
            _ => return None,
        };
        self.graph[id].operands.get(position).copied()
    }

    pub fn as_counter(&self, id: NodeId) -> Option<&Rc<Affine>> {
        if let Step::Counter(form) = self.graph.as_special(id)? { Some(form) } else { None }
    }
}

impl Graph<'_, Step> {
    pub fn counter(&mut self, form: Rc<Affine>, ty: Type) -> NodeId {
        let is_uniform = form.is_invariant();
        let id = self.special(Step::Counter(form), ty, &[]);
        self[id].is_uniform = is_uniform;
        id
    }
}
