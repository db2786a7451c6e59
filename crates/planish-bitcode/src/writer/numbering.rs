//! Numbers everything that records refer to, by first use, so that the output does not depend on interned ids.
//!
//! All constants and nodes are numbered in the module, none in a function. Bodies then need no tables of their own.

use std::hash::Hash;
use std::ops::Deref;

use planish_ir::{
    Attr, AttrList, AttrSet, Constant, GlobalId, MdKind, Module, Opcode, Position, SecondaryMap, Symbol, SyncScope,
    Type, Value,
};
use rustc_hash::FxHashMap;

use super::constants::{stored_form, stored_parts};
use super::metadata::MetadataNumbering;
use super::survey::Survey;
use crate::codes::DEFAULT_SYNC_SCOPES;

/// A set that numbers its items in the order of their adding.
pub struct Ordered<T> {
    items: Vec<T>,
    ids: FxHashMap<T, u32>,
}

impl<T> Default for Ordered<T> {
    fn default() -> Self {
        Self { items: Vec::new(), ids: FxHashMap::default() }
    }
}

impl<T> Deref for Ordered<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T: Copy + Eq + Hash> Ordered<T> {
    #[inline]
    pub fn has(&self, item: T) -> bool {
        self.ids.contains_key(&item)
    }

    #[inline]
    pub fn add(&mut self, item: T) {
        if !self.has(item) {
            self.add_new(item);
        }
    }

    #[inline(never)]
    fn add_new(&mut self, item: T) {
        self.ids.insert(item, self.items.len() as u32);
        self.items.push(item);
    }

    /// The number of an item that has been added.
    #[inline(always)]
    pub fn id(&self, item: T) -> u64 {
        self.ids[&item].into()
    }
}

/// The numbers of one module.
pub struct Numbering<'m> {
    pub m: &'m Module,
    pub types: Ordered<Type>,
    pub attribute_groups: Ordered<(Position, AttrSet)>,
    pub attribute_lists: Ordered<AttrList>,
    globals: SecondaryMap<GlobalId, u32>,
    /// They follow the globals.
    pub constants: Ordered<Value>,
    pub metadata: MetadataNumbering,
    pub kinds: Ordered<MdKind>,
    pub bundle_tags: Ordered<Symbol>,
    pub sync_scopes: Ordered<SyncScope>,
}

impl<'m> Numbering<'m> {
    pub fn new(m: &'m Module, surveys: &[Survey]) -> Self {
        let mut numbering = Self {
            m,
            types: Ordered::default(),
            attribute_groups: Ordered::default(),
            attribute_lists: Ordered::default(),
            globals: SecondaryMap::new(),
            constants: Ordered::default(),
            metadata: MetadataNumbering::default(),
            kinds: Ordered::default(),
            bundle_tags: Ordered::default(),
            sync_scopes: Ordered::default(),
        };
        let (metadata, ()) = rayon::join(|| MetadataNumbering::new(m, surveys), || numbering.add_all(surveys));
        metadata.constants(m).for_each(|constant| numbering.add_constant(constant));
        // Operands are stored as distances, so the constants that instructions use come last.
        surveys.iter().flat_map(|survey| &*survey.constants).for_each(|&constant| numbering.add_constant(constant));
        Self { metadata, ..numbering }
    }

    fn add_all(&mut self, surveys: &[Survey]) {
        let m = self.m;
        // The most used types get the shortest numbers.
        surveys.iter().flat_map(|survey| &*survey.types).for_each(|&ty| self.add_type(ty));
        for (&id, number) in m.globals().iter().zip(0..) {
            self.globals[id] = number;
            self.add_global(id);
        }
        for &site in surveys.iter().flat_map(|survey| &*survey.call_sites) {
            let site = m.call_site_data(site);
            self.add_type(site.function_type);
            self.add_attributes(site.attributes);
            site.bundles.iter().for_each(|bundle| self.bundle_tags.add(bundle.0));
        }
        for &set in surveys.iter().flat_map(|survey| &*survey.attachments) {
            m.attached(set).iter().for_each(|entry| self.kinds.add(entry.0));
        }
        let defaults = DEFAULT_SYNC_SCOPES.iter().filter_map(|name| m.sync_scope(m.symbol(name)));
        let used = surveys.iter().flat_map(|survey| &*survey.sync_scopes).copied();
        defaults.chain(used).for_each(|scope| self.sync_scopes.add(scope));
    }

    fn add_global(&mut self, id: GlobalId) {
        let global = self.m.global(id);
        self.add_type(global.value_type);
        self.add_type(Type::pointer(global.address_space));
        self.add_attributes(attributes_of(self.m, id));
        let personality = self.m.body(id).and_then(|body| body.personality);
        global.constants().chain(personality).for_each(|constant| self.add_constant(constant));
        global.metadata.iter().for_each(|entry| self.kinds.add(entry.0));
    }

    fn add_attributes(&mut self, list: AttrList) {
        if list == AttrList::EMPTY || self.attribute_lists.has(list) {
            return;
        }
        self.attribute_lists.add(list);
        for group in self.m.attr_data(list).sets() {
            self.attribute_groups.add(group);
            self.m.attrs(group.1).iter().filter_map(Attr::as_type).for_each(|ty| self.add_type(ty));
        }
    }

    /// Numbers a constant after its parts. The depth is bounded by `MAX_NESTING`.
    fn add_constant(&mut self, value: Value) {
        if value.as_global().is_some() || self.constants.has(value) {
            return;
        }
        self.add_type(self.m.constant_type(value));
        match stored_form(self.m, value) {
            Some(Constant::InlineAsm(asm)) => self.add_type(asm.function_type),
            Some(Constant::Expr(expr)) if expr.operation.opcode == Opcode::GetElementPtr => {
                self.add_type(expr.operation.source_type());
            }
            _ => {}
        }
        stored_parts(self.m, value).for_each(|part| self.add_constant(part));
        self.constants.add(value);
    }

    /// Numbers a type after its parts, on a stack of its own, since named structs nest without limit.
    #[inline]
    fn add_type(&mut self, root: Type) {
        if self.types.has(root) {
            return;
        }
        let (mut stack, mut entered) = (vec![(root, self.m.type_parts(root))], Ordered::default());
        while let Some((ty, parts)) = stack.last_mut() {
            let Some(part) = parts.next() else {
                self.types.add(*ty);
                stack.pop();
                continue;
            };
            // Only an invalid struct contains itself, but even that must not keep the writer going.
            if !self.types.has(part) && !entered.has(part) {
                if self.m.struct_name(part).is_some() {
                    entered.add(part);
                }
                stack.push((part, self.m.type_parts(part)));
            }
        }
    }

    /// The id of a global or a constant.
    #[inline]
    pub fn constant_id(&self, value: Value) -> u64 {
        match value.as_global() {
            Some(global) => self.globals[global].into(),
            None => self.m.globals().len() as u64 + self.constants.id(value),
        }
    }

    /// The id of a function's first value.
    pub fn value_count(&self) -> u32 {
        (self.m.globals().len() + self.constants.len()) as u32
    }

    /// The id of a list plus one, or zero for the empty one.
    #[inline]
    pub fn attributes_number(&self, list: AttrList) -> u64 {
        if list == AttrList::EMPTY { 0 } else { self.attribute_lists.id(list) + 1 }
    }
}

/// The attributes of a function, or of a variable in the position of a function's.
pub fn attributes_of(m: &Module, id: GlobalId) -> AttrList {
    match m.global(id).variable() {
        Some(variable) if variable.attributes != AttrSet::EMPTY => {
            m.attr_list(variable.attributes, AttrSet::EMPTY, &[])
        }
        _ => m.global(id).attributes(),
    }
}
