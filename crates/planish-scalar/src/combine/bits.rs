//! Integer folds that follow from known bits and ranges.

use planish_analysis::value_facts::ValueFacts;
use planish_ir::{Flags, Int, Intrinsic, Opcode, Predicate, Type, Value};

use super::{Outcome, Rewriter};

/// How many instructions deep the search for the source of some bits goes.
const MAX_DEPTH: u32 = 6;

impl Rewriter<'_> {
    pub(super) fn integer_operation(&mut self, opcode: Opcode) -> Option<Outcome> {
        use Opcode::*;
        let width = self.facts().width(self.inst.into())?;
        match opcode {
            And | Or if width == 1 => self.join_conditions(opcode == And),
            And | Or => self.bitwise(opcode).or_else(|| self.byte_swap()),
            Shl | LShr | AShr => self.shift(opcode, width),
            UDiv | URem | SDiv | SRem => self.division(opcode),
            Sub => self.pointer_difference().or_else(|| self.infer_no_wrap(opcode)),
            Add => self.join_fields().or_else(|| self.infer_no_wrap(opcode)),
            Mul => self.infer_no_wrap(opcode),
            _ => None,
        }
    }

    fn bitwise(&mut self, opcode: Opcode) -> Option<Outcome> {
        let (left, right, facts) = (self.operand(0), self.operand(1), self.facts());
        let (left_bits, right_bits) = (facts.known_bits(left)?, facts.known_bits(right)?);
        if let Some(int) = left_bits.binary(opcode, Flags::empty(), right_bits).as_constant() {
            return Some(Outcome::Replace(self.constant(int)));
        }
        // Where a bit of one operand is absorbing, the other does not matter; where it is neutral, it does not itself.
        let roles = |bits: planish_analysis::value_facts::KnownBits| {
            if opcode == Opcode::And { (bits.zeros, bits.ones) } else { (bits.ones, bits.zeros) }
        };
        let ((left_absorbs, left_neutral), (right_absorbs, right_neutral)) = (roles(left_bits), roles(right_bits));
        if (left_absorbs | right_neutral).is_all_ones() || (right_absorbs | left_neutral).is_all_ones() {
            return Some(Outcome::Replace(if (left_absorbs | right_neutral).is_all_ones() { left } else { right }));
        }
        if right.is_constant()
            && let Some(outcome) = self.demand(!right_absorbs)
        {
            return Some(outcome);
        }
        let is_disjoint = opcode == Opcode::Or && (left_neutral | right_neutral).is_all_ones();
        self.add_flags(if is_disjoint { Flags::DISJOINT } else { Flags::empty() })
    }

    /// A sum that puts bytes together is an `or`, which the code generator can turn into one wide load.
    fn join_fields(&mut self) -> Option<Outcome> {
        let (operands, facts) = ([self.operand(0), self.operand(1)], self.facts());
        let is_field = |&value: &Value| match self.body.opcode(value.as_inst()?) {
            Opcode::Shl => self.matching::<1>(self.matching::<2>(value, Opcode::Shl)?[0], Opcode::ZExt).map(drop),
            opcode => matches!(opcode, Opcode::ZExt | Opcode::Or).then_some(()),
        };
        operands.iter().try_for_each(is_field)?;
        let is_disjoint = (facts.known_bits(operands[0])?.zeros | facts.known_bits(operands[1])?.zeros).is_all_ones();
        is_disjoint.then(|| self.turn_into_plain(Opcode::Or, Flags::DISJOINT, &operands))?
    }

    fn shift(&mut self, opcode: Opcode, width: u32) -> Option<Outcome> {
        let amount = self.m.as_splat_int(self.operand(1))?.unsigned();
        if amount >= width.into() {
            return Some(Outcome::Replace(self.m.poison(self.ty())));
        }
        let (amount, all) = (amount as u32, Int::all_ones(width));
        let bits = self.facts().known_bits(self.operand(0))?;
        let moved = bits.binary(opcode, Flags::empty(), self.facts().known_bits(self.operand(1))?);
        if let Some(int) = moved.as_constant() {
            return Some(Outcome::Replace(self.constant(int)));
        }
        let (demanded, flags) = match opcode {
            Opcode::Shl => {
                let spare = bits.leading_zeros();
                (all.shift_right_unsigned(amount), when(spare >= amount, Flags::NUW) | when(spare > amount, Flags::NSW))
            }
            _ => (all.shift_left(amount), when(bits.trailing_zeros() >= amount, Flags::EXACT)),
        };
        // A shift that is known to lose no bits says more than its operand does without its mask.
        let keeps_promise = opcode == Opcode::Shl && !(flags | self.operation().flags).is_empty();
        (!keeps_promise).then(|| self.demand(demanded)).flatten().or_else(|| self.add_flags(flags))
    }

    fn division(&mut self, opcode: Opcode) -> Option<Outcome> {
        let (left, right, facts) = (self.operand(0), self.operand(1), self.facts());
        if right.is_zero() {
            return Some(Outcome::Replace(self.m.poison(self.ty())));
        }
        if matches!(opcode, Opcode::SDiv | Opcode::SRem) {
            let unsigned = if opcode == Opcode::SDiv { Opcode::UDiv } else { Opcode::URem };
            let flags = self.operation().flags;
            return (facts.is_non_negative(left) && facts.is_non_negative(right))
                .then(|| self.turn_into_plain(unsigned, flags, &[left, right]))?;
        }
        if facts.compare(Predicate::Ult, left, right) == Some(true) {
            return Some(Outcome::Replace(if opcode == Opcode::URem { left } else { self.m.zero(self.ty()) }));
        }
        // Narrow division is quicker, and more of it fits a vector.
        let ty = self.ty();
        let largest = |value| facts.range(value).map(|range| range.bounds(false).1.unsigned());
        let needed = u128::BITS
            - (ty.int_width().filter(|&width| width > 8).and(largest(left))? | largest(right)?).leading_zeros();
        let narrow = [8, 16, 32, 64].into_iter().find(|&width| needed <= width && Some(width) < ty.int_width())?;
        let [left, right] = [left, right].map(|operand| self.resize(Opcode::ZExt, operand, Type::int(narrow)));
        let result = self.binary(opcode, self.operation().flags, left, right);
        Some(Outcome::Replace(self.resize(Opcode::ZExt, result, ty)))
    }

    fn infer_no_wrap(&mut self, opcode: Opcode) -> Option<Outcome> {
        let missing = (Flags::NUW | Flags::NSW) - self.operation().flags;
        if missing.is_empty() {
            return None;
        }
        let (left, right, facts) = (self.operand(0), self.operand(1), self.facts());
        let is_ordered = opcode == Opcode::Sub
            && !right.is_constant()
            && !left.is_constant()
            && missing.contains(Flags::NUW)
            && self.path.truth(Predicate::Uge, left, right) == Some(true);
        if is_ordered {
            return self.add_flags(Flags::NUW);
        }
        let left = facts.range(left).filter(|range| !range.is_full())?;
        let right = facts.range(right)?;
        let holds = |flag, signed| when(missing.contains(flag) && !left.may_overflow(opcode, signed, right), flag);
        self.add_flags(holds(Flags::NUW, false) | holds(Flags::NSW, true))
    }

    pub(super) fn add_flags(&mut self, flags: Flags) -> Option<Outcome> {
        let old = self.operation().flags;
        (!old.contains(flags)).then(|| {
            self.body.set_flags(self.inst, old | flags);
            Outcome::ChangedInPlace
        })
    }

    /// Only the `demanded` bits of the first operand matter, so takes them from further back if possible.
    pub(super) fn demand(&mut self, demanded: Int) -> Option<Outcome> {
        let source = self.source_of_bits(self.facts(), self.operand(0), demanded, MAX_DEPTH)?;
        self.body.set_flags(self.inst, Flags::empty());
        self.set_operand(0, source)
    }

    /// An earlier value that agrees with `value` in the `demanded` bits.
    fn source_of_bits(&self, facts: ValueFacts, value: Value, demanded: Int, depth: u32) -> Option<Value> {
        use Opcode::*;
        let inst = value.as_inst()?;
        let opcode = Some(self.body.opcode(inst)).filter(|opcode| matches!(opcode, And | Or | Xor | Add))?;
        // Carries only run upwards.
        let relevant = if opcode == Add {
            Int::all_ones(demanded.width()).shift_right_unsigned(demanded.leading_zeros())
        } else {
            demanded
        };
        let is_neutral = |operand| {
            facts
                .known_bits(operand)
                .is_some_and(|bits| (relevant & !if opcode == And { bits.ones } else { bits.zeros }).is_zero())
        };
        let (left, right) = (self.body.operand(inst, 0), self.body.operand(inst, 1));
        let source =
            if is_neutral(right) { left } else { (!right.is_constant() && is_neutral(left)).then_some(right)? };
        Some(
            depth
                .checked_sub(1)
                .and_then(|depth| self.source_of_bits(facts, source, demanded, depth))
                .unwrap_or(source),
        )
    }

    /// Finds an `or` of shifted and masked pieces that reverses the bytes of one value.
    fn byte_swap(&mut self) -> Option<Outcome> {
        let (ty, root) = (self.ty(), Value::from(self.inst));
        let count = [Type::I16, Type::I32, Type::I64].iter().position(|&it| it == ty).map(|index| 2 << index)?;
        self.matching::<2>(root, Opcode::Or)?;
        let (source, first) = self.source_of_byte(root, 0, 0)??;
        let is_reversed = first == count - 1
            && self.type_of(source) == ty
            && (1..count).all(|byte| self.source_of_byte(root, byte, 0) == Some(Some((source, count - 1 - byte))));
        is_reversed.then(|| Outcome::Replace(self.builder().intrinsic(Intrinsic::BSwap, &[ty], &[source])))
    }

    /// The value and the byte of it that one byte of `value` is a copy of, or `Some(None)` if it is zero.
    fn source_of_byte(&self, value: Value, byte: u32, depth: u32) -> Option<Option<(Value, u32)>> {
        use Opcode::*;
        let bytes = |value| self.type_of(value).int_width().filter(|width| width % 8 == 0).map(|width| width / 8);
        if byte >= bytes(value)? {
            return Some(None);
        }
        let leaf = Some(Some((value, byte)));
        let Some(inst) = value.as_inst().filter(|&inst| depth == 0 || (depth < 12 && self.body.has_one_use(inst)))
        else {
            return leaf;
        };
        let operand = |index, byte| self.source_of_byte(self.body.operand(inst, index), byte, depth + 1);
        let constant = || self.m.as_u64(self.body.operand(inst, 1));
        let shift = || constant().filter(|amount| amount % 8 == 0 && *amount < 64).map(|amount| amount as u32 / 8);
        match self.body.opcode(inst) {
            Or => match (operand(1, byte)?, operand(0, byte)?) {
                (Some(_), Some(_)) => None,
                (right, left) => Some(right.or(left)),
            },
            Shl => byte.checked_sub(shift()?).map_or(Some(None), |byte| operand(0, byte)),
            LShr => operand(0, byte + shift()?),
            And => match constant()?.checked_shr(8 * byte)? as u8 {
                0 => Some(None),
                0xff => operand(0, byte),
                _ => None,
            },
            ZExt | Trunc => operand(0, byte),
            _ => leaf,
        }
    }
}

pub(super) fn when(condition: bool, flags: Flags) -> Flags {
    if condition { flags } else { Flags::empty() }
}
