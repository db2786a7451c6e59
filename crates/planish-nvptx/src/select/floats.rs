//! Floating-point arithmetic, and its fusion into multiply-adds.

use compact_str::format_compact;
use planish_analysis::fold::float_value;
use planish_codegen::Operand;
use planish_ir::{Flags, Inst, Opcode, Operation, Predicate, Type, TypeKind, Value};
use planish_pass::PassResult;
use planish_text::type_to_string;

use super::{Operands, Selector, Word, Words};
use crate::{Contraction, Division, unsupported};

/// The floating-point types that PTX computes in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Float {
    Half,
    Brain,
    Single,
    Double,
}

impl Float {
    pub fn of(ty: Type) -> Option<Float> {
        match ty.kind() {
            TypeKind::Half => Some(Float::Half),
            TypeKind::BFloat => Some(Float::Brain),
            TypeKind::Float => Some(Float::Single),
            TypeKind::Double => Some(Float::Double),
            _ => None,
        }
    }

    pub fn width(self) -> u32 {
        [16, 16, 32, 64][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["f16", "bf16", "f32", "f64"][self as usize]
    }
}

/// The first processors that have an instruction for `half` and for `bfloat`, and for pairs of them. On earlier ones
/// it is done in `float`, which has enough bits that rounding twice does no harm.
#[derive(Clone, Copy)]
pub(super) struct Narrow(pub u32, pub u32);

impl Narrow {
    pub const ARITHMETIC: Narrow = Narrow(70, 90);
    pub const FUSED: Narrow = Narrow(70, 80);
    pub const NEVER: Narrow = Narrow(u32::MAX, u32::MAX);
}

impl Selector<'_> {
    /// The type of a float, or of a vector's lanes.
    pub(super) fn float_kind(&self, ty: Type) -> PassResult<Float> {
        let lane = self.m.scalar_type(ty);
        Float::of(lane).ok_or_else(|| unsupported(format_args!("arithmetic on {}", type_to_string(self.m, lane))))
    }

    /// PTX has no constants of the narrow types.
    pub(super) fn float_operand(&mut self, kind: Float, word: Word) -> Operand {
        match (kind, word.as_constant()) {
            (Float::Single, Some(bits)) => Operand::Float(bits as u32),
            (Float::Double, Some(bits)) => Operand::Double(bits),
            _ => self.in_register(word).into(),
        }
    }

    /// The modifier that flushes denormal values to zero, if this function does so for this type.
    pub(super) fn flush(&self, kind: Float) -> &'static str {
        if self.flushes_denormals && kind == Float::Single { ".ftz" } else { "" }
    }

    fn is_direct(&self, kind: Float, narrow: Narrow) -> bool {
        self.target.sm() >= [narrow.0, narrow.1, 0, 0][kind as usize]
    }

    /// An instruction on each lane of its operands, or on pairs of narrow lanes.
    pub(super) fn float_lanes(&mut self, name: &str, kind: Float, narrow: Narrow, inputs: &[Words]) -> Words {
        let (count, mut result) = (inputs[0].len(), Words::new());
        let (is_direct, ty, flush) = (self.is_direct(kind, narrow), kind.name(), self.flush(kind));
        while result.len() < count {
            let lane = result.len();
            if !is_direct {
                let wide =
                    Vec::from_iter(inputs.iter().map(|it| self.convert_float(it[lane], kind, Float::Single).into()));
                let computed = self.float_lanes(name, Float::Single, narrow, &wide)[0];
                result.push(self.convert_float(computed, Float::Single, kind));
                continue;
            }
            let step = if kind.width() == 16 && lane + 1 < count { 2 } else { 1 };
            let operands = Operands::from_iter(inputs.iter().map(|input| {
                let joined = self.join(&input[lane..lane + step]);
                self.float_operand(kind, joined)
            }));
            let text = format_compact!("{name}{flush}.{ty}{}", if step == 2 { "x2" } else { "" });
            let computed = self.pure(kind.width() * step as u32, text, &operands);
            result.extend(self.repack(&[computed], std::iter::repeat_n(kind.width(), step)));
        }
        result
    }

    /// The same, on values of the IR.
    pub(super) fn float_instruction(&mut self, name: &str, narrow: Narrow, operands: &[Value]) -> PassResult<Words> {
        let kind = self.float_kind(self.type_of(operands[0]))?;
        let inputs =
            operands.iter().map(|&it| self.words(it)).collect::<PassResult<smallvec::SmallVec<[Words; 3]>>>()?;
        Ok(self.float_lanes(name, kind, narrow, &inputs))
    }

    pub(super) fn may_contract(&self, flags: Flags) -> bool {
        match self.target.options.contraction {
            Contraction::Off => false,
            Contraction::On => flags.contains(Flags::CONTRACT),
            Contraction::Fast => true,
        }
    }

    pub(super) fn float_arithmetic(&mut self, operation: Operation, operands: &[Value]) -> PassResult<Words> {
        let kind = self.float_kind(operation.ty)?;
        // `ptxas` may fuse what has no rounding mode, and never what has one.
        let [add, sub, mul] = match self.may_contract(operation.flags) {
            true => ["add", "sub", "mul"],
            false => ["add.rn", "sub.rn", "mul.rn"],
        };
        match operation.opcode {
            Opcode::FNeg => {
                let value = self.words(operands[0])?;
                Ok(self.negate(kind, value))
            }
            Opcode::FMul => self.float_instruction(mul, Narrow::ARITHMETIC, operands),
            Opcode::FDiv => self.float_division(kind, operation.flags, operands),
            Opcode::FRem => Err(unsupported("'frem' without 'expand-operations'")),
            opcode => match self.multiply_add(kind, operation, operands[0], operands[1])? {
                Some(fused) => Ok(fused),
                None => {
                    self.float_instruction(if opcode == Opcode::FAdd { add } else { sub }, Narrow::ARITHMETIC, operands)
                }
            },
        }
    }

    fn negate(&mut self, kind: Float, value: Words) -> Words {
        let sign = Word::constant(kind.width(), 1 << (kind.width() - 1));
        match self.is_direct(kind, Narrow::FUSED) {
            true => self.float_lanes("neg", kind, Narrow::FUSED, &[value]),
            false => value.into_iter().map(|lane| self.xor(lane, sign)).collect(),
        }
    }

    /// Fuses a sum or difference with a product of the same block, the one with fewer uses if there are two.
    fn multiply_add(&mut self, kind: Float, sum: Operation, left: Value, right: Value) -> PassResult<Option<Words>> {
        let is_fusable = |&it: &Inst| self.may_contract(self.body.flags(it)) && self.body.block_of(it) == self.block;
        let product = |value| self.body.defined_by(value, Opcode::FMul).filter(is_fusable);
        let candidates = [product(left).map(|it| (it, right, true)), product(right).map(|it| (it, left, false))];
        let best = candidates.into_iter().flatten().min_by_key(|&(product, ..)| !self.body.has_one_use(product));
        let Some((product, addend, is_left)) = best.filter(|_| self.may_contract(sum.flags)) else { return Ok(None) };
        let mut inputs = [
            self.words(self.body.operand(product, 0))?,
            self.words(self.body.operand(product, 1))?,
            self.words(addend)?,
        ];
        if sum.opcode == Opcode::FSub {
            let negated = &mut inputs[if is_left { 2 } else { 0 }];
            *negated = self.negate(kind, std::mem::take(negated));
        }
        Ok(Some(self.float_lanes("fma.rn", kind, Narrow::FUSED, &inputs)))
    }

    fn float_division(&mut self, kind: Float, flags: Flags, operands: &[Value]) -> PassResult<Words> {
        let by_flags = if flags.contains(Flags::AFN) { Division::Approximate } else { Division::Exact };
        let precision =
            if kind == Float::Double { Division::Exact } else { self.target.options.division.unwrap_or(by_flags) };
        let is_reciprocal = self.m.splat_element(operands[0]).and_then(|it| float_value(self.m, it)) == Some(1.0);
        let name = match (precision, is_reciprocal) {
            (Division::Exact, true) => "rcp.rn",
            (Division::Exact, false) => "div.rn",
            (_, true) => "rcp.approx",
            (Division::FullRange, false) => "div.full",
            (Division::Approximate, false) => "div.approx",
        };
        self.float_instruction(name, Narrow::NEVER, &operands[usize::from(is_reciprocal)..])
    }

    pub(super) fn float_comparison(&mut self, predicate: Predicate, operands: &[Value]) -> PassResult<Words> {
        const RELATIONS: [&str; 16] =
            ["", "eq", "gt", "ge", "lt", "le", "ne", "num", "nan", "equ", "gtu", "geu", "ltu", "leu", "neu", ""];
        let kind = self.float_kind(self.type_of(operands[0]))?;
        let computed = if self.is_direct(kind, Narrow::ARITHMETIC) { kind } else { Float::Single };
        let (relation, flush, ty) = (RELATIONS[predicate as usize], self.flush(kind), computed.name());
        self.lanewise(operands, |this, lanes| {
            if relation.is_empty() {
                return Ok(Word::truth(predicate == Predicate::FTrue).into());
            }
            let [left, right] = [lanes[0][0], lanes[1][0]].map(|word| {
                let word = this.convert_float(word, kind, computed);
                this.float_operand(computed, word)
            });
            Ok(op!(this, 1, "setp.{relation}{flush}.{ty}", left, right).into())
        })
    }
}
