//! Which accesses are neighbours, and whether they may all be made where the last of them is.

use planish_analysis::{AliasAnalysis, Extension, FunctionView, MemoryLocation};
use planish_ir::{Effects, Inst, Opcode, Value};
use smallvec::SmallVec;

use super::tree::last_of;
use crate::lane_op::is_memory_lane_type;
use crate::vectors::Lanes;

/// An access is moved past at most this many instructions for each lane.
const MAX_DISTANCE: usize = 96;

/// The part of an address that is not constant.
pub type Region = (Value, SmallVec<[(Value, bool, i64); 2]>);

/// Where a load or store is.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Address {
    pub region: Region,
    pub offset: i64,
}

impl Address {
    pub fn of(f: FunctionView<'_>, access: Inst) -> Address {
        let address = f.address(f.body.operand(access, usize::from(f.body.opcode(access) == Opcode::Store)));
        let indices = address.indices.iter().map(|it| (it.value, it.extension == Extension::Signed, it.scale));
        Address { region: (address.base, indices.collect()), offset: address.offset }
    }

    pub fn distance_to(&self, other: &Address) -> Option<i64> {
        other.offset.checked_sub(self.offset).filter(|_| self.region == other.region)
    }
}

/// Neighbouring accesses that become one.
#[derive(Clone, Debug)]
pub struct Piece {
    /// In the order of their addresses.
    pub members: Lanes<Inst>,
    /// The one that runs last.
    pub last: Inst,
}

#[derive(Default)]
pub struct Memory {
    pub aliases: AliasAnalysis,
    /// The stores of the tree that is being grown. They will be made where the last of them is.
    pub stores: Lanes<Inst>,
    /// How many instructions have been looked at.
    pub work: usize,
}

impl Memory {
    /// The equal runs of neighbours that some loads fall into, and each load's lane in those.
    pub fn load_pieces(&mut self, f: FunctionView<'_>, loads: &[Inst]) -> Option<(SmallVec<[Piece; 1]>, Lanes<u32>)> {
        let (m, body, ty) = (f.module, f.body, f.body.ty(loads[0]));
        let is_plain = loads.iter().all(|&load| body.operation(load).access().is_plain());
        let size = m.store_size(ty).filter(|_| is_plain && is_memory_lane_type(m, ty))? as i64;
        last_of(f, loads.iter().copied())?;

        let addresses: Lanes<Address> = loads.iter().map(|&load| Address::of(f, load)).collect();
        let region = |address: &Address| addresses.iter().position(|other| other.region == address.region);
        let mut sorted: Lanes<_> =
            addresses.iter().zip(loads).map(|(it, &load)| (region(it), it.offset, load)).collect();
        sorted.sort_unstable();
        sorted.dedup();
        let runs = sorted.chunk_by(|left, right| left.0 == right.0 && left.1.checked_add(size) == Some(right.1));
        let length = 1 << runs.map(|run| run.len().trailing_zeros()).min().filter(|&log2| log2 > 0)?;
        let pieces = sorted.chunks(length).map(|run| self.piece(f, run.iter().map(|member| member.2).collect()));
        let picks = loads.iter().map(|&load| sorted.iter().position(|member| member.2 == load).map(|lane| lane as u32));
        Some((pieces.collect::<Option<_>>()?, picks.collect::<Option<_>>()?))
    }

    /// Neighbouring accesses of one kind and block, if nothing between them keeps each from being made with the last.
    pub fn piece(&mut self, f: FunctionView<'_>, members: Lanes<Inst>) -> Option<Piece> {
        let (body, last) = (f.body, last_of(f, members.iter().copied())?);
        let first =
            members.iter().copied().reduce(|first, it| if body.comes_before(it, first) { it } else { first })?;
        let is_store = body.opcode(last) == Opcode::Store;
        let store_last = last_of(f, self.stores.iter().copied().chain([last])).filter(|&it| it != last);
        let mut moving = Lanes::<MemoryLocation>::new();
        for inst in std::iter::successors(Some(first), |&it| body.next_inst(it)).take(MAX_DISTANCE * members.len()) {
            self.work += 1;
            let effects = body.effects(f.module, inst);
            if inst == last {
                return Some(Piece { members, last });
            } else if effects.is_empty() {
                continue;
            } else if members.contains(&inst) {
                moving.push(f.location_of(inst)?);
                continue;
            }
            let is_in_the_way = if is_store {
                let touches = |location| !self.aliases.mod_ref(f, inst, location).is_empty();
                !effects.always_continues() || effects.contains(Effects::SYNCHRONISES) || moving.iter().any(touches)
            } else {
                let changes = |location| self.aliases.may_write(f, inst, location);
                let stays_behind = store_last.is_some() && self.stores.contains(&inst);
                effects.contains(Effects::WRITES) && !stays_behind && moving.iter().any(changes)
            };
            self.work += moving.len();
            if is_in_the_way {
                break;
            }
        }
        None
    }
}
