//! Where variables on the stack are sure to be in scope.

use planish_analysis::FunctionView;
use planish_ir::{Block, Inst, SecondaryMap};
use rustc_hash::FxHashMap;

/// A set of variables. Those of a function that find no room in it are never known to be in scope.
type Set = u128;

#[derive(Default)]
pub struct Scopes {
    /// The bit of each variable whose lifetime is marked, which is 0 if there was no room.
    bits: FxHashMap<Inst, Set>,
    /// The variables that may be out of scope just before each instruction.
    maybe_dead: SecondaryMap<Inst, Set>,
}

/// Whether an alloca's lifetime starts at a marker, and not with the function.
pub fn has_scope(f: FunctionView<'_>, alloca: Inst) -> bool {
    f.body.users(alloca).any(|user| f.lifetime_marker(user).is_some_and(|(_, starts)| starts))
}

impl Scopes {
    pub fn new(f: FunctionView<'_>, variables: impl Iterator<Item = Inst>) -> Scopes {
        let scoped = variables.filter(|&variable| has_scope(f, variable));
        let bits = scoped.zip(0..).map(|(variable, index)| (variable, Set::unbounded_shl(1, index))).collect();
        let mut scopes = Scopes { bits, ..Scopes::default() };
        if !scopes.bits.is_empty() {
            let at_start = scopes.solve(f);
            for block in f.body.blocks() {
                f.body.insts(block).fold(at_start[block], |dead, inst| {
                    scopes.maybe_dead[inst] = dead;
                    scopes.after(f, inst, dead)
                });
            }
        }
        scopes
    }

    fn after(&self, f: FunctionView<'_>, inst: Inst, dead: Set) -> Set {
        let marked =
            || f.lifetime_marker(inst).and_then(|(it, starts)| Some((*self.bits.get(&it.as_inst()?)?, starts)));
        marked().map_or(dead, |(bit, starts)| if starts { dead & !bit } else { dead | bit })
    }

    /// The variables that may be out of scope at the start of each block.
    fn solve(&self, f: FunctionView<'_>) -> SecondaryMap<Block, Set> {
        // What each block leaves dead if none, and if all, were dead before it.
        let mut outcomes = SecondaryMap::<Block, [Set; 2]>::new();
        for block in f.body.blocks() {
            outcomes[block] =
                f.body.insts(block).fold([0, Set::MAX], |sets, inst| sets.map(|set| self.after(f, inst, set)));
        }
        let mut at_start = SecondaryMap::new();
        at_start[Block::ENTRY] = Set::MAX;
        let mut pending: Vec<Block> = f.body.blocks().collect();
        pending.reverse();
        while let Some(block) = pending.pop() {
            let [ended, kept] = outcomes[block];
            let dead: Set = ended | (kept & at_start[block]);
            for edge in f.body.successors(block) {
                if dead & !at_start[edge.block] != 0 {
                    at_start[edge.block] |= dead;
                    pending.push(edge.block);
                }
            }
        }
        at_start
    }

    /// Whether a variable is sure to be in scope when `inst` runs.
    pub fn is_alive(&self, variable: Inst, inst: Inst) -> bool {
        self.bits.get(&variable).is_none_or(|&bit| bit & !self.maybe_dead[inst] != 0)
    }
}
