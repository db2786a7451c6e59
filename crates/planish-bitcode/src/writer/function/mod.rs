//! Writes the blocks of functions.

mod calls;
mod debug;
mod instructions;

use planish_compat::Dialect;
use planish_ir::{Attachments, Block, Body, EntityRef, GlobalId, Inst, Location, Module, Symbol, Type, Value};

use super::abbreviations::{function as forms, metadata as metadata_forms, name as name_forms};
use super::metadata::push_attachments;
use super::numbering::Numbering;
use crate::bitstream::{BitWriter, is_char6};
use crate::codes::{block, function as code, metadata, name};

/// Writes one function after another, keeping its buffers.
pub struct FunctionWriter<'a> {
    numbering: &'a Numbering<'a>,
    dialect: Dialect,
    scratch: Scratch,
}

struct Scratch {
    /// By instruction and by block.
    value_ids: Vec<u32>,
    block_numbers: Vec<u32>,
    record: Vec<u64>,
    /// The parts of the block, which are filled side by side and then joined.
    metadata: BitWriter,
    instructions: BitWriter,
    names: BitWriter,
    attachments: BitWriter,
}

struct BodyWriter<'a> {
    m: &'a Module,
    numbering: &'a Numbering<'a>,
    dialect: Dialect,
    body: &'a Body,
    scratch: &'a mut Scratch,
    /// The id that the result of the instruction at hand gets.
    next_value: u32,
    next_metadata: u64,
    last_location: Option<&'a Location>,
}

impl<'a> FunctionWriter<'a> {
    pub fn new(numbering: &'a Numbering<'a>, dialect: Dialect) -> Self {
        let scratch = Scratch {
            value_ids: Vec::new(),
            block_numbers: Vec::new(),
            record: Vec::new(),
            metadata: BitWriter::inside(metadata_forms::WIDTH),
            instructions: BitWriter::inside(forms::WIDTH),
            names: BitWriter::inside(name_forms::WIDTH),
            attachments: BitWriter::inside(metadata_forms::WIDTH),
        };
        Self { numbering, dialect, scratch }
    }

    pub fn write(&mut self, out: &mut BitWriter, function: GlobalId, body: &Body) {
        let Self { numbering, dialect, ref mut scratch } = *self;
        let next_value = numbering.value_count() + body.arguments().len() as u32;
        let next_metadata = numbering.metadata.count();
        let m = numbering.m;
        let mut writer =
            BodyWriter { m, numbering, dialect, body, scratch, next_value, next_metadata, last_location: None };
        let block_count = writer.number_locals();
        writer.write_parts(function);

        let Scratch { metadata, instructions, names, attachments, .. } = &mut self.scratch;
        out.block(block::FUNCTION, forms::WIDTH, |out| {
            out.record(code::BLOCK_COUNT, &[block_count.into()]);
            move_into_block(out, block::METADATA, metadata_forms::WIDTH, metadata);
            out.append(instructions);
            instructions.clear();
            move_into_block(out, block::VALUE_NAMES, name_forms::WIDTH, names);
            move_into_block(out, block::ATTACHMENTS, metadata_forms::WIDTH, attachments);
        });
    }
}

/// Writes a block with the records, if there are any, and forgets them.
fn move_into_block(out: &mut BitWriter, id: u32, width: u32, records: &mut BitWriter) {
    if records.position() > 0 {
        out.block(id, width, |out| out.append(records));
        records.clear();
    }
}

impl BodyWriter<'_> {
    /// Numbers and names the values and the blocks, and gives the number of blocks.
    fn number_locals(&mut self) -> u32 {
        let body = self.body;
        self.scratch.value_ids.resize(body.inst_count(), 0);
        self.scratch.block_numbers.resize(body.block_count(), 0);
        let (mut next_value, mut next_block) = (self.numbering.value_count(), 0);
        let mut number = |writer: &mut Self, inst: Inst| {
            if body.ty(inst) != Type::VOID {
                writer.scratch.value_ids[inst.index()] = next_value;
                writer.name(name::VALUE, next_value, body.name(inst));
                next_value += 1;
            }
        };
        body.arguments().for_each(|argument| number(self, argument));
        for block in body.blocks() {
            self.scratch.block_numbers[block.index()] = next_block;
            self.name(name::BLOCK, next_block, body.block_name(block));
            next_block += 1;
            body.insts(block).for_each(|inst| number(self, inst));
        }
        next_block
    }

    #[inline]
    fn name(&mut self, code: u32, id: u32, name: Symbol) {
        if name.is_empty() {
            return;
        }
        let (text, leading) = (self.m.bytes(name), [code.into(), id.into()]);
        if is_char6(text) {
            self.scratch.names.with_array(&name_forms::PLAIN, &leading, text);
        } else {
            self.scratch.names.with_array(&name_forms::ANY, &leading, text);
        }
    }

    fn write_parts(&mut self, function: GlobalId) {
        let (body, own) = (self.body, &self.m.global(function).metadata);
        if !own.is_empty() {
            self.scratch.record.clear();
            push_attachments(self.numbering, own, &mut self.scratch.record);
            self.scratch.attachments.record(metadata::ATTACHMENT, &self.scratch.record);
        }
        for (inst, position) in body.all_insts().zip(0..) {
            self.instruction(inst);
            self.next_value += u32::from(body.ty(inst) != Type::VOID);
            self.debug_info(inst);
            if body.attachments(inst) != Attachments::EMPTY {
                let Scratch { record, attachments, .. } = self.scratch;
                record.clear();
                record.push(position);
                push_attachments(self.numbering, self.m.attached(body.attachments(inst)), record);
                metadata_forms::record(attachments, metadata::ATTACHMENT, record);
            }
        }
    }

    /// Writes the record that has been gathered.
    #[inline]
    fn emit(&mut self, code: u32) {
        forms::record(&mut self.scratch.instructions, code, &self.scratch.record);
    }

    #[inline(always)]
    fn push(&mut self, operand: impl Into<u64>) {
        self.scratch.record.push(operand.into());
    }

    #[inline(always)]
    fn push_type(&mut self, ty: Type) {
        self.push(self.numbering.types.id(ty));
    }

    #[inline(always)]
    fn push_block(&mut self, block: Block) {
        self.push(self.scratch.block_numbers[block.index()]);
    }

    #[inline(always)]
    fn value_id(&self, value: Value) -> u32 {
        match value.as_inst() {
            Some(inst) => self.scratch.value_ids[inst.index()],
            None => self.numbering.constant_id(value) as u32,
        }
    }

    /// Pushes a value whose type the context implies.
    #[inline(always)]
    fn push_bare(&mut self, value: Value) {
        self.push(self.next_value.wrapping_sub(self.value_id(value)));
    }

    /// Pushes a value, and its type if it is defined later.
    #[inline(always)]
    fn push_value(&mut self, value: Value) {
        let id = self.value_id(value);
        self.push(self.next_value.wrapping_sub(id));
        if id >= self.next_value {
            self.push_type(self.body.type_of(self.m, value));
        }
    }
}
