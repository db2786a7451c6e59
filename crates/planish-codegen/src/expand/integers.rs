//! Integer intrinsics in terms of plain arithmetic, at any width and on vectors too.

use planish_analysis::fold::checked_operation;
use planish_ir::Intrinsic::{self, *};
use planish_ir::{Opcode, Predicate, Value};

use super::Expander;

/// Bit counts and reversals are cut into pieces of at most this width, which a target must have.
const PIECE: u32 = 64;

impl Expander<'_> {
    pub(super) fn integer_intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Option<Value> {
        if let (Some((opcode, signed)), &[left, right]) = (checked_operation(intrinsic), arguments) {
            let (result, overflows) = self.checked(opcode, signed, left, right);
            return Some(self.pair(result, overflows));
        }
        Some(match (intrinsic, arguments) {
            (Abs, &[value, _]) => {
                let (is_negative, negated) = (self.test(Predicate::Slt, value, 0), self.sub(self.int(value, 0), value));
                self.select(is_negative, negated, value)
            }
            (SMin, &[left, right]) => self.pick(Predicate::Slt, left, right),
            (SMax, &[left, right]) => self.pick(Predicate::Sgt, left, right),
            (UMin, &[left, right]) => self.pick(Predicate::Ult, left, right),
            (UMax, &[left, right]) => self.pick(Predicate::Ugt, left, right),
            (SCmp, &[left, right]) => self.three_way(Predicate::Slt, left, right),
            (UCmp, &[left, right]) => self.three_way(Predicate::Ult, left, right),
            (UAddSat, &[left, right]) => {
                let room = self.at().not(right);
                let capped = self.call(UMin, &[left, room]);
                self.add(capped, right)
            }
            (USubSat, &[left, right]) => {
                let larger = self.call(UMax, &[left, right]);
                self.sub(larger, right)
            }
            (SAddSat | SSubSat, &[left, right]) => {
                let opcode = if intrinsic == SAddSat { Opcode::Add } else { Opcode::Sub };
                let ((result, overflows), limit) = (self.checked(opcode, true, left, right), self.limit_towards(left));
                self.select(overflows, limit, result)
            }
            (UShlSat | SShlSat, &[value, count]) => self.saturating_shift(intrinsic == SShlSat, value, count),
            (FShl | FShr, &[high, low, count]) => self.funnel_shift(intrinsic == FShl, high, low, count),
            (Ctpop | Ctlz | Cttz | BSwap | BitReverse, &[value, ..]) if self.width(value) > PIECE => {
                self.by_halves(intrinsic, value)
            }
            _ => return None,
        })
    }

    fn pick(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        let holds = self.compare(predicate, left, right);
        self.select(holds, left, right)
    }

    fn three_way(&mut self, less: Predicate, left: Value, right: Value) -> Value {
        let (is_less, is_greater) = (self.compare(less, left, right), self.compare(less, right, left));
        let otherwise = self.cast(Opcode::ZExt, is_greater, self.operation.ty);
        self.select(is_less, self.int(otherwise, -1), otherwise)
    }

    /// The wrapped result of an `add`, `sub` or `mul`, and whether it has wrapped.
    fn checked(&mut self, opcode: Opcode, signed: bool, left: Value, right: Value) -> (Value, Value) {
        if opcode == Opcode::Mul {
            let width = self.width(left);
            let (left, right) = (self.resize(left, 2 * width, signed), self.resize(right, 2 * width, signed));
            let exact = self.binary(opcode, left, right);
            let result = self.resize(exact, width, signed);
            let restored = self.resize(result, 2 * width, signed);
            return (result, self.compare(Predicate::Ne, exact, restored));
        }
        let result = self.binary(opcode, left, right);
        let backwards = if opcode == Opcode::Add { Predicate::Ult } else { Predicate::Ugt };
        if !signed {
            return (result, self.compare(backwards, result, left));
        }
        let went_backwards = self.compare(backwards.flip_signedness(), result, left);
        let should_have = self.test(Predicate::Slt, right, 0);
        (result, self.xor(went_backwards, should_have))
    }

    /// The smallest signed value if `value` is negative, and otherwise the largest.
    fn limit_towards(&mut self, value: Value) -> Value {
        let top = self.width(value) - 1;
        let sign = self.with(Opcode::AShr, value, top);
        self.xor(sign, self.bits(value, 0, top))
    }

    fn saturating_shift(&mut self, signed: bool, value: Value, count: Value) -> Value {
        let shifted = self.shl(value, count);
        let restored = self.binary(if signed { Opcode::AShr } else { Opcode::LShr }, shifted, count);
        let fits = self.compare(Predicate::Eq, restored, value);
        let limit = if signed { self.limit_towards(value) } else { self.int(value, -1) };
        self.select(fits, shifted, limit)
    }

    fn funnel_shift(&mut self, is_left: bool, high: Value, low: Value, count: Value) -> Value {
        let (width, kept) = (self.width(high), if is_left { high } else { low });
        let known = self.m.as_splat_int(count).map(|count| (count.unsigned() % u128::from(width)) as u32);
        let (high, low) = match known {
            _ if width == 1 => return kept,
            Some(0) => return kept,
            Some(count) => {
                let left = if is_left { count } else { width - count };
                (self.with(Opcode::Shl, high, left), self.with(Opcode::LShr, low, width - left))
            }
            None => {
                let count = match width.is_power_of_two() {
                    true => self.with(Opcode::And, count, width - 1),
                    false => self.with(Opcode::URem, count, width),
                };
                // The other side moves in two steps, since one of the whole width would be poison.
                let rest = self.sub(self.int(count, width - 1), count);
                if is_left {
                    let low = self.with(Opcode::LShr, low, 1);
                    (self.shl(high, count), self.lshr(low, rest))
                } else {
                    let high = self.with(Opcode::Shl, high, 1);
                    (self.shl(high, rest), self.lshr(low, count))
                }
            }
        };
        self.or(high, low)
    }

    /// A count or reversal of the bits of a wide integer, from those of its two parts.
    fn by_halves(&mut self, intrinsic: Intrinsic, value: Value) -> Value {
        let width = self.width(value);
        let low_width = (width / 2).next_multiple_of(PIECE);
        let shifted = self.with(Opcode::LShr, value, low_width);
        let (low, high) = (self.resize(value, low_width, false), self.resize(shifted, width - low_width, false));
        let [of_low, of_high] = [low, high].map(|part| {
            let result = match intrinsic {
                Ctlz | Cttz => self.call(intrinsic, &[part, Value::FALSE]),
                _ => self.call(intrinsic, &[part]),
            };
            self.resize(result, width, false)
        });
        match intrinsic {
            Ctpop => self.add(of_low, of_high),
            Ctlz | Cttz => {
                let (first, of_first) = if intrinsic == Ctlz { (high, of_high) } else { (low, of_low) };
                let (is_empty, both) = (self.test(Predicate::Eq, first, 0), self.add(of_low, of_high));
                self.select(is_empty, both, of_first)
            }
            _ => {
                let top = self.with(Opcode::Shl, of_low, width - low_width);
                self.or(top, of_high)
            }
        }
    }
}
