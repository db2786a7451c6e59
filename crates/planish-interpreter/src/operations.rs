//! The instructions whose results depend on their operands alone.

use planish_ir::{Flags, Opcode, Operation, Type};
use smallvec::smallvec;

use crate::arithmetic::{self, broken_if, float_bits, oddities, real, wraps};
use crate::lanes::{Lane, Lanes, lane_count, mask, signed};
use crate::machine::Machine;
use crate::{Step, require, unsupported};

/// A value with its type.
pub(crate) type Operand<'a> = (Type, &'a [Lane]);

/// One lane of a vector. A scalar stands for all lanes.
pub(crate) fn lane_of((_, lanes): Operand<'_>, index: usize) -> Lane {
    lanes[if lanes.len() == 1 { 0 } else { index }]
}

impl Machine<'_> {
    pub fn compute(&mut self, operation: Operation, operands: &[Operand<'_>]) -> Step<Lanes> {
        let (ty, first) = operands[0];
        let poison = Lane::default().poisoned_if(true, self.here);
        let position = |index: Lane| (index.poison.is_none() && index.bits < first.len() as u128).then_some(index.bits);
        Ok(match operation.opcode {
            Opcode::BitCast => self.reinterpret(first, self.width(ty)?, self.width(operation.ty)?),
            Opcode::Select => self.select(operation, operands)?,
            Opcode::Freeze => first.iter().map(|&lane| self.freeze(lane, ty)).collect::<Step<_>>()?,
            Opcode::ExtractElement => smallvec![position(operands[1].1[0]).map_or(poison, |at| first[at as usize])],
            Opcode::InsertElement => match position(operands[2].1[0]) {
                Some(at) => replaced(first, at as usize, operands[1].1),
                None => smallvec![poison; first.len()],
            },
            Opcode::ShuffleVector => {
                let both = [first, operands[1].1].concat();
                let choose = |index: &Lane| both.get(index.bits as usize).filter(|_| index.poison.is_none()).copied();
                operands[2].1.iter().map(|index| choose(index).unwrap_or(poison)).collect()
            }
            Opcode::ExtractValue => {
                first[self.first_lane(ty, &operands[1..])..][..lane_count(self.m, operation.ty)].into()
            }
            Opcode::InsertValue => replaced(first, self.first_lane(ty, &operands[2..]), operands[1].1),
            _ if !operation.ty.is_vector() => smallvec![self.compute_lane(operation, operands, 0)?],
            _ => (0..lane_count(self.m, operation.ty))
                .map(|index| self.compute_lane(operation, operands, index))
                .collect::<Step<_>>()?,
        })
    }

    /// Where the part of an aggregate starts that the indices name.
    fn first_lane(&self, mut ty: Type, indices: &[Operand<'_>]) -> usize {
        let mut first = 0;
        for (_, index) in indices {
            let part = |index| self.m.element_type(ty, index).expect("the module is valid");
            first += (0..index[0].bits as u64).map(|index| lane_count(self.m, part(index))).sum::<usize>();
            ty = part(index[0].bits as u64);
        }
        first
    }

    fn freeze(&mut self, lane: Lane, ty: Type) -> Step<Lane> {
        Ok(match lane.poison {
            None => lane,
            Some(_) if self.settings.forgives => Lane::new(self.defined(lane, "poison is frozen")?),
            Some(_) => self.garbage(self.width(ty).unwrap_or(1)),
        })
    }

    fn select(&self, operation: Operation, operands: &[Operand<'_>]) -> Step<Lanes> {
        let choose = |index| {
            let condition = lane_of(operands[0], index);
            let chosen = operands[if condition.bits == 0 { 2 } else { 1 }].1[index];
            Lane { poison: condition.poison.or(chosen.poison), ..chosen }
        };
        let mut lanes: Lanes = (0..operands[1].1.len()).map(choose).collect();
        self.apply_fast_math(operation, &mut lanes)?;
        Ok(lanes)
    }

    /// Poisons the lanes of a result that `nnan` or `ninf` rules out.
    pub fn apply_fast_math(&self, operation: Operation, lanes: &mut [Lane]) -> Step {
        if operation.flags.intersects(Flags::NNAN | Flags::NINF) {
            let width = self.width(operation.ty)?;
            for lane in lanes {
                *lane = lane.poisoned_if(oddities(lane.bits, width).intersects(operation.flags), self.here);
            }
        }
        Ok(())
    }

    fn compute_lane(&mut self, operation: Operation, operands: &[Operand<'_>], index: usize) -> Step<Lane> {
        let opcode = operation.opcode;
        if opcode == Opcode::GetElementPtr {
            return self.element_address(operation, operands, index);
        }
        let inputs = [lane_of(operands[0], index), lane_of(operands[operands.len() - 1], index)];
        let ([a, b], width) = (inputs.map(|input| input.bits), self.width(operands[0].0)?);
        let odd_inputs = || oddities(a, width) | oddities(b, width);
        let (bits, broken) = match opcode {
            Opcode::ICmp => {
                let holds = arithmetic::compare_integers(operation.predicate(), a, b, width);
                (holds.into(), broken_if(signed(a ^ b, width) < 0, Flags::SAME_SIGN))
            }
            Opcode::FCmp => (arithmetic::compare_floats(operation.predicate(), a, b, width).into(), odd_inputs()),
            Opcode::FNeg => (a ^ 1 << (width - 1), odd_inputs()),
            Opcode::FAdd | Opcode::FSub | Opcode::FMul | Opcode::FDiv | Opcode::FRem => {
                let bits = arithmetic::float(opcode, a, b, width);
                (bits, odd_inputs() | oddities(bits, width))
            }
            Opcode::Shl | Opcode::LShr | Opcode::AShr if b >= width.into() => {
                return Ok(Lane::computed(0, &inputs).poisoned_if(true, self.here));
            }
            Opcode::FpToSi | Opcode::FpToUi => {
                let to = self.width(operation.ty)?;
                let (bits, fits) = arithmetic::float_to_integer(real(a, width), opcode == Opcode::FpToSi, to);
                return Ok(Lane::computed(bits, &inputs).poisoned_if(!fits, self.here));
            }
            Opcode::UDiv | Opcode::URem | Opcode::SDiv | Opcode::SRem => {
                require(self.defined(inputs[1], "a divisor is poison")? != 0, "a divisor is zero")?;
                if matches!(opcode, Opcode::SDiv | Opcode::SRem) && b == mask(width) {
                    let overflow = "a signed division overflows";
                    require(self.defined(inputs[0], overflow)? != 1 << (width - 1), overflow)?;
                }
                arithmetic::integer(opcode, a, b, width)
            }
            _ if opcode.is_cast() => cast(opcode, a, width, self.width(operation.ty)?)?,
            _ => arithmetic::integer(opcode, a, b, width),
        };
        Ok(Lane::computed(bits, &inputs).poisoned_if(broken.intersects(operation.flags), self.here))
    }
}

fn replaced(lanes: &[Lane], start: usize, part: &[Lane]) -> Lanes {
    let mut lanes = Lanes::from(lanes);
    lanes[start..][..part.len()].copy_from_slice(part);
    lanes
}

/// The result of a cast, and the flags that it would break.
fn cast(opcode: Opcode, bits: u128, from: u32, to: u32) -> Step<(u128, Flags)> {
    let (number, low) = (signed(bits, from), bits & mask(to));
    let negative = broken_if(number < 0, Flags::NNEG);
    Ok(match opcode {
        Opcode::Trunc => (low, wraps(low != bits, signed(low, to) != number)),
        Opcode::ZExt | Opcode::PtrToInt | Opcode::PtrToAddr | Opcode::IntToPtr => (low, negative),
        Opcode::SExt => (number as u128 & mask(to), Flags::empty()),
        Opcode::UiToFp => (arithmetic::integer_to_float(bits, false, to), negative),
        Opcode::SiToFp => (arithmetic::integer_to_float(number.unsigned_abs(), number < 0, to), Flags::empty()),
        Opcode::FpExt | Opcode::FpTrunc => {
            let converted = float_bits(real(bits, from), to);
            (converted, oddities(converted, to))
        }
        _ => return unsupported(opcode),
    })
}
