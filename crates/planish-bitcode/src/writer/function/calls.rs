//! `call`, `invoke`, `callbr` and their operand bundles.

use planish_ir::{Call, Inst, Opcode, Type, Value};

use super::BodyWriter;
use crate::codes::{call, function as code};
use crate::encoding::{TAIL_KINDS, encode, flags_field};
use crate::writer::survey::written_metadata;

impl BodyWriter<'_> {
    pub(super) fn call(&mut self, inst: Inst) -> u32 {
        let (m, body) = (self.m, self.body);
        let view = body.call(m, inst).expect("the instruction is a call");
        self.bundles(&view);
        self.push(self.numbering.attributes_number(view.site.attributes));
        let code = self.push_settings(inst, view.site.calling_conv.0.into());
        self.push_type(view.site.function_type);
        self.push_value(view.callee());
        let parameters = m.signature(view.site.function_type).map_or(&[][..], |signature| &signature.params);
        for (index, &argument) in view.arguments().iter().enumerate() {
            match parameters.get(index) {
                Some(&Type::METADATA) => self.push_metadata(argument),
                Some(_) => self.push_bare(argument),
                None => self.push_value(argument),
            }
        }
        code
    }

    /// Pushes what stands between the attributes and the function type, and gives the record's code.
    fn push_settings(&mut self, inst: Inst, convention: u64) -> u32 {
        let operation = self.body.operation(inst);
        let packed = convention << call::CONVENTION_SHIFT | call::EXPLICIT_TYPE;
        if operation.opcode == Opcode::Call {
            let flags = flags_field(Opcode::Call, operation.flags);
            self.push(packed | encode(&TAIL_KINDS, operation.tail()) | if flags == 0 { 0 } else { call::FAST_MATH });
            self.scratch.record.extend((flags != 0).then_some(flags));
            return code::CALL;
        }
        let (is_invoke, targets) = (operation.opcode == Opcode::Invoke, self.body.successors(self.body.block_of(inst)));
        self.push(if is_invoke { convention | call::INVOKE_EXPLICIT_TYPE } else { packed });
        self.push_block(targets[0].block);
        if !is_invoke {
            self.push(targets.len() as u64 - 1);
        }
        targets[1..].iter().for_each(|edge| self.push_block(edge.block));
        if is_invoke { code::INVOKE } else { code::CALL_BR }
    }

    fn bundles(&mut self, view: &Call<'_>) {
        for (tag, operands) in view.bundles() {
            self.push(self.numbering.bundle_tags.id(tag));
            for &operand in operands {
                if written_metadata(self.m, operand).is_some() {
                    self.push(code::BUNDLE_METADATA);
                    self.push_metadata(operand);
                } else {
                    self.push_value(operand);
                }
            }
            self.emit(code::OPERAND_BUNDLE);
            self.scratch.record.clear();
        }
    }

    /// Metadata arguments are stored as distances too, although their ids are of another kind.
    fn push_metadata(&mut self, argument: Value) {
        let id = self.metadata_id(argument) as u32;
        self.push(self.next_value.wrapping_sub(id));
    }
}
