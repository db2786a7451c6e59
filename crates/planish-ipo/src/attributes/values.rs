//! The attributes of a function's parameters and of its result.

use planish_analysis::value_facts::{Range, ValueFacts};
use planish_analysis::{FunctionView, ObjectKind, PointerUses};
use planish_ir::{
    Attr, AttrKind, AttrKinds, AttrList, AttrSet, CaptureParts, Captures, EntityRef, Inst, Int, Module, Opcode,
    Position, Type, Value,
};
use smallvec::SmallVec;

/// Whether something may be promised of what a function does with a parameter.
pub(super) fn is_open_pointer(f: FunctionView<'_>, parameter: Inst) -> bool {
    const OWNED: AttrKinds = AttrKinds::of(&[AttrKind::InAlloca, AttrKind::Preallocated]);
    f.body.ty(parameter).is_pointer() && !f.kinds(Position::Param(parameter.index())).has_any(OWNED)
}

/// `list` with what the function's uses of its pointer parameters allow to be promised.
pub(super) fn add_pointer_attributes(
    f: FunctionView<'_>,
    list: AttrList,
    uses: impl Fn(Inst) -> PointerUses,
) -> AttrList {
    let (m, data, mut has_gained) = (f.module, f.module.attr_data(list), false);
    let improve = |parameter: Inst| {
        let position = Position::Param(parameter.index());
        let new = is_open_pointer(f, parameter).then(|| improved_set(m, list, position, uses(parameter))).flatten();
        has_gained |= new.is_some();
        new.unwrap_or_else(|| data.set(position))
    };
    let sets: SmallVec<[AttrSet; 8]> = f.body.arguments().map(improve).collect();
    if has_gained { m.attr_list(data.set(Position::Function), data.set(Position::Result), &sets) } else { list }
}

fn improved_set(m: &Module, list: AttrList, position: Position, uses: PointerUses) -> Option<AttrSet> {
    use AttrKind::{ReadNone, ReadOnly, Writable, WriteOnly};
    let (data, stated) = (m.attr_data(list), m.find_attr(list, position, AttrKind::Captures).and_then(Attr::as_int));
    let (old_captures, old_access) = (stated.unwrap_or(Captures::ALL.bits()), data.kinds(position).param_access());
    let (captures, access) = (Captures::from_bits(uses.captures.bits() & old_captures), uses.access & old_access);
    let new_captures = (captures.bits() != old_captures).then(|| Attr::from(captures));
    let new_access = (access != old_access).then(|| [ReadNone, ReadOnly, WriteOnly][usize::from(access.bits())]);
    let is_outdated = |attr: &&Attr| match attr.kind() {
        Some(ReadNone | ReadOnly | WriteOnly) => new_access.is_some(),
        Some(Writable) => new_access.is_some_and(|kind| kind != WriteOnly),
        _ => false,
    };
    let kept = m.attrs(data.set(position)).iter().filter(|attr| !is_outdated(attr)).cloned();
    (new_captures.is_some() || new_access.is_some())
        .then(|| m.attr_set(kept.chain(new_captures).chain(new_access.map(Attr::from))))
}

/// `list` with what holds of every value that the function returns.
pub(super) fn add_result_attributes(f: FunctionView<'_>, list: AttrList) -> AttrList {
    use AttrKind::*;
    let (m, body) = (f.module, f.body);
    let Some(ty) = m.signature(m.global(f.id).value_type).map(|it| it.result).filter(|&ty| ty != Type::VOID) else {
        return list;
    };
    let results: SmallVec<[Value; 2]> = body.returns().map(|end| body.operand(end, 0)).collect();
    if results.is_empty() {
        return list;
    }
    let (facts, kinds) = (ValueFacts::new(m, body, f.id), m.attr_data(list).kinds(Position::Result));
    let gains = |kind, test: &dyn Fn(Value) -> bool| {
        (!kinds.has(kind) && results.iter().all(|&result| test(result))).then(|| Attr::from(kind))
    };
    let mut gained = SmallVec::<[Attr; 2]>::new();
    if ty.is_pointer() {
        gained.extend(gains(NonNull, &|result| facts.is_non_zero(result)));
        gained.extend(gains(NoAlias, &|result| is_fresh(f, result, 3)));
    } else if ty.is_int() && !kinds.has(Range) {
        gained.extend(range_of_all(m, &facts, &results));
    }
    // A stated promise that is broken makes the result poison, and the memory sanitizer would check the new one.
    if !kinds.has_any(AttrKinds::of(&[NonNull, Range, Alignment, NoFPClass]))
        && !f.kinds(Position::Function).has(SanitizeMemory)
    {
        gained.extend(gains(NoUndef, &|result| facts.is_well_defined(result)));
    }
    let list = if gained.is_empty() { list } else { m.add_attrs(list, Position::Result, gained) };
    match returned_parameter(f, &results) {
        Some(index) => m.add_attrs(list, Position::Param(index), [Returned.into()]),
        None => list,
    }
}

fn range_of_all(m: &Module, facts: &ValueFacts<'_>, results: &[Value]) -> Option<Attr> {
    let mut ranges = results.iter().map(|&result| facts.range(result).filter(|range| !range.is_full()));
    let first = ranges.next()??;
    let all = ranges.try_fold(first, |all, one| Some(Range::union(all, one?))).filter(|all| !all.is_full())?;
    Some(Attr::Range(m.int(all.first()), m.int(all.last() + Int::one(all.width()))))
}

fn returned_parameter(f: FunctionView<'_>, results: &[Value]) -> Option<usize> {
    use AttrKind::*;
    let index = f.body.argument_index(results[0]).filter(|_| results.iter().all(|&other| other == results[0]))?;
    let is_plain = !f.kinds(Position::Param(index)).has_any(AttrKinds::of(&[StructRet, ByVal, InAlloca, Preallocated]));
    (is_plain && !f.module.attr_data(f.attributes()).param_kinds().has(Returned)).then_some(index)
}

/// Whether a returned pointer is null, or an allocation that escapes in no other way.
fn is_fresh(f: FunctionView<'_>, pointer: Value, depth: u32) -> bool {
    let object = f.underlying_object(pointer);
    let Some(inst) = object.as_inst() else { return pointer.is_zero() || pointer.is_undef_or_poison() };
    match f.object_kind(object) {
        ObjectKind::Allocation => !f.pointer_uses(inst, |_| false).captures.other.intersects(CaptureParts::PROVENANCE),
        ObjectKind::Choice if depth > 0 && f.body.operands(inst).len() <= 8 => {
            let arms = &f.body.operands(inst)[usize::from(f.body.opcode(inst) == Opcode::Select)..];
            arms.iter().all(|&arm| is_fresh(f, arm, depth - 1))
        }
        _ => false,
    }
}
