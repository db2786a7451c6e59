//! Operations that take vectors and aggregates apart or put them together.

use planish_ir::{Constant, Module, Opcode, Operation, Type, Value};
use smallvec::SmallVec;

use super::{MAX_ELEMENTS, defined, from_elements};

/// `insertvalue` with more indices than this is left alone.
const MAX_INDICES: usize = 8;

/// The lane that each lane of a fixed `shufflevector` takes, or `None` for poison.
pub fn shuffle_mask(m: &Module, mask: Value) -> Option<SmallVec<[Option<u32>; 16]>> {
    let count = m.element_count(m.constant_type(mask)).filter(|&count| count <= MAX_ELEMENTS)?;
    (0..count).map(|lane| Some(m.as_u64(m.element(mask, lane)?).map(|index| index as u32))).collect()
}

pub(super) fn select(m: &Module, ty: Type, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
    if !condition.is_constant() {
        return None;
    }
    let chosen = |condition: Value| {
        let truth =
            m.as_splat_int(defined(m, condition)).map(|int| int.is_one()).or(condition.is_poison().then_some(true));
        truth.map(|truth| if truth { if_true } else { if_false })
    };
    chosen(condition).or_else(|| from_elements(m, ty, |lane| m.element(chosen(m.element(condition, lane)?)?, lane)))
}

pub(super) fn fold(m: &Module, operation: Operation, operands: &[Value]) -> Option<Value> {
    let ty = operation.ty;
    match operation.opcode {
        Opcode::Freeze => freeze(m, operands[0]),
        Opcode::ExtractValue => {
            operands[1..].iter().try_fold(operands[0], |it, &index| m.element(it, m.as_u64(index)?))
        }
        Opcode::InsertValue if operands.len() <= 2 + MAX_INDICES => insert(m, operands[0], operands[1], &operands[2..]),
        Opcode::ExtractElement => {
            m.splat_element(operands[0]).or_else(|| m.element(operands[0], m.as_u64(operands[1])?))
        }
        Opcode::InsertElement => insert(m, operands[0], operands[1], &operands[2..]),
        Opcode::ShuffleVector => {
            let (mask, count) = (shuffle_mask(m, operands[2])?, m.element_count(m.constant_type(operands[0]))?);
            from_elements(m, ty, |lane| match mask[lane as usize].map(u64::from) {
                Some(index) => m.element(operands[usize::from(index >= count)], index % count),
                None => Some(m.poison(m.scalar_type(ty))),
            })
        }
        _ => None,
    }
}

fn insert(m: &Module, whole: Value, part: Value, indices: &[Value]) -> Option<Value> {
    let Some((&index, rest)) = indices.split_first() else { return Some(part) };
    let index = m.as_u64(index)?;
    from_elements(m, m.constant_type(whole), |position| {
        let element = m.element(whole, position)?;
        if position == index { insert(m, element, part, rest) } else { Some(element) }
    })
}

fn freeze(m: &Module, value: Value) -> Option<Value> {
    let ty = m.constant_type(value);
    match m.constant_data(value) {
        Some(Constant::Undef | Constant::Poison) => {
            (ty.kind() != planish_ir::TypeKind::Target && ty != Type::X86_AMX).then(|| m.zero(ty))
        }
        Some(Constant::Aggregate(_)) => from_elements(m, ty, |index| freeze(m, m.element(value, index)?)),
        Some(&Constant::Splat(element)) => Some(m.splat(ty, freeze(m, element)?)),
        Some(Constant::Expr(_)) => None,
        _ => Some(value),
    }
}
