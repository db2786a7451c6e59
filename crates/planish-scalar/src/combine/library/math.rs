//! The library's functions of numbers.

use planish_analysis::fold::{float_value, fold_math};
use planish_ir::{Flags, Intrinsic, Opcode, Predicate, Type, Value};

use super::{Rewriter, Shape};

/// How many instructions deep the sign of an argument is followed.
const MAX_DEPTH: u32 = 6;

#[derive(Clone, Copy)]
enum Function {
    /// It means just what this intrinsic does.
    Exact(Intrinsic),
    /// It means what this intrinsic does, but may set `errno`.
    Fallible(Intrinsic),
    Abs,
    IsDigit,
    FirstSetBit,
}

pub fn is_math_function(name: &[u8]) -> bool {
    function_named(name).is_some()
}

fn function_named(name: &[u8]) -> Option<Function> {
    match name {
        b"abs" | b"labs" | b"llabs" => Some(Function::Abs),
        b"isdigit" => Some(Function::IsDigit),
        b"ffs" | b"ffsl" | b"ffsll" => Some(Function::FirstSetBit),
        [stem @ .., b'f' | b'l'] => float_function_named(name).or_else(|| float_function_named(stem)),
        _ => float_function_named(name),
    }
}

fn float_function_named(name: &[u8]) -> Option<Function> {
    use Function::{Exact, Fallible};
    use Intrinsic::*;
    Some(match name {
        b"fabs" => Exact(FAbs),
        b"floor" => Exact(Floor),
        b"ceil" => Exact(Ceil),
        b"trunc" => Exact(Trunc),
        b"round" => Exact(Round),
        b"rint" => Exact(Rint),
        b"nearbyint" => Exact(NearbyInt),
        b"copysign" => Exact(CopySign),
        b"fmin" => Exact(MinNum),
        b"fmax" => Exact(MaxNum),
        b"sqrt" => Fallible(Sqrt),
        b"pow" => Fallible(Pow),
        b"sin" => Fallible(Sin),
        b"cos" => Fallible(Cos),
        b"tan" => Fallible(Tan),
        b"asin" => Fallible(Asin),
        b"acos" => Fallible(Acos),
        b"atan" => Fallible(Atan),
        b"exp" => Fallible(Exp),
        b"exp2" => Fallible(Exp2),
        b"log" => Fallible(Log),
        b"log2" => Fallible(Log2),
        b"log10" => Fallible(Log10),
        _ => return None,
    })
}

impl Rewriter<'_> {
    pub(super) fn math_function(&mut self, (name, letters, arguments): Shape<'_>) -> Option<Value> {
        let (m, ty) = (self.m, self.ty());
        match (function_named(name)?, letters, arguments) {
            (Function::Exact(intrinsic), ..) => self.math(intrinsic, arguments, true),
            (Function::Fallible(intrinsic), ..) => {
                let is_pure = self.body.call(m, self.inst)?.memory().overall().is_empty();
                self.math(intrinsic, arguments, is_pure || self.cannot_fail(intrinsic, *arguments.first()?))
            }
            (Function::Abs, b"ii", &[int]) if self.type_of(int) == ty => {
                Some(self.builder().intrinsic(Intrinsic::Abs, &[ty], &[int, Value::TRUE]))
            }
            (Function::IsDigit, b"ii", &[int]) if self.type_of(int) == Type::I32 => {
                let digit = self.binary(Opcode::Sub, Flags::empty(), int, m.int_of(Type::I32, b'0'.into()));
                let is_digit = self.builder().compare(Predicate::Ult, digit, m.int_of(Type::I32, 10));
                Some(self.resize(Opcode::ZExt, is_digit, ty))
            }
            (Function::FirstSetBit, b"ii", &[int]) => {
                let (source, mut b) = (self.type_of(int), self.builder());
                let zeros = b.intrinsic(Intrinsic::Cttz, &[source], &[int, Value::TRUE]);
                let position = b.binary(Opcode::Add, Flags::empty(), zeros, m.int_of(source, 1));
                let (position, is_zero) =
                    (b.resize(Opcode::ZExt, position, ty), b.compare(Predicate::Eq, int, m.zero(source)));
                Some(b.select(is_zero, m.zero(ty), position))
            }
            _ => None,
        }
    }

    /// Whether a call with this first argument leaves `errno` alone.
    fn cannot_fail(&self, function: Intrinsic, argument: Value) -> bool {
        let is_positive = || argument.is_constant() && float_value(self.m, argument).is_some_and(|it| it > 0.0);
        match function {
            Intrinsic::Sqrt => self.is_never_below_zero(argument, MAX_DEPTH),
            Intrinsic::Log | Intrinsic::Log2 | Intrinsic::Log10 => is_positive(),
            _ => false,
        }
    }

    /// Whether a float is sure to be a NaN, a zero or positive.
    fn is_never_below_zero(&self, value: Value, depth: u32) -> bool {
        let Some(inst) = value.as_inst() else { return float_value(self.m, value).is_some_and(|it| it >= 0.0) };
        let holds = |value| depth > 0 && self.is_never_below_zero(value, depth - 1);
        // Both uses of an undef may be taken to see the same bits.
        let product = |left, right| left == right || (holds(left) && holds(right));
        match (self.body.opcode(inst), self.body.intrinsic(self.m, inst), self.body.operands(inst)) {
            (Opcode::UiToFp, ..) | (_, Some(Intrinsic::FAbs | Intrinsic::Sqrt | Intrinsic::Exp), _) => true,
            (Opcode::FpExt | Opcode::FpTrunc, _, &[source]) => holds(source),
            (Opcode::FAdd, _, &[left, right]) | (Opcode::Select, _, &[_, left, right]) => holds(left) && holds(right),
            (Opcode::FMul, _, &[left, right]) => product(left, right),
            (_, Some(Intrinsic::Fma | Intrinsic::FMulAdd), &[_, left, right, added]) => {
                product(left, right) && holds(added)
            }
            _ => false,
        }
    }

    fn math(&mut self, intrinsic: Intrinsic, arguments: &[Value], is_pure: bool) -> Option<Value> {
        let ty = self.ty();
        let is_well_typed =
            arguments.len() == intrinsic.info().parameters.len() && arguments.iter().all(|&it| self.type_of(it) == ty);
        if !ty.is_float() || !is_well_typed {
            return None;
        }
        if is_pure {
            return self.float_call(intrinsic, arguments);
        }
        fold_math(self.m, intrinsic, ty, arguments).or_else(|| self.cheaper_call(intrinsic, arguments))
    }

    /// Less work for a call that may set `errno`.
    fn cheaper_call(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Option<Value> {
        let ty = self.ty();
        match (intrinsic, arguments) {
            (Intrinsic::Pow, &[base, exponent]) if base.is_constant() && float_value(self.m, base) == Some(2.0) => {
                let (_, name) = [(Type::FLOAT, "exp2f"), (Type::DOUBLE, "exp2")].into_iter().find(|it| it.0 == ty)?;
                self.call_library(name, ty, &[exponent])
            }
            // Like LLVM, this gives up the range error of a square or a reciprocal.
            (Intrinsic::Pow, &[base, exponent]) => self.power(base, exponent),
            (Intrinsic::Sqrt, &[wide]) => {
                let root = self.call_library("sqrtf", Type::FLOAT, &[self.root_of_float(wide)?])?;
                Some(self.builder().cast(Opcode::FpExt, root, ty))
            }
            _ => None,
        }
    }
}
