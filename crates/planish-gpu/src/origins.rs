//! What all the pointers have in common that a pointer may be derived from, through offsets, phis and selects.

use planish_ir::{Body, Inst, SecondaryMap, Value};

/// What is known of the pointers that flow into one.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub(crate) enum Origin<T> {
    /// None does, or only `poison`.
    #[default]
    Nothing,
    /// All are of this kind.
    Only(T),
    /// They differ, or nothing is known.
    Mixed,
}

impl<T: PartialEq> Origin<T> {
    fn join(self, other: Origin<T>) -> Origin<T> {
        match (self, other) {
            (Origin::Nothing, only) | (only, Origin::Nothing) => only,
            (first, second) if first == second => first,
            _ => Origin::Mixed,
        }
    }
}

/// Where pointers come from.
pub(crate) trait Sources {
    type Kind: Copy + PartialEq;

    /// The pointers that `inst` is derived from, or `None` if it is a source.
    fn inputs(&self, inst: Inst) -> Option<&[Value]>;

    /// The kind of a source or a constant.
    fn kind(&self, source: Value) -> Option<Self::Kind>;
}

/// The pointers among which a `getelementptr`, phi or `select` of pointers chooses.
pub(crate) fn pointer_inputs(body: &Body, inst: Inst) -> Option<&[Value]> {
    use planish_ir::Opcode::*;
    let operands = body.operands(inst);
    match body.opcode(inst) {
        _ if !body.ty(inst).is_pointer() => None,
        GetElementPtr | BitCast => Some(&operands[..1]),
        Select => Some(&operands[1..]),
        Phi => Some(operands),
        _ => None,
    }
}

/// The origin of every derived pointer. Each changes at most twice, so the work is linear.
pub(crate) fn find_origins<S: Sources>(body: &Body, sources: &S) -> SecondaryMap<Inst, Origin<S::Kind>> {
    let mut origins = SecondaryMap::with_capacity(body.inst_count());
    let mut changed = Vec::new();
    for inst in body.all_insts() {
        let Some(inputs) = sources.inputs(inst) else { continue };
        let is_source = |input: &&Value| input.as_inst().is_none_or(|input| sources.inputs(input).is_none());
        let known = inputs.iter().filter(is_source).filter(|input| !input.is_undef_or_poison());
        origins[inst] = known
            .map(|&source| sources.kind(source).map_or(Origin::Mixed, Origin::Only))
            .fold(Origin::Nothing, Origin::join);
        changed.extend((origins[inst] != Origin::Nothing).then_some(inst));
    }
    while let Some(pointer) = changed.pop() {
        for user in body.users(pointer).filter(|&user| sources.inputs(user).is_some()) {
            let joined = origins[user].join(origins[pointer]);
            if joined != origins[user] {
                origins[user] = joined;
                changed.push(user);
            }
        }
    }
    origins
}
