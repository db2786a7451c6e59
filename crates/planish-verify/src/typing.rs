//! The types of the operations that instructions and constant expressions share.

use planish_ir::{Constant, Flags, Module, Opcode, Operation, Type, TypeKind, Value};

use crate::report::Verdict;
use crate::types::{is_made_of_floats, is_sized, lanes, same_shape};

/// Checks an operation whose result depends on its operands alone. `types` are those of the `operands`.
#[inline]
pub(crate) fn check_pure(m: &Module, operation: Operation, operands: &[Value], types: &[Type]) -> Verdict {
    let Operation { opcode, ty, .. } = operation;
    let name = || opcode.name();
    match (opcode, types) {
        (Opcode::GetElementPtr, [_, ..]) => check_gep(m, operation, operands, types)?,
        (Opcode::ICmp | Opcode::FCmp, &[left, right]) => check_comparison(m, operation, left, right)?,
        (_, &[source]) if opcode.is_cast() => check_cast(m, opcode, source, ty)?,
        (_, &[left, right]) if opcode.is_binary() => {
            ensure!(left == ty && right == ty, "the operands and result of `{}` must have one type", name());
            match opcode >= Opcode::FAdd {
                true => ensure!(m.scalar_type(ty).is_float(), "`{}` works on floating-point values only", name()),
                false => ensure!(m.scalar_type(ty).is_int(), "`{}` works on integers only", name()),
            }
        }
        (Opcode::FNeg, &[source]) => {
            ensure!(source == ty && m.scalar_type(ty).is_float(), "`fneg` takes and gives one floating-point type");
        }
        (Opcode::Freeze, &[source]) => ensure!(source == ty, "`freeze` must give the type of its operand"),
        (Opcode::Select, &[condition, if_true, if_false]) => {
            ensure!(if_true == ty && if_false == ty, "the arms and result of `select` must have one type");
            ensure!(ty != Type::TOKEN, "`select` cannot choose between tokens");
            let fits = condition == Type::I1 || (m.scalar_type(condition) == Type::I1 && same_shape(m, condition, ty));
            ensure!(fits, "the condition of `select` must be i1, or a vector of i1 as long as the arms");
        }
        _ => check_element_access(m, operation, operands, types)?,
    }
    Ok(())
}

#[inline]
pub(crate) fn check_flags(m: &Module, Operation { opcode, flags, ty, .. }: Operation) -> Verdict {
    if flags.is_empty() {
        return Ok(());
    }
    ensure!(opcode.allowed_flags().contains(flags), "`{}` has a flag that it cannot carry", opcode.name());
    ensure!(
        !flags.intersects(Flags::FAST) || opcode == Opcode::FCmp || is_made_of_floats(m, ty),
        "fast-math flags need a floating-point result"
    );
    Ok(())
}

#[inline]
fn check_comparison(m: &Module, operation: Operation, left: Type, right: Type) -> Verdict {
    ensure!(left == right, "the operands of a comparison must have one type");
    let scalar = m.scalar_type(left);
    match operation.opcode {
        Opcode::FCmp => ensure!(scalar.is_float(), "`fcmp` compares floating-point values only"),
        _ => ensure!(scalar.is_int() || scalar.is_pointer(), "`icmp` compares integers and pointers only"),
    }
    let is_float = operation.opcode == Opcode::FCmp;
    ensure!(operation.predicate().is_float() == is_float, "the predicate belongs to the other kind of comparison");
    ensure!(
        m.scalar_type(operation.ty) == Type::I1 && same_shape(m, operation.ty, left),
        "a comparison must give one i1 for each lane of its operands"
    );
    Ok(())
}

/// Checks a conversion. The intrinsics that mirror one use this too.
pub(crate) fn check_cast(m: &Module, opcode: Opcode, source: Type, result: Type) -> Verdict {
    if opcode == Opcode::BitCast {
        return check_bitcast(m, source, result);
    }
    let (from, to) = (m.scalar_type(source), m.scalar_type(result));
    let widens = |from: Option<u32>, to: Option<u32>| from.is_some() && from < to;
    let (holds, rule) = match opcode {
        Opcode::Trunc => (widens(to.int_width(), from.int_width()), "an integer to a narrower one"),
        Opcode::ZExt | Opcode::SExt => (widens(from.int_width(), to.int_width()), "an integer to a wider one"),
        Opcode::FpTrunc => (widens(to.float_width(), from.float_width()), "a float to a narrower one"),
        Opcode::FpExt => (widens(from.float_width(), to.float_width()), "a float to a wider one"),
        Opcode::FpToUi | Opcode::FpToSi => (from.is_float() && to.is_int(), "a float to an integer"),
        Opcode::UiToFp | Opcode::SiToFp => (from.is_int() && to.is_float(), "an integer to a float"),
        Opcode::PtrToInt => (from.is_pointer() && to.is_int(), "a pointer to an integer"),
        Opcode::PtrToAddr => {
            (from.is_pointer() && to == m.index_type(from), "a pointer to an integer of address width")
        }
        Opcode::IntToPtr => (from.is_int() && to.is_pointer(), "an integer to a pointer"),
        _ => (from.is_pointer() && to.is_pointer() && from != to, "a pointer to another address space"),
    };
    ensure!(holds, "`{}` must convert {rule}", opcode.name());
    ensure!(same_shape(m, source, result), "`{}` must keep the number of lanes", opcode.name());
    Ok(())
}

fn check_bitcast(m: &Module, source: Type, result: Type) -> Verdict {
    let (from, to) = (m.scalar_type(source), m.scalar_type(result));
    if from.is_pointer() || to.is_pointer() {
        ensure!(from == to, "`bitcast` converts a pointer only to a pointer of its address space");
        let count = |ty| lanes(m, ty).unwrap_or((1, false));
        ensure!(count(source) == count(result), "`bitcast` must keep the number of pointers");
        return Ok(());
    }
    ensure!(!source.is_aggregate() && !result.is_aggregate(), "`bitcast` cannot convert an aggregate");
    let size = |ty: Type| {
        let has_bits = ty.kind() != TypeKind::Target;
        (has_bits.then(|| m.min_bit_size(ty)).flatten(), ty.kind() == TypeKind::ScalableVector)
    };
    ensure!(size(source) == size(result), "`bitcast` must keep the number of bits");
    Ok(())
}

#[inline]
fn check_gep(m: &Module, operation: Operation, operands: &[Value], types: &[Type]) -> Verdict {
    let (source, pointer) = (operation.source_type(), m.scalar_type(types[0]));
    ensure!(pointer.is_pointer(), "the base of `getelementptr` must be a pointer or a vector of them");
    ensure!(m.scalar_type(operation.ty) == pointer, "`getelementptr` must give a pointer of its base's address space");
    if source.is_struct() {
        let is_fixed = m.bit_size(source).is_some();
        ensure!(is_fixed, "`getelementptr` cannot index a struct that is unsized or holds scalable vectors");
    } else {
        ensure!(is_sized(m, source), "`getelementptr` cannot index an unsized type");
    }
    if operation.ty.is_vector() || types.iter().any(|ty| ty.is_vector()) {
        let mut vectors = types.iter().filter(|ty| ty.is_vector()).peekable();
        let agree = vectors.peek().is_some() && vectors.all(|&ty| same_shape(m, ty, operation.ty));
        ensure!(agree, "the vector operands and the result of `getelementptr` must have the same lanes");
    }
    ensure!(types[1..].iter().all(|&ty| m.scalar_type(ty).is_int()), "the indices of `getelementptr` must be integers");
    let mut indexed = source;
    for (&index, &ty) in operands.iter().zip(types).skip(2) {
        let mut field = 0;
        if indexed.is_struct() {
            let is_field_index = m.scalar_type(ty) == Type::I32 && ty.kind() != TypeKind::ScalableVector;
            let number = m.as_splat_int(index).filter(|_| is_field_index);
            field = require!(number, "a struct must be indexed by an i32 constant").unsigned() as u64;
        }
        indexed = require!(m.element_type(indexed, field), "an index of `getelementptr` selects nothing in its type");
    }
    Ok(())
}

fn check_element_access(m: &Module, operation: Operation, operands: &[Value], types: &[Type]) -> Verdict {
    let Operation { opcode, ty, .. } = operation;
    let holds = |vector: Type, element| vector.is_vector() && m.scalar_type(vector) == element;
    match (opcode, types) {
        (Opcode::ExtractElement, &[vector, index]) => {
            ensure!(
                holds(vector, ty) && index.is_int(),
                "`extractelement` takes a vector of its result and an integer"
            );
        }
        (Opcode::InsertElement, &[vector, element, index]) => ensure!(
            vector == ty && holds(vector, element) && index.is_int(),
            "`insertelement` takes a vector of its result type, an element of it and an integer"
        ),
        (Opcode::ShuffleVector, &[left, right, mask]) => {
            ensure!(left == right && left.is_vector(), "`shufflevector` takes two vectors of one type");
            ensure!(holds(mask, Type::I32) && mask.kind() == left.kind(), "a shuffle's mask must be a vector of i32");
            let fits = holds(ty, m.scalar_type(left)) && same_shape(m, ty, mask);
            ensure!(fits, "`shufflevector` must give one element for each lane of its mask");
            ensure!(is_shuffle_mask(m, operands[2], left), "a shuffle's mask must hold constant lane numbers");
        }
        (Opcode::ExtractValue, &[aggregate, _, ..]) => {
            let element = element_at(m, aggregate, &operands[1..])?;
            ensure!(element == ty, "`extractvalue` must give the type of the element that it selects");
        }
        (Opcode::InsertValue, &[aggregate, inserted, _, ..]) => ensure!(
            element_at(m, aggregate, &operands[2..])? == inserted && aggregate == ty && inserted.is_first_class(),
            "`insertvalue` must keep the types of the aggregate and of the element that it replaces"
        ),
        _ => refuse!("`{}` cannot have {} operands", opcode.name(), operands.len()),
    }
    Ok(())
}

fn element_at(m: &Module, aggregate: Type, indices: &[Value]) -> Verdict<Type> {
    let number = |index: &Value| m.as_u64(*index).and_then(|number| u32::try_from(number).ok());
    ensure!(indices.iter().all(|index| number(index).is_some()), "the indices of an aggregate must be constants");
    Ok(require!(m.extracted_type(aggregate, indices.iter().filter_map(number)), "the aggregate has no such element"))
}

fn is_shuffle_mask(m: &Module, mask: Value, source: Type) -> bool {
    let Some((count, false)) = lanes(m, source) else { return mask.is_zero() || mask.is_undef_or_poison() };
    let is_lane = |lane: Value| lane.is_undef_or_poison() || m.as_u64(lane).is_some_and(|lane| lane < 2 * count);
    match m.constant_data(mask) {
        None | Some(Constant::Expr(_)) => false,
        Some(constant) => constant.parts().all(is_lane),
    }
}
