//! Reads the block of one function.

mod calls;
mod control;
mod debug;
mod instructions;
mod memory;
mod operands;

use planish_ir::{
    Block as BasicBlock, Body, BodyLoader, Inst, LocationId, Md, MdKind, Module, Operation, Symbol, Type, Value,
};
use rustc_hash::FxHashMap;

use super::Tables;
use super::constants::{TakenBlock, read_constants};
use super::globals::Definition;
use super::metadata::{MetadataIds, Segment};
use super::record::{Fields, bytes, checked_name, lookup, lookup_optional, undefined};
use super::values::ValueTable;
use crate::bitstream::{Block, BlockReader, Entry, Operands};
use crate::codes::{block, function as code, name};
use crate::error::{Result, ensure, invalid, unknown};

/// Fewer bytes than an instruction takes. Room for too many is given back at the end, and too little costs more.
const BYTES_PER_INSTRUCTION: usize = 2;
const MOST_RESERVED_INSTRUCTIONS: usize = 1 << 14;

/// What a function's block holds.
pub struct Function {
    pub body: Box<Body>,
    pub metadata: Vec<(MdKind, Md)>,
    pub taken_blocks: Vec<TakenBlock>,
}

/// Reads one function after another, keeping its buffers.
pub struct FunctionReader<'a> {
    m: &'a Module,
    tables: &'a Tables,
    record: Operands,
    scratch: Scratch<'a>,
}

#[derive(Default)]
struct Scratch<'a> {
    values: ValueTable<'a>,
    /// The instructions in the order of the file.
    insts: Vec<Inst>,
    /// The stand-ins for values that have been used but not defined, by id.
    placeholders: FxHashMap<u32, Inst>,
    /// The operands of the instruction at hand.
    operands: Vec<Value>,
    /// The sources of the phi at hand.
    sources: Vec<BasicBlock>,
    /// The bundles that wait for their call, and their operands.
    bundles: Vec<(Symbol, u32)>,
    bundled: Vec<Value>,
    attachments: Vec<(MdKind, Md)>,
}

/// A body that is being filled.
struct BodyReader<'r, 'a> {
    m: &'a Module,
    tables: &'a Tables,
    metadata: MetadataIds<'r>,
    list_entries: &'r [u64],
    scratch: &'r mut Scratch<'a>,
    body: BodyLoader,
    /// The index of the block that the next instruction goes in, and how many there are.
    current: u32,
    block_count: u32,
    last_location: Option<LocationId>,
}

impl<'a> FunctionReader<'a> {
    pub fn new(m: &'a Module, tables: &'a Tables) -> Self {
        Self {
            m,
            tables,
            record: Operands::default(),
            scratch: Scratch { values: tables.values.continued(), ..Scratch::default() },
        }
    }

    pub fn read(&mut self, definition: &Definition, block: Block<'_>, segment: Segment) -> Result<Function> {
        let Self { m, tables, ref mut record, ref mut scratch } = *self;
        let signature = m.signature(m.global(definition.function).value_type).expect("checked with the function");
        let mut body =
            BodyLoader::new(&signature.params, MOST_RESERVED_INSTRUCTIONS.min(block.len() / BYTES_PER_INSTRUCTION));
        body.personality = lookup_optional(&tables.values.own, definition.personality, "value")?;
        scratch.reset();
        scratch.values.own.extend(body.arguments().map(Value::from));

        let (metadata, list_entries) =
            (MetadataIds { outer: &tables.metadata, own: &segment.items }, &segment.list_entries);
        let reader = BodyReader {
            m,
            tables,
            metadata,
            list_entries,
            scratch,
            body,
            current: 0,
            block_count: 0,
            last_location: None,
        };
        reader.read(block.enter(&tables.info), record)
    }
}

impl Scratch<'_> {
    fn reset(&mut self) {
        self.values.own.clear();
        self.values.depths.clear();
        self.insts.clear();
        self.placeholders.clear();
        self.bundles.clear();
        self.bundled.clear();
    }
}

impl BodyReader<'_, '_> {
    fn read(mut self, mut reader: BlockReader<'_>, record: &mut Operands) -> Result<Function> {
        let (mut metadata, mut taken_blocks) = (Vec::new(), Vec::new());
        loop {
            match reader.next(record)? {
                Entry::Record(code::BLOCK_COUNT) => {
                    self.declare_blocks(Fields(record).next()?, reader.remaining_bits())?
                }
                Entry::Record(code) => self.read_record(code, Fields(record))?,
                Entry::Block(nested) => {
                    let inner = nested.enter(&self.tables.info);
                    match nested.id {
                        block::CONSTANTS => {
                            let (types, values) = (&self.tables.types, &mut self.scratch.values);
                            read_constants(self.m, types, inner, record, values, &mut taken_blocks)?;
                        }
                        block::VALUE_NAMES => self.read_names(inner, record)?,
                        block::ATTACHMENTS => self.read_attachments(inner, record, &mut metadata)?,
                        _ => {}
                    }
                }
                Entry::End => break,
            }
        }
        ensure(self.block_count > 0 && self.current == self.block_count, "a block has no terminator")?;
        if let Some(&id) = self.scratch.placeholders.keys().min() {
            return Err(undefined("value", id.into()));
        }
        ensure(self.scratch.bundles.is_empty(), "an operand bundle has no call")?;
        let body = self.body.finish(self.m).map_err(|mismatch| invalid(mismatch.to_string()))?;
        Ok(Function { body: Box::new(body), metadata, taken_blocks })
    }

    /// Makes all blocks at once, so that the id of each is its number in the file.
    fn declare_blocks(&mut self, count: u64, remaining_bits: usize) -> Result<()> {
        // The shortest terminator is an abbreviation id of three bits.
        let is_plausible = self.block_count == 0 && (1..=remaining_bits as u64 / 3).contains(&count);
        ensure(is_plausible && count < u32::MAX.into(), "the number of blocks is impossible")?;
        self.block_count = count as u32;
        for _ in 1..count {
            let block = self.body.reserve_block();
            self.body.place(block);
        }
        Ok(())
    }

    #[inline(always)]
    fn read_record(&mut self, code: u32, mut fields: Fields<'_>) -> Result<()> {
        let fields = &mut fields;
        self.scratch.operands.clear();
        let operation = match code {
            code::LOAD | code::ATOMIC_LOAD => self.load(code, fields),
            code::STORE | code::ATOMIC_STORE => self.store(code, fields),
            code::ALLOCA => self.alloca(fields),
            code::GEP => self.gep(fields),
            code::CMPXCHG => self.cmpxchg(fields),
            code::ATOMIC_RMW | code::OLD_ATOMIC_RMW => self.atomic_rmw(code, fields),
            code::FENCE => self.fence(fields),
            code::VA_ARG => self.va_arg(fields),

            code::BINARY => self.binary(fields),
            code::UNARY => self.unary(fields),
            code::CAST => self.cast(fields),
            code::COMPARE => self.compare(fields),
            code::SELECT => self.select(fields),
            code::FREEZE => self.freeze(fields),
            code::EXTRACT_VALUE | code::INSERT_VALUE => self.aggregate_access(code, fields),
            code::EXTRACT_ELEMENT | code::INSERT_ELEMENT | code::SHUFFLE => self.vector_access(code, fields),

            code::CALL => self.call(fields),
            code::INVOKE => self.invoke(fields),
            code::CALL_BR => self.call_br(fields),
            code::OPERAND_BUNDLE => return self.bundle(fields),

            code::BR => self.branch(fields),
            code::SWITCH | code::INDIRECT_BR => self.multiway_branch(code, fields),
            code::RET | code::RESUME | code::UNREACHABLE => self.exit(code, fields),
            code::PHI => return self.phi(fields),
            code::LANDING_PAD => self.landing_pad(fields),
            code::CATCH_PAD | code::CLEANUP_PAD => self.funclet_pad(code, fields),
            code::CATCH_RET | code::CLEANUP_RET => self.funclet_return(code, fields),
            code::CATCH_SWITCH => self.catch_switch(fields),

            code::LOCATION => return self.location(fields),
            code::SAME_LOCATION => return self.repeat_location(),
            code::DEBUG_VALUE..=code::DEBUG_DECLARE_VALUE => return self.debug_record(code, fields),
            code::BLOCK_ADDRESS_USERS => return Ok(()),
            _ => return Err(unknown("instruction code", code)),
        }?;
        let inst = {
            let block = self.open_block()?;
            self.body.append(block, operation, &self.scratch.operands)
        };
        self.current += u32::from(operation.opcode.is_terminator());
        self.number(inst, operation)
    }

    /// The block that the instruction at hand goes in.
    #[inline(always)]
    fn open_block(&self) -> Result<BasicBlock> {
        ensure(self.current < self.block_count, "an instruction is outside every block")?;
        Ok(BasicBlock::from_u32(self.current))
    }

    /// Gives an instruction its number and, if it has a result, its value id.
    #[inline(always)]
    fn number(&mut self, inst: Inst, operation: Operation) -> Result<()> {
        self.scratch.insts.push(inst);
        if operation.ty != Type::VOID {
            if !self.scratch.placeholders.is_empty() {
                self.resolve_placeholder(inst)?;
            }
            self.scratch.values.own.push(inst.into());
        }
        Ok(())
    }

    fn read_names(&mut self, mut reader: BlockReader<'_>, record: &mut Operands) -> Result<()> {
        while let Some(code) = reader.next_record(record)? {
            let mut fields = Fields(record);
            let id = fields.next()?;
            let name = checked_name(self.m, &bytes(fields.0))?;
            match code {
                name::VALUE => {
                    let inst = self.scratch.values.get(id).and_then(Value::as_inst);
                    self.body.set_name(inst.ok_or_else(|| undefined("local value", id))?, name);
                }
                name::BLOCK => {
                    let block = self.block(id)?;
                    self.body.set_block_name(block, name);
                }
                _ => return Err(unknown("name record", code)),
            }
        }
        Ok(())
    }

    /// A record of odd length starts with an instruction's number. One of even length is for the function itself.
    fn read_attachments(
        &mut self,
        mut reader: BlockReader<'_>,
        record: &mut Operands,
        of_function: &mut Vec<(MdKind, Md)>,
    ) -> Result<()> {
        let Scratch { insts, attachments, .. } = &mut *self.scratch;
        while reader.next_record(record)?.is_some() {
            if record.len().is_multiple_of(2) {
                self.tables.kinds.attachments(self.metadata, record, of_function)?;
                continue;
            }
            attachments.clear();
            self.tables.kinds.attachments(self.metadata, &record[1..], attachments)?;
            ensure(attachments.iter().all(|entry| entry.0 != MdKind::DBG), "a location is given as an attachment")?;
            let set = self.m.attachments(attachments.iter().copied());
            self.body.set_attachments(lookup(insts, record[0], "instruction")?, set);
        }
        Ok(())
    }
}
