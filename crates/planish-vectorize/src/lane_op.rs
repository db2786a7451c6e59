//! Operations that work on each lane of a vector as they do on a scalar.

use planish_analysis::fold::emit_folded;
use planish_ir::{Body, Builder, Flags, Inst, Intrinsic, Module, Opcode, Operation, Predicate, Type, Value};
use smallvec::SmallVec;

/// What a [`LaneOp`] does.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Action {
    /// Arithmetic, a cast, `select` or `freeze`.
    Plain(Opcode),
    Compare(Predicate),
    /// A `getelementptr` that indexes this type.
    Index(Type),
    Builtin(Intrinsic),
}

/// An operation without its types, which are those of its operands and of the node that it stands in.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct LaneOp {
    pub action: Action,
    pub flags: Flags,
}

impl From<Opcode> for LaneOp {
    fn from(opcode: Opcode) -> LaneOp {
        Action::Plain(opcode).into()
    }
}

impl From<Action> for LaneOp {
    fn from(action: Action) -> LaneOp {
        LaneOp { action, flags: Flags::empty() }
    }
}

/// Whether vectors of this type are worth making.
pub fn is_lane_type(ty: Type) -> bool {
    ty.is_pointer() || matches!(ty, Type::FLOAT | Type::DOUBLE) || matches!(ty.int_width(), Some(1 | 8 | 16 | 32 | 64))
}

/// Whether an array of this type lies in memory as a vector of it does.
pub fn is_memory_lane_type(m: &Module, ty: Type) -> bool {
    is_lane_type(ty) && m.bit_size(ty) == m.alloc_size(ty).map(|bytes| bytes * 8)
}

#[rustfmt::skip]
fn is_lane_wise(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(
        intrinsic,
        Abs | SMin | SMax | UMin | UMax | SAddSat | UAddSat | SSubSat | USubSat | SCmp | UCmp
            | FShl | FShr | BSwap | BitReverse | Ctpop | Ctlz | Cttz
            | FAbs | CopySign | Sqrt | Fma | FMulAdd | FpToSiSat | FpToUiSat
            | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum
            | Floor | Ceil | Trunc | Rint | NearbyInt | Round | RoundEven
            | Sin | Cos | Tan | Exp | Exp2 | Log | Log2 | Log10 | Pow
    )
}

/// Whether the intrinsic's last argument only says that some input gives poison. We never say so.
fn has_poison_switch(intrinsic: Intrinsic) -> bool {
    matches!(intrinsic, Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz)
}

impl LaneOp {
    /// The operation and the operands of a scalar instruction that has a vector form.
    pub fn of<'a>(m: &Module, body: &'a Body, inst: Inst) -> Option<(LaneOp, &'a [Value])> {
        let (operation, mut operands) = (body.operation(inst), body.operands(inst));
        let action = match operation.opcode {
            _ if !is_lane_type(operation.ty) => return None,
            Opcode::ICmp | Opcode::FCmp => Action::Compare(operation.predicate()),
            Opcode::GetElementPtr => Action::Index(operation.source_type()),
            Opcode::FNeg | Opcode::Freeze | Opcode::Select => Action::Plain(operation.opcode),
            opcode if opcode.is_binary() || opcode.is_cast() => Action::Plain(opcode),
            Opcode::Call => {
                let intrinsic = body.intrinsic(m, inst).filter(|&intrinsic| is_lane_wise(intrinsic))?;
                m.call_site_data(operation.call_site()).bundles.is_empty().then_some(())?;
                operands = &operands[1..operands.len() - usize::from(has_poison_switch(intrinsic))];
                Action::Builtin(intrinsic)
            }
            _ => return None,
        };
        let is_scalar = operands.iter().all(|&operand| is_lane_type(body.type_of(m, operand)));
        is_scalar.then_some((LaneOp { action, flags: operation.flags }, operands))
    }

    pub fn with_flags(self, flags: Flags) -> LaneOp {
        LaneOp { flags, ..self }
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.action == Action::Plain(opcode)
    }

    /// Whether it changes the width of an integer.
    pub fn is_resize(self) -> bool {
        matches!(self.action, Action::Plain(Opcode::Trunc | Opcode::ZExt | Opcode::SExt))
    }

    /// Whether it is undefined for a divisor of zero.
    pub fn is_division(self) -> bool {
        matches!(self.action, Action::Plain(Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem))
    }

    /// Whether its first two operands may be swapped.
    pub fn is_commutative(self) -> bool {
        use Intrinsic::*;
        match self.action {
            Action::Plain(opcode) => opcode.is_commutative(),
            Action::Compare(predicate) => predicate.swapped() == predicate,
            Action::Builtin(intrinsic) => {
                matches!(intrinsic, SMin | SMax | UMin | UMax | MinNum | MaxNum | Fma | FMulAdd)
            }
            Action::Index(_) => false,
        }
    }

    /// Applies it to scalars or to vectors, with a result of type `ty`.
    pub fn emit(self, b: &mut Builder<'_>, ty: Type, operands: &[Value]) -> Value {
        let operation = match self.action {
            Action::Plain(opcode) => Operation::new(opcode, ty),
            Action::Compare(predicate) => Operation::compare(predicate, ty),
            Action::Index(source) => Operation::gep(source, ty),
            Action::Builtin(intrinsic) => {
                let mut arguments = SmallVec::<[Value; 4]>::from_slice(operands);
                arguments.extend(has_poison_switch(intrinsic).then_some(Value::FALSE));
                let overloaded = [ty, b.type_of(operands[0])];
                return call_with_flags(
                    b,
                    intrinsic,
                    &overloaded[..intrinsic.info().slot_count()],
                    &arguments,
                    self.flags,
                );
            }
        };
        emit_folded(b, operation.with_flags(self.flags), operands)
    }
}

/// A call of an intrinsic, with fast-math flags.
pub fn call_with_flags(
    b: &mut Builder<'_>,
    intrinsic: Intrinsic,
    overloaded: &[Type],
    arguments: &[Value],
    flags: Flags,
) -> Value {
    let (function, _) = b.module.intrinsic(intrinsic, overloaded);
    let call = b.call(function, arguments);
    b.body.set_flags(call, flags);
    call.into()
}
