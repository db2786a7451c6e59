//! Functions, variables, aliases and ifuncs.

use crate::keyword::keyword_enum;
use crate::{Align, AttrList, AttrSet, Intrinsic, Md, MdKind, Symbol, Type, Value};

/// A global of a module. The id stays valid while the global is edited, renamed or moved.
///
/// Its number is for indexing side tables only: that of a requested global depends on timing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct GlobalId(u32);
cranelift_entity::entity_impl!(GlobalId, "global");

/// A comdat of a module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ComdatId(u32);
cranelift_entity::entity_impl!(ComdatId, "comdat");

keyword_enum! {
    /// How the linker treats a global.
    Linkage {
        External "external", AvailableExternally "available_externally",
        LinkOnceAny "linkonce", LinkOnceOdr "linkonce_odr", WeakAny "weak", WeakOdr "weak_odr",
        Appending "appending", Internal "internal", Private "private", ExternWeak "extern_weak", Common "common",
    }
}

impl Linkage {
    /// Whether no other module can name the global.
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Internal | Linkage::Private)
    }

    /// Whether an unused definition may be dropped.
    pub fn is_discardable(self) -> bool {
        self.is_local() || matches!(self, Linkage::LinkOnceAny | Linkage::LinkOnceOdr | Linkage::AvailableExternally)
    }

    /// Whether the linker may pick a definition that behaves differently.
    pub fn is_interposable(self) -> bool {
        matches!(self, Linkage::LinkOnceAny | Linkage::WeakAny | Linkage::ExternWeak | Linkage::Common)
    }

    /// Whether the linker may pick another definition from the same source, perhaps optimised differently.
    pub fn is_odr(self) -> bool {
        matches!(self, Linkage::LinkOnceOdr | Linkage::WeakOdr | Linkage::AvailableExternally)
    }
}

keyword_enum! {
    /// Who sees a symbol, numbered as in bitcode.
    Visibility { Default "default", Hidden "hidden", Protected "protected", }
}

keyword_enum! {
    /// A symbol's part in a Windows DLL, numbered as in bitcode.
    DllStorage { Default "", Import "dllimport", Export "dllexport", }
}

keyword_enum! {
    /// The model of thread-local storage, numbered as in bitcode.
    ThreadLocal {
        No "", GeneralDynamic "generaldynamic", LocalDynamic "localdynamic", InitialExec "initialexec",
        LocalExec "localexec",
    }
}

keyword_enum! {
    /// Where a global's address is known not to matter, numbered as in bitcode.
    UnnamedAddr { No "", Global "unnamed_addr", Local "local_unnamed_addr", }
}

keyword_enum! {
    /// The code model of a variable, which bitcode numbers from 1.
    CodeModel { Tiny "tiny", Small "small", Kernel "kernel", Medium "medium", Large "large", }
}

keyword_enum! {
    /// How the linker chooses among comdats of one name. Bitcode numbers these from 1.
    ComdatSelection {
        Any "any", ExactMatch "exactmatch", Largest "largest", NoDeduplicate "nodeduplicate", SameSize "samesize",
    }
}

/// A group of globals that the linker keeps or drops together.
#[derive(Clone, Copy, Debug)]
pub struct Comdat {
    /// Its name, without the `$`.
    pub name: Symbol,
    /// How the linker chooses among its namesakes.
    pub selection: ComdatSelection,
}

/// A calling convention, by LLVM's number.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct CallingConv(pub u32);

impl CallingConv {
    /// `ccc`, the default.
    pub const C: CallingConv = CallingConv(0);
    /// `fastcc`.
    pub const FAST: CallingConv = CallingConv(8);
    /// `coldcc`.
    pub const COLD: CallingConv = CallingConv(9);
    /// `ptx_kernel`.
    pub const PTX_KERNEL: CallingConv = CallingConv(71);
}

bitflags::bitflags! {
    /// What sanitizers do with a variable, as in bitcode.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct SanitizerFlags: u8 {
        /// `no_sanitize_address`.
        const NO_ADDRESS = 1;
        /// `no_sanitize_hwaddress`.
        const NO_HWADDRESS = 2;
        /// `sanitize_memtag`.
        const MEMTAG = 4;
        /// `sanitize_address_dyninit`.
        const DYNAMIC_INIT = 8;
    }
}

/// What is particular to a function. Its body, with the personality, is kept by the module.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The convention that its calls must state.
    pub calling_conv: CallingConv,
    /// Those of the function, its result and its parameters.
    pub attributes: AttrList,
    /// The name of its garbage collector, or empty.
    pub gc: Symbol,
    /// Data just before its entry point.
    pub prefix: Option<Value>,
    /// Data at its entry point, which is run as code.
    pub prologue: Option<Value>,
    pub(crate) is_defined: bool,
}

/// What is particular to a variable.
#[derive(Clone, Debug, Default)]
pub struct Variable {
    /// What it starts as. A declaration has none.
    pub initializer: Option<Value>,
    /// Whether nothing may write to it.
    pub is_constant: bool,
    /// Whether something outside the module may change it before the program starts.
    pub externally_initialized: bool,
    /// Its string attributes.
    pub attributes: AttrSet,
    /// The code model, if it is not the module's.
    pub code_model: Option<CodeModel>,
    /// What sanitizers do with it.
    pub sanitizer: SanitizerFlags,
    /// Whether its address is never stored, returned or passed to this module's code. It is not part of the IR, and is set
    /// only while passes run that keep it true.
    pub is_unescaped: bool,
}

/// Which kind of global.
#[derive(Clone, Debug)]
pub enum GlobalKind {
    /// A function.
    Function(Function),
    /// A variable.
    Variable(Variable),
    /// Another name for an address.
    Alias(Value),
    /// A function that this resolver picks at load time.
    IFunc(Value),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Fate {
    Live,
    Deleted,
    ReplacedBy(Value),
}

/// A function, variable, alias or ifunc. Empty symbols stand for absent settings.
#[derive(Clone, Debug)]
pub struct Global {
    pub(crate) name: Symbol,
    /// What it is, with what only that kind has.
    pub kind: GlobalKind,
    /// A function's signature, or the type of what is stored.
    pub value_type: Type,
    /// That of its address.
    pub address_space: u32,
    /// How the linker treats it.
    pub linkage: Linkage,
    /// Which other shared objects see it.
    pub visibility: Visibility,
    /// Its part in a Windows DLL.
    pub dll_storage: DllStorage,
    /// Whether, and how, each thread has its own.
    pub thread_local: ThreadLocal,
    /// Where its address is known not to matter.
    pub unnamed_addr: UnnamedAddr,
    /// Whether it is sure to be defined in the same executable or shared object.
    pub dso_local: bool,
    /// The alignment, if it is stated.
    pub align: Option<Align>,
    /// The section of the object file.
    pub section: Symbol,
    /// The loadable partition.
    pub partition: Symbol,
    /// The group that it is kept or dropped with.
    pub comdat: Option<ComdatId>,
    /// Attached metadata. A kind may repeat.
    pub metadata: Vec<(MdKind, Md)>,
    pub(crate) intrinsic: Option<Intrinsic>,
    pub(crate) has_reserved_name: bool,
    pub(crate) fate: Fate,
}

impl Global {
    /// An external global with default settings.
    pub fn new(name: Symbol, value_type: Type, kind: GlobalKind) -> Global {
        Global {
            name,
            kind,
            value_type,
            address_space: 0,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dll_storage: DllStorage::Default,
            thread_local: ThreadLocal::No,
            unnamed_addr: UnnamedAddr::No,
            dso_local: false,
            align: None,
            section: Symbol::EMPTY,
            partition: Symbol::EMPTY,
            comdat: None,
            metadata: Vec::new(),
            intrinsic: None,
            has_reserved_name: false,
            fate: Fate::Live,
        }
    }

    /// The name, which is empty for a numbered global.
    #[inline]
    pub fn name(&self) -> Symbol {
        self.name
    }

    /// The intrinsic that this function is, if planish knows it.
    #[inline]
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        self.intrinsic
    }

    /// Whether the name starts with `llvm.`, as those of all intrinsics and special variables do.
    #[inline]
    pub fn has_reserved_name(&self) -> bool {
        self.has_reserved_name
    }

    /// Whether the global is still in the module.
    pub fn is_live(&self) -> bool {
        self.fate == Fate::Live
    }

    /// The function that this is.
    #[inline]
    pub fn function(&self) -> Option<&Function> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    /// The function that this is.
    pub fn function_mut(&mut self) -> Option<&mut Function> {
        if let GlobalKind::Function(function) = &mut self.kind { Some(function) } else { None }
    }

    /// The variable that this is.
    #[inline]
    pub fn variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    /// The variable that this is.
    pub fn variable_mut(&mut self) -> Option<&mut Variable> {
        if let GlobalKind::Variable(variable) = &mut self.kind { Some(variable) } else { None }
    }

    /// A function's attributes, and none for any other global.
    #[inline]
    pub fn attributes(&self) -> AttrList {
        self.function().map_or(AttrList::EMPTY, |function| function.attributes)
    }

    /// Replaces a function's attributes. Any other global stays as it is.
    pub fn set_attributes(&mut self, attributes: AttrList) {
        if let Some(function) = self.function_mut() {
            function.attributes = attributes;
        }
    }

    /// Whether the linkage and the visibility alone make the global `dso_local`.
    pub fn is_implicitly_dso_local(&self) -> bool {
        self.linkage.is_local() || (self.visibility != Visibility::Default && self.linkage != Linkage::ExternWeak)
    }

    /// Whether the global is defined elsewhere only.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Function(function) => !function.is_defined,
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
        }
    }

    /// The first node attached under `kind`.
    pub fn attached(&self, kind: MdKind) -> Option<Md> {
        self.metadata.iter().find(|entry| entry.0 == kind).map(|entry| entry.1)
    }

    /// The constants that the definition holds, a function's body aside.
    pub fn constants(&self) -> impl Iterator<Item = Value> + use<> {
        let constants = match &self.kind {
            GlobalKind::Function(function) => [function.prefix, function.prologue],
            GlobalKind::Variable(variable) => [variable.initializer, None],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(*target), None],
        };
        constants.into_iter().flatten()
    }

    /// The same constants, for editing.
    pub fn constants_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let constants = match &mut self.kind {
            GlobalKind::Function(function) => [function.prefix.as_mut(), function.prologue.as_mut()],
            GlobalKind::Variable(variable) => [variable.initializer.as_mut(), None],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(target), None],
        };
        constants.into_iter().flatten()
    }
}
