//! Local variables whose every use is in sight.

use planish_ir::{
    AttrKind, Block, Body, Dominators, GlobalId, Inst, ModRef, Module, Opcode, Type, UnnamedAddr, Use, Value,
};
use planish_pass::{ModuleContext, PassResult};
use rustc_hash::FxHashMap;

use super::usage::{self, Access, Usage};
use super::{local_variables, may_gain_initializer, split};

/// A variable with more stores stays a global, as each load is compared with each.
const MAX_LOCALISED_STORES: usize = 16;

/// Makes a constant of a variable that never changes, drops the stores to one that is never read, splits an aggregate
/// into its parts, and moves a scalar onto the stack of its only user. Says whether any was split.
pub(super) fn simplify(cx: &mut ModuleContext<'_>) -> PassResult<bool> {
    let candidates = local_variables(cx.module);
    if candidates.is_empty() {
        return Ok(false);
    }
    let (usages, mut hosts, mut has_split) = (usage::survey(cx)?, FxHashMap::default(), false);
    for id in candidates.into_iter().filter(|&id| !usages[id].escapes) {
        let (m, usage) = (&mut *cx.module, &usages[id]);
        m.global_mut(id).unnamed_addr = UnnamedAddr::Global;
        let counter = if let Some(contents) = lasting_contents(m, id, usage) {
            erase_stores(m, usage);
            let variable = m.global_mut(id).variable_mut().expect("a candidate is a variable");
            (variable.initializer, variable.is_constant) = (Some(contents), true);
            "variables made constant"
        } else if usage.has_other_uses {
            continue;
        } else if !usage.access.contains(ModRef::READ) && !may_hold_allocation(m, id, usage) {
            erase_stores(m, usage);
            "variables never read"
        } else if split::split(m, id, usage).is_some() {
            has_split = true;
            "variables split"
        } else if localise(m, id, usage, &mut hosts).is_some() {
            "variables localised"
        } else if call_sole_function(m, id, usage).is_some() {
            "function pointers resolved"
        } else {
            continue;
        };
        cx.count(counter, 1);
    }
    Ok(has_split)
}

pub(super) fn body_of(m: &mut Module, access: Access) -> &mut Body {
    m.body_mut(access.function).expect("an access is in a body")
}

fn stores(usage: &Usage) -> impl Iterator<Item = Access> + '_ {
    usage.accesses.iter().copied().filter(|access| access.is_store)
}

fn stored_value(m: &Module, store: Access) -> Option<Value> {
    Some(m.body(store.function)?.operand(store.inst, 0))
}

fn erase_stores(m: &mut Module, usage: &Usage) {
    stores(usage).for_each(|store| body_of(m, store).erase(store.inst));
}

/// Whether the variable is used by nothing but loads and stores of all of it.
fn is_scalar(m: &Module, id: GlobalId, usage: &Usage) -> bool {
    let is_whole = |access: &Access| access.offset == Some(0) && access.ty == m.global(id).value_type;
    !usage.has_other_uses && usage.accesses.iter().all(is_whole)
}

/// The one number or address of a global that all stores put in a scalar.
fn sole_stored_constant(m: &Module, id: GlobalId, usage: &Usage) -> Option<Value> {
    let first = stored_value(m, stores(usage).next()?)?;
    let is_fixed = match first.as_global().map(|id| m.global(id)) {
        Some(global) => global.function().is_some() && global.dll_storage != planish_ir::DllStorage::Import,
        None => first.is_zero() || m.as_int(first).is_some() || m.as_float_bits(first).is_some(),
    };
    (is_fixed && is_scalar(m, id, usage) && stores(usage).all(|store| stored_value(m, store) == Some(first)))
        .then_some(first)
}

/// What a variable can be taken to hold at all times.
fn lasting_contents(m: &Module, id: GlobalId, usage: &Usage) -> Option<Value> {
    let initial = m.definitive_initializer(id)?;
    if !usage.access.contains(ModRef::WRITE) {
        return Some(initial);
    }
    let is_open = initial.is_undef_or_poison() && may_gain_initializer(m, id);
    sole_stored_constant(m, id, usage).filter(|&stored| stored == initial || is_open)
}

/// A pointer that is stored and never read may be there to keep a leak checker quiet.
fn may_hold_allocation(m: &Module, id: GlobalId, usage: &Usage) -> bool {
    let ty = m.global(id).value_type;
    let element = m.sequence(ty).map_or(ty, |(element, _)| element);
    let is_computed = |store| stored_value(m, store).is_some_and(|value| !value.is_constant());
    !element.is_int() && !element.is_float() && stores(usage).any(is_computed)
}

/// Makes an alloca of a scalar that one function always writes before it reads it. `hosts` keeps the dominators of each
/// function that has been asked about, if it may have such allocas.
fn localise(
    m: &mut Module,
    id: GlobalId,
    usage: &Usage,
    hosts: &mut FxHashMap<GlobalId, Option<Dominators>>,
) -> Option<()> {
    let (global, function) = (m.global(id), usage.accesses.first()?.function);
    let (ty, body) = (global.value_type, m.body(function)?);
    let is_private = usage.accesses.iter().all(|access| access.function == function)
        && is_scalar(m, id, usage)
        && !ty.is_aggregate()
        && global.address_space == m.data_layout().alloca_address_space
        && stores(usage).count() <= MAX_LOCALISED_STORES
        && usage.access.contains(ModRef::READ);
    is_private.then_some(())?;
    let dominators =
        hosts.entry(function).or_insert_with(|| runs_once_at_a_time(m, function, body).then(|| Dominators::new(body)));
    let (dominators, writes) = (dominators.as_ref()?, Vec::from_iter(stores(usage).map(|store| store.inst)));
    let follows_store = |load: &Access| writes.iter().any(|&it| dominators.is_available_at(body, it.into(), load.inst));
    usage.accesses.iter().filter(|access| !access.is_store).all(follows_store).then_some(())?;

    let align = global.align.unwrap_or_default().max(m.preferred_align(ty));
    let mut body = m.take_body(function)?;
    let mut builder = body.before(m, body.first_non_phi(Block::ENTRY));
    builder.location = None;
    let slot = builder.alloca(ty, align);
    usage.accesses.iter().for_each(|access| body.set_operand(access.inst, access.is_store.into(), slot));
    m.set_body(function, Some(body));
    Some(())
}

/// Threads that take turns inside a function may hand each other values through a global. After a second return from
/// `setjmp`, a local may have lost what a global would keep.
fn runs_once_at_a_time(m: &Module, function: GlobalId, body: &Body) -> bool {
    let attributes = m.attr_data(m.global(function).attributes());
    let returns_twice = |inst| body.call(m, inst).is_some_and(|call| call.has(AttrKind::ReturnsTwice));
    attributes.has(AttrKind::NoRecurse)
        && (attributes.has(AttrKind::NoSync) || m.global_named("main") == Some(function))
        && !attributes.has(AttrKind::PresplitCoroutine)
        && !body.all_insts().any(returns_twice)
}

/// Where a pointer holds null or one function, a call through it can only be a call of that.
fn call_sole_function(m: &mut Module, id: GlobalId, usage: &Usage) -> Option<()> {
    let target = sole_stored_constant(m, id, usage).filter(|it| it.as_global().is_some())?;
    (m.definitive_initializer(id)? == Value::NULL && m.global(id).value_type == Type::PTR).then_some(())?;
    let mut has_changed = false;
    for &load in usage.accesses.iter().filter(|access| !access.is_store) {
        if !m.attr_data(m.global(load.function).attributes()).has(AttrKind::NullPointerIsValid) {
            let (body, is_call) =
                (body_of(m, load), |body: &Body, it: Inst| matches!(body.opcode(it), Opcode::Call | Opcode::Invoke));
            let version = body.version();
            body.replace_uses_if(load.inst, target, |body, Use { user, index }| index == 0 && is_call(body, user));
            has_changed |= body.version() != version;
        }
    }
    has_changed.then_some(())
}
