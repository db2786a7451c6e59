//! `extractvalue` and `insertvalue`, and the intrinsics that check for overflow.

use planish_analysis::fold::{checked_operation, int_binary};
use planish_ir::{Flags, Inst, Int, Intrinsic, Opcode, Predicate, Value};
use smallvec::SmallVec;

use super::{Outcome, Rewriter};

/// Aggregates with more fields than this are not taken apart.
pub(super) const MAX_FIELDS: u64 = 4;
/// How many `insertvalue`s are looked through at once.
const MAX_CHAIN: usize = 64;

impl Rewriter<'_> {
    /// The part of `aggregate` at `indices` if it is at hand, or else the earliest aggregate that has the same part.
    pub(super) fn inserted_field(&self, mut aggregate: Value, indices: &[Value]) -> Result<Value, Value> {
        for _ in 0..MAX_CHAIN {
            let Some(insert) = self.body.defined_by(aggregate, Opcode::InsertValue) else { break };
            let operands = self.body.operands(insert);
            if operands[2..] == *indices {
                return Ok(operands[1]);
            } else if !self.passes_over(aggregate, indices) {
                break;
            }
            aggregate = operands[0];
        }
        indices
            .iter()
            .try_fold(aggregate, |whole, &index| self.m.element(whole, self.m.as_u64(index)?))
            .ok_or(aggregate)
    }

    /// Whether `aggregate` is an `insertvalue` that leaves the part at `indices` as it was.
    fn passes_over(&self, aggregate: Value, indices: &[Value]) -> bool {
        let path = self.body.defined_by(aggregate, Opcode::InsertValue).map(|insert| &self.body.operands(insert)[2..]);
        path.is_some_and(|path| path.iter().zip(indices).any(|(inserted, wanted)| inserted != wanted))
    }

    pub(super) fn extract_value(&mut self) -> Option<Outcome> {
        let (aggregate, indices) = self.body.operands(self.inst).split_first()?;
        match self.inserted_field(*aggregate, indices) {
            Ok(field) => return Some(Outcome::Replace(field)),
            // Going on along a chain that is too long to search would take each user along all of it.
            Err(earlier) if self.passes_over(earlier, indices) => return None,
            Err(earlier) if earlier != *aggregate => return self.set_operand(0, earlier),
            Err(_) => {}
        }
        let source = aggregate.as_inst()?;
        match self.body.opcode(source) {
            Opcode::InsertValue => {
                let (part, path) = self.body.operands(source)[1..].split_first()?;
                let operands: SmallVec<[Value; 4]> =
                    [part].into_iter().chain(indices.strip_prefix(path)?).copied().collect();
                self.set_operands(&operands)
            }
            Opcode::Call if self.body.has_one_use(source) => self.half_of_checked(source, indices[0].is_zero()),
            _ => None,
        }
    }

    /// A checked operation of which only one half is used.
    fn half_of_checked(&mut self, call: Inst, wants_result: bool) -> Option<Outcome> {
        let (opcode, _) = checked_operation(self.body.intrinsic(self.m, call)?)?;
        let operands = [1, 2].map(|index| self.body.operand(call, index));
        wants_result.then(|| self.turn_into_plain(opcode, Flags::empty(), &operands))?
    }

    /// A checked operation that cannot overflow, or whose check is a plain comparison. Like LLVM, this does not mind
    /// that the result and the check may then see different bits of an `undef`.
    pub(super) fn checked(&mut self, intrinsic: Intrinsic) -> Option<Outcome> {
        let (opcode, signed) = checked_operation(intrinsic)?;
        let (left, right, facts) = (self.operand(1), self.operand(2), self.facts());
        let (flags, overflow) = if !facts.range(left)?.may_overflow(opcode, signed, facts.range(right)?) {
            (if signed { Flags::NSW } else { Flags::NUW }, self.m.zero(self.m.element_type(self.ty(), 1)?))
        } else {
            let constant = self.m.as_splat_int(right);
            let limit = match opcode {
                _ if signed => return None,
                Opcode::Sub => None,
                Opcode::Add => Some(!constant?),
                _ => Some(int_binary(Opcode::UDiv, Int::all_ones(constant?.width()), constant?)?),
            };
            let limit = limit.map(|limit| self.m.splat(self.type_of(left), self.m.int(limit)));
            let (predicate, bound) = limit.map_or((Predicate::Ult, right), |limit| (Predicate::Ugt, limit));
            (Flags::empty(), self.builder().compare(predicate, left, bound))
        };
        let (result, empty) = (self.binary(opcode, flags, left, right), self.m.poison(self.ty()));
        let pair = self.builder().insert_value(empty, result, 0);
        Some(Outcome::Replace(self.builder().insert_value(pair, overflow, 1)))
    }

    pub(super) fn insert_value(&mut self) -> Option<Outcome> {
        let (aggregate, part, indices) = (self.operand(0), self.operand(1), &self.body.operands(self.inst)[2..]);
        if part.is_poison() || self.extracted_from(part, indices) == Some(aggregate) {
            return Some(Outcome::Replace(aggregate));
        }
        if let Some(overwritten) = self.body.defined_by(aggregate, Opcode::InsertValue)
            && self.body.operands(overwritten)[2..] == *indices
        {
            return self.set_operand(0, self.body.operand(overwritten, 0));
        }
        // An aggregate put together from all the fields of another is that one.
        let source = self.extracted_from(part, indices).filter(|&source| self.type_of(source) == self.ty())?;
        let count = self.m.element_count(self.ty()).filter(|&count| count <= MAX_FIELDS)? as u32;
        let is_copied = |index| {
            let path = [self.m.field_index(index)];
            self.inserted_field(self.inst.into(), &path)
                .is_ok_and(|field| self.extracted_from(field, &path) == Some(source))
        };
        (0..count).all(is_copied).then_some(Outcome::Replace(source))
    }

    fn extracted_from(&self, part: Value, indices: &[Value]) -> Option<Value> {
        let (source, path) = self.body.operands(self.body.defined_by(part, Opcode::ExtractValue)?).split_first()?;
        (path == indices).then_some(*source)
    }

    /// One field of an aggregate, taken out just before the instruction unless it is at hand.
    pub(super) fn field(&mut self, aggregate: Value, index: u32) -> Value {
        let known = self.inserted_field(aggregate, &[self.m.field_index(index)]);
        known.unwrap_or_else(|rest| self.builder().extract_value(rest, index))
    }
}
