//! Alias scopes, which keep what a `noalias` parameter said once its function is inlined.
//!
//! Scopes are renewed at every further inlining, so they are made only where they tell something that is not plain
//! without them.

use planish_analysis::{AliasAnalysis, Extent, FunctionView, ObjectKind};
use planish_ir::{
    Appended, Attachments, AttrKind, Block, Body, Constant, Effects, EntityRef, GlobalId, Inst, Intrinsic, Md, MdKind,
    Module, NodeKind, Opcode, Type, Value,
};
use planish_pass::FunctionContext;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::callee::Callee;

/// A set of a callee's first few `noalias` parameters, one bit each.
type Parameters = u8;

/// The most scopes in one list. Inner ones come first, and say the most.
const MAX_SCOPES: usize = 12;

/// What a callee's `noalias` parameters say of its accesses.
pub(super) struct Exclusions {
    parameters: SmallVec<[Inst; 4]>,
    /// Those that keep a write apart from some other access.
    telling: Parameters,
    accesses: Vec<Access>,
    has_loop: bool,
}

struct Access {
    /// Its place among the callee's instructions.
    position: usize,
    /// The parameter that it goes through, if any.
    through: Parameters,
    /// Those whose memory it leaves alone.
    apart: Parameters,
}

impl Exclusions {
    pub fn find(m: &Module, callee: Callee<'_>) -> Option<Exclusions> {
        // The callee has been simplified with all that its parameters say. What is left to gain is in loops, and in runs of
        // stores that a vectoriser may join.
        let has_loop = has_loop(callee);
        if !has_loop && (callee.summary.has_real_calls || callee.summary.stores < 2) {
            return None;
        }
        let (f, mut alias) = (FunctionView::new(m, callee.id, callee.body()), AliasAnalysis::default());
        let is_exclusive =
            |&it: &Inst| f.body.has_uses(it) && f.object_kind(it.into()) == ObjectKind::ExclusiveArgument;
        let parameters: SmallVec<[Inst; 4]> =
            f.body.arguments().filter(is_exclusive).take(Parameters::BITS as usize).collect();
        let select = |test: &mut dyn FnMut(Value) -> bool| {
            parameters.iter().enumerate().fold(0, |set, (bit, &it)| set | Parameters::from(test(it.into())) << bit)
        };
        // Each is indexed by whether the access writes.
        let (mut all_through, mut all_apart, mut accesses) = ([0; 2], [0; 2], Vec::new());
        for (position, inst) in f.body.all_insts().enumerate().filter(|&(_, inst)| is_access(f, inst)) {
            let object = f.location_of(inst).and_then(|location| f.sole_object(location.object));
            if object.is_some_and(|object| f.object_kind(object) == ObjectKind::Stack) {
                continue;
            }
            let through = select(&mut |parameter| object == Some(parameter));
            let whole = |parameter| f.location(parameter, Extent::Anywhere, Attachments::EMPTY);
            let apart = select(&mut |it| object != Some(it) && alias.mod_ref(f, inst, &whole(it)).is_empty());
            let writes = usize::from(f.body.effects(m, inst).contains(Effects::WRITES));
            all_through[writes] |= through;
            all_apart[writes] |= apart;
            accesses.push(Access { position, through, apart });
        }
        let telling = all_through[1] & (all_apart[0] | all_apart[1]) | all_through[0] & all_apart[1];
        accesses.retain(|access| (access.through | access.apart) & telling != 0);
        (telling != 0).then(|| Exclusions { parameters, telling, accesses, has_loop })
    }
}

/// Whether an instruction touches memory in a way that scopes could say more of. A call that never returns is not worth it.
fn is_access(f: FunctionView<'_>, inst: Inst) -> bool {
    match f.body.call(f.module, inst) {
        Some(call) if call.calls_intrinsic() => f.transfer(inst).is_some(),
        Some(call) => !call.has(AttrKind::NoReturn) && !call.memory().overall().is_empty(),
        None => {
            matches!(f.body.opcode(inst), Opcode::Load | Opcode::Store) && f.body.operation(inst).access().is_plain()
        }
    }
}

fn has_loop(callee: Callee<'_>) -> bool {
    callee.body().last_block() != Block::ENTRY && crate::attributes::has_cycle(callee.body(), callee.dominators())
}

/// Declares a scope at the start of `copy` for each telling `noalias` parameter, and marks the accesses with them.
pub(super) fn declare(m: &Module, caller: GlobalId, body: &mut Body, call: Inst, callee: Callee<'_>, copy: &Appended) {
    if !callee.summary.has_noalias_parameter || (callee.summary.stores == 0 && !callee.summary.has_calls) {
        return;
    }
    let Some(exclusions) = callee.exclusions(m) else { return };
    let (mut scopes, mut domain) = (SmallVec::<[(Parameters, Md); 4]>::new(), None);
    for (bit, parameter) in exclusions.parameters.iter().enumerate().map(|(index, it)| (1 << index, it)) {
        let f = FunctionView::new(m, caller, body);
        // An object of the caller's own is told apart as it is, unless it escapes. Only loops gain much in that case.
        let is_own = f.object_kind(f.underlying_object(body.operand(call, parameter.index() + 1))).is_local();
        if exclusions.telling & bit == 0 || (is_own && !exclusions.has_loop) {
            continue;
        }
        let domain = *domain.get_or_insert_with(|| m.md_distinct(NodeKind::Tuple, |itself| vec![itself]));
        let scope = m.md_distinct(NodeKind::Tuple, |itself| vec![itself, domain]);
        let (location, list) = (body.location(call), Constant::Metadata(m.md_tuple(&[scope])));
        let mut builder = body.before(m, body.first_non_phi(copy.entry()));
        builder.location = location;
        builder.intrinsic(Intrinsic::NoAliasScopeDecl, &[], &[m.constant(Type::METADATA, list)]);
        scopes.push((bit, scope));
    }
    let Some(first) = copy.insts().next().filter(|_| !scopes.is_empty()) else { return };
    for access in &exclusions.accesses {
        let inst = Inst::new(first.index() + access.position);
        for (kind, set) in [(MdKind::ALIAS_SCOPE, access.through), (MdKind::NOALIAS, access.apart)] {
            let old = m.md_operands(body.attached(m, inst, kind).unwrap_or_default());
            let added = scopes.iter().filter(|(bit, _)| set & bit != 0).map(|&(_, scope)| scope);
            let list = SmallVec::<[Md; MAX_SCOPES]>::from_iter(old.iter().copied().chain(added).take(MAX_SCOPES));
            if list.len() > old.len() {
                body.set_attached(m, inst, kind, m.md_tuple(&list));
            }
        }
    }
}

/// Removes the alias scopes that no longer keep any two accesses apart, with their declarations.
pub fn prune_scopes(cx: &mut FunctionContext<'_>) {
    const KINDS: [MdKind; 2] = [MdKind::ALIAS_SCOPE, MdKind::NOALIAS];
    let (m, body) = (cx.module, &mut *cx.body);
    let declarations = Vec::from_iter(body.all_insts().filter_map(|inst| Some((inst, body.declared_scopes(m, inst)?))));
    if declarations.is_empty() {
        return;
    }
    // For each scope, whether it is named under each of the two kinds.
    let (mut named, mut marked) = (FxHashMap::<Md, [bool; 2]>::default(), Vec::new());
    for inst in body.all_insts() {
        for (side, kind) in KINDS.into_iter().enumerate() {
            let Some(list) = body.attached(m, inst, kind) else { continue };
            m.md_operands(list).iter().for_each(|&scope| named.entry(scope).or_default()[side] = true);
            marked.push((inst, kind, list));
        }
    }
    let is_telling = |scope: &Md| named.get(scope) == Some(&[true; 2]);
    for (inst, _) in declarations.into_iter().filter(|&(_, list)| !m.md_operands(list).iter().any(is_telling)) {
        body.erase(inst);
    }
    let domain = |scope: &Md| m.md_operands(*scope).get(1);
    for (inst, kind, list) in marked {
        let scopes = m.md_operands(list);
        // An access is kept out of only where all its scopes of one domain are, so those stay or go together.
        let stays = |scope: &&Md| {
            is_telling(scope)
                || (kind == MdKind::ALIAS_SCOPE
                    && scopes.iter().any(|it| is_telling(it) && domain(it) == domain(scope)))
        };
        let kept = SmallVec::<[Md; MAX_SCOPES]>::from_iter(scopes.iter().filter(stays).copied());
        if kept.len() < scopes.len() {
            body.set_attached(m, inst, kind, if kept.is_empty() { Md::NULL } else { m.md_tuple(&kept) });
        }
    }
}
