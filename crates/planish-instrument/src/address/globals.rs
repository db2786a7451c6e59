//! Global variables: the poisoned bytes after each, their descriptions for the runtime, and the module's constructor.

use planish_ir::{
    Align, Builder, Global, GlobalId, GlobalKind, Linkage, MdKind, Module, SanitizerFlags, Symbol, ThreadLocal, Type,
    UnnamedAddr, Value, Visibility,
};
use planish_pass::FunctionContext;
use rustc_hash::FxHashSet;

use super::Sanitizer;
use crate::support::{add_procedure, address_constant, array, prologue, record, returns, section_bounds};

/// The alignment of a guarded global, and the unit of its padding.
const UNIT: u64 = 32;
const MAX_PADDING: u64 = 1 << 18;
/// Before any constructor of the program.
const PRIORITY: u16 = 1;
/// Where descriptions lie if the linker may drop them.
const SECTION: &str = "asan_globals";

pub struct Globals {
    /// The variables to guard, with their sizes.
    guarded: Vec<(GlobalId, u64)>,
    /// The functions that run before `main`.
    initialisers: FxHashSet<GlobalId>,
    /// A string whose address tells this module from the others.
    module_name: GlobalId,
}

/// Whether a section's contents are walked as one array, by the loader or between the linker's `__start_` and `__stop_`.
fn is_array_section(name: &[u8]) -> bool {
    let prefixes = [".preinit_array", ".init_array", ".fini_array", ".ctors", ".dtors", "llvm."];
    prefixes.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
        || (!name.is_empty() && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_'))
}

/// The size of a variable that can be padded, because this definition is the one that the program gets.
fn guardable_size(m: &Module, id: GlobalId) -> Option<u64> {
    let global = m.global(id);
    let is_guardable = !global.variable()?.sanitizer.contains(SanitizerFlags::NO_ADDRESS)
        && m.has_exact_definition(id)
        && global.linkage != Linkage::Appending
        && global.comdat.is_none()
        && global.thread_local == ThreadLocal::No
        && global.address_space == 0
        && global.align.unwrap_or(Align::ONE).max(m.abi_align(global.value_type)).bytes() <= UNIT
        && !global.has_reserved_name()
        && !m.bytes(global.name()).starts_with(b"__llvm_")
        && !is_array_section(m.bytes(global.section));
    m.alloc_size(global.value_type).filter(|&size| is_guardable && size.checked_add(2 * MAX_PADDING).is_some())
}

/// The size with the padding, which grows with the variable.
fn padded(size: u64) -> u64 {
    let padding = (size / UNIT / 4 * UNIT).clamp(UNIT, MAX_PADDING);
    if size <= UNIT / 2 { UNIT } else { size.next_multiple_of(UNIT) + padding }
}

fn initialisers(m: &Module) -> FxHashSet<GlobalId> {
    let list = m.global_named("llvm.global_ctors").and_then(|id| m.global(id).variable()?.initializer);
    let function = |entry| {
        let runs_later = m.as_u64(m.element(entry, 0)?)? > PRIORITY.into();
        m.element(entry, 1)?.as_global().filter(|_| runs_later)
    };
    (0..).map_while(|index| m.element(list?, index)).filter_map(function).collect()
}

impl Globals {
    pub fn new(m: &mut Module) -> Globals {
        let guarded = m.globals().iter().filter_map(|&id| Some((id, guardable_size(m, id)?))).collect();
        let mut name = Global::c_string(m, m.bytes(m.source_filename));
        name.unnamed_addr = UnnamedAddr::No;
        Globals { guarded, initialisers: initialisers(m), module_name: m.add_global(name) }
    }

    /// Lets the runtime poison the globals that other modules have yet to initialise, while this function runs.
    pub fn watch_initialisation(&self, cx: &mut FunctionContext<'_>) {
        if self.initialisers.contains(&cx.id) {
            prologue(cx).call_named("__asan_before_dynamic_init", Type::VOID, &[self.module_name.into()]);
            for place in returns(cx.module, cx.body) {
                cx.before(place).call_named("__asan_after_dynamic_init", Type::VOID, &[]);
            }
        }
    }

    /// Pads the globals, and adds the constructor that starts the runtime and tells it of them.
    pub fn guard_and_register(&self, m: &mut Module, pass: &Sanitizer) {
        let describe = |&(id, size): &(GlobalId, u64)| {
            pad(m, id, size);
            self.describe(m, id, size, pass.has_odr_indicators)
        };
        let descriptions: Vec<Value> = self.guarded.iter().map(describe).collect();
        let listing = match (descriptions.is_empty(), pass.globals_are_collectable) {
            (true, _) => None,
            (false, true) => Some(("elf_globals", self.list_in_section(m, &descriptions))),
            (false, false) => Some(("globals", list_in_array(m, &descriptions))),
        };
        let announce = |builder: &mut Builder<'_>, verb: &str| {
            if let Some((noun, arguments)) = &listing {
                builder.call_named(format!("__asan_{verb}_{noun}"), Type::VOID, arguments);
            }
        };
        let constructor = add_procedure(m, "asan.module_ctor", |builder| {
            builder.call_named("__asan_init", Type::VOID, &[]);
            builder.call_named("__asan_version_mismatch_check_v8", Type::VOID, &[]);
            announce(builder, "register");
        });
        m.add_constructor(constructor, PRIORITY);
        if pass.has_destructor && listing.is_some() {
            let destructor = add_procedure(m, "asan.module_dtor", |builder| announce(builder, "unregister"));
            m.add_destructor(destructor, PRIORITY);
        }
        m.add_to_compiler_used(&self.guarded.iter().map(|&(id, _)| id).collect::<Vec<_>>());
    }

    /// The runtime's `__asan_global` for a variable.
    fn describe(&self, m: &mut Module, id: GlobalId, size: u64, has_odr_indicator: bool) -> Value {
        let global = m.global(id).clone();
        let name = m.bytes(global.name());
        let name = name.strip_prefix(b"\x01").unwrap_or(name).to_vec();
        let (address, indicator) = if global.linkage.is_local() {
            (id, address_constant(m, Type::PTR, -1))
        } else if has_odr_indicator {
            // Another library's definition may take over the symbol, and must not be poisoned with this one's size.
            let mut alias = Global::new(Symbol::EMPTY, global.value_type, GlobalKind::Alias(id.into()));
            (alias.linkage, alias.dso_local) = (Linkage::Private, true);
            (m.add_global(alias), add_odr_indicator(m, &name, &global).into())
        } else {
            (id, Value::NULL)
        };
        let name = m.add_global(Global::c_string(m, name)).into();
        let is_late =
            global.variable().is_some_and(|variable| variable.sanitizer.contains(SanitizerFlags::DYNAMIC_INIT));
        let [size, padded, is_late] = [size, padded(size), is_late.into()].map(|word| m.int_of(Type::I64, word.into()));
        record(m, &[address.into(), size, padded, name, self.module_name.into(), is_late, Value::NULL, indicator])
    }

    /// Puts each description where the linker keeps it just as long as its variable. The whole section is registered
    /// once, by whichever module's constructor comes first.
    fn list_in_section(&self, m: &mut Module, descriptions: &[Value]) -> Vec<Value> {
        let mut entries = Vec::new();
        for (&(id, _), &description) in self.guarded.iter().zip(descriptions) {
            let mut entry = Global::internal_variable(m, "__asan_global", description);
            (entry.linkage, entry.section) = (Linkage::Private, m.symbol(SECTION));
            entry.metadata.push((MdKind::ASSOCIATED, m.md_tuple(&[m.md_value(id.into())])));
            entries.push(m.add_global(entry));
        }
        m.add_to_compiler_used(&entries);
        let zero = m.zero(Type::I64);
        let is_registered = m.declare_variable("___asan_globals_registered", Type::I64, |global| {
            (global.linkage, global.visibility, global.dso_local) = (Linkage::Common, Visibility::Hidden, true);
            global.variable_mut().into_iter().for_each(|variable| variable.initializer = Some(zero));
        });
        [is_registered.into()].into_iter().chain(section_bounds(m, SECTION)).collect()
    }
}

fn list_in_array(m: &mut Module, descriptions: &[Value]) -> Vec<Value> {
    let all = array(m, m.constant_type(descriptions[0]), descriptions);
    let list = m.add_global(Global::internal_variable(m, "__asan_globals", all));
    vec![list.into(), m.int_of(Type::I64, descriptions.len() as i128)]
}

fn pad(m: &mut Module, id: GlobalId, size: u64) {
    if m.global(id).name().is_empty() {
        // Only a global with a name can be kept from being removed, and no other module can name this one.
        m.rename_global(id, m.symbol("unnamed"));
        let global = m.global_mut(id);
        (global.linkage, global.visibility, global.dso_local) = (Linkage::Internal, Visibility::Default, true);
    }
    let padding = m.zero(m.array_type(Type::I8, padded(size) - size));
    let fields: Vec<Value> = m.global(id).constants().chain([padding]).collect();
    let contents = record(m, &fields);
    let ty = m.constant_type(contents);
    let global = m.global_mut(id);
    global.constants_mut().for_each(|initializer| *initializer = contents);
    // The linker must neither merge it with an equal one, nor put it among mergeable strings.
    (global.value_type, global.align, global.unnamed_addr) = (ty, Align::new(UNIT), UnnamedAddr::No);
    if global.linkage == Linkage::Private {
        global.linkage = Linkage::Internal;
    }
}

/// A byte that all definitions of one name share, by which the runtime sees that there are several.
fn add_odr_indicator(m: &mut Module, name: &[u8], global: &Global) -> GlobalId {
    let mut indicator = Global::internal_variable(m, [b"__odr_asan_gen_", name].concat(), m.zero(Type::I8));
    (indicator.linkage, indicator.visibility) = (global.linkage, global.visibility);
    indicator.dso_local = global.visibility != Visibility::Default;
    m.add_global(indicator)
}
