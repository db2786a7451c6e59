//! Functions: their headers, their blocks and their debug records.

use planish_ir::{Block, Body, DebugRecord, Function, Global, Inst, LocationId, Position, RecordKind, Type, Value};

use super::printer::Printer;

/// Where the comment that lists a block's predecessors starts.
const COMMENT_COLUMN: usize = 50;

impl Printer<'_> {
    /// The function at this position.
    pub fn function(&mut self, position: usize) {
        let entry = &self.numbering.functions[position];
        let global = self.m.global(entry.id);
        let Some(function) = global.function() else { return };
        let attributes = self.m.attr_data(function.attributes);
        self.attribute_comment(attributes.set(Position::Function));
        if let Some(body) = entry.body {
            self.open_body(position, body);
            self.text("define ");
        } else {
            self.text("declare");
            self.attachments(" ", &global.metadata);
            self.byte(b' ');
        }
        self.binding(global);
        self.calling_convention(function.calling_conv);
        self.signature(entry.id, entry.body);
        self.function_settings(global, function);
        if let Some(body) = entry.body {
            self.labelled_constant(" personality ", body.personality);
            self.attachments(" ", &global.metadata);
            self.text(" {\n");
            body.blocks().for_each(|block| self.block(body, block));
            self.byte(b'}');
        }
        self.byte(b'\n');
    }

    /// Prepares for printing instructions of the function at this position.
    pub fn open_body(&mut self, position: usize, body: &Body) {
        self.position = position;
        self.locals.fill(self.m, body, self.numbering.options.max_name_size);
    }

    fn signature(&mut self, function: planish_ir::GlobalId, body: Option<&Body>) {
        let global = self.m.global(function);
        let attributes = self.m.attr_data(global.attributes());
        let Some(signature) = self.m.signature(global.value_type) else { return };
        self.value_attributes(attributes.set(Position::Result));
        self.ty(signature.result);
        self.space().global_name(function);
        self.byte(b'(');
        let mut arguments = body.into_iter().flat_map(Body::arguments);
        self.list(signature.params.iter().enumerate(), |printer, (index, &ty)| {
            printer.ty(ty);
            printer.space().value_attributes(attributes.set(Position::Param(index)));
            match arguments.next() {
                Some(argument) => printer.value(argument.into()),
                None => printer.out.truncate(printer.out.len() - " ".len()),
            }
        });
        self.close_parameters(signature.params.len(), signature.variadic);
    }

    fn function_settings(&mut self, global: &Global, function: &Function) {
        if !global.unnamed_addr.name().is_empty() {
            self.space().text(global.unnamed_addr.name());
        }
        self.code_address_space(global.address_space);
        self.group_reference(self.m.attr_data(function.attributes).set(Position::Function));
        self.labelled_string(" section ", global.section);
        self.labelled_string(" partition ", global.partition);
        self.comdat_and_alignment(" ", global);
        self.labelled_string(" gc ", function.gc);
        self.labelled_constant(" prefix ", function.prefix);
        self.labelled_constant(" prologue ", function.prologue);
    }

    /// A space and the address space of a function or a callee, unless that goes without saying.
    #[inline]
    pub fn code_address_space(&mut self, address_space: u32) {
        if address_space != 0 || self.m.data_layout().program_address_space != 0 {
            self.space().address_space(address_space);
        }
    }

    fn labelled_constant(&mut self, label: &str, constant: Option<Value>) {
        if let Some(constant) = constant {
            self.text(label);
            self.typed_constant(constant);
        }
    }

    fn block(&mut self, body: &Body, block: Block) {
        self.block_label(body, block);
        for inst in body.insts(block) {
            if body.has_records() {
                body.records(inst).for_each(|record| self.debug_record(body, record));
            }
            self.text("  ");
            self.instruction(body, inst);
            self.instruction_attachments(body, inst);
            self.byte(b'\n');
        }
    }

    fn block_label(&mut self, body: &Body, block: Block) {
        let (is_entry, label) = (block == Block::ENTRY, &self.locals.block(block)[1..]);
        if is_entry && label[0].is_ascii_digit() {
            return;
        }
        self.out.extend((!is_entry).then_some(b'\n'));
        self.out.extend_from_slice(label);
        self.out.push(b':');
        if !is_entry {
            self.out.resize(self.out.len() + COMMENT_COLUMN.saturating_sub(label.len() + 1).max(1), b' ');
            let predecessors = body.predecessors(block);
            self.text(if predecessors.is_empty() { "; No predecessors!" } else { "; preds = " });
            self.list(predecessors.iter().rev(), |printer, edge| printer.block_name(edge.block));
        }
        self.byte(b'\n');
    }

    #[inline]
    pub fn block_name(&mut self, block: Block) {
        self.locals.push_block(&mut self.out, block);
    }

    #[inline]
    fn instruction_attachments(&mut self, body: &Body, inst: Inst) {
        if let Some(location) = body.location(inst) {
            self.text(", !dbg ");
            self.location_reference(body, Some(location));
        }
        self.attachments(", ", self.m.attached(body.attachments(inst)));
    }

    fn location_reference(&mut self, body: &Body, location: Option<LocationId>) {
        match location.and_then(|id| self.numbering.location_number(self.position, body, id)) {
            Some(number) => self.sigil_number(b'!', number),
            None => self.text("!{}"),
        }
    }

    fn debug_record(&mut self, body: &Body, record: &DebugRecord) {
        self.text("    #");
        self.text(record.kind.name());
        self.byte(b'(');
        if record.kind != RecordKind::Label {
            self.text_if(record.is_list, "!DIArgList(");
            self.list(record.values.iter().copied(), |printer, value| printer.record_value(body, value));
            self.text_if(record.is_list, ")");
            self.comma();
        }
        self.metadata(record.variable);
        if record.kind != RecordKind::Label {
            self.comma().metadata(record.expression);
        }
        if let Some((id, address, expression)) = record.assignment {
            self.comma().metadata(id);
            self.comma().record_value(body, address);
            self.comma().metadata(expression);
        }
        self.comma().location_reference(body, record.location);
        self.text(")\n");
    }

    fn record_value(&mut self, body: &Body, value: Value) {
        let value = body.written_value(self.m, value);
        let ty = body.type_of(self.m, value);
        if ty != Type::METADATA {
            self.ty(ty);
            self.byte(b' ');
        }
        self.value(value);
    }
}
