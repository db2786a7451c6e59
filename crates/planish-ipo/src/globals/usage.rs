//! What the module does with each of its local variables.

use planish_analysis::FunctionView;
use planish_analysis::fold::constant_address;
use planish_ir::{
    AttrKind, Call, GlobalFinder, GlobalId, Inst, ModRef, Opcode, Position, SecondaryMap, Type, Use, Value,
};
use planish_pass::{ModuleContext, PassResult};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::is_local_variable;

/// A plain load or store of a variable.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub function: GlobalId,
    pub inst: Inst,
    pub ty: Type,
    pub is_store: bool,
    /// Where it is in the variable, if its pointer is a constant.
    pub offset: Option<i64>,
}

/// All that is done with one variable.
#[derive(Clone, Default)]
pub(super) struct Usage {
    pub access: ModRef,
    /// Whether its address goes anywhere but to accesses.
    pub escapes: bool,
    /// Whether a call that does not keep its address may hand that to this module's code.
    pub is_lent: bool,
    /// Whether it has uses that `accesses` does not list.
    pub has_other_uses: bool,
    /// In module order.
    pub accesses: Vec<Access>,
}

enum Found {
    Escape,
    Loan,
    Other(ModRef),
    Plain(Access),
}

pub(super) fn survey(cx: &mut ModuleContext<'_>) -> PassResult<SecondaryMap<GlobalId, Usage>> {
    let mut usages = SecondaryMap::<GlobalId, Usage>::new();
    let in_code = cx.sweep_functions(|cx| Ok(uses_in(FunctionView::new(cx.module, cx.id, cx.body))))?;
    let m = &*cx.module;
    let mut note = |id, found| {
        let usage = &mut usages[id];
        match found {
            Found::Escape => usage.escapes = true,
            Found::Loan => usage.is_lent = true,
            Found::Other(access) => (usage.access, usage.has_other_uses) = (usage.access | access, true),
            Found::Plain(access) => {
                usage.access |= if access.is_store { ModRef::WRITE } else { ModRef::READ };
                usage.accesses.push(access);
            }
        }
    };
    let in_data = m.globals().par_chunks(256).flat_map_iter(|ids| {
        let (mut found, mut finder) = (Vec::new(), GlobalFinder::default());
        let personality = |id| m.body(id).and_then(|body| body.personality);
        for constant in ids.iter().flat_map(|&id| m.global(id).constants().chain(personality(id))) {
            finder.find(m, constant, &mut |id| found.extend(is_local_variable(m, id).then_some(id)));
        }
        found
    });
    in_data.collect::<Vec<_>>().into_iter().for_each(|id| note(id, Found::Escape));
    in_code.into_iter().flat_map(|(_, uses)| uses).for_each(|(id, found)| note(id, found));
    Ok(usages)
}

fn uses_in(f: FunctionView<'_>) -> Vec<(GlobalId, Found)> {
    let (m, mut uses, mut finder) = (f.module, Vec::new(), GlobalFinder::default());
    if !f.body.mentions(m).all().any(|id| is_local_variable(m, id)) {
        return uses;
    }
    for user in f.body.all_insts() {
        for (index, &operand) in f.body.operands(user).iter().enumerate().filter(|(_, operand)| operand.is_constant()) {
            match base_variable(f, operand) {
                Some(id) if is_local_variable(m, id) => follow(f, id, Use { user, index }, &mut uses),
                Some(_) => {}
                None => finder.find(m, operand, &mut |id| uses.push((id, Found::Escape))),
            }
        }
    }
    uses
}

fn base_variable(f: FunctionView<'_>, operand: Value) -> Option<GlobalId> {
    operand
        .as_global()
        .or_else(|| constant_address(f.module, f.module.as_expr(operand).map(|_| operand)?).0.as_global())
}

/// Notes what one use does with a variable, through any `getelementptr`s.
fn follow(f: FunctionView<'_>, id: GlobalId, first: Use, uses: &mut Vec<(GlobalId, Found)>) {
    let is_open = !f.kinds(Position::Function).has(AttrKind::OptimizeNone);
    let mut pending = SmallVec::<[Use; 8]>::from_slice(&[first]);
    while let Some(one) = pending.pop() {
        let (effect, operation, inst) = (f.use_effect(one), f.body.operation(one.user), one.user);
        let is_store = operation.opcode == Opcode::Store;
        if operation.opcode == Opcode::GetElementPtr && effect.is_passed_on && one.index == 0 {
            pending.extend(f.body.uses(inst));
        } else if effect.is_passed_on || !effect.captured.is_empty() || (is_store && one.index == 0) {
            uses.push((id, Found::Escape));
        } else if is_open && (is_store || operation.opcode == Opcode::Load) && operation.access().is_plain() {
            let ty = if is_store { f.type_of(f.body.operand(inst, 0)) } else { operation.ty };
            let offset = (one == first).then(|| constant_address(f.module, f.body.operand(inst, one.index)).1);
            uses.push((id, Found::Plain(Access { function: f.id, inst, ty, is_store, offset })));
        } else {
            uses.push((id, Found::Other(effect.access)));
            let stays_outside = |call: Call<'_>| {
                call.has(AttrKind::NoCallback) && call.function.is_some_and(|it| f.module.global(it).is_declaration())
            };
            uses.extend(f.body.call(f.module, inst).filter(|&call| !stays_outside(call)).map(|_| (id, Found::Loan)));
        }
    }
}
