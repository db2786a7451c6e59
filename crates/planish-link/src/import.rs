//! Moving the selected globals of an input into the result.

use planish_ir::{
    Body, Comdat, ComdatId, DllStorage, Function, Global, GlobalId, GlobalKind, Linkage, Md, Module, Opcode, Operation,
    Symbol, Type, TypeKind, UnnamedAddr, Value, Variable, Visibility,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::appending::{check_appendable, keyed_entries};
use crate::metadata::{NodeImporter, roots_of};
use crate::resolve::{Selection, Verdict, comdat_of};
use crate::translate::{Mapping, Translator};
use crate::types::translate_type;
use crate::{Error, Linker, carry};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Definition,
    Declaration,
    PrivateCopy,
}

/// A global of the input that fills a global of the result.
#[derive(Clone, Copy)]
struct Move {
    from: GlobalId,
    to: GlobalId,
    role: Role,
}

/// Where everything goes, which is settled before anything is translated.
#[derive(Default)]
struct Plan {
    mapping: Mapping,
    moves: Vec<Move>,
    /// Globals of the result that give way to one in another address space.
    displaced: FxHashMap<GlobalId, Value>,
}

impl Linker {
    /// Gives the definitions that were taken.
    pub(crate) fn import(&mut self, source: &mut Module, selection: &Selection) -> Result<Vec<GlobalId>, Error> {
        self.drop_comdats(&selection.replaced_comdats);
        let mut plan = Plan::default();
        plan.mapping.structs = self.structs.import(source, &self.module)?;
        source.globals().iter().for_each(|&id| self.place(source, id, selection, &mut plan));

        let defining = plan.moves.iter().filter(|one| one.role != Role::Declaration);
        let mut bodies: Vec<(GlobalId, Box<Body>)> =
            defining.filter_map(|one| Some((one.to, source.take_body(one.from)?))).collect();
        self.import_metadata(source, &mut plan, &mut bodies);
        let (source, result, mapping) = (&*source, &self.module, &plan.mapping);
        let translator = || Translator::new(source, result, mapping);
        bodies.par_iter_mut().for_each_init(translator, |translator, (_, body)| translator.body(body));

        self.fill_globals(source, selection, &plan)?;
        bodies.into_iter().for_each(|(id, body)| self.module.set_body(id, Some(body)));
        self.merge_lists(source, &plan.mapping)?;
        self.module.replace_globals(&plan.displaced);
        Ok(plan.moves.iter().filter(|one| one.role == Role::Definition).map(|one| one.to).collect())
    }

    /// Turns the members of comdats that have lost into declarations.
    fn drop_comdats(&mut self, comdats: &[ComdatId]) {
        if comdats.is_empty() {
            return;
        }
        let m = &mut self.module;
        let is_lost = |&id: &GlobalId| comdat_of(m, m.global(id)).is_some_and(|comdat| comdats.contains(&comdat));
        for id in m.globals().iter().copied().filter(is_lost).collect::<Vec<_>>() {
            if m.global(id).linkage.is_local() {
                m.global_mut(id).comdat = None;
            } else {
                let declaration = declaration_of(m.global(id).clone());
                replace_definition(m, id, declaration);
            }
        }
    }

    /// Finds or makes the global of the result that `from` stands for.
    fn place(&mut self, source: &Module, from: GlobalId, selection: &Selection, plan: &mut Plan) {
        let (global, namesake) = (source.global(from), selection.namesakes[from]);
        let pointer = Type::pointer(global.address_space);
        let role = if selection.verdicts[from] == Verdict::Taken { Role::Definition } else { Role::Declaration };
        if let Some(known) = namesake.map(|known| self.module.global_mut(known)) {
            merge_promises(known, global);
            if known.is_declaration() && global.is_declaration() {
                let is_constant = global.variable().is_some_and(|variable| variable.is_constant);
                known.variable_mut().into_iter().for_each(|variable| variable.is_constant &= is_constant);
            }
        }
        let to = match namesake {
            Some(known) if role == Role::Declaration => Some(known),
            Some(known) if self.module.global(known).address_space == global.address_space => {
                plan.moves.push(Move { from, to: known, role });
                Some(known)
            }
            None if selection.verdicts[from] == Verdict::Unused => None,
            _ => Some(self.reserve_named(source, from, role, plan)),
        };
        if let (Some(known), Some(to), Role::Definition) = (namesake, to, role)
            && known != to
        {
            plan.displaced.insert(known, cast(&self.module, to, self.module.constant_type(known.into())));
        }
        plan.mapping.globals[from] = to.map(|to| cast(&self.module, to, pointer));
        if selection.copies.contains(from) {
            plan.moves.push(Move { from, to: self.reserve(Symbol::EMPTY, global), role: Role::PrivateCopy });
        }
    }

    fn reserve_named(&mut self, source: &Module, from: GlobalId, role: Role, plan: &mut Plan) -> GlobalId {
        let (m, global) = (&mut self.module, source.global(from));
        let mut name = carry(global.name(), source, m);
        // The name of an intrinsic spells out its types, which may have been renamed.
        let ty = || translate_type(global.value_type, source, m, &plan.mapping.structs);
        if let Some((intrinsic, Ok(overloaded))) =
            global.intrinsic().map(|known| (known, m.match_intrinsic(known, ty())))
        {
            name = m.symbol(m.intrinsic_name(intrinsic, &overloaded));
            if let Some(known) = m.global_by_symbol(name).filter(|_| name != carry(global.name(), source, m)) {
                return known;
            }
        }
        // A local global gives up its name to one that links by it.
        let holder = m.global_by_symbol(name).filter(|_| !global.linkage.is_local());
        holder.inspect(|&holder| m.rename_global(holder, Symbol::EMPTY));
        let to = self.reserve(name, global);
        holder.inspect(|&holder| self.module.rename_global(holder, name));
        plan.moves.push(Move { from, to, role });
        to
    }

    /// A global that is yet to be filled.
    fn reserve(&mut self, name: Symbol, like: &Global) -> GlobalId {
        let mut global = Global::new(name, Type::I8, GlobalKind::Variable(Default::default()));
        (global.address_space, global.visibility, global.unnamed_addr) =
            (like.address_space, like.visibility, like.unnamed_addr);
        self.module.add_global(global)
    }

    fn import_metadata(&mut self, source: &Module, plan: &mut Plan, bodies: &mut [(GlobalId, Box<Body>)]) {
        let settle = |(_, body): &mut (GlobalId, Box<Body>)| {
            body.settle_records(source);
            roots_of(source, body)
        };
        let in_bodies: Vec<Vec<Md>> = bodies.par_iter_mut().map(settle).collect();
        let on_globals = plan.moves.iter().flat_map(|one| &source.global(one.from).metadata).map(|entry| entry.1);
        let in_lists = source.named_metadata.iter().flat_map(|(_, nodes)| nodes).copied();
        let mut table = std::mem::take(&mut self.module.nodes);
        let importer = NodeImporter::new(Translator::new(source, &self.module, &plan.mapping), &mut table);
        plan.mapping.nodes = importer.import(in_lists.chain(on_globals).chain(in_bodies.into_iter().flatten()));
        self.module.nodes = table;
    }

    fn fill_globals(&mut self, source: &Module, selection: &Selection, plan: &Plan) -> Result<(), Error> {
        let copies = plan.moves.iter().filter(|one| one.role == Role::PrivateCopy);
        let copies: FxHashMap<Value, Value> =
            copies.filter_map(|one| Some((plan.mapping.globals[one.from]?, one.to.into()))).collect();
        let mut translator = Translator::new(source, &self.module, &plan.mapping);
        let mut filled = Vec::with_capacity(plan.moves.len());
        for one in &plan.moves {
            let (old, known) = (source.global(one.from), self.module.global(one.to));
            let mut global = translate_global(&mut translator, old, one.role, &copies);
            if let Some(entries) = keyed_entries(source, old) {
                let admitted =
                    entries.filter(|(_, key)| key.is_none_or(|key| selection.verdicts[key] == Verdict::Taken));
                self.arrays.elements_mut(one.to).extend(admitted.map(|(entry, _)| translator.value(entry)));
            }
            if !known.is_declaration() && [known.linkage, global.linkage].contains(&Linkage::Appending) {
                check_appendable(&self.module, known, &global)?;
            }
            if one.role != Role::PrivateCopy {
                merge_promises(&mut global, known);
            }
            filled.push(global);
        }
        for (one, mut global) in plan.moves.iter().zip(filled) {
            global.comdat = global.comdat.map(|comdat| self.comdat_like(source, source.comdats[comdat]));
            replace_definition(&mut self.module, one.to, global);
            self.origins[one.to] = self.input_names.len() - 1;
        }
        Ok(())
    }

    fn comdat_like(&mut self, source: &Module, Comdat { name, selection }: Comdat) -> ComdatId {
        let name = carry(name, source, &self.module);
        let id = *self.comdats.entry(name).or_insert_with(|| self.module.comdats.push(Comdat { name, selection }));
        self.module.comdats[id].selection = selection;
        id
    }

    fn merge_lists(&mut self, source: &Module, mapping: &Mapping) -> Result<(), Error> {
        let mut translator = Translator::new(source, &self.module, mapping);
        for (name, nodes) in &source.named_metadata {
            let nodes: Vec<Md> = nodes.iter().map(|&node| translator.md(node)).collect();
            if source.bytes(*name) == Module::FLAGS.as_bytes() {
                self.flags.merge(&self.module, &nodes, &mut self.warnings)?;
            } else {
                self.lists.extend(translator.symbol(*name), nodes);
            }
        }
        Ok(())
    }
}

/// A global in the result's terms, but for its comdat. An alias is pointed at the private `copies` of its targets.
fn translate_global(translator: &mut Translator, old: &Global, role: Role, copies: &FxHashMap<Value, Value>) -> Global {
    let mut global =
        if role == Role::Declaration && !old.is_declaration() { declaration_of(old.clone()) } else { old.clone() };
    global.value_type = translator.ty(global.value_type);
    (global.section, global.partition) = (translator.symbol(global.section), translator.symbol(global.partition));
    global.metadata.iter_mut().for_each(|entry| *entry = translator.attachment(*entry));
    global.constants_mut().for_each(|constant| *constant = translator.value(*constant));
    match &mut global.kind {
        GlobalKind::Function(function) => {
            (function.attributes, function.gc) =
                (translator.attribute_list(function.attributes), translator.symbol(function.gc));
        }
        GlobalKind::Variable(variable) => variable.attributes = translator.attribute_set(variable.attributes),
        GlobalKind::Alias(target) => {
            let own = |id: GlobalId| Some(copies.get(&id.into()).copied().unwrap_or(id.into()));
            *target = translator.result.map_globals(*target, &own, &mut FxHashMap::default()).unwrap_or(*target);
        }
        GlobalKind::IFunc(_) => {}
    }
    if role == Role::PrivateCopy {
        (global.linkage, global.visibility, global.dso_local) = (Linkage::Private, Visibility::Default, true);
        global.dll_storage = DllStorage::Default;
    }
    global
}

/// What is left of a definition that is not taken.
fn declaration_of(mut global: Global) -> Global {
    let mut function = Function::default();
    global.kind = match global.kind {
        GlobalKind::Function(old) => {
            (function.attributes, function.calling_conv) = (old.attributes, old.calling_conv);
            GlobalKind::Function(function)
        }
        GlobalKind::Variable(old) => GlobalKind::Variable(Variable { initializer: None, ..old }),
        _ if global.value_type.kind() == TypeKind::Function => GlobalKind::Function(function),
        _ => GlobalKind::Variable(Default::default()),
    };
    (global.linkage, global.comdat, global.metadata) = (Linkage::External, None, Vec::new());
    global
}

/// Gives a global of the result other contents, and no body. Whatever mentions it stays valid.
fn replace_definition(m: &mut Module, id: GlobalId, global: Global) {
    drop(m.take_body(id));
    m.redefine_global(id, global);
}

/// Weakens what `kept` promises to what `other`, which has the same name, promises too.
fn merge_promises(kept: &mut Global, other: &Global) {
    if kept.linkage == Linkage::Appending || other.linkage == Linkage::Appending {
        return;
    }
    if kept.visibility != Visibility::Hidden && other.visibility != Visibility::Default {
        kept.visibility = other.visibility;
        kept.dso_local |= kept.linkage != Linkage::ExternWeak;
    }
    if kept.unnamed_addr != UnnamedAddr::No && other.unnamed_addr != UnnamedAddr::Global {
        kept.unnamed_addr = other.unnamed_addr;
    }
    if kept.linkage == Linkage::Common && other.linkage == Linkage::Common {
        kept.align = kept.align.max(other.align);
    }
}

/// The address of a global as a pointer of type `ty`.
fn cast(m: &Module, id: GlobalId, ty: Type) -> Value {
    let address = Value::from(id);
    if m.constant_type(address) == ty { address } else { m.expr(Operation::new(Opcode::AddrSpaceCast, ty), &[address]) }
}
