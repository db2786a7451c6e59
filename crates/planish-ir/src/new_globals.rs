//! Making functions and variables with the usual settings.

use crate::{
    Align, Body, Builder, Flags, Function, Global, GlobalId, GlobalKind, Linkage, Module, Opcode, Type, UnnamedAddr,
    Value, Variable,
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

    /// A private constant whose address does not matter.
    pub fn private_constant(m: &Module, name: impl AsRef<[u8]>, contents: Value, align: Align) -> Global {
        let variable = Variable { initializer: Some(contents), is_constant: true, ..Variable::default() };
        Global {
            kind: GlobalKind::Variable(variable),
            linkage: Linkage::Private,
            unnamed_addr: UnnamedAddr::Global,
            align: Some(align),
            ..Global::internal_variable(m, name, contents)
        }
    }

    /// A private constant that holds `text` and a zero byte.
    pub fn c_string(m: &Module, text: impl AsRef<[u8]>) -> Global {
        Global::private_constant(m, ".str", m.byte_array(&[text.as_ref(), &[0]].concat()), Align::ONE)
    }
}

impl Builder<'_> {
    /// The entry at an unsigned position, which must be in bounds, of a new constant table that `function` asks for.
    pub fn look_up(&mut self, function: GlobalId, name: &str, entries: &[Value], position: Value) -> Value {
        let (m, ty) = (self.module, self.type_of(entries[0]));
        let (contents, align) = (m.aggregate(m.array_type(ty, entries.len() as u64), entries), m.abi_align(ty));
        let table = m.request_global(function, Global::private_constant(m, name, contents, align), None).into();
        let index = self.resize(Opcode::ZExt, position, m.index_type(self.type_of(table)));
        let place = self.gep(Flags::INBOUNDS | Flags::NUW, ty, table, &[index]);
        self.load(ty, place, align).into()
    }
}

impl Module {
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
}
