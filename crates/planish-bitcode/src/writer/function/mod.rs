//! Writes the blocks of functions.

mod calls;
mod debug;
mod instructions;

use planish_compat::Dialect;
use planish_ir::{Attachments, Block, Body, EntityRef, GlobalId, LocalNames, Location, Module, Type, Value};

use super::WriteOptions;
use super::abbreviations::{function as forms, metadata as metadata_forms, name as name_forms};
use super::label_users::LabelUsers;
use super::metadata::push_attachments;
use super::numbering::Numbering;
use crate::bitstream::{BitWriter, is_char6};
use crate::codes::{block, function as code, metadata, name};

/// Writes one function after another, keeping its buffers.
pub struct FunctionWriter<'a> {
    numbering: &'a Numbering<'a>,
    label_users: &'a LabelUsers,
    options: &'a WriteOptions,
    local_names: LocalNames,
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
    pub fn new(numbering: &'a Numbering<'a>, label_users: &'a LabelUsers, options: &'a WriteOptions) -> Self {
        let scratch = Scratch {
            value_ids: Vec::new(),
            block_numbers: Vec::new(),
            record: Vec::new(),
            metadata: BitWriter::inside(metadata_forms::WIDTH),
            instructions: BitWriter::inside(forms::WIDTH),
            names: BitWriter::inside(name_forms::WIDTH),
            attachments: BitWriter::inside(metadata_forms::WIDTH),
        };
        Self { numbering, label_users, options, local_names: LocalNames::default(), scratch }
    }

    pub fn write(&mut self, out: &mut BitWriter, function: GlobalId, body: &Body) {
        let Self { numbering, label_users, options, ref mut local_names, ref mut scratch } = *self;
        let next_value = numbering.value_count() + body.arguments().len() as u32;
        let next_metadata = numbering.metadata.count();
        let (m, dialect) = (numbering.m, options.dialect);
        let mut writer =
            BodyWriter { m, numbering, dialect, body, scratch, next_value, next_metadata, last_location: None };
        let (block_count, has_names) = writer.number_locals();
        if has_names {
            local_names.settle(m, body, options.max_name_size);
            writer.write_names(local_names);
        }
        writer.write_parts(function);

        let Scratch { metadata, instructions, names, attachments, .. } = &mut self.scratch;
        out.block(block::FUNCTION, forms::WIDTH, |out| {
            out.record(code::BLOCK_COUNT, &[block_count.into()]);
            move_into_block(out, block::METADATA, metadata_forms::WIDTH, metadata);
            out.append(instructions);
            instructions.clear();
            if let users @ [_, ..] = label_users.of(function) {
                out.record(code::BLOCK_ADDRESS_USERS, users);
            }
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
    /// Numbers the values and the blocks. Gives the number of blocks, and whether anything has a name.
    fn number_locals(&mut self) -> (u32, bool) {
        let (body, Scratch { value_ids, block_numbers, .. }) = (self.body, &mut *self.scratch);
        value_ids.resize(body.inst_count(), 0);
        block_numbers.resize(body.block_count(), 0);
        let (mut next_value, mut block_count, mut has_names) = (self.numbering.value_count(), 0, false);
        body.arguments().chain(body.all_insts()).for_each(|inst| {
            value_ids[inst.index()] = next_value;
            next_value += u32::from(body.ty(inst) != Type::VOID);
            has_names |= !body.name(inst).is_empty();
        });
        for block in body.blocks() {
            block_numbers[block.index()] = block_count;
            block_count += 1;
            has_names |= !body.block_name(block).is_empty();
        }
        (block_count, has_names)
    }

    fn write_names(&mut self, names: &LocalNames) {
        let (m, body, Scratch { value_ids, block_numbers, names: out, .. }) = (self.m, self.body, &mut *self.scratch);
        let mut write = |code: u32, id: u32, text: &[u8]| match text {
            [] => {}
            _ if is_char6(text) => out.with_array(&name_forms::PLAIN, &[code.into(), id.into()], text),
            _ => out.with_array(&name_forms::ANY, &[code.into(), id.into()], text),
        };
        let values = body.arguments().chain(body.all_insts()).filter(|&inst| body.ty(inst) != Type::VOID);
        values.for_each(|inst| write(name::VALUE, value_ids[inst.index()], names.of_inst(m, body, inst)));
        body.blocks()
            .for_each(|block| write(name::BLOCK, block_numbers[block.index()], names.of_block(m, body, block)));
    }

    fn write_parts(&mut self, function: GlobalId) {
        let (body, own) = (self.body, &self.m.global(function).metadata);
        if !own.is_empty() {
            self.scratch.record.clear();
            push_attachments(self.numbering, own, &mut self.scratch.record);
            self.scratch.attachments.record(metadata::ATTACHMENT, &self.scratch.record);
        }
        let mut position = 0;
        body.all_insts().for_each(|inst| {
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
            position += 1;
        });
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
