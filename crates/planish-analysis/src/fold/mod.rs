//! Constant folding.
//!
//! Every function gives a value that may stand for the operation, or `None`. That value is a refinement: an overflow
//! that a flag forbids gives the wrapped result, and `undef` is read as zero where it does not pass through.

mod address;
mod composite;
mod float;
mod int;
mod intrinsic;
mod load;
#[cfg(test)]
mod tests;

pub use address::{constant_address, gep_offset};
pub use composite::shuffle_mask;
pub use float::{exact_reciprocal, float_constant, float_value, fold_math, power_by_squaring};
pub use int::{int_binary, int_intrinsic, overflows};
pub use intrinsic::{checked_operation, fold_intrinsic};
pub use load::{constant_bytes, element_offset, load_from_constant, load_through};
use planish_ir::{AttrKind, Body, Builder, Inst, Module, Opcode, Operation, Predicate, Type, TypeKind, Value};
use smallvec::SmallVec;

/// Vectors and aggregates with more elements than this are not built element by element.
const MAX_ELEMENTS: u64 = 256;

/// Emits an operation, unless it folds.
pub fn emit_folded(b: &mut Builder<'_>, operation: Operation, operands: &[Value]) -> Value {
    fold_operation(b.module, operation, operands).unwrap_or_else(|| b.emit(operation, operands).into())
}

/// The result of `inst` if its operands were `operands`, which need not all be constants.
///
/// The answer is a constant, except that a `select` on a constant condition gives its chosen operand.
pub fn fold_instruction(m: &Module, body: &Body, inst: Inst, operands: &[Value]) -> Option<Value> {
    let operation = body.operation(inst);
    match operation.opcode {
        Opcode::Load if operation.access().is_plain() => load_through(m, operation.ty, operands[0]),
        Opcode::Call if operands.iter().all(|operand| operand.is_constant()) => {
            let call = body.call(m, inst)?;
            let is_plain = call.site.bundles.is_empty() && !call.has(AttrKind::StrictFP);
            fold_intrinsic(m, call.intrinsic().filter(|_| is_plain)?, operation.ty, &operands[1..])
        }
        _ => fold_operation(m, operation, operands),
    }
}

/// The result of a pure operation, as [`fold_instruction`] gives it.
#[inline]
pub fn fold_operation(m: &Module, operation: Operation, operands: &[Value]) -> Option<Value> {
    let Operation { opcode, ty, .. } = operation;
    match opcode {
        Opcode::Select => composite::select(m, ty, operands[0], operands[1], operands[2]),
        _ if opcode.is_binary() => fold_binary(m, opcode, operands[0], operands[1]),
        _ if !opcode.is_pure() || !operands.iter().all(|operand| operand.is_constant()) => None,
        _ if opcode.is_cast() => fold_cast(m, opcode, operands[0], ty),
        Opcode::ICmp | Opcode::FCmp => fold_compare(m, operation.predicate(), operands[0], operands[1]),
        Opcode::FNeg => by_lane(m, ty, operands, |ty, x| float::negate(m, ty, x[0])),
        Opcode::GetElementPtr => address::gep(m, operation, operands),
        _ => composite::fold(m, operation, operands),
    }
}

/// An arithmetic or bitwise operation. One constant operand is enough if it decides the result.
pub fn fold_binary(m: &Module, opcode: Opcode, left: Value, right: Value) -> Option<Value> {
    if !left.is_constant() || !right.is_constant() {
        let known = if left.is_constant() { left } else { right };
        let decides = match opcode {
            Opcode::And | Opcode::Mul => known.is_zero(),
            Opcode::Or => m.as_splat_int(known).is_some_and(|int| int.is_all_ones()),
            _ => false,
        };
        return (decides || known.is_poison()).then_some(known);
    }
    by_lane(m, m.constant_type(left), &[left, right], |ty, x| {
        if matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Xor) && (x[0].is_undef() || x[1].is_undef()) {
            return Some(m.undef(ty));
        }
        let (left, right) = (defined(m, x[0]), defined(m, x[1]));
        if ty.is_float() {
            return float::binary(m, opcode, ty, left, right);
        }
        match (m.as_int(left), m.as_int(right)) {
            (Some(left), Some(right)) => {
                Some(int_binary(opcode, left, right).map_or_else(|| m.poison(ty), |it| m.int(it)))
            }
            _ => (opcode == Opcode::Sub).then(|| address::difference(m, ty, left, right))?,
        }
    })
}

/// An `icmp` or `fcmp` of constants.
pub fn fold_compare(m: &Module, predicate: Predicate, left: Value, right: Value) -> Option<Value> {
    if !left.is_constant() || !right.is_constant() {
        return None;
    }
    by_lane(m, m.with_scalar_type(m.constant_type(left), Type::I1), &[left, right], |_, x| {
        let (left, right) = (defined(m, x[0]), defined(m, x[1]));
        let truth = match (m.as_int(left), m.as_int(right)) {
            (Some(left), Some(right)) => Some(predicate.holds(left, right)),
            _ if predicate.is_float() => float::compare(m, predicate, left, right),
            _ => address::compare(m, predicate, left, right),
        };
        truth.map(Value::bool)
    })
}

/// A conversion of a constant to `ty`.
pub fn fold_cast(m: &Module, opcode: Opcode, value: Value, ty: Type) -> Option<Value> {
    use Opcode::*;
    if !value.is_constant() || ty == Type::X86_AMX {
        return None;
    }
    if value.is_undef() && matches!(opcode, Trunc | BitCast | PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast) {
        return Some(m.undef(ty));
    }
    if opcode == BitCast {
        return load::reinterpret(m, value, ty);
    }
    by_lane(m, ty, &[value], |ty, x| {
        let value = defined(m, x[0]);
        let width = ty.int_width().filter(|&width| width <= planish_ir::Int::MAX_WIDTH);
        match opcode {
            Trunc | ZExt | SExt if value.is_zero() => Some(m.zero(ty)),
            Trunc | ZExt => Some(m.int(m.as_int(value)?.resize_unsigned(width?))),
            SExt => Some(m.int(m.as_int(value)?.resize_signed(width?))),
            PtrToInt | PtrToAddr | IntToPtr => address::cast(m, opcode, value, ty),
            AddrSpaceCast => None,
            _ => float::cast(m, opcode, value, ty),
        }
    })
}

/// The number that a constant expression is, such as the difference of two addresses in one global.
#[inline]
pub fn fold_expression(m: &Module, value: Value) -> Option<Value> {
    let expr = m.as_expr(value).filter(|expr| expr.operation.opcode.is_binary())?;
    let operands = [0, 1].map(|index| fold_expression(m, expr.operands[index]).unwrap_or(expr.operands[index]));
    fold_operation(m, expr.operation, &operands).filter(|&result| m.as_int(result).is_some())
}

/// An operand as plainly as it can be written: zero for `undef`, and a number for the address of no global.
fn defined(m: &Module, value: Value) -> Value {
    match m.as_expr(value) {
        Some(expr) if expr.operation.opcode == Opcode::PtrToInt => {
            address::cast(m, Opcode::PtrToInt, expr.operands[0], expr.operation.ty).unwrap_or(value)
        }
        _ if value.is_undef() => m.zero(m.constant_type(value)),
        _ => value,
    }
}

/// Folds an operation with the result `ty` that works on each lane alone, and that poison passes through.
/// Scalar operands are the same for all lanes.
fn by_lane(m: &Module, ty: Type, operands: &[Value], fold: impl Fn(Type, &[Value]) -> Option<Value>) -> Option<Value> {
    let scalar = m.scalar_type(ty);
    let one_lane =
        |x: &[Value]| if x.iter().any(|it| it.is_poison()) { Some(m.poison(scalar)) } else { fold(scalar, x) };
    if !ty.is_vector() {
        return one_lane(operands);
    }
    let splats: Option<SmallVec<[Value; 3]>> = operands.iter().map(|&operand| m.splat_element(operand)).collect();
    if let Some(splats) = splats {
        return Some(m.splat(ty, one_lane(&splats)?));
    }
    from_elements(m, ty, |lane| {
        let element = |&it: &Value| if m.constant_type(it).is_vector() { m.element(it, lane) } else { Some(it) };
        one_lane(&operands.iter().map(element).collect::<Option<SmallVec<[Value; 3]>>>()?)
    })
}

/// The struct, array or fixed vector with these elements.
fn from_elements(m: &Module, ty: Type, element: impl FnMut(u64) -> Option<Value>) -> Option<Value> {
    let count = m.element_count(ty).filter(|&count| count <= MAX_ELEMENTS && ty.kind() != TypeKind::ScalableVector)?;
    Some(m.aggregate(ty, &(0..count).map(element).collect::<Option<SmallVec<[Value; 16]>>>()?))
}
