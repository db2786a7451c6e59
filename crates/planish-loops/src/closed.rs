//! Loop-closed SSA form: code after a loop sees the loop's values only through phis in its exits. A copy of the loop
//! then needs no more mending than new operands for those phis.

use planish_analysis::{Loop, LoopForest};
use planish_ir::{Block, Body, Dominators, Edge, Inst, Module, Opcode, SecondaryMap, SsaUpdater, Type, Use, Value};
use planish_pass::FunctionContext;
use smallvec::SmallVec;

use crate::canonical::exit_blocks;

/// Puts every loop into closed form.
pub fn close_loops(cx: &mut FunctionContext<'_>) {
    let (forest, dominators) = (cx.analysis::<LoopForest>(), cx.analysis::<Dominators>());
    cx.with_scratch(|cx, updater: &mut SsaUpdater| {
        // The values of inner loops have been closed already.
        for this in forest.inner_first() {
            let mut closer = Closer { m: cx.module, forest: &forest, dominators: &dominators, this, updater };
            closer.close(cx.body, forest.own_blocks(this));
        }
    });
}

/// Puts one loop into closed form. That fails if a token is used after it. Edges may have been split since the
/// dominators were computed, but no block may have been bypassed.
pub fn close_loop(
    m: &Module,
    body: &mut Body,
    forest: &LoopForest,
    dominators: &Dominators,
    this: Loop,
    updater: &mut SsaUpdater,
) -> bool {
    Closer { m, forest, dominators, this, updater }.close(body, forest.blocks(this).iter().copied())
}

/// The uses of an instruction that are outside a loop. That of a phi counts as being at the end of its edge's source.
pub(crate) fn uses_after<'a>(
    body: &'a Body,
    forest: &'a LoopForest,
    this: Loop,
    inst: Inst,
) -> impl Iterator<Item = Use> + 'a {
    body.uses(inst).filter(move |&one| !forest.contains(this, body.use_block(one)))
}

/// The one of `gates` that dominates `block`, or else `block` itself. If the gates are the first blocks in the dominator
/// tree after all definitions of a variable, it has the same value there, which spares a search through the code between.
pub(crate) fn gate_before(dominators: &Dominators, gates: &[Block], block: Block) -> Block {
    let is_before = |&gate: &Block| dominators.is_reachable(block) && dominators.dominates(gate, block);
    gates.iter().copied().find(is_before).unwrap_or(block)
}

struct Closer<'a> {
    m: &'a Module,
    forest: &'a LoopForest,
    dominators: &'a Dominators,
    this: Loop,
    updater: &'a mut SsaUpdater,
}

impl Closer<'_> {
    fn close(&mut self, body: &mut Body, blocks: impl Iterator<Item = Block>) -> bool {
        let escapes = |&inst: &Inst| uses_after(body, self.forest, self.this, inst).next().is_some();
        let (tokens, values): (SmallVec<[Inst; 4]>, SmallVec<[Inst; 4]>) =
            blocks.flat_map(|block| body.insts(block)).filter(escapes).partition(|&inst| body.ty(inst) == Type::TOKEN);
        if !values.is_empty() {
            let exits = exit_blocks(body, self.forest, self.this);
            let children = self.forest.blocks(self.this).iter().flat_map(|&block| self.dominators.children(block));
            let gates: SmallVec<[Block; 4]> =
                children.filter(|&child| !self.forest.contains(self.this, child)).collect();
            values.into_iter().for_each(|inst| self.close_value(body, &exits, &gates, inst));
        }
        tokens.is_empty()
    }

    fn close_value(&mut self, body: &mut Body, exits: &[Block], gates: &[Block], inst: Inst) {
        let (m, dominators) = (self.m, self.dominators);
        let mut uses: SmallVec<[Use; 8]> = uses_after(body, self.forest, self.this, inst).collect();
        let mut phis = SmallVec::<[Inst; 4]>::new();
        self.updater.reset(body.ty(inst), body.name(inst));
        for &exit in exits {
            if dominators.dominates(body.block_of(inst), exit) {
                let phi = self.add_phi(body, exit, inst);
                let foreign = (0..body.operands(phi).len()).map(|index| Use { user: phi, index });
                uses.extend(foreign.filter(|&one| !self.forest.contains(self.this, body.use_block(one))));
                self.updater.define(exit, phi.into());
                phis.push(phi);
            }
        }
        for one in uses {
            let gate = gate_before(dominators, gates, body.use_block(one));
            let value = self.updater.value_at_end(m, body, gate);
            body.set_operand(one.user, one.index, value);
        }
        for phi in phis {
            if !body.has_uses(phi) {
                body.erase(phi);
            }
        }
    }

    /// A phi that has `inst` on the edges from the loop, and as yet poison on the others.
    fn add_phi(&self, body: &mut Body, exit: Block, inst: Inst) -> Inst {
        let home = body.block_of(inst);
        let has_value = |edge: &Edge| {
            let is_thrown = body.opcode(inst) == Opcode::Invoke && edge.block == home && edge.index != 0;
            self.forest.contains(self.this, edge.block) && self.dominators.dominates(home, edge.block) && !is_thrown
        };
        let value_on = |edge| if has_value(edge) { inst.into() } else { self.m.poison(body.ty(inst)) };
        let incoming: SmallVec<[Value; 4]> = body.predecessors(exit).iter().map(value_on).collect();
        let phi = body.add_phi(exit, body.ty(inst), &incoming);
        body.set_name(phi, body.name(inst));
        phi
    }
}

/// Makes the debug records after some closed loops name the exits' phis, or else nothing, in place of the loops' values.
/// Call it once for all the loops that are about to be copied or bypassed, none of which is inside another.
pub fn close_records(m: &Module, body: &mut Body, forest: &LoopForest, dominators: &Dominators, loops: &[Loop]) {
    if !body.has_records() || loops.is_empty() {
        return;
    }
    body.settle_records(m);
    let mut owners = SecondaryMap::<Block, Option<Loop>>::new();
    loops.iter().for_each(|&this| forest.blocks(this).iter().for_each(|&block| owners[block] = Some(this)));
    for inst in body.all_insts().filter(|&inst| body.records(inst).next().is_some()).collect::<Vec<_>>() {
        let block = body.block_of(inst);
        body.rename_in_records(inst, |body, old| {
            let old = old.as_inst()?;
            let owner = owners[body.block_of(old)].filter(|&owner| owners[block] != Some(owner))?;
            let stands_in = |&user: &Inst| {
                let exit = body.block_of(user);
                body.opcode(user) == Opcode::Phi
                    && !forest.contains(owner, exit)
                    && (exit == block || (dominators.is_reachable(block) && dominators.dominates(exit, block)))
                    && body.operands(user).iter().all(|&value| value == old)
            };
            Some(body.users(old).find(stands_in).map_or_else(|| m.poison(body.ty(old)), Value::from))
        });
    }
}
