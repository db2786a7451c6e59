//! Finding the debug records that tell a debugger nothing. Inlining would otherwise pile them up.

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::debug::RecordId;
use super::{Block, Body, DebugRecord, Inst, RecordKind};
use crate::metadata::Fragment;
use crate::metadata::schema::field;
use crate::{Md, Module};

/// How many parts of one variable are remembered.
const PART_LIMIT: usize = 16;

/// The last record in this block for a part of a variable, and the instruction that it stands before.
#[derive(Clone, Copy)]
struct Part {
    fragment: Fragment,
    record: RecordId,
    inst: Inst,
}

/// One inlined copy of a variable.
struct Variable {
    block: Block,
    parts: SmallVec<[Part; 1]>,
    is_ever_known: bool,
}

/// A variable and where it is inlined.
type VariableKey = (Md, Md);

#[derive(Default)]
struct Scan {
    variables: FxHashMap<VariableKey, Variable>,
    redundant: EntitySet<RecordId>,
    unknown: Vec<(VariableKey, RecordId)>,
}

impl Body {
    /// The records that are overwritten at once, that repeat what the block has said already, or that belong to an
    /// inlined call and never give a value or have no instruction of that call left to be seen from.
    pub(super) fn redundant_records(&self, m: &Module) -> EntitySet<RecordId> {
        let (calls, mut scan) = (self.inlined_calls_with_code(m), Scan::default());
        for block in self.blocks() {
            for inst in self.insts(block) {
                for id in self.record_ids(inst) {
                    let inlined_at = self.record(id).location.map_or(Md::NULL, |at| self.locations()[at].inlined_at);
                    if inlined_at.is_null() || calls.contains(&inlined_at) {
                        scan.visit(m, self, block, inst, id, inlined_at);
                    } else {
                        scan.redundant.insert(id);
                    }
                }
            }
        }
        let never_known = scan.unknown.iter().filter(|(key, _)| !scan.variables[key].is_ever_known);
        scan.redundant.extend(never_known.map(|&(_, id)| id));
        scan.redundant
    }

    fn inlined_calls_with_code(&self, m: &Module) -> FxHashSet<Md> {
        let (mut calls, mut previous) = (FxHashSet::default(), Md::NULL);
        for location in self.all_insts().filter_map(|inst| self.location(inst)) {
            let mut call = self.locations()[location].inlined_at;
            if std::mem::replace(&mut previous, call) != call {
                while let Some(node) = m.node(call).filter(|_| calls.insert(call)) {
                    call = node.operand(field::location::INLINED_AT);
                }
            }
        }
        calls
    }
}

impl Scan {
    fn visit(&mut self, m: &Module, body: &Body, block: Block, inst: Inst, id: RecordId, inlined_at: Md) {
        let record = body.record(id);
        let (key, is_value) = ((record.variable, inlined_at), record.kind == RecordKind::Value);
        let fresh = || Variable { block, parts: SmallVec::new(), is_ever_known: false };
        let variable = self.variables.entry(key).or_insert_with(fresh);
        if record.kind == RecordKind::Assign || !record.values.iter().any(|value| value.is_undef_or_poison()) {
            variable.is_ever_known = true;
        } else if !inlined_at.is_null() {
            self.unknown.push((key, id));
        }
        if std::mem::replace(&mut variable.block, block) != block || !is_value || variable.parts.len() == PART_LIMIT {
            variable.parts.clear();
        }
        if !is_value {
            return;
        }
        if variable.parts.iter().any(|part| says_the_same(body.record(part.record), record)) {
            self.redundant.insert(id);
            return;
        }
        let fragment = m.fragment(record.expression).unwrap_or(Fragment::WHOLE);
        let overwritten = variable.parts.iter().filter(|part| part.inst == inst && fragment.covers(part.fragment));
        self.redundant.extend(overwritten.map(|part| part.record));
        variable.parts.retain(|part| !part.fragment.overlaps(fragment));
        variable.parts.push(Part { fragment, record: id, inst });
    }
}

fn says_the_same(first: &DebugRecord, second: &DebugRecord) -> bool {
    first.expression == second.expression && first.values == second.values
}
