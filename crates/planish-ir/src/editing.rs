//! Edits to a whole module that instrumentation needs: new functions and variables, constructors, and `llvm.used`.

use crate::{
    Align, AttrKind, AttrKinds, AttrList, Body, Builder, Constant, Flags, Function, Global, GlobalId, GlobalKind,
    Linkage, Md, Module, Opcode, Position, Type, UnnamedAddr, Value, Variable,
};

impl Global {
    /// An internal function of a function type. [`Module::add_function`] or [`Module::request_global`] gives it a body.
    pub fn internal_function(m: &Module, name: impl AsRef<[u8]>, ty: Type) -> Global {
        let global = Global::new(m.symbol(name), ty, GlobalKind::Function(Function::default()));
        let address_space = m.data_layout().program_address_space;
        Global { linkage: Linkage::Internal, dso_local: true, address_space, ..global }
    }

    /// An internal variable that starts with a constant.
    pub fn internal_variable(m: &Module, name: impl AsRef<[u8]>, initializer: Value) -> Global {
        let (ty, variable) =
            (m.constant_type(initializer), Variable { initializer: Some(initializer), ..Variable::default() });
        let global = Global::new(m.symbol(name), ty, GlobalKind::Variable(variable));
        let (align, address_space) = (Some(m.preferred_align(ty)), m.data_layout().globals_address_space);
        Global { linkage: Linkage::Internal, dso_local: true, align, address_space, ..global }
    }

    /// A private constant that holds `text` and a zero byte.
    pub fn c_string(m: &Module, text: impl AsRef<[u8]>) -> Global {
        let mut global = Global::internal_variable(m, ".str", m.byte_array(&[text.as_ref(), &[0]].concat()));
        global.variable_mut().into_iter().for_each(|variable| variable.is_constant = true);
        Global { linkage: Linkage::Private, unnamed_addr: UnnamedAddr::Global, align: Some(Align::ONE), ..global }
    }
}

impl Builder<'_> {
    /// The entry at an unsigned position, which must be in bounds, of a new constant table that `function` asks for.
    pub fn look_up(&mut self, function: GlobalId, name: &str, entries: &[Value], position: Value) -> Value {
        let (m, ty) = (self.module, self.type_of(entries[0]));
        let mut table =
            Global::internal_variable(m, name, m.aggregate(m.array_type(ty, entries.len() as u64), entries));
        table.variable_mut().into_iter().for_each(|variable| variable.is_constant = true);
        let align = Some(m.abi_align(ty));
        let table = Global { linkage: Linkage::Private, unnamed_addr: UnnamedAddr::Global, align, ..table };
        let table = m.request_global(function, table, None).into();
        let index = self.resize(Opcode::ZExt, position, m.index_type(self.type_of(table)));
        let place = self.gep(Flags::INBOUNDS | Flags::NUW, ty, table, &[index]);
        self.load(ty, place, m.abi_align(ty)).into()
    }
}

impl Module {
    /// `attributes` without what instrumented code cannot promise: it touches memory that the source never names.
    pub fn without_purity(&self, attributes: AttrList) -> AttrList {
        self.remove_attrs(attributes, Position::Function, AttrKinds::of(&[AttrKind::Memory, AttrKind::Speculatable]))
    }

    /// Adds a function with its body.
    pub fn add_function(&mut self, function: Global, body: Body) -> GlobalId {
        let id = self.add_global(function);
        self.set_body(id, Some(Box::new(body)));
        id
    }

    /// The global called `name`, whatever it is, or else a new declaration of a variable, which `adjust` may edit.
    pub fn declare_variable(&mut self, name: &str, ty: Type, adjust: impl FnOnce(&mut Global)) -> GlobalId {
        self.global_named(name).unwrap_or_else(|| {
            let mut global = Global::new(self.symbol(name), ty, GlobalKind::Variable(Variable::default()));
            global.address_space = self.data_layout().globals_address_space;
            adjust(&mut global);
            self.add_global(global)
        })
    }

    /// Adds a module flag. `behaviour` is the number that says how the linker merges it.
    pub fn add_module_flag(&mut self, behaviour: u32, key: &str, value: Md) {
        let flag =
            self.md_tuple(&[self.md_value(self.int_of(Type::I32, behaviour.into())), self.md_string(key), value]);
        let name = self.symbol("llvm.module.flags");
        match self.named_metadata.iter_mut().find(|list| list.0 == name) {
            Some((_, flags)) => flags.push(flag),
            None => self.named_metadata.push((name, vec![flag])),
        }
    }

    /// Has a `void ()` function run before `main`. Lower priorities run first, and 65535 is the default of C++.
    /// A function in a comdat runs once, however many object files have it.
    pub fn add_constructor(&mut self, function: GlobalId, priority: u16) {
        self.add_structor("llvm.global_ctors", function, priority);
    }

    /// Has a `void ()` function run at exit. Higher priorities run first.
    pub fn add_destructor(&mut self, function: GlobalId, priority: u16) {
        self.add_structor("llvm.global_dtors", function, priority);
    }

    fn add_structor(&mut self, list: &str, function: GlobalId, priority: u16) {
        let key = self.global(function).comdat.map_or(Value::NULL, |_| function.into());
        let fields = [self.int_of(Type::I32, priority.into()), function.into(), key];
        let usual = self.struct_type(&fields.map(|field| self.constant_type(field)), false);
        self.append_to(list, usual, |m, ty| vec![m.constant(ty, Constant::Aggregate(fields.into()))]);
    }

    /// Lists globals in `llvm.used`, so that neither a pass nor the linker removes them.
    pub fn add_to_used(&mut self, globals: &[GlobalId]) {
        self.keep("llvm.used", globals);
    }

    /// Lists globals in `llvm.compiler.used`, so that no pass removes them, though the linker may.
    pub fn add_to_compiler_used(&mut self, globals: &[GlobalId]) {
        self.keep("llvm.compiler.used", globals);
    }

    fn keep(&mut self, list: &str, globals: &[GlobalId]) {
        if globals.is_empty() {
            return;
        }
        let as_entry = |m: &Module, ty, &id: &GlobalId| match m.constant_type(id.into()) == ty {
            true => id.into(),
            false => m.expr(crate::Operation::new(crate::Opcode::AddrSpaceCast, ty), &[id.into()]),
        };
        let list = self.append_to(list, Type::PTR, |m, ty| globals.iter().map(|id| as_entry(m, ty, id)).collect());
        self.global_mut(list).section = self.symbol("llvm.metadata");
    }

    /// Adds to an `appending` array. `added` is told the element type, which is `usual` for a new array.
    fn append_to(&mut self, name: &str, usual: Type, added: impl FnOnce(&Module, Type) -> Vec<Value>) -> GlobalId {
        let old = self.global_named(name);
        let (element, count) = old.and_then(|id| self.sequence(self.global(id).value_type)).unwrap_or((usual, 0));
        let array = old.and_then(|id| self.global(id).variable()?.initializer);
        let kept = (0..count).filter_map(|index| self.element(array?, index));
        let elements: Vec<Value> = kept.chain(added(self, element)).collect();
        let array = self.aggregate(self.array_type(element, elements.len() as u64), &elements);
        let list = Global {
            linkage: Linkage::Appending,
            dso_local: false,
            align: None,
            ..Global::internal_variable(self, name, array)
        };
        match old {
            Some(id) => {
                self.redefine_global(id, list);
                id
            }
            None => self.add_global(list),
        }
    }
}
