//! Loop rotation: a loop that tests at the top gets a copy of the test in front, and then tests at the bottom.
//!
//! That saves a jump in each iteration, and gives the body a preheader that runs only if the body does.

use planish_analysis::fold::fold_instruction;
use planish_analysis::{Loop, LoopForest};
use planish_ir::{
    AttrKind, Block, Body, DebugRecord, Dominators, Edge, Inst, Intrinsic, Md, MdKind, Module, Opcode, SsaUpdater, Use,
    Value,
};
use planish_pass::FunctionContext;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::canonical::take_over_loop_id;
use crate::closed::gate_before;
use crate::snapshot::Snapshot;

/// The most instructions, phis aside, that are copied.
const MAX_HEADER_INSTS: usize = 20;

/// How many blocks may be searched for the places of phis, for each block of the function. Only deep nests with many
/// exits come near that.
const SEARCH_PER_BLOCK: usize = 200;

struct Rotation {
    this: Loop,
    preheader: Block,
    header: Block,
    /// Which of the header's two successors stays in the loop.
    inside: usize,
}

#[derive(Default)]
struct Scratch {
    updater: SsaUpdater,
    /// What stands in the preheader for each instruction of the header.
    copies: FxHashMap<Inst, Value>,
    /// For each value of a former header: its loop, and the phi that the loop's body now sees in its place.
    displaced: FxHashMap<Inst, (Loop, Option<Inst>)>,
}

/// Rotates every loop that has a small test at its top and none at its bottom.
pub fn rotate_loops(cx: &mut FunctionContext<'_>) {
    let (m, forest) = (cx.module, cx.analysis::<LoopForest>());
    let is_wanted = |this| staying_edge(m, cx.body, &forest, this).is_some();
    if cx.has_attribute(AttrKind::MinSize) || !forest.inner_first().any(is_wanted) {
        return;
    }
    Snapshot::in_rounds(cx, 1, Snapshot::take, |cx, snapshot| {
        let forest = &snapshot.forest;
        let plan = |this| {
            let (preheader, inside) = (forest.preheader(cx.body, this)?, staying_edge(m, cx.body, forest, this)?);
            Some(Rotation { this, preheader, header: forest.header(this), inside })
        };
        // All is planned before anything is rotated, while the forest still describes the function.
        let mut rotations: Vec<_> = forest.inner_first().filter_map(plan).collect();
        cx.with_scratch(|cx, scratch: &mut Scratch| {
            cx.body.settle_records(m);
            let limit = scratch.updater.work() + SEARCH_PER_BLOCK * cx.body.block_count();
            rotations.retain(|rotation| {
                (scratch.updater.work() <= limit)
                    .then(|| scratch.rotate(m, cx.body, &snapshot.dominators, rotation))
                    .is_some()
            });
            scratch.mend_records(m, cx.body, forest);
        });
        cx.count("loops rotated", rotations.len() as u64);
        rotations.iter().for_each(|rotation| cx.body.fold_branch(m, rotation.preheader));
        for Rotation { header, .. } in rotations {
            if cx.body.can_merge_into_predecessor(header) {
                cx.body.merge_into_predecessor(header);
            }
        }
        false
    });
}

/// If the loop is to be rotated, which successor of its header stays inside.
fn staying_edge(m: &Module, body: &Body, forest: &LoopForest, this: Loop) -> Option<usize> {
    let header = forest.header(this);
    let leaves = |edge: &Edge| !forest.contains(this, edge.block);
    let inside = match (body.branch_condition(header)?, body.successors(header)) {
        (_, [first, second]) if leaves(first) != leaves(second) => usize::from(leaves(first)),
        _ => return None,
    };
    let tests = |latch: Edge| {
        body.opcode(body.terminator(latch.block)) != Opcode::Invoke && body.successors(latch.block).iter().any(leaves)
    };
    let can_copy = |inst| body.effects(m, inst).is_duplicable() && body.opcode(inst) != Opcode::Alloca;
    let mut insts = body.insts(header).skip_while(|&inst| body.opcode(inst) == Opcode::Phi);
    let is_small = insts.by_ref().take(MAX_HEADER_INSTS).all(can_copy) && insts.next().is_none();
    let is_rotated = forest.back_edges(body, this).all(tests) || body.successor(header, inside) == header;
    (is_small && !is_rotated && body.label(header).is_none()).then_some(inside)
}

/// An alias scope that a header declares holds for one iteration, and the header is about to become the end of the one
/// before. So the declaration moves on to the new header, and the old one's accesses leave their scopes.
fn move_scopes(m: &Module, body: &mut Body, header: Block, new_header: Block) {
    let is_declaration = |body: &Body, inst| body.intrinsic(m, inst) == Some(Intrinsic::NoAliasScopeDecl);
    if !body.insts(header).any(|inst| is_declaration(body, inst)) {
        return;
    }
    for inst in body.insts(header).collect::<SmallVec<[Inst; 16]>>() {
        if is_declaration(body, inst) {
            body.move_before(inst, body.first_non_phi(new_header));
        }
        [MdKind::ALIAS_SCOPE, MdKind::NOALIAS].into_iter().for_each(|kind| body.set_attached(m, inst, kind, Md::NULL));
    }
}

impl Scratch {
    fn rotate(&mut self, m: &Module, body: &mut Body, dominators: &Dominators, rotation: &Rotation) {
        let &Rotation { this, preheader, header, inside } = rotation;
        let first = body.successor(header, inside);
        let new_header = if body.single_predecessor(first).is_some() { first } else { body.split_edge(header, inside) };
        move_scopes(m, body, header, new_header);
        let originals: SmallVec<[Inst; 16]> = body.insts(header).collect();
        self.copy_header(m, body, preheader, header);

        let gates: SmallVec<[Block; 4]> = dominators.children(header).collect();
        for &original in &originals {
            let Some(&copy) = self.copies.get(&original) else { continue };
            self.updater.reset(body.ty(original), body.name(original));
            self.updater.define(header, original.into());
            self.updater.define(preheader, copy);
            for one in body.uses(original).filter(|&one| body.use_block(one) != header).collect::<SmallVec<[Use; 8]>>()
            {
                let value = self.updater.value_at_end(m, body, gate_before(dominators, &gates, body.use_block(one)));
                body.set_operand(one.user, one.index, value);
            }
            if body.has_records() {
                let in_body =
                    self.updater.inserted_phis().iter().copied().find(|&phi| body.block_of(phi) == new_header);
                self.displaced.insert(original, (this, in_body));
            }
        }
        take_over_loop_id(m, body, header);
        if let Some(latch) = body.single_predecessor(header) {
            body.move_block_after(header, latch);
        }
    }

    /// Puts a copy of the header, branch included, in the place of the preheader's jump.
    fn copy_header(&mut self, m: &Module, body: &mut Body, preheader: Block, header: Block) {
        let (jump, entry) = (body.terminator(preheader), body.successors(preheader)[0].index as usize);
        let copies = &mut self.copies;
        copies.clear();
        copies.extend(body.phis(header).map(|phi| (phi, body.operand(phi, entry))));
        let mapped = |copies: &FxHashMap<Inst, Value>, value: Value| {
            value.as_inst().and_then(|inst| copies.get(&inst).copied()).unwrap_or(value)
        };
        body.remove_successors(preheader);
        body.erase(jump);

        let mut cursor = Some(body.first_non_phi(header));
        while let Some(inst) = cursor {
            for mut record in body.records(inst).cloned().collect::<SmallVec<[DebugRecord; 2]>>() {
                record.values_mut().for_each(|value| *value = mapped(copies, *value));
                body.append_record(preheader, record);
            }
            let operands: SmallVec<[Value; 4]> =
                body.operands(inst).iter().map(|&value| mapped(copies, value)).collect();
            let copy = fold_instruction(m, body, inst, &operands)
                .unwrap_or_else(|| body.duplicate(inst, preheader, None, |value| mapped(copies, value)).into());
            if body.ty(inst) != planish_ir::Type::VOID {
                copies.insert(inst, copy);
            }
            cursor = body.next_inst(inst);
        }
        for index in 0..2 {
            let edge = body.successors(header)[index];
            body.add_edge(preheader, edge.block, |body, phi| mapped(copies, body.operand(phi, edge.index as usize)));
        }
        body.set_attached(m, body.terminator(preheader), MdKind::LOOP, Md::NULL);
    }

    /// A former header now holds the next iteration's values, so records elsewhere must not name them.
    fn mend_records(&mut self, m: &Module, body: &mut Body, forest: &LoopForest) {
        if self.displaced.is_empty() {
            return;
        }
        let displaced = std::mem::take(&mut self.displaced);
        for inst in body.all_insts().filter(|&inst| body.records(inst).next().is_some()).collect::<Vec<_>>() {
            let block = body.block_of(inst);
            body.rename_in_records(inst, |body, old| {
                let old = old.as_inst()?;
                let &(this, phi) = displaced.get(&old).filter(|_| body.block_of(old) != block)?;
                Some(phi.filter(|_| forest.contains(this, block)).map_or_else(|| m.poison(body.ty(old)), Value::from))
            });
        }
    }
}
