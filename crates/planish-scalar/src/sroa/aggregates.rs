//! Loads and stores of whole structs and arrays, taken apart into their scalars.

use planish_analysis::fold::element_offset;
use planish_ir::{Body, Flags, Inst, Module, Opcode, Operation, Type, Value};
use smallvec::SmallVec;

use super::rewrite::scope_tags;

/// An aggregate with more parts than this, at all levels together, stays whole.
const MAX_PARTS: u64 = 256;

/// The indices that lead to a part, as operands.
type Path = SmallVec<[Value; 4]>;

/// The scalars in a type, in order, each with its offset and path.
fn scalars(m: &Module, ty: Type) -> Option<SmallVec<[(Type, u64, Path); 4]>> {
    let (mut found, mut budget) = (SmallVec::new(), MAX_PARTS);
    let mut stack = SmallVec::<[_; 8]>::from_iter([(ty, 0, Path::new())]);
    while let Some((ty, offset, path)) = stack.pop() {
        if !ty.is_aggregate() {
            found.push((ty, offset, path));
            continue;
        }
        let count = m.element_count(ty)?;
        budget = budget.checked_sub(count)?;
        for index in (0..count).rev() {
            let (part, step) = (m.element_type(ty, index)?, element_offset(m, ty, index)?);
            stack.push((part, offset + step, path.iter().copied().chain([m.field_index(index as u32)]).collect()));
        }
    }
    Some(found)
}

/// Whether [`split_access`] takes an access of this type apart.
pub fn can_split(m: &Module, ty: Type) -> bool {
    ty.is_aggregate() && m.store_size(ty).is_some() && scalars(m, ty).is_some()
}

/// Replaces a plain load or store of an aggregate with one for each scalar.
pub fn split_access(m: &Module, body: &mut Body, inst: Inst) {
    let (align, tags) = (body.operation(inst).access().align, scope_tags(m, body.attachments(inst)));
    let (stored, pointer) = match *body.operands(inst) {
        [value, pointer] => (Some(value), pointer),
        _ => (None, body.operand(inst, 0)),
    };
    let whole = stored.map_or(body.ty(inst), |value| body.type_of(m, value));
    let (mut b, mut loaded) = (body.before(m, inst), m.poison(whole));
    for (ty, offset, path) in scalars(m, whole).into_iter().flatten() {
        let (place, align) = (b.offset(Flags::INBOUNDS, pointer, offset as i64), align.at_offset(offset));
        let access = if let Some(stored) = stored {
            let operands: Path = [stored].into_iter().chain(path).collect();
            let part = b.emit(Operation::new(Opcode::ExtractValue, ty), &operands);
            b.store(part.into(), place, align)
        } else {
            let load = b.load(ty, place, align);
            let operands: Path = [loaded, load.into()].into_iter().chain(path).collect();
            loaded = b.emit(Operation::new(Opcode::InsertValue, whole), &operands).into();
            load
        };
        b.body.set_attachments(access, tags);
    }
    if stored.is_some() { body.erase(inst) } else { body.replace(inst, loaded) }
}
