//! The names of one function's arguments, instructions and blocks.

use planish_ir::{Block, Inst, Symbol, Type, Value};
use rustc_hash::FxHashMap;

use super::lexer::Name;
use super::parser::Parser;
use crate::error::{Parsed, SyntaxError, fail, require};

/// What a local name stands for.
#[derive(Clone, Copy, Default)]
pub(super) enum Local {
    #[default]
    Unknown,
    Value(Inst),
    Block(Block),
    /// Used but not yet defined.
    AwaitedValue(Inst),
    AwaitedBlock(Block),
}

#[derive(Default)]
pub(super) struct Locals<'s> {
    /// Whether a body is being read.
    pub is_open: bool,
    /// Whether its function is variadic.
    pub is_variadic: bool,
    /// Numbers may be skipped, so only those below `dense_limit` are kept here.
    numbered: Vec<Local>,
    dense_limit: usize,
    named: FxHashMap<Name<'s>, Local>,
    next_number: u64,
    /// Where each name that was used before its definition was first used.
    forward_uses: Vec<usize>,
    awaited_count: usize,
}

impl<'s> Locals<'s> {
    /// Starts on a function of `length` bytes.
    pub fn open(&mut self, length: usize, is_variadic: bool) {
        self.is_variadic = is_variadic;
        // Clearing a table takes as long as the largest function that it has served.
        if self.named.capacity() > length / 4 + 64 {
            self.named = FxHashMap::with_capacity_and_hasher(length / 64, Default::default());
        }
        self.named.clear();
        self.numbered.clear();
        self.forward_uses.clear();
        (self.is_open, self.dense_limit, self.next_number, self.awaited_count) = (true, length, 0, 0);
    }

    #[inline(always)]
    pub fn get(&self, name: &Name<'s>) -> Local {
        match *name {
            Name::Number(number) if (number as usize) < self.dense_limit => self.numbered.get(number as usize),
            _ => self.named.get(name),
        }
        .copied()
        .unwrap_or_default()
    }

    #[inline]
    fn replace(&mut self, name: Name<'s>, local: Local) -> Local {
        match name {
            Name::Number(number)
                if number as usize == self.numbered.len() && self.numbered.len() < self.dense_limit =>
            {
                self.numbered.push(local);
                Local::Unknown
            }
            Name::Number(number) if (number as usize) < self.dense_limit => {
                self.numbered.resize(self.numbered.len().max(number as usize + 1), Local::Unknown);
                std::mem::replace(&mut self.numbered[number as usize], local)
            }
            _ => self.named.insert(name, local).unwrap_or_default(),
        }
    }

    fn await_definition(&mut self, name: Name<'s>, local: Local, offset: usize) {
        self.replace(name, local);
        self.forward_uses.push(offset);
        self.awaited_count += 1;
    }

    /// The name of a definition that was written with `name`. One that has none takes the next number.
    #[inline]
    fn claim(&mut self, name: Option<Name<'s>>, start: usize) -> Parsed<Name<'s>> {
        let next = self.next_number;
        let number = match name {
            Some(Name::Text(text)) if !text.is_empty() => return Ok(Name::Text(text)),
            Some(Name::Number(number)) => number,
            _ => next as u32,
        };
        require!(u64::from(number) >= next, start, "numbers must rise: expected '%{next}' or higher");
        self.next_number = u64::from(number) + 1;
        Ok(Name::Number(number))
    }
}

impl<'s> Parser<'_, 's> {
    /// The local value that is named next, which must have type `ty`.
    pub fn local_value(&mut self, ty: Type) -> Parsed<Value> {
        let start = self.lexer.offset();
        require!(self.locals.is_open && self.depth == 0, start, "a local name cannot be used here");
        let name = self.lexer.name()?;
        match self.locals.get(&name) {
            Local::Value(inst) | Local::AwaitedValue(inst) if self.body.ty(inst) == ty => Ok(inst.into()),
            other => self.unusual_value(name, other, ty, start),
        }
    }

    #[inline(never)]
    fn unusual_value(&mut self, name: Name<'s>, local: Local, ty: Type, start: usize) -> Parsed<Value> {
        require!(ty != Type::LABEL, start, "a block can only be named as the target of a terminator, or in a phi");
        let found = match local {
            Local::Unknown => {
                let placeholder = self.body.placeholder(ty);
                self.locals.await_definition(name, Local::AwaitedValue(placeholder), start);
                return Ok(placeholder.into());
            }
            Local::Value(inst) | Local::AwaitedValue(inst) => self.body.ty(inst),
            Local::Block(_) | Local::AwaitedBlock(_) => Type::LABEL,
        };
        Err(self.type_mismatch(&format!("'%{name}'"), found, ty, start))
    }

    /// The block that is named next.
    pub fn block(&mut self) -> Parsed<Block> {
        let start = self.lexer.offset();
        let name = self.lexer.expect_name(b'%', "the name of a block")?;
        match self.locals.get(&name) {
            Local::Block(block) | Local::AwaitedBlock(block) => Ok(block),
            Local::Unknown => {
                let block = self.body.reserve_block();
                self.locals.await_definition(name, Local::AwaitedBlock(block), start);
                Ok(block)
            }
            Local::Value(_) | Local::AwaitedValue(_) => fail!(start, "'%{name}' is not a block"),
        }
    }

    fn symbol_of(&self, name: &Name<'s>) -> Option<Symbol> {
        if let Name::Text(text) = name { Some(self.m.symbol(text)) } else { None }
    }

    /// Gives an argument or an instruction the name that was written at `start`, or else a number.
    #[inline]
    pub fn define_value(&mut self, name: Option<Name<'s>>, inst: Inst, start: usize) -> Parsed<()> {
        let name = self.locals.claim(name, start)?;
        if let Some(symbol) = self.symbol_of(&name) {
            self.body.set_name(inst, symbol);
        }
        match self.locals.replace(name, Local::Value(inst)) {
            Local::Unknown => Ok(()),
            earlier => self.settle_value(earlier, inst, start),
        }
    }

    #[inline(never)]
    fn settle_value(&mut self, earlier: Local, inst: Inst, start: usize) -> Parsed<()> {
        let used_as = match earlier {
            Local::AwaitedValue(placeholder) if self.body.ty(placeholder) == self.body.ty(inst) => {
                self.body.resolve(placeholder, inst.into());
                self.locals.awaited_count -= 1;
                return Ok(());
            }
            Local::AwaitedValue(placeholder) => self.body.ty(placeholder),
            Local::AwaitedBlock(_) => Type::LABEL,
            _ => fail!(start, "'%{}' is already defined", self.m.text(self.body.name(inst))),
        };
        let (ty, used_as) = (self.show(self.body.ty(inst)), self.show(used_as));
        fail!(start, "this value has type '{ty}', but was used before as '{used_as}'")
    }

    /// Starts a block, which has the label that was written at `start`, or else a number.
    pub fn define_block(&mut self, name: Option<Name<'s>>, is_entry: bool, start: usize) -> Parsed<Block> {
        let name = self.locals.claim(name, start)?;
        let block = match self.locals.get(&name) {
            Local::Unknown if is_entry => Block::ENTRY,
            Local::Unknown => self.body.reserve_block(),
            Local::AwaitedBlock(block) => {
                self.locals.awaited_count -= 1;
                block
            }
            Local::AwaitedValue(_) => fail!(start, "'%{name}' is a block, but was used before as a value"),
            Local::Value(_) | Local::Block(_) => fail!(start, "'%{name}' is already defined"),
        };
        if !is_entry {
            self.body.place(block);
        }
        if let Some(symbol) = self.symbol_of(&name) {
            self.body.set_block_name(block, symbol);
        }
        self.locals.replace(name, Local::Block(block));
        Ok(block)
    }

    /// Checks that every name that was used has been defined.
    pub fn close_locals(&mut self) -> Parsed<()> {
        self.locals.is_open = false;
        if self.locals.awaited_count == 0 {
            return Ok(());
        }
        let mut lexer = self.lexer;
        let undefined = self.locals.forward_uses.iter().find_map(|&offset| {
            lexer.seek(offset);
            let name = lexer.name().ok()?;
            let is_awaited = matches!(self.locals.get(&name), Local::AwaitedValue(_) | Local::AwaitedBlock(_));
            is_awaited.then(|| SyntaxError::new(offset, format_args!("'%{name}' is not defined")))
        });
        undefined.map_or(Ok(()), Err)
    }
}
