//! Variables, aliases, ifuncs, and the heads of functions.

use planish_ir::{
    DllStorage, Global, GlobalFinder, GlobalId, GlobalKind, Intrinsic, Linkage, MdKind, Module, ObjectFormat, Type,
    TypeKind, Value, Variable, Visibility,
};

use crate::checker::Checker;
use crate::constants::strip_constant_casts;
use crate::cycles::first_reaching_cycle;
use crate::report::{Locate, Verdict};
use crate::types::{Storage, is_sized};

/// How many aliases may stand between an ifunc and its resolver.
const MAX_RESOLVER_ALIASES: usize = 1024;

/// Whether a variable of this name is a list that the linker and code generator interpret.
pub(crate) fn is_special_array(name: &[u8]) -> bool {
    matches!(name, b"llvm.used" | b"llvm.compiler.used" | b"llvm.global_ctors" | b"llvm.global_dtors")
}

fn is_defined_for_linker(global: &Global) -> bool {
    !global.is_declaration() && global.linkage != Linkage::AvailableExternally
}

impl Checker<'_> {
    /// Checks one global, with its body and the metadata that it leads to.
    pub fn check_global(&mut self, id: GlobalId) {
        self.global = Some(id);
        let (m, global) = (self.m, self.m.global(id));
        self.note(check_linkage(global));
        let verdict = match &global.kind {
            GlobalKind::Function(function) => self.check_function_head(global, function),
            GlobalKind::Variable(variable) => self.check_variable(global, variable),
            GlobalKind::Alias(target) => check_alias(m, global, *target),
            GlobalKind::IFunc(resolver) => check_ifunc(m, global, *resolver),
        };
        self.note(verdict);
        let verdict = global.constants().try_for_each(|constant| self.check_constant(constant));
        self.note(verdict);
        self.check_global_attachments(id);
        if let Some(body) = m.body(id) {
            self.check_body(id, body);
        }
    }

    fn check_variable(&mut self, global: &Global, variable: &Variable) -> Verdict {
        let (m, ty) = (self.m, global.value_type);
        ensure!(ty.is_storable() && ty != Type::X86_AMX, "a variable cannot have this type");
        if let Some(initializer) = variable.initializer {
            ensure!(m.constant_type(initializer) == ty, "the initializer does not have the variable's type");
            ensure!(is_sized(m, ty), "a variable that is defined must have a sized type");
            if global.linkage == Linkage::Common {
                ensure!(initializer.is_zero(), "a `common` variable must start as zero");
                ensure!(!variable.is_constant, "a `common` variable cannot be constant");
                ensure!(global.comdat.is_none(), "a `common` variable cannot be in a comdat");
            }
        }
        if let Some(part) = self.sound.storable_types.obstacle(m, ty, Storage::Global) {
            ensure!(part.kind() != TypeKind::Target, "a variable cannot hold this target extension type");
            refuse!("a variable cannot hold a scalable vector");
        }
        if global.has_reserved_name() && is_special_array(m.bytes(global.name())) {
            check_special_array(m, global, variable.initializer)?;
        }
        Ok(())
    }

    pub fn check_relations_between_globals(&mut self) {
        self.note(check_alias_cycles(self.m));
        self.note(check_deoptimize_declarations(self.m));
        self.note(check_comdat_keys(self.m));
    }
}

fn check_linkage(global: &Global) -> Verdict {
    let (linkage, is_visible) = (global.linkage, global.visibility == Visibility::Default);
    match global.is_declaration() {
        true => ensure!(
            matches!(linkage, Linkage::External | Linkage::ExternWeak),
            "a declaration cannot have `{}` linkage",
            linkage.name()
        ),
        false => ensure!(linkage != Linkage::ExternWeak, "a definition cannot have `extern_weak` linkage"),
    }
    match linkage {
        Linkage::Common => ensure!(global.variable().is_some(), "only a variable can have `common` linkage"),
        Linkage::Appending => ensure!(
            global.variable().is_some() && global.value_type.kind() == TypeKind::Array,
            "only an array variable can have `appending` linkage"
        ),
        Linkage::Internal | Linkage::Private => ensure!(
            is_visible && global.dll_storage == DllStorage::Default,
            "a local symbol can have neither a visibility nor a DLL storage class"
        ),
        _ => {}
    }
    ensure!(global.comdat.is_none() || is_defined_for_linker(global), "a declaration cannot be in a comdat");
    match global.dll_storage {
        DllStorage::Default => {}
        DllStorage::Export => ensure!(global.visibility != Visibility::Hidden, "a `dllexport` symbol cannot be hidden"),
        DllStorage::Import => {
            ensure!(is_visible, "a `dllimport` symbol must have default visibility");
            ensure!(!global.dso_local, "a `dllimport` symbol cannot be `dso_local`");
            ensure!(!is_defined_for_linker(global), "a `dllimport` symbol cannot be defined here");
        }
    }
    Ok(())
}

fn check_special_array(m: &Module, global: &Global, initializer: Option<Value>) -> Verdict {
    ensure!(initializer.is_none() || global.linkage == Linkage::Appending, "this list must have `appending` linkage");
    let Some((element, count)) = m.sequence(global.value_type) else { return Ok(()) };
    if m.bytes(global.name()).starts_with(b"llvm.global_") {
        let function = Type::pointer(m.data_layout().program_address_space);
        let fields = m.struct_body(element).map(|body| &*body.fields);
        let fits = matches!(fields, Some(&[Type::I32, second, third]) if second == function && third.is_pointer());
        ensure!(fits, "the entries of this list must have the type {{ i32, ptr, ptr }}");
        return Ok(());
    }
    ensure!(element.is_pointer(), "the entries of this list must be pointers");
    for index in 0..if initializer.is_some() { count } else { 0 } {
        let member = initializer.and_then(|list| strip_constant_casts(m, m.element(list, index)?).as_global());
        let member = member.map(|id| m.global(id)).filter(|member| !matches!(member.kind, GlobalKind::IFunc(_)));
        let member = require!(member, "entry {index} of this list is no variable, function or alias");
        ensure!(!member.name().is_empty(), "entry {index} of this list has no name");
    }
    Ok(())
}

fn globals_in(m: &Module, value: Value) -> Vec<GlobalId> {
    let mut found = Vec::new();
    GlobalFinder::default().find(m, value, &mut |id| found.push(id));
    found
}

fn check_alias(m: &Module, alias: &Global, target: Value) -> Verdict {
    ensure!(m.constant_type(target) == Type::pointer(alias.address_space), "an alias must have its target's type");
    ensure!(
        target.as_global().is_some() || m.as_expr(target).is_some(),
        "the target of an alias must be a global or a constant expression"
    );
    if alias.linkage == Linkage::AvailableExternally {
        let is_alike = target.as_global().is_some_and(|id| m.global(id).linkage == alias.linkage);
        ensure!(is_alike, "the target of an `available_externally` alias must be a global that is so too");
        return Ok(());
    }
    for id in globals_in(m, target) {
        let global = m.global(id);
        ensure!(is_defined_for_linker(global), "the target of an alias must be defined in this module");
        let is_alias = matches!(global.kind, GlobalKind::Alias(_));
        ensure!(!is_alias || !m.is_interposable(id), "the target of an alias cannot be an interposable alias");
    }
    Ok(())
}

fn check_ifunc(m: &Module, ifunc: &Global, resolver: Value) -> Verdict {
    ensure!(ifunc.linkage != Linkage::AvailableExternally, "an ifunc cannot be `available_externally`");
    let is_misplaced = |kind| ifunc.attached(kind).is_some();
    ensure!(!is_misplaced(MdKind::DBG) && !is_misplaced(MdKind::PROF), "an ifunc can have neither !dbg nor !prof");
    let global_at = |value| strip_constant_casts(m, value).as_global().map(|id| m.global(id));
    let follow = |global: &&Global| if let GlobalKind::Alias(target) = global.kind { global_at(target) } else { None };
    let function = std::iter::successors(global_at(resolver), follow).take(MAX_RESOLVER_ALIASES).last();
    let function =
        require!(function.filter(|last| last.function().is_some()), "an ifunc's resolver must be a function");
    ensure!(is_defined_for_linker(function), "an ifunc's resolver must be defined in this module");
    let gives_pointer = m.signature(function.value_type).is_some_and(|signature| signature.result.is_pointer());
    ensure!(gives_pointer, "an ifunc's resolver must return a pointer");
    let is_in_same_space = m.constant_type(resolver) == Type::pointer(ifunc.address_space);
    ensure!(is_in_same_space, "an ifunc's resolver must be in its address space");
    Ok(())
}

fn check_alias_cycles(m: &Module) -> Verdict {
    let mut edges = Vec::new();
    for &id in m.globals() {
        if let GlobalKind::Alias(target) = m.global(id).kind {
            edges.extend(globals_in(m, target).into_iter().map(|target| (id, target)));
        }
    }
    first_reaching_cycle(&edges)
        .map_or(Ok(()), |alias| refusal!("this alias leads into a cycle of aliases").in_global(alias))
}

fn check_deoptimize_declarations(m: &Module) -> Verdict {
    let declarations = m.globals().iter().map(|&id| m.global(id));
    let declarations = declarations.filter(|global| global.intrinsic() == Some(Intrinsic::Deoptimize));
    let mut conventions = declarations.filter_map(Global::function).map(|function| function.calling_conv);
    let first = conventions.next();
    ensure!(
        conventions.all(|conv| Some(conv) == first),
        "all declarations of llvm.experimental.deoptimize must have one calling convention"
    );
    Ok(())
}

/// COFF has no symbol for a private global, so none can lead a comdat.
fn check_comdat_keys(m: &Module) -> Verdict {
    if m.target().object_format() != ObjectFormat::Coff {
        return Ok(());
    }
    for comdat in m.globals().iter().filter_map(|&id| m.global(id).comdat) {
        let name = m.comdats[comdat].name;
        let is_private = m.global_by_symbol(name).is_some_and(|key| m.global(key).linkage == Linkage::Private);
        ensure!(!is_private, "on COFF, the global that names the comdat ${} cannot be private", m.text(name));
    }
    Ok(())
}
