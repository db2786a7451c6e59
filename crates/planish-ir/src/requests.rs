//! Globals asked for through a shared module. Each has its id at once, and gets its name and position when the
//! requests are settled, in an order that does not depend on which thread came first.

use std::sync::{Mutex, PoisonError, RwLock};

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::{AttrList, Body, Function, Global, GlobalId, GlobalKind, Module, Symbol, Type};

#[derive(Default)]
pub(crate) struct Requests {
    declarations: RwLock<FxHashMap<Symbol, GlobalId>>,
    definitions: Mutex<Vec<Definition>>,
    attributes: Mutex<Vec<(GlobalId, AttrList)>>,
}

struct Definition {
    requester: GlobalId,
    id: GlobalId,
    body: Option<Box<Body>>,
}

impl Module {
    /// The global called `name`, whatever it is, or else a new declaration of a function.
    ///
    /// All who declare one name before the requests are settled must give the same type and attributes.
    pub fn declare_function(&self, name: impl AsRef<[u8]>, ty: Type, attributes: AttrList) -> GlobalId {
        let (name, pending) = (self.symbol(name), &self.requests.declarations);
        let known = || pending.read().unwrap_or_else(PoisonError::into_inner).get(&name).copied();
        self.global_by_symbol(name).or_else(known).unwrap_or_else(|| {
            let mut global =
                Global::new(name, ty, GlobalKind::Function(Function { attributes, ..Function::default() }));
            global.address_space = self.data_layout.program_address_space;
            let mut pending = pending.write().unwrap_or_else(PoisonError::into_inner);
            *pending.entry(name).or_insert_with(|| self.push_global(global))
        })
    }

    /// A new global, with `body` if it is a function, for the work on the function `requester`.
    /// If its name is taken when the requests are settled, it gets a numbered one.
    pub fn request_global(&self, requester: GlobalId, global: Global, body: Option<Body>) -> GlobalId {
        let id = self.push_global(global);
        let definition = Definition { requester, id, body: body.map(Box::new) };
        self.requests.definitions.lock().unwrap_or_else(PoisonError::into_inner).push(definition);
        id
    }

    /// Gives a function other attributes once the requests are settled. Only the work on that function may ask.
    pub fn request_attributes(&self, function: GlobalId, attributes: AttrList) {
        self.requests.attributes.lock().unwrap_or_else(PoisonError::into_inner).push((function, attributes));
    }

    /// Adds the requested globals to the module: declarations by name, then the rest in the order of their requesters.
    pub fn settle_requests(&mut self) {
        let Requests { declarations, definitions, attributes } = std::mem::take(&mut self.requests);
        for (id, attributes) in attributes.into_inner().unwrap_or_else(PoisonError::into_inner) {
            self.global_mut(id).function_mut().expect("only a function has attributes").attributes = attributes;
        }

        let mut declarations = Vec::from_iter(declarations.into_inner().unwrap_or_else(PoisonError::into_inner));
        declarations.sort_unstable_by_key(|&(name, _)| self.bytes(name));
        let mut duplicates = FxHashMap::default();
        for (name, id) in declarations {
            match self.global_by_symbol(name) {
                Some(added_since) => drop(duplicates.insert(id, added_since.into())),
                None => self.enlist(id),
            }
        }

        let mut definitions = definitions.into_inner().unwrap_or_else(PoisonError::into_inner);
        if !definitions.is_empty() {
            let mut positions = SecondaryMap::with_default(usize::MAX);
            self.order.iter().enumerate().for_each(|(position, &id)| positions[id] = position);
            definitions.sort_by_key(|definition| positions[definition.requester]);
        }
        for Definition { id, body, .. } in definitions {
            self.enlist(id);
            if body.is_some() {
                self.set_body(id, body);
            }
        }
        self.replace_globals(&duplicates);
        self.settle_tables();
    }
}
