//! A function's blocks, and the frame around each instruction: its name, its attachments and its debug records.

use planish_ir::{
    Block, Body, BodyLoader, DebugRecord, FunctionType, Inst, Location, LocationId, Md, MdKind, RecordKind, Type, Value,
};
use smallvec::SmallVec;

use super::parser::Parser;
use crate::error::{Parsed, SyntaxError, fail, require};

/// The shortest that instructions are on average, in any text that is not contrived.
const MIN_BYTES_PER_INSTRUCTION: usize = 16;

impl Parser<'_, '_> {
    /// Reads a body that should be `length` bytes long. `names` tells where the name of each parameter is, if it has one.
    pub fn function_body(&mut self, signature: &FunctionType, names: &[Option<usize>], length: usize) -> Parsed<Body> {
        let lines = memchr::memchr_iter(b'\n', &self.lexer.rest()[..length]).count();
        self.body = BodyLoader::new(&signature.params, lines.min(length / MIN_BYTES_PER_INSTRUCTION));
        self.locals.open(length, signature.variadic);
        self.inst_offsets.clear();
        self.last_location = None;
        self.name_arguments(names)?;
        self.lexer.expect(b'{')?;
        self.basic_block(true)?;
        while self.lexer.peek() != b'}' && !self.lexer.at_word("uselistorder") {
            self.basic_block(false)?;
        }
        while self.lexer.peek() != b'}' {
            self.use_list_order()?;
        }
        self.lexer.advance(1);
        self.close_locals()?;
        let loader = std::mem::replace(&mut self.body, BodyLoader::new(&[], 0));
        loader.finish(self.m).map_err(|mismatch| SyntaxError::new(self.offset_of(mismatch.phi).unwrap_or(0), mismatch))
    }

    fn name_arguments(&mut self, names: &[Option<usize>]) -> Parsed<()> {
        let mut lexer = self.lexer;
        for (argument, &offset) in self.body.arguments().zip(names) {
            lexer.seek(offset.unwrap_or(self.lexer.offset()));
            let start = lexer.offset();
            self.define_value(offset.map(|_| lexer.name()).transpose()?, argument, start)?;
        }
        Ok(())
    }

    fn basic_block(&mut self, is_entry: bool) -> Parsed<()> {
        let start = self.lexer.offset();
        let label = self.lexer.label()?;
        let block = self.define_block(label, is_entry, start)?;
        loop {
            if self.lexer.peek() == b'#' {
                self.debug_record(block)?;
            } else if self.statement(block)? {
                return Ok(());
            }
        }
    }

    /// Reads an instruction, and tells whether it ends the block.
    fn statement(&mut self, block: Block) -> Parsed<bool> {
        let start = self.lexer.offset();
        let mut name = None;
        if self.lexer.peek() == b'%' {
            name = Some(self.lexer.name()?);
            self.lexer.expect(b'=')?;
        }
        self.operands.clear();
        let inst = self.instruction(block)?;
        self.inst_offsets.push((inst, start));
        if self.body.ty(inst) == Type::VOID {
            require!(name.is_none(), start, "an instruction that has no result cannot have a name");
        } else {
            self.define_value(name, inst, start)?;
        }
        if self.lexer.peek() == b',' {
            self.instruction_attachments(inst)?;
        }
        Ok(self.body.opcode(inst).is_terminator())
    }

    fn instruction_attachments(&mut self, inst: Inst) -> Parsed<()> {
        let mut entries = SmallVec::<[(MdKind, Md); 4]>::new();
        while self.lexer.eat(b',') {
            let (kind, node) = self.attachment()?;
            // A `!dbg` that is no location stays an ordinary attachment, for the verifier to find.
            match (kind == MdKind::DBG).then(|| self.location(node)).flatten() {
                Some(location) => self.body.set_location(inst, Some(location)),
                None => entries.push((kind, node)),
            }
        }
        if !entries.is_empty() {
            self.body.set_attachments(inst, self.m.attachments(entries));
        }
        Ok(())
    }

    /// The body's own copy of a `DILocation`. Neighbours often share one.
    fn location(&mut self, md: Md) -> Option<LocationId> {
        if let Some((_, id)) = self.last_location.filter(|last| last.0 == md) {
            return Some(id);
        }
        let id = self.body.add_location(Location::of_node(self.m, md)?);
        self.last_location = Some((md, id));
        Some(id)
    }

    fn debug_record(&mut self, block: Block) -> Parsed<()> {
        let start = self.lexer.offset();
        self.lexer.advance(1);
        let Some(kind) = self.lexer.keyword(RecordKind::from_name) else {
            fail!(start, "expected a debug record, such as '#dbg_value'")
        };
        self.lexer.expect(b'(')?;
        let is_list = kind != RecordKind::Label && self.at_argument_list();
        let values = match kind {
            RecordKind::Label => SmallVec::new(),
            _ if is_list => self.before_comma(Self::argument_list)?,
            _ => SmallVec::from_elem(self.before_comma(Self::metadata_argument)?, 1),
        };
        let variable = self.before_comma(Self::node)?;
        let expression = if kind == RecordKind::Label { Md::NULL } else { self.before_comma(Self::node)? };
        let assignment = if kind == RecordKind::Assign {
            let id = self.before_comma(Self::node)?;
            Some((id, self.before_comma(Self::metadata_argument)?, self.before_comma(Self::node)?))
        } else {
            None
        };
        let location = self.node().map(|node| self.location(node))?;
        self.body
            .append_record(block, DebugRecord { kind, is_list, values, variable, expression, location, assignment });
        self.lexer.expect(b')')
    }

    #[inline]
    fn before_comma<T>(&mut self, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let value = item(self)?;
        self.lexer.expect(b',')?;
        Ok(value)
    }

    pub fn at_argument_list(&self) -> bool {
        self.lexer.at_word("!DIArgList")
    }

    pub fn argument_list(&mut self) -> Parsed<SmallVec<[Value; 2]>> {
        self.lexer.expect_word("!DIArgList")?;
        self.lexer.expect(b'(')?;
        let mut values = SmallVec::new();
        self.list(b')', |parser| parser.wrapped_value().map(|value| values.push(value)))?;
        Ok(values)
    }

    /// A typed value as itself, or any other metadata as a constant.
    pub fn metadata_argument(&mut self) -> Parsed<Value> {
        if self.lexer.peek() != b'!' {
            return self.wrapped_value();
        }
        let md = self.metadata()?;
        Ok(self.m.metadata_argument(md))
    }
}
