//! A load of what the iteration before has stored or loaded takes the value from a phi instead.

use planish_analysis::{AliasAnalysis, Extent, FunctionView, Loop, LoopForest, MemoryLocation};
use planish_induction::{Affine, Induction};
use planish_ir::{Attachments, Dominators, Effects, Inst, Intrinsic, Opcode, Value};
use planish_pass::FunctionContext;

use crate::chosen_loads::Choice;
use crate::ensure_preheader;

/// Loops with more accesses are left alone.
const MAX_ACCESSES: usize = 48;
/// Each carried value takes a register.
const MAX_CARRIED: usize = 6;

/// A plain load or store that moves by a constant stride.
struct Walker {
    inst: Inst,
    /// What is loaded or stored.
    value: Value,
    size: i128,
    address: Affine,
}

impl Walker {
    /// How many bytes after `other` this is in each iteration.
    fn distance_from(&self, other: &Walker, width: u32) -> Option<i128> {
        let distance = self.address.start.minus(&other.address.start)?.wrapped(width).as_constant();
        distance.filter(|_| self.address.step == other.address.step)
    }
}

/// A load, where it starts, and the access of the iteration before that has its value.
type Carry = (Inst, Affine, Inst);

struct Accesses<'a> {
    f: FunctionView<'a>,
    dominators: &'a Dominators,
    walkers: Vec<Walker>,
    writes: Vec<Inst>,
    /// Alias scopes that are declared in the loop say nothing of other iterations.
    has_own_scopes: bool,
}

/// Forwards values from one iteration of each innermost loop to the loads of the next.
pub fn carry_loaded_values(cx: &mut FunctionContext<'_>) {
    let (forest, dominators) = (cx.analysis::<LoopForest>(), cx.analysis::<Dominators>());
    let (f, mut alias) = (cx.view(), AliasAnalysis::default());
    let (mut plans, mut choices) = (Vec::new(), Vec::new());
    for this in forest.inner_first().filter(|&this| forest.is_innermost(this)) {
        let (m, body) = (f.module, f.body);
        let certain = body.insts(forest.header(this)).take_while(|&inst| body.effects(m, inst).always_continues());
        let loads = Vec::from_iter(certain.filter(|&inst| body.opcode(inst) == Opcode::Load).take(MAX_ACCESSES));
        match Choice::find(f, &forest, &dominators, this, &loads) {
            Some(choice) => choices.push((this, choice)),
            None => plans.extend(find_carries(f, &forest, &dominators, this, &loads, &mut alias).map(|it| (this, it))),
        }
    }
    let mut phis = Vec::from_iter(choices.iter().filter_map(|(this, it)| it.carry(cx.module, cx.body, &forest, *this)));
    phis.extend(plans.iter().filter_map(|(this, carries)| carry(cx, &forest, *this, carries)).flatten());
    // Only now, as the plan for one loop may name a load of another.
    for (load, phi) in phis {
        cx.count("loads carried round a loop", 1);
        cx.body.set_name(phi, cx.body.name(load));
        cx.body.replace(load, phi.into());
    }
}

fn find_carries(
    f: FunctionView<'_>,
    forest: &LoopForest,
    dominators: &Dominators,
    this: Loop,
    loads: &[Inst],
    alias: &mut AliasAnalysis,
) -> Option<Vec<Carry>> {
    let body = f.body;
    let mut induction = Induction::new(f, forest, dominators, this).filter(|_| !loads.is_empty())?;
    let accesses = Accesses::of(f, dominators, forest.blocks(this), &mut induction)?;
    let carry_into = |reader: &Walker| {
        let width = induction.width(body.operand(reader.inst, 0))?;
        let provides = |source: &&Walker| {
            let is_alike = body.opcode(source.inst) == Opcode::Store
                || body.attachments(source.inst) == body.attachments(reader.inst);
            source.distance_from(reader, width) == reader.address.step.as_constant()
                && is_alike
                && f.type_of(source.value) == body.ty(reader.inst)
                && dominators.dominates(body.block_of(source.inst), induction.latch())
        };
        let source = accesses.walkers.iter().rfind(provides)?;
        accesses
            .is_undisturbed(alias, source, reader, width)
            .then(|| (reader.inst, reader.address.clone(), source.inst))
    };
    let readers = accesses.walkers.iter().filter(|walker| loads.contains(&walker.inst));
    Some(readers.filter_map(carry_into).take(MAX_CARRIED).collect::<Vec<_>>()).filter(|carries| !carries.is_empty())
}

impl<'a> Accesses<'a> {
    fn of(
        f: FunctionView<'a>,
        dominators: &'a Dominators,
        blocks: &[planish_ir::Block],
        induction: &mut Induction<'_>,
    ) -> Option<Accesses<'a>> {
        let (m, body) = (f.module, f.body);
        let touches = |&inst: &Inst| body.effects(m, inst).intersects(Effects::READS | Effects::WRITES);
        let all = blocks.iter().flat_map(|&block| body.insts(block)).filter(touches).take(MAX_ACCESSES + 1);
        let all = Some(all.collect::<Vec<_>>()).filter(|all| (2..=MAX_ACCESSES).contains(&all.len()))?;
        let walker = |&inst: &Inst| {
            let (pointer, value) = body.pointer_and_value(inst)?;
            let size = m.store_size(f.type_of(value)).filter(|_| body.operation(inst).access().is_plain())?.into();
            let address = induction.affine(pointer).filter(|it| it.stride().is_some_and(|stride| stride != 0))?;
            Some(Walker { inst, value, size, address })
        };
        let walkers = all.iter().filter_map(walker).collect();
        let has_own_scopes = all.iter().any(|&inst| body.intrinsic(m, inst) == Some(Intrinsic::NoAliasScopeDecl));
        let writes = all.into_iter().filter(|&inst| body.effects(m, inst).contains(Effects::WRITES)).collect();
        Some(Accesses { f, dominators, walkers, writes, has_own_scopes })
    }

    /// Whether nothing writes the place between `source` and the `reader` of the next iteration.
    fn is_undisturbed(&self, alias: &mut AliasAnalysis, source: &Walker, reader: &Walker, width: u32) -> bool {
        let (f, Some(base)) = (self.f, reader.address.base) else { return false };
        let tags = if self.has_own_scopes { Attachments::EMPTY } else { f.body.attachments(reader.inst) };
        let region: MemoryLocation = f.location(base, Extent::Anywhere, tags);
        self.writes.iter().all(|&write| {
            let is_before = |access: &Walker| self.dominators.is_available_at(f.body, write.into(), access.inst);
            let misses = |access: &Walker| {
                let walker = self.walkers.iter().find(|walker| walker.inst == write);
                let gap = walker.and_then(|walker| Some((walker.distance_from(access, width)?, walker.size)));
                gap.is_some_and(|(distance, size)| distance >= access.size || distance <= -size)
            };
            let is_clear_after = write == source.inst || is_before(source) || misses(source);
            (is_clear_after && (!is_before(reader) || misses(reader))) || !alias.may_write(f, write, &region)
        })
    }
}

/// Gives each load with the phi that can take its place.
fn carry(
    cx: &mut FunctionContext<'_>,
    forest: &LoopForest,
    this: Loop,
    carries: &[Carry],
) -> Option<Vec<(Inst, Inst)>> {
    let (m, body, header) = (cx.module, &mut *cx.body, forest.header(this));
    let preheader = ensure_preheader(body, forest, this)?;
    let mut phis = Vec::new();
    for &(load, ref address, source) in carries {
        let (ty, align) = (body.ty(load), body.operation(load).access().align);
        let mut b = body.before(m, body.terminator(preheader));
        let pointer = address.start.expand_pointer(&mut b, address.base?);
        let first = b.load(ty, pointer, align).into();
        let next = if body.opcode(source) == Opcode::Load { source.into() } else { body.operand(source, 0) };
        let incoming = body.predecessors(header).iter().map(|edge| if edge.block == preheader { first } else { next });
        phis.push((load, body.add_phi(header, ty, &incoming.collect::<Vec<_>>())));
    }
    Some(phis)
}
