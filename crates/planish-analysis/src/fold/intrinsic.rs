//! Calls of intrinsics.

use planish_ir::{Constant, Int, Intrinsic, Module, Opcode, Type, Value};
use smallvec::SmallVec;

use super::{MAX_ELEMENTS, by_lane, defined, float, fold_binary, int_binary, int_intrinsic, overflows};

/// The operation of a `with.overflow` intrinsic, and whether it is signed.
pub fn checked_operation(intrinsic: Intrinsic) -> Option<(Opcode, bool)> {
    Some(match intrinsic {
        Intrinsic::UAddWithOverflow => (Opcode::Add, false),
        Intrinsic::SAddWithOverflow => (Opcode::Add, true),
        Intrinsic::USubWithOverflow => (Opcode::Sub, false),
        Intrinsic::SSubWithOverflow => (Opcode::Sub, true),
        Intrinsic::UMulWithOverflow => (Opcode::Mul, false),
        Intrinsic::SMulWithOverflow => (Opcode::Mul, true),
        _ => return None,
    })
}

/// A call of an intrinsic with constant arguments and the result type `ty`.
pub fn fold_intrinsic(m: &Module, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> Option<Value> {
    use Intrinsic::*;
    if let Some((opcode, signed)) = checked_operation(intrinsic) {
        let (left, right) = (m.as_int(defined(m, arguments[0]))?, m.as_int(defined(m, arguments[1]))?);
        let wraps = Value::bool(overflows(opcode, signed, left, right));
        return Some(m.aggregate(ty, &[m.int(int_binary(opcode, left, right)?), wraps]));
    }
    let operands = |x: &[Value]| x.iter().map(|&value| defined(m, value)).collect::<SmallVec<[Value; 3]>>();
    match intrinsic {
        Expect | ExpectWithProbability => Some(arguments[0]),
        IsConstant => {
            let is_number = matches!(m.constant_data(arguments[0]), Some(Constant::Float(_) | Constant::Zero));
            (is_number || m.as_splat_int(arguments[0]).is_some()).then_some(Value::TRUE)
        }
        VectorReduceAdd => reduce(m, Opcode::Add, arguments[0]),
        VectorReduceMul => reduce(m, Opcode::Mul, arguments[0]),
        VectorReduceAnd => reduce(m, Opcode::And, arguments[0]),
        VectorReduceOr => reduce(m, Opcode::Or, arguments[0]),
        VectorReduceXor => reduce(m, Opcode::Xor, arguments[0]),
        Abs | UMin | UMax | SMin | SMax | UCmp | SCmp | Ctpop | Ctlz | Cttz | BSwap | BitReverse | FShl | FShr
        | UAddSat | USubSat | SAddSat | SSubSat => by_lane(m, ty, arguments, |ty, x| {
            let ints: SmallVec<[Int; 3]> = operands(x).iter().map(|&it| m.as_int(it)).collect::<Option<_>>()?;
            Some(m.int(int_intrinsic(intrinsic, ty.int_width().filter(|&it| it <= Int::MAX_WIDTH)?, &ints)?))
        }),
        FAbs | CopySign | Floor | Ceil | Trunc | Round | Rint | NearbyInt | RoundEven | FpToSiSat | FpToUiSat
        | MinNum | Minimum | MinimumNum | MaxNum | Maximum | MaximumNum | Fma | FMulAdd | Sqrt | Sin | Cos | Tan
        | Asin | Acos | Atan | Exp | Exp2 | Log | Log2 | Log10 | Pow => {
            by_lane(m, ty, arguments, |ty, x| float::intrinsic(m, intrinsic, ty, &operands(x)))
        }
        _ => None,
    }
}

fn reduce(m: &Module, opcode: Opcode, vector: Value) -> Option<Value> {
    let count = m.element_count(m.constant_type(vector)).filter(|&count| count <= MAX_ELEMENTS)?;
    (1..count).try_fold(m.element(vector, 0)?, |total, lane| fold_binary(m, opcode, total, m.element(vector, lane)?))
}
