//! Local global variables whose every use is in sight: those that are only read become constants, and those that are
//! only written lose their stores.

use planish_analysis::FunctionView;
use planish_analysis::fold::constant_address;
use planish_ir::{
    EntitySet, GlobalFinder, GlobalId, Inst, ModRef, Module, Opcode, SecondaryMap, UnnamedAddr, Use, Value,
};
use planish_pass::{ModuleContext, PassResult};

/// What the code does with one variable.
#[derive(Clone, Copy, Default)]
struct Usage {
    access: ModRef,
    /// Whether its address goes anywhere but to plain accesses.
    escapes: bool,
    /// Whether it has uses other than plain stores.
    has_other_uses: bool,
}

const ESCAPES: Usage = Usage { access: ModRef::all(), escapes: true, has_other_uses: true };

impl std::ops::BitOrAssign for Usage {
    fn bitor_assign(&mut self, other: Usage) {
        self.access |= other.access;
        self.escapes |= other.escapes;
        self.has_other_uses |= other.has_other_uses;
    }
}

fn is_candidate(m: &Module, id: GlobalId) -> bool {
    let global = m.global(id);
    global.linkage.is_local()
        && global.section.is_empty()
        && global.variable().is_some_and(|variable| !variable.is_constant && !variable.externally_initialized)
}

/// Makes constants of the local variables that are never written, and removes the stores to those never read.
pub fn optimise_variables(cx: &mut ModuleContext<'_>) -> PassResult {
    let candidates: Vec<_> = cx.module.globals().iter().copied().filter(|&id| is_candidate(cx.module, id)).collect();
    if candidates.is_empty() {
        return Ok(());
    }
    let mut usages = SecondaryMap::<GlobalId, Usage>::new();
    let mut finder = GlobalFinder::default();
    for constant in cx.module.globals().iter().flat_map(|&id| cx.module.global(id).constants()) {
        finder.find(cx.module, constant, &mut |mentioned| usages[mentioned] = ESCAPES);
    }
    let surveys = cx.sweep_functions(|cx| Ok(survey(FunctionView::new(cx.module, cx.id, cx.body))))?;
    surveys.iter().flat_map(|(_, uses)| uses).for_each(|&(id, _, usage)| usages[id] |= usage);

    let mut unread = EntitySet::new();
    for id in candidates.into_iter().filter(|&id| !usages[id].escapes) {
        let global = cx.module.global_mut(id);
        global.unnamed_addr = UnnamedAddr::Global;
        if !usages[id].access.contains(ModRef::WRITE) {
            global.variable_mut().into_iter().for_each(|variable| variable.is_constant = true);
        } else if !usages[id].has_other_uses && !may_hold_pointer(cx.module, id) {
            unread.insert(id);
        }
    }
    for (function, uses) in surveys.into_iter().filter(|(_, uses)| !uses.is_empty()) {
        let Some(body) = cx.module.body_mut(function) else { continue };
        uses.into_iter().filter(|&(id, ..)| unread.contains(id)).for_each(|(_, store, _)| body.erase(store));
    }
    Ok(())
}

/// A pointer that is stored and never read may be there to keep a leak checker quiet.
fn may_hold_pointer(m: &Module, id: GlobalId) -> bool {
    let ty = m.global(id).value_type;
    let element = m.sequence(ty).map_or(ty, |(element, _)| element);
    !element.is_int() && !element.is_float()
}

/// Each use of a candidate, with the instruction that makes it.
fn survey(f: FunctionView<'_>) -> Vec<(GlobalId, Inst, Usage)> {
    let (m, mut uses, mut finder) = (f.module, Vec::new(), GlobalFinder::default());
    if !f.body.mentions(m).all().any(|id| is_candidate(m, id)) {
        return uses;
    }
    for user in f.body.all_insts() {
        for (index, &operand) in f.body.operands(user).iter().enumerate().filter(|(_, operand)| operand.is_constant()) {
            match base_variable(f, operand) {
                Some(id) if is_candidate(m, id) => follow(f, id, Use { user, index }, &mut uses),
                Some(_) => {}
                None => finder.find(m, operand, &mut |id| uses.push((id, user, ESCAPES))),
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
fn follow(f: FunctionView<'_>, id: GlobalId, first: Use, uses: &mut Vec<(GlobalId, Inst, Usage)>) {
    let mut pending = smallvec::SmallVec::<[Use; 8]>::from_slice(&[first]);
    while let Some(one) = pending.pop() {
        let (effect, operation) = (f.use_effect(one), f.body.operation(one.user));
        if operation.opcode == Opcode::GetElementPtr && effect.is_passed_on && one.index == 0 {
            pending.extend(f.body.uses(one.user));
        } else if effect.is_passed_on || !effect.captured.is_empty() {
            uses.push((id, one.user, ESCAPES));
        } else {
            let is_plain_store = operation.opcode == Opcode::Store && operation.access().is_plain();
            uses.push((id, one.user, Usage { access: effect.access, escapes: false, has_other_uses: !is_plain_store }));
        }
    }
}
