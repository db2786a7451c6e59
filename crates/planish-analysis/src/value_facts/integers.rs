//! Known bits, ranges and sign bits of values.

use planish_ir::{Attr, AttrKind, Constant, Flags, Inst, Int, Intrinsic, MdKind, Opcode, Value};

use super::{KnownBits, Range, ValueFacts};
use crate::fold::{checked_operation, int_intrinsic};

impl ValueFacts<'_> {
    /// What is known of the bits of an integer of up to 128 bits, or of a vector of them.
    pub fn known_bits(&self, value: Value) -> Option<KnownBits> {
        Some(self.bits_of(value, self.width(value)?))
    }

    /// The values that an integer of up to 128 bits, or each lane of a vector of them, can have.
    pub fn range(&self, value: Value) -> Option<Range> {
        Some(self.range_of(value, self.width(value)?))
    }

    /// Whether the sign bit of an integer is sure to be clear.
    pub fn is_non_negative(&self, value: Value) -> bool {
        self.range(value).is_some_and(Range::is_non_negative)
    }

    fn bits_of(&self, value: Value, width: u32) -> KnownBits {
        let unknown = KnownBits::unknown(width);
        let Some(inst) = value.as_inst() else {
            return self.over_lanes(value, KnownBits::constant, KnownBits::either).unwrap_or(unknown);
        };
        let computed = self.computed_bits(inst, width).unwrap_or(unknown);
        self.path.range(value).map_or(computed, |range| computed.both(KnownBits::of_range(range)))
    }

    fn range_of(&self, value: Value, width: u32) -> Range {
        let full = Range::full(width);
        let Some(inst) = value.as_inst() else {
            return self.over_lanes(value, Range::single, Range::union).unwrap_or(full);
        };
        let computed = self.computed_range(inst, width).unwrap_or(full);
        self.path.range(value).and_then(|range| range.intersect(computed)).unwrap_or(computed)
    }

    /// Joins the facts of the lanes of a constant.
    #[inline]
    fn over_lanes<T>(&self, constant: Value, fact: fn(Int) -> T, join: fn(T, T) -> T) -> Option<T> {
        self.m.as_splat_int(constant).map(fact).or_else(|| {
            let Constant::Aggregate(lanes) = self.m.constant_data(constant)? else { return None };
            let mut facts = lanes.iter().map(|&lane| self.m.as_int(lane).map(fact));
            let first = facts.next()??;
            facts.try_fold(first, |all, one| Some(join(all, one?)))
        })
    }

    fn computed_bits(&self, inst: Inst, width: u32) -> Option<KnownBits> {
        use Opcode::*;
        let (opcode, flags, operands) = (self.body.opcode(inst), self.body.flags(inst), self.body.operands(inst));
        let operand = |index: usize| Some(self.deeper()?.bits_of(operands[index], width));
        match opcode {
            _ if opcode.is_binary() => Some(operand(0)?.binary(opcode, flags, operand(1)?)),
            Trunc | ZExt | SExt => {
                let from = self.width(operands[0])?;
                let bits = self.deeper().map_or(KnownBits::unknown(from), |facts| facts.bits_of(operands[0], from));
                let sign = KnownBits::clear_ends(from, 0, flags.contains(Flags::NNEG).into());
                Some(bits.both(sign).resize(width, opcode == SExt))
            }
            Select => Some(operand(2).filter(|bits| !bits.is_unknown())?.either(operand(1)?)),
            Phi => self.phi_bits(inst, width),
            PtrToInt | PtrToAddr => {
                Some(KnownBits::clear_ends(width, self.view().known_alignment(operands[0]).log2(), 0))
            }
            Call if self.body.intrinsic(self.m, inst) == Some(Intrinsic::BSwap) => {
                Some(operand(1)?.map(|bits| int_intrinsic(Intrinsic::BSwap, width, &[bits]).expect("it folds")))
            }
            _ => self.computed_range(inst, width).map(KnownBits::of_range),
        }
    }

    fn phi_bits(&self, phi: Inst, width: u32) -> Option<KnownBits> {
        let facts = self.beyond_phi(phi)?;
        if let Some((start, step)) = self.recurrence(phi) {
            let low = |value| facts.bits_of(value, width).trailing_zeros();
            let kept = match self.body.opcode(step) {
                Opcode::Add | Opcode::Sub => low(start).min(low(self.body.operand(step, 1))),
                Opcode::Mul | Opcode::Shl | Opcode::And => low(start),
                _ => 0,
            };
            let high = self.phi_range(phi, width).map_or(KnownBits::unknown(width), KnownBits::of_range);
            return Some(KnownBits::clear_ends(width, kept, 0).both(high));
        }
        let mut incoming = self.body.operands(phi).iter().filter(|&&it| it != phi).map(|&it| facts.bits_of(it, width));
        let first = incoming.next()?;
        incoming.try_fold(first, |all, one| Some(all.either(one)).filter(|all| !all.is_unknown()))
    }

    fn computed_range(&self, inst: Inst, width: u32) -> Option<Range> {
        use Opcode::*;
        let (opcode, flags, operands) = (self.body.opcode(inst), self.body.flags(inst), self.body.operands(inst));
        let operand = |index: usize| self.operand_range(operands[index], width);
        match opcode {
            _ if opcode.is_binary() => Some(operand(0).binary(opcode, flags, operand(1))),
            Trunc | ZExt | SExt => {
                let from = self.width(operands[0])?;
                let mut range = self.operand_range(operands[0], from);
                if flags.contains(Flags::NNEG) {
                    range = range.intersect(Range::inclusive(Int::zero(from), Int::signed_max(from)))?;
                }
                Some(range.resize(width, opcode == SExt))
            }
            Select => Some(
                self.arm_range(inst, false, width)
                    .filter(|it| !it.is_full())?
                    .union(self.arm_range(inst, true, width)?),
            ),
            Phi => self.phi_range(inst, width),
            ExtractValue => {
                let call = operands[0].as_inst().filter(|_| operands[1].is_zero())?;
                let (opcode, _) = checked_operation(self.body.intrinsic(self.m, call)?)?;
                let argument = |index| self.operand_range(self.body.operand(call, index), width);
                Some(argument(1).binary(opcode, Flags::empty(), argument(2)))
            }
            Call => match (self.intrinsic_range(inst, width), self.declared_range(inst)) {
                (Some(computed), Some(declared)) => computed.intersect(declared),
                (computed, declared) => computed.or(declared),
            },
            Load => self.attached_range(inst),
            Invoke | Argument => self.declared_range(inst),
            _ => None,
        }
    }

    /// Constants are looked at even where the query may go no deeper.
    #[inline]
    fn operand_range(&self, operand: Value, width: u32) -> Range {
        let facts = if operand.is_constant() { Some(*self) } else { self.deeper() };
        facts.map_or(Range::full(width), |facts| facts.range_of(operand, width))
    }

    /// The range of one arm of a `select` when it is chosen.
    fn arm_range(&self, select: Inst, truth: bool, width: u32) -> Option<Range> {
        let (condition, arm) = (self.body.operand(select, 0), self.body.operand(select, 2 - usize::from(truth)));
        let range = self.operand_range(arm, width);
        let test = self.comparison(condition, truth).and_then(|comparison| self.range_test(comparison));
        match test {
            // Each use of undef may see other bits.
            Some((tested, allowed)) if tested == arm && self.is_well_defined(arm) => range.intersect(allowed),
            _ => Some(range),
        }
    }

    fn phi_range(&self, phi: Inst, width: u32) -> Option<Range> {
        let facts = self.beyond_phi(phi)?;
        if let Some((start, step)) = self.recurrence(phi) {
            let (start, amount) = (facts.range_of(start, width), facts.range_of(self.body.operand(step, 1), width));
            let (flags, (min, max)) = (self.body.flags(step), start.bounds(true));
            let (lowest, highest) = Range::full(width).bounds(true);
            return match self.body.opcode(step) {
                Opcode::Add if flags.contains(Flags::NSW) && amount.is_non_negative() => {
                    Some(Range::inclusive(min, highest))
                }
                Opcode::Add if flags.contains(Flags::NUW) => {
                    Some(Range::inclusive(start.bounds(false).0, Int::all_ones(width)))
                }
                Opcode::Add if flags.contains(Flags::NSW) && amount.bounds(true).1.is_negative() => {
                    Some(Range::inclusive(lowest, max))
                }
                Opcode::LShr | Opcode::UDiv | Opcode::And => {
                    Some(Range::inclusive(Int::zero(width), start.bounds(false).1))
                }
                _ => None,
            };
        }
        let mut incoming = self.body.operands(phi).iter().filter(|&&it| it != phi).map(|&it| facts.range_of(it, width));
        let first = incoming.next().filter(|first| !first.is_full())?;
        incoming.try_fold(first, |all, one| Some(all.union(one)).filter(|all| !all.is_full()))
    }

    fn intrinsic_range(&self, call: Inst, width: u32) -> Option<Range> {
        use Intrinsic::*;
        let intrinsic = self.body.intrinsic(self.m, call)?;
        let argument = |index: usize| self.operand_range(self.body.operand(call, index + 1), width);
        let up_to = |last| Some(Range::inclusive(Int::zero(width), last));
        match intrinsic {
            UMin | UMax | SMin | SMax => argument(0).extreme(intrinsic, argument(1)),
            UAddSat | SAddSat => Some(argument(0).saturating(Opcode::Add, intrinsic == SAddSat, argument(1))),
            USubSat | SSubSat => Some(argument(0).saturating(Opcode::Sub, intrinsic == SSubSat, argument(1))),
            Abs if self.body.operand(call, 2) == Value::TRUE => up_to(Int::signed_max(width)),
            Abs => up_to(Int::signed_min(width)),
            Ctlz | Cttz if self.body.operand(call, 2) == Value::TRUE => up_to(Int::new(width, (width - 1).into())),
            Ctlz | Cttz | Ctpop => up_to(Int::new(width, width.into())),
            UCmp | SCmp => Some(Range::inclusive(Int::all_ones(width), Int::one(width))),
            _ => None,
        }
    }

    /// The range that `!range` or an attribute gives.
    fn declared_range(&self, inst: Inst) -> Option<Range> {
        self.attached_range(inst).or_else(|| match *self.view().value_attr(inst, AttrKind::Range)? {
            Attr::Range(first, end) => self.half_open(first, end),
            _ => None,
        })
    }

    #[inline]
    fn attached_range(&self, inst: Inst) -> Option<Range> {
        let pairs = self.m.md_operands(self.body.attached(self.m, inst, MdKind::RANGE)?).chunks_exact(2);
        let mut ranges = pairs.map(|pair| self.half_open(self.m.as_md_value(pair[0])?, self.m.as_md_value(pair[1])?));
        let first = ranges.next()??;
        ranges.try_fold(first, |all, one| Some(all.union(one?)))
    }

    fn half_open(&self, first: Value, end: Value) -> Option<Range> {
        let (first, end) = (self.m.as_int(first)?, self.m.as_int(end)?);
        Some(Range::inclusive(first, end - Int::one(end.width())))
    }
}
