//! The reader. It splits the file into its top-level entities and then reads them kind by kind, so that whatever an
//! entity mentions already has an id: settings, types, comdats and attribute groups in turn, and then in parallel the
//! heads of the globals, the metadata, and the initialisers and bodies.
//!
//! An error does not stop the phases that follow, as one of those may find an earlier error.

mod attributes;
mod body;
mod calls;
mod declarations;
mod globals;
mod instructions;
mod intrinsics;
mod lexer;
mod locals;
mod metadata;
mod node_table;
mod numbers;
mod operations;
mod parser;
mod source_map;
mod split;
mod types;
mod use_lists;
mod values;

use std::sync::PoisonError;

use planish_ir::{Block, GlobalId, Module};
use rayon::prelude::*;
pub use source_map::SourceMap;

use self::globals::{Head, Rest};
use self::locals::Local;
use self::node_table::NodeIndex;
use self::parser::{BlockMention, Parser, Scope, UndeclaredCall};
use self::split::{Entity, EntityKind, Outline};
use crate::error::{Earliest, Parsed, SyntaxError, fail, require};

/// Reads a module, and upgrades what older releases of LLVM spell differently. The module is not verified.
///
/// Of several errors, the one nearest the start is returned.
pub fn read(source: &[u8]) -> Result<Module, SyntaxError> {
    read_into(Module::new(), source)
}

/// Like [`read`], into a module in which things may have been interned, but which is otherwise new.
pub fn read_into(module: Module, source: &[u8]) -> Result<Module, SyntaxError> {
    Reader::read(module, source)?.into_upgraded()
}

struct Reader<'s> {
    source: &'s [u8],
    module: Module,
    scope: Scope<'s>,
    errors: Earliest,
    /// The globals that the file states, in its order, which is also that of their ids.
    globals: Vec<Stated>,
}

struct Stated {
    id: GlobalId,
    entity: Entity,
    rest: Rest,
}

impl<'s> Reader<'s> {
    fn read(module: Module, source: &'s [u8]) -> Parsed<Self> {
        require!(!matches!(source, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]), 0, "the file is UTF-16: save it as UTF-8");
        let outline = Outline::new(source);
        let (scope, errors) = Default::default();
        let mut reader = Self { source, module, scope, errors, globals: Vec::new() };
        for &entity in outline.of(EntityKind::Unknown) {
            reader.entity(entity, |_| Ok(()));
        }
        reader.settings(outline.of(EntityKind::Setting));
        reader.types(outline.of(EntityKind::Type));
        reader.comdats(outline.of(EntityKind::Comdat));
        reader.attribute_groups(outline.of(EntityKind::AttributeGroup));
        reader.scope.nodes = NodeIndex::new(source, outline.of(EntityKind::NumberedMetadata), &mut reader.errors);
        reader.global_heads(outline.of(EntityKind::Global));
        reader.numbered_metadata(outline.of(EntityKind::NumberedMetadata));
        reader.named_metadata(outline.of(EntityKind::NamedMetadata));
        reader.definitions();
        std::mem::take(&mut reader.errors).into_result()?;
        reader.errors.note(reader.check_one_form_of_debug_info());
        reader.label_addressed_blocks();
        reader.use_list_orders(outline.of(EntityKind::UseListOrder));
        std::mem::take(&mut reader.errors).into_result()?;
        outline.unbalanced.map_or(Ok(reader), Err)
    }

    fn parser(&self) -> Parser<'_, 's> {
        Parser::new(self.source, &self.module, &self.scope)
    }

    /// Reads one entity on this thread, and keeps its error.
    fn entity<T>(&mut self, entity: Entity, parse: impl FnOnce(&mut Parser<'_, 's>) -> Parsed<T>) -> Option<T> {
        let result = self.parser().entity(entity, parse);
        self.errors.note(result)
    }

    fn global_heads(&mut self, entities: &[Entity]) {
        let heads: Vec<_> =
            entities.par_iter().map_init(|| self.parser(), |parser, &entity| parser.global_head(entity)).collect();
        let mut next_number = 0;
        for (head, &entity) in heads.into_iter().zip(entities) {
            let added = head.and_then(|head| self.add_global(head, entity, &mut next_number));
            self.errors.note(added);
        }
        self.scope.stated_count = self.module.global_id_bound();
        self.scope.has_all_globals = self.globals.len() == entities.len();
    }

    fn add_global(&mut self, head: Head, entity: Entity, next_number: &mut u64) -> Parsed<()> {
        let Head { global, number, name_offset, rest } = head;
        let name = global.name();
        let is_new = self.module.global_by_symbol(name).is_none();
        require!(is_new, name_offset, "'@{}' is already defined", self.module.text(name));
        let id = self.module.add_global(global);
        if name.is_empty() {
            let number = number.unwrap_or(*next_number as u32);
            let rises = u64::from(number) >= *next_number;
            require!(rises, name_offset, "numbers must rise: expected '@{next_number}' or higher");
            self.scope.numbered_globals.insert(number, id);
            *next_number = u64::from(number) + 1;
        }
        self.globals.push(Stated { id, entity, rest });
        Ok(())
    }

    fn numbered_metadata(&mut self, entities: &[Entity]) {
        self.module.nodes = node_table::load(self.source, &self.module, &self.scope, entities, &mut self.errors);
        self.scope.nodes.merge_equal_tuples(&mut self.module.nodes);
    }

    /// Reads all that follows the heads. Functions that call undeclared intrinsics are read again once those exist.
    fn definitions(&mut self) {
        let all: Vec<_> = (0..self.globals.len()).collect();
        let (callers, calls) = self.complete_globals(&all);
        if !calls.is_empty() {
            self.declare_intrinsics(calls);
            self.complete_globals(&callers);
        }
    }

    /// Completes these of the stated globals. Gives those that call undeclared intrinsics, and the calls.
    fn complete_globals(&mut self, positions: &[usize]) -> (Vec<usize>, Vec<UndeclaredCall>) {
        let complete = |parser: &mut Parser<'_, 's>, &position: &usize| {
            let Stated { id, entity, ref rest } = self.globals[position];
            let mut global = self.module.global(id).clone();
            let body = parser.global_rest(entity, rest, &mut global);
            (global, body, std::mem::take(&mut parser.undeclared_calls))
        };
        let completed: Vec<_> = positions.par_iter().map_init(|| self.parser(), complete).collect();
        let (mut callers, mut all_calls) = (Vec::new(), Vec::new());
        for (&position, (global, body, calls)) in positions.iter().zip(completed) {
            let id = self.globals[position].id;
            *self.module.global_mut(id) = global;
            if let Some(body) = self.errors.note(body).flatten() {
                self.module.set_body(id, Some(body));
            }
            callers.extend((!calls.is_empty()).then_some(position));
            all_calls.extend(calls);
        }
        (callers, all_calls)
    }

    /// A parser that has just read this function, and so knows its local names and where its instructions are.
    fn reread(&self, function: GlobalId) -> Option<Parser<'_, 's>> {
        let Stated { entity, rest, .. } = self.globals.get(function.as_u32() as usize)?;
        let mut parser = self.parser();
        parser.global_rest(*entity, rest, &mut self.module.global(function).clone()).ok()??;
        Some(parser)
    }

    /// The block that each mention names. A function is read again once for each run of its mentions.
    fn find_blocks(&self, mentions: &[BlockMention<'s>]) -> Vec<Parsed<Block>> {
        let find_run = |run: &[BlockMention<'s>]| {
            let parser = self.reread(run[0].function);
            let find = |BlockMention { name, offset, .. }: &BlockMention<'s>| match parser
                .as_ref()
                .map(|parser| parser.locals.get(name))
            {
                Some(Local::Block(block)) => Ok(block),
                Some(_) => fail!(*offset, "the function has no block '%{name}'"),
                None => fail!(*offset, "the function has no body, and so no block '%{name}'"),
            };
            run.iter().map(find).collect::<Vec<_>>()
        };
        mentions.par_chunk_by(|first, second| first.function == second.function).flat_map_iter(find_run).collect()
    }

    fn label_addressed_blocks(&mut self) {
        let addressed = self.scope.addressed_blocks.get_mut().unwrap_or_else(PoisonError::into_inner);
        let mut addressed: Vec<_> = addressed.values().cloned().collect();
        addressed.sort_unstable_by_key(|(mention, _)| mention.function.as_u32());
        let (mentions, labels): (Vec<_>, Vec<_>) = addressed.into_iter().unzip();
        for ((block, mention), label) in self.find_blocks(&mentions).into_iter().zip(&mentions).zip(labels) {
            if let Some((block, body)) = self.errors.note(block).zip(self.module.body_mut(mention.function)) {
                body.set_label(block, label);
            }
        }
    }
}
