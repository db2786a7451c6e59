//! Passing the values that a function loads through a pointer, in place of the pointer.

use planish_analysis::{AliasAnalysis, FunctionView};
use planish_ir::{Attachments, AttrKind, Block, Effects, EntityRef, Inst, MdKind, Opcode, Position, Value};
use planish_pass::{ModuleContext, PassResult};
use smallvec::SmallVec;

use super::reshape::{Fate, Part, Plan};
use super::{SPECIAL, make_plans};

/// The most values that one pointer becomes.
const MAX_PARTS: usize = 3;
/// The most parameters that a function is given in all.
const MAX_PARAMETERS: usize = 12;

/// Has callers load what a local function only reads through a pointer parameter. `clean_up` is pipeline text, which runs
/// on each function that changes.
pub fn promote_arguments(cx: &mut ModuleContext<'_>, clean_up: Option<&str>) -> PassResult {
    let m = &*cx.module;
    let plans = make_plans(m, |id, body, _| {
        let f = FunctionView::new(m, id, body);
        let mut room = MAX_PARAMETERS.checked_sub(body.arguments().len()).filter(|_| !f.is_sanitised())?;
        let mut promoter = Promoter { f, alias: AliasAnalysis::default(), barrier: first_barrier(f) };
        let fate = |parameter| {
            let parts = promoter.parts_of(parameter)?;
            room = (room + 1).checked_sub(parts.len())?;
            Some(Fate::Loaded(parts))
        };
        Plan::new(m, id, body.arguments().map(fate).map(|fate| fate.unwrap_or(Fate::Kept)).collect(), false)
    });
    plans.carry_out(cx, clean_up)
}

/// The first instruction of the entry block that may write memory or keep the rest from running.
fn first_barrier(f: FunctionView<'_>) -> Inst {
    let stops = Effects::WRITES | Effects::UNWINDS | Effects::MAY_NOT_RETURN;
    let found = f.body.insts(Block::ENTRY).find(|&inst| f.body.effects(f.module, inst).intersects(stops));
    found.unwrap_or_else(|| f.body.terminator(Block::ENTRY))
}

struct Promoter<'a> {
    f: FunctionView<'a>,
    alias: AliasAnalysis,
    barrier: Inst,
}

impl Promoter<'_> {
    /// What callers must load for one parameter, if they may.
    fn parts_of(&mut self, parameter: Inst) -> Option<Vec<Part>> {
        let (f, m) = (self.f, self.f.module);
        let kinds = f.kinds(Position::Param(parameter.index()));
        let is_special = (kinds.has_any(SPECIAL) && !kinds.has(AttrKind::ByVal)) || kinds.has(AttrKind::StructRet);
        // A later `sret` parameter must stay among the first two.
        let precedes_result = f.kinds(Position::Param(1)).has(AttrKind::StructRet) && parameter.index() == 0;
        if !f.body.ty(parameter).is_pointer() || is_special || precedes_result {
            return None;
        }
        let mut loads = loads_through(f, parameter)?;
        loads.sort_by_key(|&(offset, load)| (offset, !self.is_early(load)));
        let groups = loads.chunk_by(|first, second| first.0 == second.0);
        if !(1..=MAX_PARTS).contains(&groups.clone().count()) {
            return None;
        }
        let part = |group: &[(i64, Inst)]| {
            let (offset, first) = group[0];
            let (ty, is_early) = (f.body.ty(first), self.is_early(first));
            // Vectors and aggregates are passed in ways that depend on the target features.
            let is_scalar = ty.is_int() || ty.is_pointer() || ty.is_float();
            let is_possible = is_scalar
                && group.iter().all(|&(_, load)| f.body.ty(load) == ty)
                && (is_early || f.can_speculate_load(first, f.body.operand(first, 0)))
                && (group.iter().all(|&(_, load)| self.is_early(load)) || self.is_never_written(first));
            let attachments =
                m.filter_attachments(f.body.attachments(first), |kind, _| is_early && kind == MdKind::TBAA);
            // The copy that `byval` asks for may be better aligned than what the caller passes.
            let align =
                if kinds.has(AttrKind::ByVal) { Default::default() } else { f.body.operation(first).access().align };
            is_possible.then_some(Part { offset, ty, align, attachments })
        };
        groups.map(part).collect()
    }

    /// Whether a load runs in every call, before memory can change.
    fn is_early(&self, load: Inst) -> bool {
        self.f.body.block_of(load) == Block::ENTRY && self.f.body.comes_before(load, self.barrier)
    }

    fn is_never_written(&mut self, load: Inst) -> bool {
        let f = self.f;
        f.location_of(load).is_some_and(|mut location| {
            // The other loads of the place may have other types.
            location.tags = Attachments::EMPTY;
            !f.body.all_insts().any(|inst| self.alias.may_write(f, inst, &location))
        })
    }
}

/// The plain loads at fixed offsets from a parameter, if it has no other use.
fn loads_through(f: FunctionView<'_>, parameter: Inst) -> Option<SmallVec<[(i64, Inst); 8]>> {
    let mut loads = SmallVec::new();
    f.for_each_pointer_use(parameter, |one, _| match f.body.opcode(one.user) {
        Opcode::GetElementPtr if f.body.ty(one.user).is_pointer() && f.body.has_uses(one.user) => Some(()),
        Opcode::Load if f.body.operation(one.user).access().is_plain() => {
            let (base, offset) = f.strip_offsets(f.body.operand(one.user, 0));
            (base == Value::from(parameter)).then(|| loads.push((offset, one.user)))
        }
        _ => None,
    })?;
    Some(loads)
}
