//! The intrinsics of floats.

use planish_analysis::fold::{float_constant, float_value, power_by_squaring};
use planish_ir::{Flags, Intrinsic, Opcode, Predicate, Type, Value};
use smallvec::SmallVec;

use super::{Outcome, Rewriter, library};

/// A larger power takes too many multiplications.
const MAX_EXPONENT: u64 = 32;

/// The bits of `llvm.is.fpclass`.
const NAN: u64 = 0x3;
const INFINITE: u64 = 0x204;
const ANY_CLASS: u64 = 0x3ff;

impl Rewriter<'_> {
    pub(super) fn float_intrinsic(&mut self, intrinsic: Intrinsic) -> Option<Outcome> {
        use Intrinsic::*;
        let first = self.operand(1);
        let value = match intrinsic {
            Pow => self.power(first, self.operand(2)).or_else(|| self.cheaper_power()),
            Powi => self.whole_power(first, self.m.as_i64(self.operand(2))?),
            IsFpClass => self.class_test(),
            Sqrt => self.root_of_float(first).and_then(|_| self.in_narrow_type(intrinsic)),
            FAbs | CopySign | MinNum | MaxNum => self.in_narrow_type(intrinsic),
            _ if self.is_whole(first) => Some(first),
            _ => self.in_narrow_type(intrinsic),
        };
        value.map(Outcome::Replace)
    }

    pub(super) fn rounds(intrinsic: Intrinsic) -> bool {
        use Intrinsic::*;
        matches!(intrinsic, Floor | Ceil | Trunc | Round | RoundEven | Rint | NearbyInt)
    }

    fn is_whole(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| {
            matches!(self.body.opcode(inst), Opcode::SiToFp | Opcode::UiToFp)
                || self.body.intrinsic(self.m, inst).is_some_and(Self::rounds)
        })
    }

    /// A call of an intrinsic with this instruction's flags.
    pub(super) fn float_call(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Option<Value> {
        let (ty, flags) = (self.type_of(arguments[0]), self.operation().flags);
        let call = self.builder().intrinsic(intrinsic, &[ty], arguments);
        self.body.set_flags(call.as_inst()?, flags);
        Some(call)
    }

    /// Whether this function is one of the library's. An intrinsic may become a call of it, so it must not gain any.
    fn is_in_library(&self) -> bool {
        library::is_math_function(self.m.bytes(self.m.global(self.view().id).name()))
    }

    /// The call in the type that its arguments are extended from, where it gives the same result.
    fn in_narrow_type(&mut self, intrinsic: Intrinsic) -> Option<Value> {
        let [source] = self.matching(self.operand(1), Opcode::FpExt).filter(|_| self.once(self.operand(1)))?;
        (self.m.scalar_type(self.type_of(source)) == Type::FLOAT && !self.is_in_library()).then_some(())?;
        let narrow = |&argument| self.unextended(argument, self.type_of(source));
        let arguments: SmallVec<[Value; 2]> =
            self.body.operands(self.inst)[1..].iter().map(narrow).collect::<Option<_>>()?;
        let (call, ty) = (self.float_call(intrinsic, &arguments)?, self.ty());
        Some(self.builder().cast(Opcode::FpExt, call, ty))
    }

    /// The `float` whose root this call takes as a `double`, only to round it to a `float` again.
    pub(super) fn root_of_float(&self, argument: Value) -> Option<Value> {
        let [source] = self.matching(argument, Opcode::FpExt)?;
        let is_rounding = |user| self.body.opcode(user) == Opcode::FpTrunc && self.body.ty(user) == Type::FLOAT;
        let is_exact = (self.type_of(source), self.ty()) == (Type::FLOAT, Type::DOUBLE);
        (is_exact && self.body.has_one_use(self.inst) && self.body.users(self.inst).all(is_rounding)).then_some(source)
    }

    /// `pow` with an exponent that makes it one plain operation.
    pub(super) fn power(&mut self, base: Value, exponent: Value) -> Option<Value> {
        let exponent = exponent.is_constant().then(|| float_value(self.m, exponent))??;
        [-1.0, 0.0, 1.0, 2.0].contains(&exponent).then(|| self.whole_power(base, exponent as i64))?
    }

    /// `llvm.pow` of two or to a half, or to a small multiple of a half if it may be approximate.
    fn cheaper_power(&mut self) -> Option<Value> {
        let (base, exponent, flags) = (self.operand(1), self.operand(2), self.operation().flags);
        let number = |value: Value| value.is_constant().then(|| float_value(self.m, value))?;
        if number(base) == Some(2.0) && self.view().has_builtin("exp2") && !self.is_in_library() {
            return self.float_call(Intrinsic::Exp2, &[exponent]);
        }
        let exponent = number(exponent)?;
        let is_plain_root = flags.contains(Flags::NSZ | Flags::NINF);
        if exponent == 0.5 && !is_plain_root {
            return self.root_as_power(base);
        }
        (exponent == 0.5 || flags.contains(Flags::AFN)).then_some(())?;
        if exponent.fract() == 0.0 {
            return self.whole_power(base, exponent as i64);
        }
        (exponent.fract().abs() == 0.5 && is_plain_root).then_some(())?;
        let whole = self.whole_power(base, exponent.abs() as i64)?;
        let root = self.float_call(Intrinsic::Sqrt, &[base])?;
        let power = self.binary(Opcode::FMul, flags, whole, root);
        self.inverted_if(exponent < 0.0, power)
    }

    /// The power of a negative zero or infinity is positive, unlike its root.
    fn root_as_power(&mut self, base: Value) -> Option<Value> {
        let (m, ty, mut b) = (self.m, self.ty(), self.builder());
        let (lowest, highest) = (float_constant(m, ty, f64::NEG_INFINITY)?, float_constant(m, ty, f64::INFINITY)?);
        let root = b.intrinsic(Intrinsic::Sqrt, &[ty], &[base]);
        let (root, is_lowest) =
            (b.intrinsic(Intrinsic::FAbs, &[ty], &[root]), b.compare(Predicate::FOeq, base, lowest));
        Some(b.select(is_lowest, highest, root))
    }

    fn whole_power(&mut self, base: Value, exponent: i64) -> Option<Value> {
        let magnitude = Some(exponent.unsigned_abs()).filter(|&it| it <= MAX_EXPONENT)?;
        // A power may be infinite on the way to a reciprocal that is not.
        let flags = self.operation().flags - if exponent < 0 { Flags::NINF } else { Flags::empty() };
        let one = float_constant(self.m, self.ty(), 1.0)?;
        let power = power_by_squaring(base, magnitude, |left, right| self.binary(Opcode::FMul, flags, left, right));
        self.inverted_if(exponent < 0, power.unwrap_or(one))
    }

    fn inverted_if(&mut self, is_inverted: bool, value: Value) -> Option<Value> {
        let (one, flags) = (float_constant(self.m, self.ty(), 1.0)?, self.operation().flags - Flags::NINF);
        Some(if is_inverted { self.binary(Opcode::FDiv, flags, one, value) } else { value })
    }

    /// A test for NaNs or infinities as a comparison, which the other passes understand.
    fn class_test(&mut self) -> Option<Value> {
        let (value, classes) = (self.operand(1), self.m.as_u64(self.operand(2))?);
        let ty =
            Some(self.type_of(value)).filter(|&ty| matches!(self.m.scalar_type(ty), Type::FLOAT | Type::DOUBLE))?;
        let tests = [(NAN, Predicate::FUno), (INFINITE, Predicate::FOeq), (NAN | INFINITE, Predicate::FUeq)];
        let mut tests = tests.into_iter().flat_map(|(bits, it)| [(bits, it), (ANY_CLASS ^ bits, it.inverse())]);
        let (_, predicate) = tests.find(|&(bits, _)| bits == classes)?;
        let (left, right) = match predicate {
            Predicate::FUno | Predicate::FOrd => (value, self.m.zero(ty)),
            _ => (self.float_call(Intrinsic::FAbs, &[value])?, float_constant(self.m, ty, f64::INFINITY)?),
        };
        Some(self.builder().compare(predicate, left, right))
    }
}
