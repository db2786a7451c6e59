//! Which allocas can share room, because their lifetimes never meet.

use planish_analysis::{Analyses, Analysis};
use planish_ir::{Block, Body, Dominators, Inst, Intrinsic, Module, Opcode, SecondaryMap};
use rustc_hash::FxHashMap;

/// A set of the allocas that are tracked. Any further ones get room of their own.
type Set = u128;

/// Groups of allocas of which at most one is alive at any time, as their lifetime markers tell.
#[derive(Default)]
pub struct StackSharing(FxHashMap<Inst, u32>);

impl StackSharing {
    /// The group of an alloca, for [`FrameObject::group`](crate::FrameObject::group).
    pub fn group(&self, alloca: Inst) -> Option<u32> {
        self.0.get(&alloca).copied()
    }
}

impl Analysis for StackSharing {
    fn compute(m: &Module, body: &Body, analyses: &Analyses) -> StackSharing {
        let is_started =
            |&alloca: &Inst| body.users(alloca).any(|it| body.intrinsic(m, it) == Some(Intrinsic::LifetimeStart));
        let allocas = body.insts(Block::ENTRY).filter(|&inst| body.opcode(inst) == Opcode::Alloca).filter(is_started);
        let allocas = Vec::from_iter(allocas.take(Set::BITS as usize));
        if allocas.len() < 2 {
            return StackSharing::default();
        }
        let clashes = clashes(m, body, &analyses.get::<Dominators>(m, body), &allocas);
        let mut groups = Vec::<Set>::new();
        let mut join_group = |index: usize| {
            let group = groups.iter().position(|members| members & clashes[index] == 0).unwrap_or(groups.len());
            groups.resize(groups.len().max(group + 1), 0);
            groups[group] |= 1 << index;
            group as u32
        };
        StackSharing(allocas.iter().enumerate().map(|(index, &alloca)| (alloca, join_group(index))).collect())
    }
}

/// For each alloca, those that may be alive at the same time.
fn clashes(m: &Module, body: &Body, dominators: &Dominators, allocas: &[Inst]) -> Vec<Set> {
    let marker = |inst: Inst| {
        let intrinsic =
            body.intrinsic(m, inst).filter(|it| matches!(it, Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))?;
        let index = allocas.iter().position(|&alloca| body.operands(inst).last().is_some_and(|&it| it == alloca))?;
        Some((index, intrinsic == Intrinsic::LifetimeStart))
    };
    let mut alive_at_starts: Vec<Set> = vec![0; allocas.len()];
    let mut alive_on_entry = SecondaryMap::<Block, Set>::new();
    // Sets only grow, so a block comes up again at most once for each alloca.
    let mut pending = Vec::from_iter(dominators.reverse_postorder().iter().rev().copied());
    let mut is_pending = SecondaryMap::<Block, bool>::with_default(true);
    while let Some(block) = pending.pop() {
        is_pending[block] = false;
        let mut alive = alive_on_entry[block];
        for (index, starts) in body.insts(block).filter_map(marker) {
            alive_at_starts[index] |= if starts { alive } else { 0 };
            alive = alive & !(1 << index) | Set::from(starts) << index;
        }
        for next in body.successors(block).iter().map(|edge| edge.block) {
            if alive & !alive_on_entry[next] != 0 && !std::mem::replace(&mut is_pending[next], true) {
                pending.push(next);
            }
            alive_on_entry[next] |= alive;
        }
    }
    let started_during =
        |index| (0..allocas.len()).fold(0, |set, other| set | (alive_at_starts[other] >> index & 1) << other);
    (0..allocas.len()).map(|index| alive_at_starts[index] | started_during(index)).collect()
}
