//! Operations that may combine many values in any order.

use planish_analysis::fold::float_constant;
use planish_ir::{Builder, Flags, Int, Intrinsic, Module, Opcode, Type, Value};

use crate::lane_op::{Action, LaneOp, call_with_flags};

/// An associative and commutative operation.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Reducer {
    /// The operation on two values, with only the flags that hold in any order.
    pub op: LaneOp,
    horizontal: Intrinsic,
}

impl Reducer {
    /// The reducer that `op` is.
    pub fn of(op: LaneOp) -> Option<Reducer> {
        use {Action::*, Intrinsic::*};
        let may_regroup = op.flags.contains(Flags::REASSOC);
        let horizontal = match op.action {
            Plain(Opcode::Add) => VectorReduceAdd,
            Plain(Opcode::Mul) => VectorReduceMul,
            Plain(Opcode::And) => VectorReduceAnd,
            Plain(Opcode::Or) => VectorReduceOr,
            Plain(Opcode::Xor) => VectorReduceXor,
            Plain(Opcode::FAdd) if may_regroup => VectorReduceFAdd,
            Plain(Opcode::FMul) if may_regroup => VectorReduceFMul,
            Builtin(SMin) => VectorReduceSMin,
            Builtin(SMax) => VectorReduceSMax,
            Builtin(UMin) => VectorReduceUMin,
            Builtin(UMax) => VectorReduceUMax,
            Builtin(MinNum) => VectorReduceFMin,
            Builtin(MaxNum) => VectorReduceFMax,
            Builtin(Minimum) => VectorReduceFMinimum,
            Builtin(Maximum) => VectorReduceFMaximum,
            _ => return None,
        };
        Some(Reducer { op: op.with_flags(op.flags & Flags::FAST), horizontal })
    }

    /// Whether any of some conditions holds.
    pub fn any() -> Reducer {
        Reducer { op: Opcode::Or.into(), horizontal: Intrinsic::VectorReduceOr }
    }

    /// Whether it works on each bit by itself.
    pub fn is_bitwise(self) -> bool {
        matches!(self.op.action, Action::Plain(Opcode::And | Opcode::Or | Opcode::Xor))
    }

    /// The reducer that can do the work of both.
    pub fn shared_with(self, other: Reducer) -> Option<Reducer> {
        let op = self.op.with_flags(self.op.flags & other.op.flags);
        (self.horizontal == other.horizontal).then_some(Reducer { op, ..self })
    }

    /// The scalar that changes nothing when it is combined with another.
    pub fn identity(self, m: &Module, ty: Type) -> Value {
        use Intrinsic::*;
        let float = |value: f64| float_constant(m, ty, value).expect("a lane is a float or a double");
        let largest = match ty {
            _ if !self.op.flags.contains(Flags::NINF) => f64::INFINITY,
            Type::FLOAT => f32::MAX.into(),
            _ => f64::MAX,
        };
        let width = ty.int_width().unwrap_or_default();
        match self.horizontal {
            VectorReduceMul => m.int_of(ty, 1),
            VectorReduceAnd | VectorReduceUMin => m.int_of(ty, -1),
            VectorReduceSMin => m.int(Int::signed_max(width)),
            VectorReduceSMax => m.int(Int::signed_min(width)),
            VectorReduceFAdd if !self.op.flags.contains(Flags::NSZ) => float(-0.0),
            VectorReduceFMul => float(1.0),
            VectorReduceFMin | VectorReduceFMax if !self.op.flags.contains(Flags::NNAN) => {
                m.float(ty, if ty == Type::FLOAT { 0x7fc << 20 } else { 0x7ff8 << 48 })
            }
            VectorReduceFMin | VectorReduceFMinimum => float(largest),
            VectorReduceFMax | VectorReduceFMaximum => float(-largest),
            _ => m.zero(ty),
        }
    }

    /// Two scalars or two vectors combined.
    pub fn combine(self, b: &mut Builder<'_>, left: Value, right: Value) -> Value {
        self.op.emit(b, b.type_of(left), &[left, right])
    }

    /// All lanes of a vector combined.
    pub fn reduce(self, b: &mut Builder<'_>, vector: Value) -> Value {
        let ty = b.type_of(vector);
        let arguments = [self.identity(b.module, b.module.scalar_type(ty)), vector];
        let takes_start = matches!(self.horizontal, Intrinsic::VectorReduceFAdd | Intrinsic::VectorReduceFMul);
        call_with_flags(b, self.horizontal, &[ty], &arguments[usize::from(!takes_start)..], self.op.flags)
    }
}
