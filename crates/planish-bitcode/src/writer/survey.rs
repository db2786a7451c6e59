//! Lists what a run of function bodies uses from the module, so that it can be numbered before they are written.

use planish_ir::{
    AtomicOrdering, Attachments, Body, CallSiteId, DebugRecord, Inst, LocationId, Md, Metadata, Module, Opcode,
    SyncScope, Type, Value,
};

use super::numbering::Ordered;

/// Each kind of thing is in the order of first use, so joining the surveys gives one order however they were split.
#[derive(Default)]
pub struct Survey {
    pub types: Ordered<Type>,
    pub constants: Ordered<Value>,
    pub call_sites: Ordered<CallSiteId>,
    pub attachments: Ordered<Attachments>,
    pub sync_scopes: Ordered<SyncScope>,
    /// It may repeat.
    pub metadata: Vec<Md>,
}

impl Survey {
    pub fn add_body(&mut self, m: &Module, body: &Body) {
        let mut last_location = None;
        body.all_insts().for_each(|inst| {
            self.add_instruction(m, body, inst);
            if let Some(location) = body.location(inst).filter(|&id| last_location.replace(id) != Some(id)) {
                self.add_location(body, location);
            }
            body.records(inst).for_each(|record| self.add_record(m, body, record));
        });
    }

    #[inline]
    fn add_instruction(&mut self, m: &Module, body: &Body, inst: Inst) {
        let operation = body.operation(inst);
        if operation.ty != Type::VOID {
            self.types.add(operation.ty);
        }
        match operation.opcode {
            Opcode::GetElementPtr => self.types.add(operation.source_type()),
            Opcode::Alloca => self.types.add(operation.allocation().ty),
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call_sites.add(operation.call_site()),
            Opcode::Load | Opcode::Store | Opcode::Fence | Opcode::CmpXchg | Opcode::AtomicRmw
                if operation.access().ordering != AtomicOrdering::NotAtomic =>
            {
                self.sync_scopes.add(operation.access().scope);
            }
            _ => {}
        }
        let operands = body.operands(inst);
        let values = match operation.opcode {
            Opcode::ExtractValue => &operands[..1],
            Opcode::InsertValue => &operands[..2],
            _ => operands,
        };
        values.iter().for_each(|&value| self.add_value(m, value));
        if body.attachments(inst) != Attachments::EMPTY {
            self.attachments.add(body.attachments(inst));
        }
    }

    #[inline]
    fn add_value(&mut self, m: &Module, value: Value) {
        if value.is_constant() && value.as_global().is_none() {
            match written_metadata(m, value) {
                Some(md) => self.metadata.push(md),
                None => self.constants.add(value),
            }
        }
    }

    fn add_location(&mut self, body: &Body, id: LocationId) {
        let location = &body.locations()[id];
        self.metadata.extend([location.scope, location.inlined_at].into_iter().filter(|md| !md.is_null()));
    }

    fn add_record(&mut self, m: &Module, body: &Body, record: &DebugRecord) {
        self.metadata.extend([record.variable, record.expression]);
        if let Some(id) = record.location {
            self.add_location(body, id);
            self.metadata.push(body.locations()[id].distinct_node);
        }
        record.values.iter().for_each(|&value| self.add_value(m, body.written_value(m, value)));
        if let Some((id, address, expression)) = record.assignment {
            self.metadata.extend([id, expression]);
            self.add_value(m, body.written_value(m, address));
        }
    }
}

/// The metadata that an operand wraps. What mentioned a deleted global becomes `!{}`.
#[inline]
pub fn written_metadata(m: &Module, value: Value) -> Option<Md> {
    let md = m.as_metadata(value)?;
    Some(if matches!(m.metadata(md), Metadata::Null) { m.md_tuple(&[]) } else { md })
}
