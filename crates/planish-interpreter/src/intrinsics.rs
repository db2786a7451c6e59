//! Intrinsics.

use planish_ir::{Access, Align, Flags, Intrinsic, Opcode, Operation, Predicate, Type};
use smallvec::smallvec;

use crate::arithmetic::{self, compare_integers, float_bits, oddities, real, wrapping};
use crate::lanes::{Lane, Lanes, lane_count, mask, signed};
use crate::machine::Machine;
use crate::operations::{Operand, lane_of};
use crate::{Step, require, unsupported};

impl Machine<'_> {
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, call: Operation, arguments: &[Operand<'_>]) -> Step<Lanes> {
        use Intrinsic::*;
        let scalar = |index: usize| arguments[index].1[0];
        match intrinsic {
            NoAliasScopeDecl | DoNothing | SideEffect | Prefetch => {}
            Assume => require(self.defined(scalar(0), "poison is assumed")? != 0, "an assumption is false")?,
            LifetimeStart | LifetimeEnd => {
                let object = self.memory.object_mut(scalar(0).bits);
                object.is_dormant = intrinsic == LifetimeEnd;
                object.fill(self.settings.garbage);
            }
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => {
                let (to, from, is_volatile) = (scalar(0), scalar(1), scalar(3).bits != 0);
                match (intrinsic, self.defined(scalar(2), "a length is poison")?) {
                    (_, 0) => {}
                    (Memset | MemsetInline, size) => self.fill(to, from, size, is_volatile)?,
                    (_, size) => {
                        let overlaps = (1..size).contains(&to.bits.abs_diff(from.bits));
                        require(intrinsic == Memmove || !overlaps, "the sides of a `memcpy` overlap")?;
                        self.copy(to, from, size, is_volatile)?;
                    }
                }
            }
            StackRestore => self.pop_locals(scalar(0).bits as usize),
            StackSave => return Ok(smallvec![Lane::new(self.stack.len() as u128)]),
            EhTypeIdFor => return Ok(smallvec![self.type_id(scalar(0))]),
            Expect | ExpectWithProbability | SsaCopy | ThreadLocalAddress => return Ok(arguments[0].1.into()),
            StepVector => return Ok((0..lane_count(self.m, call.ty)).map(|index| Lane::new(index as u128)).collect()),
            VectorReverse => return Ok(arguments[0].1.iter().rev().copied().collect()),
            MaskedLoad | MaskedGather => return self.masked_load(call.ty, arguments),
            MaskedStore | MaskedScatter => self.masked_store(arguments)?,
            _ => return self.arithmetic_intrinsic(intrinsic, call, arguments),
        }
        Ok(Lanes::new())
    }

    /// The address of one lane of a masked access, if the mask has that lane.
    fn masked_address(&mut self, pointers: Operand<'_>, masks: &[Lane], index: usize, ty: Type) -> Step<Option<Lane>> {
        let mut pointer = lane_of(pointers, index);
        if !pointers.0.is_vector() {
            pointer.bits += index as u128 * u128::from(self.width(ty)? / 8);
            pointer.bits &= mask(self.memory.pointer_width);
        }
        Ok((self.defined(masks[index], "a mask is poison")? != 0).then_some(pointer))
    }

    fn masked_load(&mut self, ty: Type, arguments: &[Operand<'_>]) -> Step<Lanes> {
        let (element, mut lanes) = (self.m.scalar_type(ty), Lanes::from(arguments[2].1));
        for (index, lane) in lanes.iter_mut().enumerate() {
            if let Some(pointer) = self.masked_address(arguments[0], arguments[1].1, index, element)? {
                *lane = self.load(pointer, element, Access::plain(Align::ONE))?[0];
            }
        }
        Ok(lanes)
    }

    fn masked_store(&mut self, arguments: &[Operand<'_>]) -> Step {
        let element = self.m.scalar_type(arguments[0].0);
        for (index, &lane) in arguments[0].1.iter().enumerate() {
            if let Some(pointer) = self.masked_address(arguments[1], arguments[2].1, index, element)? {
                self.store(pointer, element, &[lane], Access::plain(Align::ONE))?;
            }
        }
        Ok(())
    }

    fn arithmetic_intrinsic(&self, intrinsic: Intrinsic, call: Operation, arguments: &[Operand<'_>]) -> Step<Lanes> {
        let Some(&(ty, first)) = arguments.first() else { return unsupported(intrinsic) };
        let width = self.width(ty)?;
        let inputs = |index| [0, 1, 2].map(|at| lane_of(arguments[at.min(arguments.len() - 1)], index));
        if let Some((opcode, flag)) = overflow_check(intrinsic) {
            let part = |index, is_flag: bool| {
                let inputs = inputs(index);
                let (bits, broken) = wrapping(opcode, inputs[0].bits, inputs[1].bits, width);
                Lane::computed(if is_flag { broken.contains(flag).into() } else { bits }, &inputs)
            };
            return Ok([false, true]
                .iter()
                .flat_map(|&it| (0..first.len()).map(move |index| part(index, it)))
                .collect());
        }
        let apply = |intrinsic, inputs: [Lane; 3], result_width| {
            let bits = inputs.map(|input| input.bits);
            let outcome = match self.m.scalar_type(ty).is_float() {
                true => on_floats(intrinsic, bits, width, result_width)
                    .map(|result| (result, bits.iter().any(|&bits| oddities(bits, width).intersects(call.flags)))),
                false => on_integers(intrinsic, bits, width),
            };
            let Some((bits, is_poison)) = outcome else { return unsupported(intrinsic) };
            Ok(Lane::computed(bits & mask(result_width), &inputs).poisoned_if(is_poison, self.here))
        };
        if intrinsic.name().contains("vector.reduce.") {
            let mut lanes = arguments.iter().flat_map(|argument| argument.1).copied();
            let start = lanes.next().expect("no vector is empty");
            return Ok(smallvec![lanes.try_fold(start, |sum, lane| apply(intrinsic, [sum, lane, lane], width))?]);
        }
        let result_width = self.width(call.ty)?;
        (0..first.len()).map(|index| apply(intrinsic, inputs(index), result_width)).collect()
    }
}

/// The operation that an intrinsic does, and the flag whose breach it reports.
fn overflow_check(intrinsic: Intrinsic) -> Option<(Opcode, Flags)> {
    Some(match intrinsic {
        Intrinsic::SAddWithOverflow => (Opcode::Add, Flags::NSW),
        Intrinsic::UAddWithOverflow => (Opcode::Add, Flags::NUW),
        Intrinsic::SSubWithOverflow => (Opcode::Sub, Flags::NSW),
        Intrinsic::USubWithOverflow => (Opcode::Sub, Flags::NUW),
        Intrinsic::SMulWithOverflow => (Opcode::Mul, Flags::NSW),
        Intrinsic::UMulWithOverflow => (Opcode::Mul, Flags::NUW),
        _ => return None,
    })
}

/// The result in one lane, or of one step of a reduction, and whether it is poison.
fn on_integers(intrinsic: Intrinsic, [a, b, c]: [u128; 3], width: u32) -> Option<(u128, bool)> {
    use Intrinsic::*;
    let (x, y, unused) = (signed(a, width), signed(b, width), 128 - width);
    let (max, shift) = ((mask(width) >> 1) as i128, (c % u128::from(width)) as u32);
    let either = |predicate| if compare_integers(predicate, a, b, width) { a } else { b };
    let bits = match intrinsic {
        SMax | VectorReduceSMax => either(Predicate::Sgt),
        SMin | VectorReduceSMin => either(Predicate::Slt),
        UMax | VectorReduceUMax => a.max(b),
        UMin | VectorReduceUMin => a.min(b),
        VectorReduceAdd => a.wrapping_add(b),
        VectorReduceMul => a.wrapping_mul(b),
        VectorReduceAnd => a & b,
        VectorReduceOr => a | b,
        VectorReduceXor => a ^ b,
        Abs => return Some((x.unsigned_abs(), b != 0 && x == !max)),
        Ctlz => return Some(((a.leading_zeros() - unused).into(), b != 0 && a == 0)),
        Cttz => return Some((a.trailing_zeros().min(width).into(), b != 0 && a == 0)),
        Ctpop => a.count_ones().into(),
        BSwap => a.swap_bytes() >> unused,
        BitReverse => a.reverse_bits() >> unused,
        FShl => a << shift | b.unbounded_shr(width - shift),
        FShr => a.unbounded_shl(width - shift) | b >> shift,
        UAddSat => a.saturating_add(b).min(mask(width)),
        USubSat => a.saturating_sub(b),
        SAddSat => x.saturating_add(y).clamp(!max, max) as u128,
        SSubSat => x.saturating_sub(y).clamp(!max, max) as u128,
        UCmp => a.cmp(&b) as i128 as u128,
        SCmp => x.cmp(&y) as i128 as u128,
        _ => return None,
    };
    Some((bits, false))
}

/// The result in one lane, or of one step of a reduction.
fn on_floats(intrinsic: Intrinsic, [a, b, c]: [u128; 3], width: u32, result_width: u32) -> Option<u128> {
    use Intrinsic::*;
    let ([x, y, z], sign) = ([a, b, c].map(|bits| real(bits, width)), 1 << (width - 1));
    let (lesser, greater) = if x.total_cmp(&y).is_le() { (x, y) } else { (y, x) };
    let is_unordered = x.is_nan() || y.is_nan();
    let result = match intrinsic {
        FAbs => return Some(a & !sign),
        CopySign => return Some(a & !sign | b & sign),
        FpToSiSat | FpToUiSat => return Some(arithmetic::float_to_integer(x, intrinsic == FpToSiSat, result_width).0),
        Sqrt => x.sqrt(),
        Floor => x.floor(),
        Ceil => x.ceil(),
        Trunc => x.trunc(),
        Round => x.round(),
        Rint | NearbyInt | RoundEven => x.round_ties_even(),
        Fma if width == 32 => (x as f32).mul_add(y as f32, z as f32).into(),
        Fma => x.mul_add(y, z),
        FMulAdd => real(float_bits(x * y, width), width) + z,
        VectorReduceFAdd => x + y,
        VectorReduceFMul => x * y,
        MinNum | MaxNum | VectorReduceFMin | VectorReduceFMax if is_unordered => x.min(y),
        Minimum | Maximum | VectorReduceFMinimum | VectorReduceFMaximum if is_unordered => f64::NAN,
        MinNum | Minimum | VectorReduceFMin | VectorReduceFMinimum => lesser,
        MaxNum | Maximum | VectorReduceFMax | VectorReduceFMaximum => greater,
        _ => return None,
    };
    Some(float_bits(result, width))
}
