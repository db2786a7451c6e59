//! The matcher generated from the rules, and what it needs to see and build IR.

mod constants;

use planish_analysis::fold::{emit_folded, float_constant, float_value, fold_operation};
use planish_ir::{Flags, Int, Intrinsic, Opcode, Operation, Predicate, Type, Value};
use smallvec::SmallVec;

use super::{Outcome, Rewriter};

#[allow(clippy::all, unused_variables, unused_parens)]
mod generated {
    use super::{Flags, Outcome, Predicate, Recipe, Rewriter, Shape, Signedness, Value, constants as k};

    include!(concat!(env!("OUT_DIR"), "/matcher.rs"));
}

macro_rules! shapes {
    ($($opcode:ident)*; $($called:ident $intrinsic:ident)*) => {
        /// What a value looks like to the rules.
        #[derive(Clone, Copy, PartialEq, Eq)]
        enum Shape { $($opcode,)* $($called,)* Constant, Other }

        impl Shape {
            #[inline]
            fn of_opcode(opcode: Opcode) -> Shape {
                match opcode { $(Opcode::$opcode => Shape::$opcode,)* _ => Shape::Other }
            }

            fn of_intrinsic(intrinsic: Intrinsic) -> Shape {
                match intrinsic { $(Intrinsic::$intrinsic => Shape::$called,)* _ => Shape::Other }
            }

            fn opcode(self) -> Opcode {
                match self { $(Shape::$opcode => Opcode::$opcode,)* _ => Opcode::Call }
            }

            fn intrinsic(self) -> Option<Intrinsic> {
                match self { $(Shape::$called => Some(Intrinsic::$intrinsic),)* _ => None }
            }
        }
    };
}

shapes! {
    Add Sub Mul UDiv SDiv URem SRem Shl LShr AShr And Or Xor ICmp Select Trunc ZExt SExt
    FAdd FSub FMul FDiv FNeg FCmp FpExt FpTrunc SiToFp UiToFp;
    UMin UMin  UMax UMax  SMin SMin  SMax SMax  UAddSat UAddSat  USubSat USubSat  UCmp UCmp  SCmp SCmp
    Abs Abs  CtPop Ctpop  Ctlz Ctlz  Cttz Cttz  Fshl FShl  Fshr FShr  FAbs FAbs  Fma Fma  FMulAdd FMulAdd
}

/// An instruction that a rule asks for.
#[derive(Clone, Copy)]
struct Recipe<'a> {
    shape: Shape,
    operands: &'a [Value],
    flags: Flags,
    predicate: Predicate,
    /// The width of the result, where the operands do not give it.
    width: Option<u32>,
    /// Its type, if that is a float.
    ty: Option<Type>,
}

impl<'a> Recipe<'a> {
    fn new(shape: Shape, operands: &'a [Value]) -> Self {
        Recipe { shape, operands, flags: Flags::empty(), predicate: Predicate::Eq, width: None, ty: None }
    }

    fn flags(self, flags: Flags) -> Self {
        Recipe { flags, ..self }
    }

    fn predicate(self, predicate: Predicate) -> Self {
        Recipe { predicate, ..self }
    }

    fn width(self, width: u32) -> Self {
        Recipe { width: Some(width), ..self }
    }

    fn ty(self, ty: Type) -> Self {
        Recipe { ty: Some(ty), ..self }
    }
}

trait Signedness {
    fn unsigned(self) -> Self;
}

impl Signedness for Predicate {
    fn unsigned(self) -> Predicate {
        if self.is_signed() { self.flip_signedness() } else { self }
    }
}

impl Rewriter<'_> {
    pub(super) fn apply_rules(&mut self) -> Option<Outcome> {
        generated::apply(self, self.shape(self.inst.into()), self.inst.into())
    }

    #[inline]
    fn shape(&self, value: Value) -> Shape {
        match value.as_inst().map(|inst| self.body.opcode(inst)) {
            Some(opcode) if opcode != Opcode::Call && opcode != Opcode::Select => Shape::of_opcode(opcode),
            _ if value.as_small_int().is_some() => Shape::Constant,
            _ => self.rarer_shape(value),
        }
    }

    fn rarer_shape(&self, value: Value) -> Shape {
        match value.as_inst() {
            None if self.m.as_splat_int(value).is_some() => Shape::Constant,
            None => Shape::Other,
            Some(inst) if self.body.opcode(inst) == Opcode::Call => {
                self.body.intrinsic(self.m, inst).map_or(Shape::Other, Shape::of_intrinsic)
            }
            // Rules work lane by lane, so they cannot see one condition that chooses between whole vectors.
            Some(inst) if self.body.ty(inst).is_vector() && self.type_of(self.body.operand(inst, 0)) == Type::I1 => {
                Shape::Other
            }
            Some(_) => Shape::Select,
        }
    }

    /// The operands of an instruction, or the first arguments of an intrinsic.
    #[inline]
    fn operands<const N: usize>(&self, value: Value) -> [Value; N] {
        let inst = value.as_inst().expect("only instructions have operands");
        let first = usize::from(self.body.opcode(inst) == Opcode::Call);
        *self.body.operands(inst)[first..].first_chunk().expect("the shape has that many operands")
    }

    #[inline]
    fn predicate(&self, value: Value) -> Predicate {
        self.body.operation(value.as_inst().expect("a comparison is an instruction")).predicate()
    }

    /// Whether a constant is `number`, wrapped to its width.
    #[inline]
    fn is(&self, value: Value, number: i32) -> bool {
        match value.as_small_int() {
            Some((8.., small)) if (-128..128).contains(&number) => small == number,
            _ => self.int(value) == constants::number(self.int(value).width(), number.into()),
        }
    }

    fn int(&self, value: Value) -> Int {
        self.m.as_splat_int(value).expect("the value has the shape of a constant")
    }

    fn width(&self, value: Value) -> Option<u32> {
        self.facts().width(value)
    }

    /// Whether `value` is exactly `number`, with the sign of a zero counting.
    #[inline]
    fn is_float(&self, value: Value, number: f64) -> bool {
        value.is_constant() && float_value(self.m, value).is_some_and(|it| it.to_bits() == number.to_bits())
    }

    /// Rules leave `ppc_fp128` alone, which is no format of IEEE 754.
    fn float_width(&self, ty: Type) -> Option<u32> {
        Some(self.m.scalar_type(ty)).filter(|&scalar| scalar != Type::PPC_FP128)?.float_width()
    }

    fn float_number(&self, ty: Type, number: f64) -> Value {
        float_constant(self.m, ty, number).expect("the type has a width")
    }

    fn is_number(&self, value: Value) -> bool {
        value.is_constant()
            && fold_operation(self.m, Operation::new(Opcode::FNeg, self.type_of(value)), &[value]).is_some()
    }

    fn is_variable(&self, value: Value) -> bool {
        !value.is_constant()
    }

    fn non_negative(&self, value: Value) -> bool {
        self.facts().is_non_negative(value)
    }

    fn good_width(&self, value: Value, other: Value) -> bool {
        self.width(value).zip(self.width(other)).is_some_and(|(width, other)| self.is_good_width(width, other))
    }

    fn result_type(&self, recipe: Recipe) -> Type {
        let last = self.type_of(*recipe.operands.last().expect("every operation has an operand"));
        let width = recipe.width.or(matches!(recipe.shape, Shape::ICmp | Shape::FCmp).then_some(1));
        width.map_or(recipe.ty.unwrap_or(last), |width| self.m.with_scalar_type(last, Type::int(width)))
    }

    fn operation_of(&self, recipe: Recipe) -> Operation {
        match (recipe.shape, self.result_type(recipe)) {
            (Shape::ICmp | Shape::FCmp, ty) => Operation::compare(recipe.predicate, ty).with_flags(recipe.flags),
            (shape, ty) => Operation::new(shape.opcode(), ty).with_flags(recipe.flags),
        }
    }

    fn emit(&mut self, recipe: Recipe) -> Value {
        let Some(intrinsic) = recipe.shape.intrinsic() else {
            let operation = self.operation_of(recipe);
            return emit_folded(&mut self.builder(), operation, recipe.operands);
        };
        let types = [self.result_type(recipe), self.type_of(recipe.operands[0])];
        let mut arguments = SmallVec::<[Value; 3]>::from_slice(recipe.operands);
        if matches!(recipe.shape, Shape::Abs | Shape::Ctlz | Shape::Cttz) {
            arguments.push(Value::bool(recipe.flags.contains(Flags::NSW)));
        }
        self.builder().intrinsic(intrinsic, &types[..intrinsic.info().slot_count()], &arguments)
    }

    fn rewrite(&mut self, recipe: Recipe) -> Outcome {
        if recipe.shape.intrinsic().is_some() || self.operation().opcode == Opcode::Call {
            return Outcome::Replace(self.emit(recipe));
        }
        self.turn_into(self.operation_of(recipe), recipe.operands);
        Outcome::ChangedInPlace
    }
}
