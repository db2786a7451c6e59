//! The module: its interners, its table of globals and their bodies.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::global::Fate;
use crate::intern::Interner;
use crate::metadata::MadeMetadata;
use crate::requests::Requests;
use crate::shared_vec::SharedVec;
use crate::types::{NamedStruct, TypeEntry};
use crate::{
    Attr, AttrListData, AttrSet, Body, CallSite, Comdat, ComdatId, Constant, DataLayout, Global, GlobalId, Intrinsic,
    Md, MdKind, NodeTable, Symbol, Type,
};

/// One unit of IR.
///
/// Types, constants, attributes, symbols and new metadata are interned through `&Module`, from any thread. Their ids
/// depend on timing, so they have no order.
pub struct Module {
    /// The name of the source file.
    pub source_filename: Symbol,
    /// The target triple.
    pub triple: Symbol,
    /// Module-level assembly, each line ended by a newline.
    pub assembly: Vec<u8>,
    /// The major release of the LLVM that wrote the input, if known.
    pub producer_version: Option<u32>,
    /// The comdats. Writers leave out those that no global is in.
    pub comdats: PrimaryMap<ComdatId, Comdat>,
    /// Named lists of nodes, such as `llvm.module.flags`.
    pub named_metadata: Vec<(Symbol, Vec<Md>)>,
    /// The metadata nodes that were read, or added with the whole module in hand.
    pub nodes: NodeTable,

    pub(crate) data_layout: DataLayout,
    pub(crate) symbols: Interner<Box<[u8]>>,
    pub(crate) types: Interner<TypeEntry>,
    pub(crate) named_structs: boxcar::Vec<NamedStruct>,
    pub(crate) constants: Interner<(Type, Constant)>,
    pub(crate) attr_sets: Interner<Box<[Attr]>>,
    pub(crate) attr_lists: Interner<AttrListData>,
    pub(crate) call_sites: Interner<CallSite>,
    pub(crate) sync_scopes: Interner<Symbol>,
    pub(crate) attachment_sets: Interner<Box<[(MdKind, Md)]>>,
    pub(crate) made: MadeMetadata,

    pub(crate) globals: SharedVec<Global>,
    pub(crate) order: Vec<GlobalId>,
    pub(crate) bodies: SecondaryMap<GlobalId, Option<Box<Body>>>,
    pub(crate) names: FxHashMap<Symbol, GlobalId>,
    pub(crate) requests: Requests,
    pub(crate) has_retired_globals: bool,
    last_name_suffix: u64,
}

impl Default for Module {
    fn default() -> Module {
        Module::new()
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Module({:?}, {} globals)", self.text(self.source_filename), self.order.len())
    }
}

impl Module {
    /// An empty module.
    pub fn new() -> Module {
        let module = Module {
            source_filename: Symbol::EMPTY,
            triple: Symbol::EMPTY,
            assembly: Vec::new(),
            producer_version: None,
            comdats: PrimaryMap::new(),
            named_metadata: Vec::new(),
            nodes: NodeTable::default(),
            data_layout: DataLayout::default(),
            symbols: Interner::default(),
            types: Interner::default(),
            named_structs: boxcar::Vec::new(),
            constants: Interner::default(),
            attr_sets: Interner::default(),
            attr_lists: Interner::default(),
            call_sites: Interner::default(),
            sync_scopes: Interner::default(),
            attachment_sets: Interner::default(),
            made: MadeMetadata::default(),
            globals: SharedVec::default(),
            order: Vec::new(),
            bodies: SecondaryMap::new(),
            names: FxHashMap::default(),
            requests: Requests::default(),
            has_retired_globals: false,
            last_name_suffix: 0,
        };
        // Each of these is the first of its kind, which the `EMPTY` and `NULL` constants rely on.
        module.sync_scope(module.symbol(""));
        module.zero(Type::PTR);
        module.attr_list(module.attr_set([]), AttrSet::EMPTY, &[]);
        module.attachments([]);
        module
    }

    /// Makes what has been interned or added so far quicker to look up.
    pub fn settle_tables(&mut self) {
        self.globals.settle();
        self.symbols.settle();
        self.types.settle();
        self.constants.settle();
        self.attr_sets.settle();
        self.attr_lists.settle();
        self.call_sites.settle();
        self.attachment_sets.settle();
        self.made.values.settle();
        self.made.uniqued.settle();
    }

    /// All globals, in module order.
    pub fn globals(&self) -> &[GlobalId] {
        &self.order
    }

    /// A size for tables indexed by [`GlobalId`]: one more than the highest id so far.
    pub fn global_id_bound(&self) -> usize {
        self.globals.len()
    }

    /// The functions that have a body, in module order.
    pub fn defined_functions(&self) -> impl Iterator<Item = GlobalId> + '_ {
        self.order.iter().copied().filter(|&id| self.global(id).function().is_some_and(|function| function.is_defined))
    }

    /// A global.
    #[inline]
    pub fn global(&self, id: GlobalId) -> &Global {
        self.globals.get(id.index())
    }

    /// A global, for editing.
    pub fn global_mut(&mut self, id: GlobalId) -> &mut Global {
        self.globals.get_mut(id.index())
    }

    /// A global's name, for messages.
    pub fn name_of(&self, id: GlobalId) -> std::borrow::Cow<'_, str> {
        self.text(self.global(id).name)
    }

    /// The global with this name. Requests that have not been settled are not seen.
    pub fn global_named(&self, name: impl AsRef<[u8]>) -> Option<GlobalId> {
        self.global_by_symbol(self.find_symbol(name.as_ref())?)
    }

    /// The global with this interned name.
    pub fn global_by_symbol(&self, name: Symbol) -> Option<GlobalId> {
        self.names.get(&name).copied()
    }

    /// Adds a global at the end. If its name is taken, it gets a numbered one.
    pub fn add_global(&mut self, global: Global) -> GlobalId {
        let id = self.push_global(global);
        self.enlist(id);
        id
    }

    /// Replaces everything about a global but its id, name, position and body.
    pub fn redefine_global(&mut self, id: GlobalId, global: Global) {
        let (name, is_defined) = (self.global(id).name, self.bodies[id].is_some());
        *self.global_mut(id) = self.classified(Global { name, ..global }, is_defined);
    }

    /// Gives a global an id, but neither a position nor a claim to its name.
    pub(crate) fn push_global(&self, global: Global) -> GlobalId {
        GlobalId::new(self.globals.push(self.classified(global, false)))
    }

    /// Fills in what follows from the global's name.
    fn classified(&self, mut global: Global, is_defined: bool) -> Global {
        let name = self.bytes(global.name);
        global.has_reserved_name = name.starts_with(b"llvm.");
        global.intrinsic =
            global.function().filter(|_| global.has_reserved_name).and_then(|_| Intrinsic::from_name(name));
        global.fate = Fate::Live;
        if let Some(function) = global.function_mut() {
            function.is_defined = is_defined;
        }
        global
    }

    pub(crate) fn enlist(&mut self, id: GlobalId) {
        self.order.push(id);
        self.global_mut(id).name = self.claim_name(self.global(id).name, id);
    }

    fn claim_name(&mut self, wanted: Symbol, id: GlobalId) -> Symbol {
        let mut name = wanted;
        while !name.is_empty() && *self.names.entry(name).or_insert(id) != id {
            self.last_name_suffix += 1;
            name = self.symbol([self.bytes(wanted), format!(".{}", self.last_name_suffix).as_bytes()].concat());
        }
        name
    }

    /// Renames a global. If the name is taken, it gets a numbered one.
    pub fn rename_global(&mut self, id: GlobalId, name: Symbol) {
        let global = self.global(id).clone();
        self.names.remove(&global.name);
        self.global_mut(id).name = self.claim_name(name, id);
        self.redefine_global(id, global);
    }

    /// Puts the globals in the order of a key. Those with equal keys keep theirs.
    pub fn sort_globals_by_key<K: Ord>(&mut self, key: impl FnMut(&GlobalId) -> K) {
        self.order.sort_by_key(key);
    }

    /// The body of a function. While a sweep has the bodies, there are none to see here.
    #[inline]
    pub fn body(&self, function: GlobalId) -> Option<&Body> {
        self.bodies[function].as_deref()
    }

    /// The body of a function, for editing.
    pub fn body_mut(&mut self, function: GlobalId) -> Option<&mut Body> {
        self.bodies[function].as_deref_mut()
    }

    /// Gives a function a body, or with `None` makes it a declaration.
    pub fn set_body(&mut self, function: GlobalId, body: Option<Box<Body>>) {
        self.global_mut(function).function_mut().expect("only a function has a body").is_defined = body.is_some();
        self.bodies[function] = body;
    }

    /// Borrows a body away, to edit it while reading the module. The function still counts as defined, and
    /// [`Module::set_body`] gives the body back.
    pub fn take_body(&mut self, function: GlobalId) -> Option<Box<Body>> {
        self.bodies[function].take()
    }

    /// Lends all bodies, in module order, beside the rest of the module, and then settles the requests made.
    pub fn with_bodies<R>(&mut self, edit: impl FnOnce(&Module, &mut [(GlobalId, Box<Body>)]) -> R) -> R {
        let mut bodies: Vec<_> = self.order.iter().filter_map(|&id| Some((id, self.bodies[id].take()?))).collect();
        let result = edit(self, &mut bodies);
        for (id, body) in bodies {
            self.bodies[id] = Some(body);
        }
        self.settle_requests();
        result
    }

    /// Whether the definition that runs may behave differently from the one in this module.
    pub fn is_interposable(&self, id: GlobalId) -> bool {
        let global = self.global(id);
        let is_preemptible = !global.dso_local && !global.linkage.is_local();
        let flag = || self.module_flag("SemanticInterposition").and_then(|flag| self.as_md_u64(flag));
        global.linkage.is_interposable() || (is_preemptible && flag().is_some_and(|value| value != 0))
    }

    /// Whether the definition in this module is the very one that runs, so that facts may be inferred from it.
    pub fn has_exact_definition(&self, id: GlobalId) -> bool {
        let global = self.global(id);
        !global.is_declaration() && !global.linkage.is_odr() && !self.is_interposable(id)
    }

    /// The value that a variable is sure to start with.
    pub fn definitive_initializer(&self, id: GlobalId) -> Option<crate::Value> {
        let global = self.global(id);
        let variable = global.variable().filter(|variable| !variable.externally_initialized)?;
        variable.initializer.filter(|_| global.linkage != crate::Linkage::Appending && !self.is_interposable(id))
    }
}
