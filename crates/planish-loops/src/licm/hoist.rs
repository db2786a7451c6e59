//! Hoisting. Each instruction moves once, straight to the preheader of the outermost loop that it can leave.

use planish_analysis::{Extent, FunctionView, Loop, MemoryLocation};
use planish_ir::{Attachments, Effects, Inst, MdKind, MemoryClass, Opcode, Type};

use super::{Motion, is_disabled};

/// How many loops an instruction can leave if each takes a check of its own.
const MAX_CHECKED_LEVELS: usize = 8;

impl Motion<'_> {
    /// Returns how many instructions have moved.
    pub(super) fn hoist(&mut self) -> u64 {
        let (forest, mut nest, mut count) = (self.forest, Vec::new(), 0);
        for &block in forest.all_blocks() {
            while nest.pop_if(|this| !forest.contains(*this, block)).is_some() {}
            nest.extend(forest.headed_by(block));
            if forest.headed_by(block).is_some_and(|this| is_disabled(self.m, self.body, forest, this)) {
                nest.clear();
            }
            let mut cursor = Some(self.body.first_non_phi(block));
            while let Some(inst) = cursor {
                cursor = self.body.next_inst(inst);
                count += u64::from(self.hoist_out_of(&nest, inst).is_some());
            }
        }
        count
    }

    /// `nest` has the loops around the instruction, outermost first.
    fn hoist_out_of(&mut self, nest: &[Loop], inst: Inst) -> Option<()> {
        let (m, forest, body, opcode) = (self.m, self.forest, &*self.body, self.body.opcode(inst));
        let is_variant = |&this: &Loop| body.operands(inst).iter().any(|&it| !forest.is_invariant(body, this, it));
        (opcode.is_pure() || matches!(opcode, Opcode::Load | Opcode::Call)).then_some(())?;
        nest.last().filter(|this| !is_variant(this) && body.ty(inst) != Type::VOID)?;
        let effects = Some(body.effects(m, inst)).filter(|&it| (Effects::READS | Effects::MAY_TRAP).contains(it))?;
        (opcode != Opcode::Call || !self.view().may_change_thread()).then_some(())?;
        let mut nest = &nest[nest.partition_point(is_variant)..];

        let needs_checks = effects.contains(Effects::MAY_TRAP)
            && !(opcode == Opcode::Load && self.view().can_speculate_load(inst, body.operand(inst, 0)));
        if effects.contains(Effects::READS) {
            let (writing, quiet) =
                nest.split_at(nest.partition_point(|&it| self.survey.effects(it).contains(Effects::WRITES)));
            let checked = writing.iter().rev().take(MAX_CHECKED_LEVELS);
            let harmless = checked.take_while(|&&this| self.reads_unchanging_memory(inst, this)).count();
            nest = &nest[nest.len() - quiet.len() - harmless..];
        }
        let certain = if effects.is_empty() { 0 } else { self.certain_levels(nest, inst) };
        let first = if needs_checks { nest.len() - certain } else { 0 };
        let preheader_at = |level| Some((level, self.scratch.preheaders[nest[level]]?));
        let (level, preheader) = (first..nest.len()).take(MAX_CHECKED_LEVELS).find_map(preheader_at)?;
        if level < nest.len() - certain {
            self.body.prepare_to_speculate(m, inst);
        }
        if !effects.is_empty() && self.declares_scopes_of(nest[level], inst) {
            self.body.set_attachments(inst, m.without_alias_scopes(self.body.attachments(inst)));
        }
        self.body.move_before(inst, self.body.terminator(preheader));
        // A sanitizer's report needs the line of the access.
        if effects.is_empty() || !self.view().is_sanitised() {
            self.body.forget_line(inst);
        }
        Some(())
    }

    /// Whether a loop may declare an alias scope that `inst` names.
    fn declares_scopes_of(&self, this: Loop, inst: Inst) -> bool {
        let (f, tags) = (self.view(), self.body.attachments(inst));
        self.m.without_alias_scopes(tags) != tags
            && self.survey.writes(this).is_none_or(|all| all.iter().any(|&write| f.bounds_scopes_of(write, tags)))
    }

    /// How many loops around an instruction, from the inside, are sure to run it once they are entered.
    fn certain_levels(&mut self, nest: &[Loop], inst: Inst) -> usize {
        let mut place = Some(inst);
        let is_certain = |&&this: &&Loop| {
            let part = self.certain_part(this);
            let entrance = self.scratch.preheaders[this].map(|block| self.body.terminator(block));
            std::mem::replace(&mut place, entrance).is_some_and(|place| self.is_certain(part, place))
        };
        nest.iter().rev().take(MAX_CHECKED_LEVELS).take_while(is_certain).count()
    }

    fn reads_unchanging_memory(&mut self, inst: Inst, this: Loop) -> bool {
        let (m, f) = (self.m, FunctionView::new(self.m, self.id, self.body));
        if f.body.attached(m, inst, MdKind::INVARIANT_LOAD).is_some() {
            return true;
        }
        // A scope that each trip declares anew tells only of the trips that make the access.
        let runs_in_every_trip = self.forest.is_innermost(this)
            && self
                .forest
                .back_edges(f.body, this)
                .all(|edge| self.dominators.dominates(f.body.block_of(inst), edge.block));
        let declares_scopes = self.declares_scopes_of(this, inst);
        let mut is_unchanging = |mut location: MemoryLocation| {
            if !runs_in_every_trip && declares_scopes {
                location.tags = m.without_alias_scopes(location.tags);
            }
            let mut changes_it = |&write: &Inst| {
                self.queries_left = self.queries_left.saturating_sub(1);
                self.queries_left == 0 || self.scratch.aliases.may_write(f, write, &location)
            };
            location.is_constant(f) || self.survey.writes(this).is_some_and(|all| !all.iter().any(&mut changes_it))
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
