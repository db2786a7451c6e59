//! Loop-invariant code motion: what every iteration computes alike is computed once, in the preheader.

mod promote;

use planish_analysis::{AliasAnalysis, Extent, FunctionView, Loop, LoopForest, MemoryLocation};
use planish_ir::{
    Attachments, AttrKind, Block, Body, Dominators, Effects, GlobalId, Inst, MdKind, MemoryClass, Module, Opcode,
    SsaUpdater,
};
use planish_pass::FunctionContext;

use crate::canonical::add_preheaders;

/// A loop with more accesses than this has none of its own moved, so that the cost stays linear.
const MAX_ACCESSES: usize = 400;
/// How far into a loop the search for what surely runs goes.
const MAX_CERTAIN_BLOCKS: usize = 64;
/// The alias questions that each instruction of a function pays for.
const QUERIES_PER_INST: usize = 16;

/// What the instructions of one loop, and of those inside it, may do.
#[derive(Default, Clone)]
struct Contents {
    effects: Effects,
    /// The instructions that read or write memory, with their effects. It is cut short past [`MAX_ACCESSES`].
    accesses: Vec<(Inst, Effects)>,
}

impl Contents {
    fn complete_accesses(&self) -> Option<&[(Inst, Effects)]> {
        (self.accesses.len() <= MAX_ACCESSES).then_some(&self.accesses)
    }

    fn add_access(&mut self, inst: Inst, effects: Effects) {
        if self.accesses.len() <= MAX_ACCESSES {
            self.accesses.push((inst, effects));
        }
    }
}

#[derive(Default)]
struct Scratch {
    aliases: AliasAnalysis,
    updater: SsaUpdater,
    insts: Vec<Inst>,
}

struct Motion<'a> {
    m: &'a Module,
    id: GlobalId,
    body: &'a mut Body,
    forest: &'a LoopForest,
    dominators: &'a Dominators,
    scratch: &'a mut Scratch,
    loops_must_end: bool,
    queries_left: usize,
}

/// Hoists invariant instructions out of loops, and keeps in a register the memory that a loop alone updates.
pub fn hoist_invariants(cx: &mut FunctionContext<'_>) {
    if cx.analysis::<LoopForest>().is_empty() {
        return;
    }
    add_preheaders(cx);
    visit_loops(cx, |motion, this, contents| motion.hoist(this, contents));
    if promote::prepare(cx) {
        visit_loops(cx, |motion, this, contents| motion.promote(this, contents));
    }
}

/// Visits the loops that have a preheader, inner ones first, each with its contents.
fn visit_loops(cx: &mut FunctionContext<'_>, visit: impl Fn(&mut Motion<'_>, Loop, &Contents)) {
    let (forest, dominators) = (cx.analysis::<LoopForest>(), cx.analysis::<Dominators>());
    let loops_must_end = cx.has_attribute(AttrKind::MustProgress) || cx.has_attribute(AttrKind::WillReturn);
    cx.with_scratch(|cx, scratch: &mut Scratch| {
        scratch.aliases.clear();
        let queries_left = QUERIES_PER_INST * cx.body.live_inst_count() + 2000;
        let (m, id, forest, dominators) = (cx.module, cx.id, &*forest, &*dominators);
        let mut motion = Motion { m, id, body: cx.body, forest, dominators, scratch, loops_must_end, queries_left };
        let mut inherited = planish_ir::SecondaryMap::<Loop, Contents>::new();
        for this in forest.inner_first() {
            let mut contents = std::mem::take(&mut inherited[this]);
            motion.survey(this, &mut contents);
            if forest.preheader(motion.body, this).is_some() {
                visit(&mut motion, this, &contents);
            }
            let Some(parent) = forest.parent(this) else { continue };
            inherited[parent].effects |= contents.effects;
            // A list that was cut short stays so, whatever has left the loop.
            let is_complete = contents.complete_accesses().is_some();
            for (inst, effects) in contents.accesses {
                if !is_complete || motion.is_inside(this, inst) {
                    inherited[parent].add_access(inst, effects);
                }
            }
        }
    });
}

impl Motion<'_> {
    fn view(&self) -> FunctionView<'_> {
        FunctionView::new(self.m, self.id, self.body)
    }

    fn is_inside(&self, this: Loop, inst: Inst) -> bool {
        self.body.is_live(inst) && self.forest.contains(this, self.body.block_of(inst))
    }

    fn survey(&self, this: Loop, contents: &mut Contents) {
        for inst in self.forest.own_blocks(this).flat_map(|block| self.body.insts(block)) {
            let effects = self.body.effects(self.m, inst);
            contents.effects |= effects;
            if effects.intersects(Effects::READS | Effects::WRITES) {
                contents.add_access(inst, effects);
            }
        }
    }

    /// The last block that the first iteration surely reaches, and the first instruction in it that control may not get
    /// past. The walk follows the loop's order, and `open_edges` counts the edges from blocks seen to blocks not seen.
    fn certain_part(&self, this: Loop) -> (Block, Option<Inst>) {
        let (body, forest, header) = (&*self.body, self.forest, self.forest.header(this));
        let (mut last, mut open_edges) = (header, 0);
        for &block in forest.blocks(this).iter().take(MAX_CERTAIN_BLOCKS) {
            let is_forward = |from: Block, to: Block| self.dominators.rank(from) < self.dominators.rank(to);
            if block != header {
                open_edges -= body.predecessors(block).iter().filter(|edge| is_forward(edge.block, block)).count();
            }
            if open_edges == 0 {
                last = block;
            }
            // A loop that must make progress may still spin for ever on a volatile or atomic access.
            let may_stay = |effects: Effects| {
                !effects.always_continues() || effects.intersects(Effects::VOLATILE | Effects::SYNCHRONISES)
            };
            if let Some(obstacle) = body.insts(block).find(|&inst| may_stay(body.effects(self.m, inst))) {
                return (last, (last == block).then_some(obstacle));
            }
            for next in body.successors(block).iter().map(|edge| edge.block) {
                let is_finite_inner_loop = self.loops_must_end && next != header && forest.headed_by(next).is_some();
                if !forest.contains(this, next) || !(is_forward(block, next) || is_finite_inner_loop) {
                    return (last, None);
                }
                open_edges += usize::from(is_forward(block, next));
            }
        }
        (last, None)
    }

    fn is_certain(&self, (last, obstacle): (Block, Option<Inst>), inst: Inst) -> bool {
        let block = self.body.block_of(inst);
        self.dominators.dominates(block, last)
            && (block != last || obstacle.is_none_or(|obstacle| self.body.comes_before(inst, obstacle)))
    }

    fn hoist(&mut self, this: Loop, contents: &Contents) {
        let (m, forest) = (self.m, self.forest);
        let Some(end) = forest.preheader(self.body, this).map(|block| self.body.terminator(block)) else { return };
        let (mut insts, mut certain_part) = (std::mem::take(&mut self.scratch.insts), None);
        insts.clear();
        insts.extend(forest.own_blocks(this).flat_map(|block| self.body.insts(block)));
        for &inst in &insts {
            let opcode = self.body.opcode(inst);
            let is_invariant = |&operand| forest.is_invariant(self.body, this, operand);
            if !(opcode.is_pure() || matches!(opcode, Opcode::Load | Opcode::Call))
                || !self.body.operands(inst).iter().all(is_invariant)
            {
                continue;
            }
            let effects = self.body.effects(m, inst);
            if !(Effects::READS | Effects::MAY_TRAP).contains(effects) || self.body.ty(inst) == planish_ir::Type::VOID {
                continue;
            }
            let is_certain = !effects.is_empty() && {
                let part = *certain_part.get_or_insert_with(|| self.certain_part(this));
                self.is_certain(part, inst)
            };
            let is_safe = is_certain
                || !effects.contains(Effects::MAY_TRAP)
                || (opcode == Opcode::Load && self.view().can_speculate_load(inst, self.body.operand(inst, 0)));
            if !is_safe || (effects.contains(Effects::READS) && !self.reads_unchanging_memory(inst, contents)) {
                continue;
            }
            if !is_certain {
                self.body.prepare_to_speculate(m, inst);
            }
            self.body.move_before(inst, end);
            self.body.forget_line(inst);
        }
        self.scratch.insts = insts;
    }

    fn reads_unchanging_memory(&mut self, inst: Inst, contents: &Contents) -> bool {
        let (m, f) = (self.m, FunctionView::new(self.m, self.id, self.body));
        if !contents.effects.contains(Effects::WRITES) || f.body.attached(m, inst, MdKind::INVARIANT_LOAD).is_some() {
            return true;
        }
        let mut is_unchanging = |location: MemoryLocation| {
            let mut writes = |&(other, effects): &(Inst, Effects)| {
                effects.contains(Effects::WRITES) && {
                    self.queries_left = self.queries_left.saturating_sub(1);
                    self.queries_left == 0 || self.scratch.aliases.may_write(f, other, &location)
                }
            };
            location.is_constant(f) || contents.complete_accesses().is_some_and(|all| !all.iter().any(&mut writes))
        };
        let Some(call) = f.body.call(m, inst) else { return f.location_of(inst).is_some_and(is_unchanging) };
        let pointers = call.arguments().iter().filter(|&&argument| m.scalar_type(f.type_of(argument)).is_pointer());
        call.memory().with(MemoryClass::Argument, Default::default()).overall().is_empty()
            && pointers.into_iter().all(|&pointer| {
                f.type_of(pointer).is_pointer()
                    && is_unchanging(f.location(pointer, Extent::Anywhere, Attachments::EMPTY))
            })
    }
}
