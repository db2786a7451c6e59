//! The top-level entities that are few or small enough to be read on one thread.

use planish_ir::{Comdat, ComdatSelection, DataLayout, Md, Module, Symbol, Type, TypeKind};
use rustc_hash::FxHashMap;

use super::Reader;
use super::lexer::{Lexer, Name};
use super::parser::{NamedType, Parser};
use super::split::Entity;
use crate::error::{Parsed, SyntaxError, require};
use crate::escape::unescape;

/// Names that stand for other names can describe a type exponentially longer than the file.
const MAX_ALIAS_EXPANSION: usize = 1 << 20;

#[derive(Clone, Copy)]
enum Setting {
    SourceFilename,
    Triple,
    DataLayout,
    Assembly,
}

impl<'s> Reader<'s> {
    pub(super) fn settings(&mut self, entities: &[Entity]) {
        let (mut layout, mut layout_offset) = (Symbol::EMPTY, 0);
        for &entity in entities {
            match self.entity(entity, |parser| parser.setting()) {
                Some((Setting::SourceFilename, name)) => self.module.source_filename = name,
                Some((Setting::Triple, triple)) => self.module.triple = triple,
                Some((Setting::DataLayout, text)) => (layout, layout_offset) = (text, entity.start),
                Some((Setting::Assembly, line)) => {
                    let line = self.module.bytes(line).to_vec();
                    let assembly = &mut self.module.assembly;
                    assembly.extend(line);
                    assembly.extend(assembly.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
                }
                None => {}
            }
        }
        let (triple, layout) = (self.module.text(self.module.triple), self.module.text(layout));
        let layout = DataLayout::parse(&planish_compat::layout_for(&triple, &layout));
        if let Some(layout) = self.errors.note(layout.map_err(|error| SyntaxError::new(layout_offset, error))) {
            self.module.set_data_layout(layout);
        }
    }

    /// Structs may be mentioned before their definitions, and other names for types may not.
    pub(super) fn types(&mut self, entities: &[Entity]) {
        let mut structs = Vec::new();
        let declared: Vec<_> = entities.iter().map(|&entity| self.declare_struct(entity)).collect();
        for (&entity, declared) in entities.iter().zip(declared) {
            match self.errors.note(declared) {
                Some(Some(ty)) => {
                    self.entity(entity, |parser| parser.struct_definition(ty));
                    structs.push((ty, entity.start));
                }
                Some(None) => {
                    if let Some((name, meaning)) = self.entity(entity, |parser| parser.type_alias()) {
                        let defined = self.define_type(name, meaning, entity.start);
                        self.errors.note(defined);
                    }
                }
                None => {}
            }
        }
        self.errors.note(check_no_struct_contains_itself(&self.module, &structs));
    }

    fn declare_struct(&mut self, entity: Entity) -> Parsed<Option<Type>> {
        let mut lexer = Lexer::new(self.source, entity.start);
        let name = type_name(&mut lexer)?;
        if !lexer.at_word("opaque") && !lexer.at_struct() {
            return Ok(None);
        }
        let symbol = if let Name::Text(text) = &name { self.module.symbol(text) } else { Symbol::EMPTY };
        let ty = self.module.new_named_struct(symbol);
        self.define_type(name, NamedType { ty, depth: 0, length: 0 }, entity.start).map(|()| Some(ty))
    }

    fn define_type(&mut self, name: Name<'s>, meaning: NamedType, offset: usize) -> Parsed<()> {
        require!(!self.scope.types.contains_key(&name), offset, "the type '%{name}' is already defined");
        self.scope.types.insert(name, meaning);
        Ok(())
    }

    pub(super) fn comdats(&mut self, entities: &[Entity]) {
        let mut parser = self.parser();
        let comdats: Vec<_> = entities.iter().map(|&entity| parser.entity(entity, Parser::comdat)).collect();
        drop(parser);
        self.scope.comdats.reserve(comdats.len());
        for (comdat, entity) in comdats.into_iter().zip(entities) {
            if let Some(comdat) = self.errors.note(comdat)
                && self.scope.comdats.insert(comdat.name, self.module.comdats.push(comdat)).is_some()
            {
                let name = self.module.text(comdat.name);
                self.errors
                    .add(SyntaxError::new(entity.start, format_args!("the comdat '${name}' is already defined")));
            }
        }
    }

    /// Several definitions of one group add up.
    pub(super) fn attribute_groups(&mut self, entities: &[Entity]) {
        for &entity in entities {
            if let Some((number, set)) = self.entity(entity, |parser| parser.attribute_group()) {
                let m = &self.module;
                (self.scope.attribute_groups.entry(number))
                    .and_modify(|group| *group = m.attr_set(m.attrs(*group).iter().chain(m.attrs(set)).cloned()))
                    .or_insert(set);
            }
        }
    }

    /// Several definitions of one name add up.
    pub(super) fn named_metadata(&mut self, entities: &[Entity]) {
        let mut positions = FxHashMap::default();
        for &entity in entities {
            if let Some((name, nodes)) = self.entity(entity, |parser| parser.named_metadata()) {
                let lists = &mut self.module.named_metadata;
                let position = *positions.entry(name).or_insert_with(|| {
                    lists.push((name, Vec::new()));
                    lists.len() - 1
                });
                lists[position].1.extend(nodes);
            }
        }
    }
}

/// `%name = type`
fn type_name<'s>(lexer: &mut Lexer<'s>) -> Parsed<Name<'s>> {
    let name = lexer.name()?;
    lexer.expect(b'=')?;
    lexer.expect_word("type").map(|()| name)
}

impl<'s> Parser<'_, 's> {
    fn setting(&mut self) -> Parsed<(Setting, Symbol)> {
        if self.lexer.eat_word("module") {
            self.lexer.expect_word("asm")?;
            return Ok((Setting::Assembly, self.symbol()?));
        }
        let setting = if self.lexer.eat_word("target") {
            self.lexer.expect_keyword("'triple' or 'datalayout'", |word| match word {
                b"triple" => Some(Setting::Triple),
                b"datalayout" => Some(Setting::DataLayout),
                _ => None,
            })?
        } else {
            self.lexer.expect_word("source_filename").map(|()| Setting::SourceFilename)?
        };
        self.lexer.expect(b'=')?;
        Ok((setting, self.symbol()?))
    }

    fn struct_definition(&mut self, ty: Type) -> Parsed<()> {
        type_name(&mut self.lexer)?;
        if !self.lexer.eat_word("opaque") {
            self.m.set_struct_body(ty, self.struct_body()?);
        }
        Ok(())
    }

    /// Another name for a type that is no struct. The parser must be new, so that it measures this type alone.
    fn type_alias(&mut self) -> Parsed<(Name<'s>, NamedType)> {
        let (start, name, ty) = (self.lexer.offset(), type_name(&mut self.lexer)?, self.ty()?);
        let is_modest = self.expansion <= MAX_ALIAS_EXPANSION;
        require!(is_modest, start, "written out, this type is longer than {MAX_ALIAS_EXPANSION} bytes");
        Ok((name, NamedType { ty, depth: self.deepest, length: self.expansion + (self.lexer.offset() - start) }))
    }

    fn comdat(&mut self) -> Parsed<Comdat> {
        let name = self.comdat_name()?;
        self.lexer.expect(b'=')?;
        self.lexer.expect_word("comdat")?;
        let selection = self.lexer.expect_keyword("a kind of comdat, such as 'any'", ComdatSelection::from_name)?;
        Ok(Comdat { name, selection })
    }

    fn named_metadata(&mut self) -> Parsed<(Symbol, Vec<Md>)> {
        require!(self.lexer.at_metadata_name(), self.lexer.offset(), "expected a name or a number after '!'");
        let (name, mut nodes) = (self.m.symbol(unescape(self.lexer.metadata_name())), Vec::new());
        b"=!{".iter().try_for_each(|&mark| self.lexer.expect(mark))?;
        self.list(b'}', |parser| {
            let is_allowed = !parser.lexer.at_metadata_name() || parser.lexer.at_word("!DIExpression");
            require!(is_allowed, parser.lexer.offset(), "named metadata lists its nodes by number");
            parser.node().map(|node| nodes.push(node))
        })?;
        Ok((name, nodes))
    }
}

/// A depth-first search through the fields and elements of these structs, each given with its offset.
fn check_no_struct_contains_itself(m: &Module, structs: &[(Type, usize)]) -> Parsed<()> {
    let part = |ty: Type, index: u64| m.element_type(ty, index).filter(|_| ty.is_struct() || index == 0);
    let mut is_open = FxHashMap::default();
    for &(root, offset) in structs {
        let mut path = Vec::from_iter(is_open.insert(root, true).is_none().then_some((root, 0)));
        while let Some((ty, index)) = path.last_mut() {
            *index += 1;
            match part(*ty, *index - 1) {
                Some(inner) if matches!(inner.kind(), TypeKind::Array | TypeKind::Struct | TypeKind::NamedStruct) => {
                    require!(is_open.get(&inner) != Some(&true), offset, "a struct in this type contains itself");
                    is_open.entry(inner).or_insert_with(|| {
                        path.push((inner, 0));
                        true
                    });
                }
                Some(_) => {}
                None => {
                    is_open.insert(*ty, false);
                    path.pop();
                }
            }
        }
        is_open.insert(root, false);
    }
    Ok(())
}
