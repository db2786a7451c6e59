//! The state of one thread's parsing, and the module-wide names that it resolves.

use std::sync::Mutex;

use planish_ir::{
    AttrSet, BodyLoader, ComdatId, GlobalId, Inst, Label, LocationId, MAX_NESTING, Md, Module, Symbol, Type, Value,
};
use rustc_hash::FxHashMap;

use super::lexer::{Lexer, Name};
use super::locals::Locals;
use super::node_table::{InlineNodes, NodeIndex};
use super::split::Entity;
use crate::error::{Parsed, require};

/// What the top-level entities define. It is filled between the parallel phases, which only read it.
#[derive(Default)]
pub(super) struct Scope<'s> {
    pub types: FxHashMap<Name<'s>, NamedType>,
    pub comdats: FxHashMap<Symbol, ComdatId>,
    pub attribute_groups: FxHashMap<u32, AttrSet>,
    pub numbered_globals: FxHashMap<u32, GlobalId>,
    /// The declarations made for intrinsics that are called without one, by name and signature.
    pub implied_intrinsics: FxHashMap<(Symbol, Type), GlobalId>,
    /// How many globals the file states. The implied ones come after them.
    pub stated_count: usize,
    pub nodes: NodeIndex,
    /// The blocks that `blockaddress` constants name, each with its first mention and its label.
    pub addressed_blocks: Mutex<FxHashMap<(GlobalId, Name<'s>), (BlockMention<'s>, Label)>>,
    /// Whether all globals are known. Until they are, or if some cannot be read, an unknown one is no error.
    pub has_all_globals: bool,
}

/// What a type's name stands for.
#[derive(Clone, Copy)]
pub(super) struct NamedType {
    pub ty: Type,
    /// How deep and how long the type is when it is written out. A struct keeps its name, and counts as nothing.
    pub depth: usize,
    pub length: usize,
}

/// The name of a block of some function, which is looked for once all bodies are read.
#[derive(Clone)]
pub(super) struct BlockMention<'s> {
    pub function: GlobalId,
    pub name: Name<'s>,
    pub offset: usize,
}

/// A call of an intrinsic that has no declaration.
pub(super) struct UndeclaredCall {
    pub name: Symbol,
    pub signature: Type,
    pub offset: usize,
}

/// A parser for any entity. One serves many entities in turn, so that its buffers and caches are reused.
pub(super) struct Parser<'a, 's> {
    pub lexer: Lexer<'s>,
    pub m: &'a Module,
    pub scope: &'a Scope<'s>,
    /// How many types, constants and nodes are open around the current token.
    pub depth: usize,
    /// The most that `depth` has been.
    pub deepest: usize,
    /// How much longer the types so far are when their names are written out.
    pub expansion: usize,
    /// The operands of the open instruction and constants, innermost last.
    pub operands: Vec<Value>,
    /// The operands of the open nodes, innermost last.
    pub node_operands: Vec<Md>,
    /// Present while the module's table of nodes is being loaded.
    pub inline_nodes: Option<InlineNodes>,
    /// Runs of parameter attributes by their text, with the length of text that each takes up.
    pub known_attributes: [FxHashMap<&'s [u8], (AttrSet, usize)>; 2],
    pub undeclared_calls: Vec<UndeclaredCall>,
    /// The body being read, and its names.
    pub body: BodyLoader,
    pub locals: Locals<'s>,
    /// Where each instruction of that body starts.
    pub inst_offsets: Vec<(Inst, usize)>,
    /// The location that was last added to the body, and its node.
    pub last_location: Option<(Md, LocationId)>,
}

impl<'a, 's> Parser<'a, 's> {
    pub fn new(source: &'s [u8], m: &'a Module, scope: &'a Scope<'s>) -> Self {
        Self {
            lexer: Lexer::new(source, source.len()),
            m,
            scope,
            depth: 0,
            deepest: 0,
            expansion: 0,
            operands: Vec::new(),
            node_operands: Vec::new(),
            inline_nodes: None,
            known_attributes: Default::default(),
            undeclared_calls: Vec::new(),
            body: BodyLoader::new(&[], 0),
            locals: Locals::default(),
            inst_offsets: Vec::new(),
            last_location: None,
        }
    }

    /// Moves to `offset`, and forgets whatever an error left open.
    pub fn restart(&mut self, offset: usize) {
        self.lexer.seek(offset);
        self.depth = 0;
        self.operands.clear();
        self.node_operands.clear();
        self.locals.is_open = false;
    }

    /// Reads a whole entity with `parse`.
    #[inline]
    pub fn entity<T>(&mut self, entity: Entity, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.restart(entity.start);
        let value = parse(self)?;
        if self.lexer.offset() != entity.end {
            return Err(self.lexer.unexpected("a top-level entity"));
        }
        Ok(value)
    }

    /// Reads something that may contain more of its kind.
    #[inline]
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(self.depth + 1)?;
        self.depth += 1;
        let value = parse(self)?;
        self.depth -= 1;
        Ok(value)
    }

    /// Notes that nesting gets this deep at the current token.
    #[inline]
    pub fn reach(&mut self, depth: usize) -> Parsed<()> {
        require!(depth <= MAX_NESTING, self.lexer.offset(), "this is nested more than {MAX_NESTING} levels deep");
        self.deepest = self.deepest.max(depth);
        Ok(())
    }

    /// Reads the items of a comma-separated list, and the bracket that closes it.
    #[inline]
    pub fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let mut first = true;
        while self.lexer.next_item(std::mem::take(&mut first), close)? {
            item(self)?;
        }
        Ok(())
    }

    /// What `inside` reads between parentheses.
    pub fn parenthesised<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.lexer.expect(b'(')?;
        let value = inside(self)?;
        self.lexer.expect(b')')?;
        Ok(value)
    }

    /// Where an instruction of the last body starts.
    pub fn offset_of(&self, inst: Inst) -> Option<usize> {
        let position = self.inst_offsets.binary_search_by_key(&inst, |entry| entry.0).ok()?;
        Some(self.inst_offsets[position].1)
    }

    /// A string, interned.
    pub fn symbol(&mut self) -> Parsed<Symbol> {
        Ok(self.m.symbol(self.lexer.string()?))
    }

    /// A type as text, for messages.
    #[cold]
    pub fn show(&self, ty: Type) -> String {
        crate::type_to_string(self.m, ty)
    }
}
