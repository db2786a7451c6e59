//! The arrays that the linker interprets: constructors, destructors and `llvm.used`.

use crate::{Constant, Global, GlobalId, Linkage, Module, Opcode, Operation, Type, Value};

impl Module {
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
            false => m.expr(Operation::new(Opcode::AddrSpaceCast, ty), &[id.into()]),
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
